//! Reading what happened: the ledger and our own events as one timeline, a line at a time.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value};

use super::safety::LogPart;
use super::{Store, disk, json::SCHEMA};
use crate::model::{Author, HistoryEntry, OrUnread, Reading, Time, Widening};
use crate::text;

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
        let own_events = History {
            ledger: Log::new(Vec::new()),
            ours: Log::new(self.log_parts(&self.own_events_path())?),
        };
        let mut widenings = Vec::new();
        for entry in own_events {
            let entry = entry?;
            if entry.event == "scope.widened" && entry.task_id.as_deref() == Some(task_id) {
                let paths = entry.fields.get("paths").cloned().unwrap_or_default();
                widenings.push(Widening {
                    paths: serde_json::from_value(paths).reading("a widening of the scope")?,
                    author: entry.author,
                });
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
        Ok(first.next.take().map(|(entry, _)| entry))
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
    /// The next event, with how long the ledger was before it.
    next: Option<(HistoryEntry, u64)>,
    lines: usize,
    torn: usize,
    malformed: Option<(PathBuf, usize)>,
}

#[derive(Deserialize)]
struct Line {
    ts: Time,
    event: String,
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
                (Ok(line), _) => self.next = line.entry(part.start + self.offset),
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
            .map(|(entry, ledger_length)| (entry.ts, *ledger_length)))
    }
}

impl Line {
    fn entry(self, offset: u64) -> Option<(HistoryEntry, u64)> {
        let summary = self
            .summary()
            .filter(|_| self.schema.is_none_or(|schema| schema <= SCHEMA))?;
        let Self {
            ts,
            event,
            task_id,
            author,
            ledger_length,
            mut fields,
            ..
        } = self;
        fields.remove("summary");
        Some((
            HistoryEntry {
                ts,
                event,
                task_id,
                author,
                summary,
                fields,
            },
            ledger_length.unwrap_or(offset),
        ))
    }

    /// `None` for an event that is not one of ours.
    fn summary(&self) -> Option<String> {
        let field = |key: &str| self.fields.get(key).unwrap_or(&Value::Null);
        let said = |key: &str| words(field(key));
        let clause = |lead: &str, words: String| {
            if words.is_empty() {
                words
            } else {
                format!("{lead}{words}")
            }
        };
        let (verify, task) = (field("verify"), self.task_id.as_deref().unwrap_or("a task"));
        Some(match self.event.as_str() {
            "task.started" => format!("started {task}{}", clause(" in ", said("scope"))),
            "question.opened" => format!("asked: {}", said("question")),
            "question.resolved" => format!("answered: {} — {}", said("question"), said("answer")),
            "task.refused" => format!("refused to finish {task}{}", clause(": ", said("refused"))),
            "task.finished" => {
                format!(
                    "finished {task} as {}{}",
                    said("outcome"),
                    clause(", after ", words(&verify["command"]))
                )
            }
            "task.handed_over" if field("closed") == true => {
                format!("handed {task} over: {}", said("handover_path"))
            }
            "task.handed_over" => format!("left a handover: {}", said("handover_path")),
            "verify.ran" => {
                let result = match (field("passed") == true, verify["exit"].as_i64()) {
                    (true, _) => "passed".to_owned(),
                    (false, Some(0) | None) => "was spoiled by a change".to_owned(),
                    (false, Some(exit)) => format!("failed with exit {exit}"),
                };
                format!("{} {result}: {}", said("id"), words(&verify["command"]))
            }
            "scope.widened" => format!("widened the scope by {}", said("paths")),
            "clean.removed" => {
                let names: Vec<_> = ["removed_branch", "worktree"]
                    .iter()
                    .filter_map(|key| field(key).as_str())
                    .collect();
                format!(
                    "removed {}{}",
                    names.join(" and "),
                    clause("; to restore: ", said("restore"))
                )
            }
            _ => return None,
        })
    }
}

fn words(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => text::first_few(&items.iter().map(words).collect::<Vec<_>>()),
        other => other.to_string(),
    }
}
