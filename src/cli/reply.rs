//! `reply` and `tell`.

use super::args::ReplyTo;
use super::exit::Exit;
use super::input;
use super::out::Out;
use crate::error::{Error, Result};
use crate::model::Reply;
use crate::ops::{self, Checkout};

pub fn reply(args: ReplyTo, out: &mut Out) -> Result<Exit> {
    let mut texts = Vec::new();
    for answer in args.answer {
        texts.push(input::text(answer, "answer", out)?.trim().to_owned());
    }
    let (reply, verb) = match (args.allow, args.deny) {
        (true, _) => (Reply::Allow, "allowed"),
        (_, true) if texts.len() > 1 => {
            return Err(Error::usage("a refusal has one reason").hint("give --answer once"));
        }
        (_, true) => (
            Reply::Deny {
                reason: texts.pop(),
            },
            "denied",
        ),
        _ => (Reply::Answers(texts), "answered"),
    };
    let replied = ops::reply(&args.id, &reply, &ops::author_of_process())?;
    out.warn(replied.warnings);
    out.line(format_args!("{} is {verb}.", args.id));
    Ok(Exit::Success)
}

pub fn tell(checkout: &Checkout, text: String, out: &mut Out) -> Result<Exit> {
    let text = input::text(text, "message", out)?;
    out.line(ops::tell(checkout.root(), &text, checkout.author())?);
    Ok(Exit::Success)
}
