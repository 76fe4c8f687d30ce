//! Working trees: this one and the others of its repository.

use std::path::PathBuf;

use serde::Serialize;

use super::{Done, Questions, Reading, TaskRecord, Time};

/// The folder of a checkout's own records, from its root. Git never sees it.
pub const LOCAL_DIR: &str = ".ai/local";

/// Where a checkout stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Head {
    /// `None` when detached.
    pub branch: Option<String>,
    /// The full hash; `None` before the first commit.
    pub commit: Option<String>,
}

/// The records of one checkout: who waits there, and what it is working on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CheckoutRecords {
    pub path: PathBuf,
    /// Its folder is missing or is no checkout any more. What it asked still waits, and blocks nothing.
    pub gone: bool,
    pub head: Reading<Head>,
    pub task: Reading<TaskRecord>,
    pub questions: Reading<Questions>,
}

impl CheckoutRecords {
    pub fn branch(&self) -> Option<&str> {
        self.head.as_ref().ok()?.branch.as_deref()
    }

    /// How many of its questions wait, as far as they could be read.
    pub fn waiting(&self) -> usize {
        self.questions
            .as_ref()
            .map_or(0, |questions| questions.open().count())
    }
}

/// What was read of another checkout's files. They are not watched, so this has a date.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Visit {
    pub at: Time,
    pub dirty: Reading<bool>,
    /// Its own done questions; `None` when they were not asked.
    pub done: Option<Reading<Vec<Done>>>,
    /// The last time that its HEAD, its index, its records or a changed file was written.
    pub active_at: Option<Time>,
}
