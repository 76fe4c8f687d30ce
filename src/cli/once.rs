//! The bare command: the cockpit, or one reading of it as text, JSON or a line.

use std::io::{self, IsTerminal};
use std::path::Path;

use super::args::View;
use super::exit::Exit;
use super::out::Out;
use super::tally::status_line;
use super::{panes, prs};
use crate::error::Result;
use crate::model::Status;
use crate::ops::{self, Checkout, Query};
use crate::tui;

pub fn show(dir: &Path, view: View, since: Option<String>, out: &mut Out) -> Result<Exit> {
    if view.refresh {
        let failure = prs::observe(&Checkout::open(dir)?, out).err();
        out.warn(failure.map(|error| format!("the forge was not observed: {error}")));
    }
    let whole = view.only.is_none();
    if whole && !(view.once || view.json || view.line) && io::stdout().is_terminal() {
        return tui::run(
            dir,
            tui::Options {
                theme: view.theme,
                ascii: view.ascii,
                since,
            },
        )
        .map(|()| Exit::Success);
    }
    let query = Query {
        since,
        only: view.only,
        all: view.all,
        panes: whole && !view.line,
        inbox: whole || view.line,
        failing: false,
    };
    let snapshot = ops::snapshot(&Checkout::open(dir)?, &query)?;
    if view.json {
        out.json(&ops::document(&snapshot, &query))?;
    } else if view.line {
        out.line(status_line(&snapshot));
    } else {
        panes::print(&snapshot, out);
    }
    out.warn(&snapshot.warnings);
    Ok(match snapshot.done.iter().map(|done| done.status).min() {
        Some(Status::Fail) => Exit::Failing,
        Some(Status::Queued | Status::Unknown) => Exit::Pending,
        Some(Status::Pass) | None => Exit::Success,
    })
}
