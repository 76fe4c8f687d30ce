//! The recorded pull requests: ours for the whole repository, and majordomus's for one checkout.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::{FILE_LIMIT, json, read_limited, shared_dir, state_dir};
use crate::error::Result;
use crate::model::{Observation, OrUnread, Pull, Reading, Time};

/// The newer of the two. If either cannot be read, neither can be shown to be the newer.
pub fn read(common: &Path, root: &Path) -> Reading<Option<Observation>> {
    // Of two from one moment this takes the last, which is ours and has the checks.
    Ok([read_theirs(root)?, read_ours(common)?]
        .into_iter()
        .flatten()
        .max_by_key(|found| found.observed_at))
}

pub fn read_ours(common: &Path) -> Reading<Option<Observation>> {
    Ok(json::read(&path(common))?.map(|observation| Observation {
        ours: true,
        ..observation
    }))
}

pub fn write(common: &Path, observation: &Observation) -> Result<()> {
    json::write(&path(common), observation)
}

/// Where ours is.
pub fn path(common: &Path) -> PathBuf {
    shared_dir(common).join("observation.json")
}

#[derive(Deserialize)]
struct Theirs {
    observed_at: Time,
    pull_requests: Vec<TheirPull>,
}

/// Only the number must be there. Another field of an unexpected type is left out, and spoils nothing else.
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
}

fn read_theirs(root: &Path) -> Reading<Option<Observation>> {
    let path = state_dir(root).join("integration/observation.json");
    let Some(bytes) = read_limited(&path, FILE_LIMIT)? else {
        return Ok(None);
    };
    let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let Theirs {
        observed_at,
        pull_requests,
    } = serde_json::from_slice(json).reading(path.display())?;
    let pulls = pull_requests.into_iter().map(Pull::from).collect();
    Ok(Some(Observation {
        observed_at,
        complete: true,
        ours: false,
        pulls,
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
            foreign: false,
            head: text(pull.head_sha),
            base: text(pull.base_ref),
            draft: pull.draft == Some(Value::Bool(true)),
            created_at: text(pull.created_at).and_then(|date| date.parse().ok()),
            url: None,
            checks: None,
            review: None,
        }
    }
}
