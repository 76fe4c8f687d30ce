//! All that is particular to majordomus, the supervisor whose file formats donedeck shares.
//!
//! Both tools can work in one checkout. Its readers are small scripts, which shapes what we write:
//!
//! - It refuses a ledger with an event that it does not know, and a task with an unknown key.
//! - It reads YAML in block style only, one value a line.
//! - In the questions, it takes `<!--` and `-->` for comment marks anywhere in a line.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Event, FILE_LIMIT, Store, read_limited, state_dir};
use crate::error::Error;
use crate::model::{Observation, OrUnread, Pull, Reading, Time};

/// The program, and its name in messages.
pub const NAME: &str = "majordomus";
/// A checkout with this file is governed by it.
pub const MANIFEST_PATH: &str = ".ai/manifest.yaml";
/// Its list of pull requests, from the state folder.
pub(super) const OBSERVATION: &str = "integration/observation.json";
/// The files and folders in the state folder that both tools write, the questions aside.
pub(super) const SHARED_RECORDS: [&str; 5] = [
    "current.yaml",
    "ledger.jsonl",
    "archive",
    "handovers",
    "completed",
];

/// It asks the forge for no more pull requests than this, and does not say if there were more.
const PULL_LIMIT: usize = 500;
/// A comment in each task record that it writes.
const SIGNATURE: &str = "# computed from git; never authored";

impl Store {
    /// Whether majordomus has the last word on finishing here.
    pub fn is_governed(&self) -> bool {
        self.root.join(MANIFEST_PATH).symlink_metadata().is_ok()
    }
}

pub fn not_installed() -> Error {
    Error::missing(format!(
        "{NAME} governs this checkout ({MANIFEST_PATH}) and is not installed, \
         so nothing can call the task completed"
    ))
    .hint(format!("install {NAME}, or finish with another outcome"))
}

pub fn needs_scope() -> Error {
    Error::usage(format!(
        "{NAME} governs this checkout, and its tasks need a scope"
    ))
    .hint("add --scope PATH,…")
}

/// Whether the event may stand in the ledger.
pub(super) fn knows(event: &Event) -> bool {
    matches!(
        event,
        Event::TaskStarted { .. }
            | Event::QuestionOpened { .. }
            | Event::QuestionResolved { .. }
            | Event::TaskRefused { .. }
            | Event::TaskFinished { .. }
            | Event::TaskHandedOver { .. }
    )
}

pub(super) fn wrote_task(record: &str) -> bool {
    record.lines().any(|line| line.trim_end() == SIGNATURE)
}

/// The keys of a task record as majordomus reads them: every value is text, and a backslash or a
/// leading `@` means nothing. `None` if a line is not of the few forms that it writes.
pub(super) fn read_task(record: &str) -> Option<Value> {
    let mut fields = Map::new();
    let mut last_key = "";
    for line in record.trim_start_matches('\u{feff}').lines() {
        let content = line.trim();
        if content.is_empty() || content.starts_with('#') || content == "---" {
            continue;
        }
        if let Some(item) = content.strip_prefix("- ") {
            let items = fields.get_mut(last_key)?.as_array_mut()?;
            items.push(unquote(item).into());
        } else if line.starts_with(' ') {
            // What is nested under a key that we do not read may have any form.
            if last_key.eq_ignore_ascii_case("scope") || !fields.get(last_key)?.is_array() {
                return None;
            }
        } else {
            let (key, value) = content.split_once(':')?;
            let value = match value.trim() {
                "" | "[]" => Value::Array(Vec::new()),
                text => unquote(text).into(),
            };
            last_key = key.trim_end();
            if fields.insert(last_key.to_owned(), value).is_some() {
                return None;
            }
        }
    }
    fields.retain(|_, value| value.as_array().is_none_or(|items| !items.is_empty()));
    Some(fields.into())
}

fn unquote(value: &str) -> String {
    let value = value.trim();
    let between = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
    if let Some(text) = between('"') {
        return text.replace("\\\"", "\"");
    }
    let uncommented = value.split(" #").next().unwrap_or(value).trim_end();
    between('\'').unwrap_or(uncommented).to_owned()
}

#[derive(Deserialize)]
struct TheirObservation {
    observed_at: Time,
    pull_requests: Vec<TheirPull>,
}

/// Only the number must be there. Another field of an unexpected type is left out, and spoils
/// nothing else.
#[derive(Deserialize)]
struct TheirPull {
    number: u64,
    created_at: Option<Value>,
    title: Option<Value>,
    author: Option<Value>,
    head_ref: Option<Value>,
    head_sha: Option<Value>,
    base_ref: Option<Value>,
    draft: Option<Value>,
    cross_repository: Option<Value>,
}

pub(super) fn read_observation(root: &Path) -> Reading<Option<Observation>> {
    let path = state_dir(root).join(OBSERVATION);
    let Some(bytes) = read_limited(&path, FILE_LIMIT)? else {
        return Ok(None);
    };
    let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let theirs: TheirObservation = serde_json::from_slice(json).reading(path.display())?;
    Ok(Some(Observation {
        observed_at: theirs.observed_at,
        complete: theirs.pull_requests.len() != PULL_LIMIT,
        closed: Vec::new(),
        pulls: theirs.pull_requests.into_iter().map(Pull::from).collect(),
    }))
}

impl From<TheirPull> for Pull {
    fn from(pull: TheirPull) -> Self {
        let text = |value: Option<Value>| {
            value.and_then(|value| serde_json::from_value::<String>(value).ok())
        };
        Self {
            number: pull.number,
            title: text(pull.title).unwrap_or_default(),
            author: text(pull.author),
            branch: text(pull.head_ref),
            foreign: pull.cross_repository == Some(Value::Bool(true)),
            head: text(pull.head_sha),
            base: text(pull.base_ref),
            draft: pull.draft == Some(Value::Bool(true)),
            created_at: text(pull.created_at).and_then(|date| date.parse().ok()),
            url: None,
            checks: None,
            review: None,
            ..Pull::default()
        }
    }
}
