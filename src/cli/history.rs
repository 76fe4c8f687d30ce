//! `history`.

use super::exit::Exit;
use super::out::{DIM, Out, plain, styled};
use crate::error::{Doing, Result};
use crate::ops::{self, Checkout};
use crate::text;

pub fn run(checkout: &Checkout, json: bool, out: &mut Out) -> Result<Exit> {
    let mut history = ops::history(checkout)?.peekable();
    if json {
        out.line("[");
    } else if history.peek().is_none() {
        out.line("nothing is recorded yet");
    }
    while let Some(entry) = history.next().transpose()?.filter(|_| !out.is_closed()) {
        if json {
            let comma = if history.peek().is_some() { "," } else { "" };
            out.json_text(&format!(
                "  {}{comma}",
                serde_json::to_string(&entry).doing("write the JSON")?
            ));
        } else {
            let when = styled(
                DIM,
                format_args!("{}  {:17}  ", text::stamp(entry.ts), entry.event),
            );
            let mut spans = vec![when, plain(&entry.summary)];
            if let Some(author) = &entry.author {
                spans.push(styled(DIM, format_args!("  (by {author})")));
            }
            out.spans(&spans);
        }
    }
    if json {
        out.line("]");
    }
    Ok(Exit::Success)
}
