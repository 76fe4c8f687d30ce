//! `history`.

use super::exit::Exit;
use super::out::{DIM, Out, plain, styled};
use crate::error::{Doing, Result};
use crate::ops::{self, Deck};
use crate::text;

pub fn run(deck: &Deck, json: bool, out: &mut Out) -> Result<Exit> {
    let mut history = ops::history(deck)?.peekable();
    if json {
        out.line("[");
    } else if history.peek().is_none() {
        out.line("nothing is recorded yet");
    }
    while let Some(happening) = history.next().transpose()?.filter(|_| !out.is_closed()) {
        if json {
            let comma = if history.peek().is_some() { "," } else { "" };
            out.json_text(&format!("  {}{comma}", serde_json::to_string(&happening).doing("write the JSON")?));
        } else {
            let when = styled(DIM, format_args!("{}  {:17}  ", text::stamp(happening.ts), happening.event));
            out.spans(&[when, plain(&happening.summary)]);
        }
    }
    if json {
        out.line("]");
    }
    Ok(Exit::Success)
}
