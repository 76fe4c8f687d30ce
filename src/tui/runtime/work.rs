//! The calls into `ops` that need more than one line. Each runs on a worker thread and opens its own deck.

use std::collections::VecDeque;
use std::path::Path;
use std::time::Duration;

use crate::error::{Error, Result};
use crate::forge;
use crate::model::{HistoryEntry, Progress};
use crate::ops::{self, Checkout, FinishRequest, NewTask, Note, Refreshed, Stop};
use crate::tui::Event;
use crate::tui::dialog::MOST_HAPPENINGS;
use crate::tui::drafts::{Purpose, Subject};
use crate::tui::job::Order;

/// Gives the warnings of the write.
pub fn write(from: &Path, subject: &Subject, fields: &[String]) -> Result<Vec<String>> {
    let Subject {
        checkout: root,
        purpose,
    } = subject;
    Ok(match purpose {
        Purpose::Answer(id) => ops::resolve(&Checkout::open(from)?, root, id, &fields[0])?.warnings,
        Purpose::Ask => ops::ask(&Checkout::open(root)?, &fields[0])?.warnings,
        Purpose::Start => {
            let scope = fields[1]
                .split(',')
                .map(str::trim)
                .filter(|path| !path.is_empty())
                .map(Into::into)
                .collect();
            let task = NewTask {
                title: fields[0].clone(),
                scope,
                owner: None,
                profile: None,
            };
            ops::start(&Checkout::open(root)?, task)?.warnings
        }
        Purpose::Finish | Purpose::Verify => unreachable!("these forms start a run"),
    })
}

pub fn run(root: &Path, order: Order, stop: &Stop, report: &mut dyn FnMut(Progress)) -> Event {
    let checkout = Checkout::open(root);
    match order {
        Order::Verify { command } => Event::Verified(
            checkout.and_then(|checkout| ops::verify(&checkout, command.as_deref(), stop, report)),
        ),
        Order::Finish {
            outcome,
            command,
            note,
        } => {
            let note = note.map(|text| Note { text, path: None });
            let request = FinishRequest {
                outcome,
                verify_command: command,
                note,
            };
            Event::Finished(
                checkout.and_then(|checkout| ops::finish(&checkout, &request, stop, report)),
            )
        }
    }
}

pub fn recent_history(root: &Path) -> Result<Vec<HistoryEntry>> {
    let mut recent = VecDeque::new();
    for entry in ops::history(&Checkout::open(root)?)? {
        if recent.len() == MOST_HAPPENINGS {
            recent.pop_front();
        }
        recent.push_back(entry?);
    }
    Ok(recent.into())
}

/// Without a `max_age` the person asked for it: git fetches too, and one failing does not hold up the other.
pub fn observe(
    from: &Path,
    max_age: Option<Duration>,
    tell: impl Fn(String),
) -> Result<Vec<String>> {
    let checkout = Checkout::open(from)?;
    let mut fetched = Ok(());
    if max_age.is_none() {
        tell("fetching".into());
        fetched = ops::fetch(&checkout);
    }
    let settings = checkout.repo.forge_settings();
    if settings.is_off() {
        return fetched.map(|()| Vec::new());
    }
    if forge::Target::find(&settings).is_ok() {
        tell("asking the forge".into());
    }
    let refreshed = ops::refresh(&checkout, max_age, &mut |progress| {
        tell(progress.to_string())
    });
    let did_fetch = max_age.is_none() && !settings.remotes.is_empty();
    let despite = |error: Error| Error {
        message: format!("fetched, but {}", error.message),
        ..error
    };
    fetched
        .and(if did_fetch {
            refreshed.map_err(despite)
        } else {
            refreshed
        })
        .map(|refreshed| match refreshed {
            Refreshed::Observed(observed) => observed.warnings,
            Refreshed::Skipped => Vec::new(),
        })
}
