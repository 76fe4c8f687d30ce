//! `question wait` and `question add --wait`. Only the answer goes to stdout.

use std::time::Duration;

use super::exit::Exit;
use super::out::Out;
use crate::error::Result;
use crate::ops::{Asked, Checkout, Interrupt, Wait};
use crate::text::harmless;

pub fn after_asking(
    checkout: &Checkout,
    asked: Asked,
    timeout: Option<Duration>,
    out: &mut Out,
) -> Result<Exit> {
    out.warn(asked.warnings);
    out.remark(format_args!(
        "Waiting for the answer to {0}. If this is cut short, go on with: donedeck question wait {0}",
        asked.question.id
    ));
    run(checkout, &asked.question.id, timeout, out)
}

pub fn run(
    checkout: &Checkout,
    id_or_text: &str,
    timeout: Option<Duration>,
    out: &mut Out,
) -> Result<Exit> {
    let patience = timeout.unwrap_or(Duration::MAX);
    let question =
        Wait::on(checkout, id_or_text)?.sleep(patience, &Interrupt::default(), |warning| {
            out.warn([warning])
        })?;
    let Some(answer) = question.answer else {
        out.remark(format_args!(
            "No answer yet. To wait on: donedeck question wait {}",
            question.id
        ));
        return Ok(Exit::Pending);
    };
    for line in answer.text.lines() {
        // An answer may hold code, in which a tab means something.
        let pieces: Vec<_> = line.split('\t').map(harmless).collect();
        out.verbatim(&(pieces.join("\t") + "\n"));
    }
    Ok(Exit::Success)
}
