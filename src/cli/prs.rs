//! `prs refresh`, and the `--refresh` of the bare command.

use super::exit::Exit;
use super::out::Out;
use crate::error::Result;
use crate::forge::Progress;
use crate::model::Observation;
use crate::ops::{self, Checkout, Refreshed};
use crate::text;

pub fn refresh(checkout: &Checkout, out: &mut Out) -> Result<Exit> {
    if let Some(observed) = observe(checkout, out)? {
        let (open, at) = (
            text::count(observed.pulls.len(), "open pull request"),
            text::stamp(observed.observed_at),
        );
        out.line(format_args!(
            "prs: {open} at {at}{}",
            if observed.complete {
                ""
            } else {
                "; the list is incomplete"
            }
        ));
    }
    Ok(Exit::Success)
}

pub fn observe(checkout: &Checkout, out: &mut Out) -> Result<Option<Observation>> {
    let refreshed = ops::refresh(checkout, None, &mut |progress| match progress {
        Progress::Waiting => out.remark(format_args!("prs: {progress}")),
        Progress::Listing { .. } => out.progress(format_args!("prs: {progress}")),
    });
    let Refreshed::Observed(observed) = refreshed? else {
        return Ok(None);
    };
    out.warn(observed.warnings);
    Ok(Some(observed.observation))
}
