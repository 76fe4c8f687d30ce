//! Recording what happened: in the shared ledger if the event has a name there, else in our own.

use std::path::PathBuf;

use chrono::Utc;
use serde::Serialize;

use super::json::SCHEMA;
use super::task::{DETACHED, NO_COMMIT};
use super::{Event, Locked, Store, majordomus};
use crate::error::Result;
use crate::model::{Author, Head};
use crate::text;

#[derive(Serialize)]
struct Line<'a> {
    ts: String,
    #[serde(flatten)]
    event: Event,
    head: &'a str,
    branch: &'a str,
    by: &'static str,
    author: &'a Author,
    #[serde(skip_serializing_if = "Option::is_none")]
    task_id: Option<&'a str>,
    #[serde(flatten)]
    own: Option<OwnFields>,
}

/// What only a line of our own events has.
#[derive(Serialize)]
struct OwnFields {
    schema: u64,
    /// Times have whole seconds, so this orders it among the ledger's events of the same second.
    ledger_length: u64,
}

impl Store {
    pub fn ledger_path(&self) -> PathBuf {
        self.state_dir().join("ledger.jsonl")
    }

    pub(super) fn own_events_path(&self) -> PathBuf {
        self.own_dir().join("events.jsonl")
    }
}

impl Locked<'_> {
    pub fn log(&self, head: &Head, task_id: Option<&str>, event: Event) -> Result<()> {
        let store = self.store;
        let (path, own) = if majordomus::knows(&event) {
            (store.ledger_path(), None)
        } else {
            let own = OwnFields {
                schema: SCHEMA,
                ledger_length: store.log_length(&store.ledger_path()),
            };
            (store.own_events_path(), Some(own))
        };
        let line = Line {
            ts: text::stamp(Utc::now()),
            event,
            head: head.commit.as_deref().unwrap_or(NO_COMMIT),
            branch: head.branch.as_deref().unwrap_or(DETACHED),
            by: concat!("donedeck/", env!("CARGO_PKG_VERSION")),
            author: &store.author,
            task_id,
            own,
        };
        self.append_json(&path, &line)
    }
}
