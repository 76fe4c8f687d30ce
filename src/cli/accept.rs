//! `accept`.

use super::args::Accept;
use super::exit::Exit;
use super::input;
use super::out::{BOLD, Out, plain, styled};
use crate::error::Result;
use crate::ops::{self, AcceptRequest, Checkout, Which};

pub fn run(checkout: &Checkout, args: Accept, out: &mut Out) -> Result<Exit> {
    let which = if args.ids.is_empty() {
        Which::Awaited
    } else {
        Which::Named(args.ids.iter().map(|id| id.trim().into()).collect())
    };
    let note = args.note.map(|note| input::text(note, "note", out));
    let request = AcceptRequest {
        which,
        note: note.transpose()?,
        content: None,
    };
    let accepted = ops::accept(checkout, &request)?;
    out.warn(accepted.warnings);
    for check in &accepted.checks {
        out.spans(&[plain("accepted "), styled(BOLD, &check.id), plain(":")]);
        for item in check.listed() {
            out.line(format_args!("  {item}"));
        }
    }
    Ok(Exit::Success)
}
