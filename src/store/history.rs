//! Reading what happened: the ledger and our own events as one timeline, a line at a time.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value};

use super::safety::LogPart;
use super::{Event, Store, disk, json::SCHEMA};
use crate::model::{Author, HistoryEntry, OrUnread, Reading, Time, Widening};

impl Store {
    /// Oldest first.
    pub fn history(&self) -> Reading<History> {
        Ok(History {
            ledger: Log::new(self.log_parts(&self.ledger_path())?),
            ours: Log::new(self.log_parts(&self.own_events_path())?),
        })
    }

    /// What was added to a task's scope after its start, and by whom. Oldest first.
    pub fn widenings(&self, task_id: &str) -> Reading<Vec<Widening>> {
        let mut log = Log::new(self.log_parts(&self.own_events_path())?);
        let mut widenings = Vec::new();
        while log.peek()?.is_some()
            && let Some(Logged { event, entry, .. }) = log.next.take()
        {
            if let Event::ScopeWidened { paths } = event
                && entry.task_id.as_deref() == Some(task_id)
            {
                let author = entry.author;
                widenings.push(Widening { paths, author });
            }
        }
        Ok(widenings)
    }
}

pub struct History {
    ledger: Log,
    ours: Log,
}

impl History {
    /// The first line read so far that is no event, nor what a kill leaves of one.
    pub fn malformed(&self) -> Option<(&Path, usize)> {
        [&self.ledger, &self.ours]
            .into_iter()
            .find_map(|log| log.malformed.as_ref())
            .map(|(path, line)| (path.as_path(), *line))
    }

    /// How many of the lines read so far were the start of an event, and no more.
    pub fn torn(&self) -> usize {
        self.ledger.torn + self.ours.torn
    }

    fn advance(&mut self) -> Reading<Option<HistoryEntry>> {
        let first = match (self.ours.peek()?, self.ledger.peek()?) {
            (Some(ours), Some(ledger)) if ours <= ledger => &mut self.ours,
            (_, Some(_)) => &mut self.ledger,
            (_, None) => &mut self.ours,
        };
        Ok(first.next.take().map(|logged| logged.entry))
    }
}

impl Iterator for History {
    type Item = Reading<HistoryEntry>;

    fn next(&mut self) -> Option<Self::Item> {
        self.advance().transpose()
    }
}

struct Log {
    /// What is left to read. `offset` and `lines` count within the first.
    parts: VecDeque<LogPart>,
    offset: u64,
    next: Option<Logged>,
    lines: usize,
    torn: usize,
    malformed: Option<(PathBuf, usize)>,
}

struct Logged {
    event: Event,
    entry: HistoryEntry,
    /// How long the ledger was before it.
    ledger_length: u64,
}

#[derive(Deserialize)]
struct Line {
    ts: Time,
    task_id: Option<String>,
    author: Option<Author>,
    schema: Option<u64>,
    ledger_length: Option<u64>,
    #[serde(flatten)]
    fields: Map<String, Value>,
}

impl Log {
    fn new(parts: Vec<LogPart>) -> Self {
        Self {
            parts: parts.into(),
            offset: 0,
            next: None,
            lines: 0,
            torn: 0,
            malformed: None,
        }
    }

    /// Where the next event belongs in the timeline.
    fn peek(&mut self) -> Reading<Option<(Time, u64)>> {
        while self.next.is_none()
            && let Some(mut part) = self.parts.pop_front()
        {
            let (bytes, length) = disk::read_line(&mut part.reader).reading(part.path.display())?;
            if length == 0 {
                (self.offset, self.lines) = (0, 0);
                continue;
            }
            self.lines += 1;
            let bytes = bytes
                .strip_prefix("\u{feff}".as_bytes())
                .unwrap_or(&bytes)
                .trim_ascii();
            match (serde_json::from_slice::<Line>(bytes), bytes) {
                (Ok(line), _) => self.next = line.read(part.start + self.offset),
                (_, []) => {}
                // A crash can leave zeros where a line was to go.
                (_, [b'{'] | [b'{', b'"', ..] | [0, ..]) => self.torn += 1,
                _ => {
                    _ = self
                        .malformed
                        .get_or_insert((part.path.clone(), self.lines))
                }
            }
            self.offset += length as u64;
            self.parts.push_front(part);
        }
        Ok(self
            .next
            .as_ref()
            .map(|next| (next.entry.ts, next.ledger_length)))
    }
}

impl Line {
    /// `None` for an event that is another tool's, or a newer version's.
    fn read(mut self, offset: u64) -> Option<Logged> {
        if self.schema.is_some_and(|schema| schema > SCHEMA) {
            return None;
        }
        let event = Event::deserialize(&self.fields).ok()?;
        let name = self.fields.shift_remove("event")?;
        self.fields.shift_remove("summary");
        let entry = HistoryEntry {
            ts: self.ts,
            event: name.as_str()?.to_owned(),
            summary: event.summary(self.task_id.as_deref()),
            task_id: self.task_id,
            author: self.author,
            fields: self.fields,
        };
        Some(Logged {
            event,
            entry,
            ledger_length: self.ledger_length.unwrap_or(offset),
        })
    }
}
