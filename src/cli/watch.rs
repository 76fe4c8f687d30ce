//! `watch`: the status line or the JSON document, at first and whenever it changes.

use std::path::Path;
use std::sync::Arc;
use std::{io, thread};

use rustix::event::{PollFd, PollFlags, poll};

use super::exit::Exit;
use super::out::Out;
use super::tally::status_line;
use crate::error::{Doing, Result};
use crate::live::{Live, Mailbox, Options};
use crate::model::{Snapshot, Time};
use crate::ops::{self, Query};

pub fn run(dir: &Path, since: Option<String>, json: bool, out: &mut Out) -> Result<Exit> {
    // It holds one snapshot, so a slow reader gets the newest and no queue.
    let newest = Arc::<Mailbox<Option<Snapshot>>>::default();
    let (to_fill, to_close) = (Arc::clone(&newest), Arc::clone(&newest));
    let _live = Live::start(
        dir,
        Options {
            since,
            visits: false,
        },
        move |snapshot| {
            if snapshot.is_whole() {
                to_fill.post(|slot| *slot = Some(snapshot));
            }
        },
    )?;
    let sentry = move || reader_leaves().then(|| to_close.close());
    thread::Builder::new()
        .name("stdout".to_owned())
        .spawn(sentry)
        .doing("start a thread")?;

    let render = |snapshot: &Snapshot| match json {
        true => serde_json::to_string(&ops::document(
            snapshot,
            &Query {
                panes: true,
                ..Query::default()
            },
        ))
        .doing("write the JSON"),
        false => Ok(status_line(snapshot)),
    };
    let (mut shown, mut warned) = (String::new(), Vec::new());
    while !out.is_closed()
        && let Some(snapshot) = newest.next().flatten()
    {
        let undated = render(&Snapshot {
            taken_at: Time::UNIX_EPOCH,
            ..snapshot.clone()
        })?;
        if undated != shown {
            shown = undated;
            if json {
                out.json_text(&render(&snapshot)?)
            } else {
                out.line(&shown)
            }
            out.flush();
        }
        out.warn(
            snapshot
                .warnings
                .iter()
                .filter(|warning| !warned.contains(*warning)),
        );
        warned = snapshot.warnings;
    }
    Ok(Exit::Success)
}

/// Sleeps until nobody reads stdout any more, which a write would show only at the next change. False if it cannot be told.
fn reader_leaves() -> bool {
    let stdout = io::stdout();
    let mut polled = [PollFd::new(&stdout, PollFlags::HUP)];
    rustix::io::retry_on_intr(|| poll(&mut polled, None)).is_ok()
        && polled[0]
            .revents()
            .intersects(PollFlags::HUP | PollFlags::ERR)
}
