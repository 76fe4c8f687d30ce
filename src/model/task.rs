//! A task, and the point that its readings are measured from.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Author, Outset, Reading, Time};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Task {
    pub id: String,
    pub title: String,
    pub profile: String,
    pub owner: String,
    /// Paths from the root with no `./` and no trailing `/`. Empty means the whole repository.
    pub scope: Vec<String>,
    pub started_at: Reading<Time>,
    pub state: TaskState,
    /// The branch at the start; `None` when detached.
    pub branch: Option<String>,
    /// The full hash of the start commit; `None` before the first commit.
    pub head: Reading<Option<String>>,
    /// Whether the working tree was dirty at the start.
    pub dirty: bool,
    /// Who started it; unknown if another tool or an older donedeck did.
    pub author: Option<Author>,
}

/// Paths that were added to a task's scope after its start.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Widening {
    pub paths: Vec<String>,
    pub author: Option<Author>,
}

/// What `current.yaml` amounts to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TaskRecord {
    Absent,
    /// It does not parse, or it was copied here from another checkout. It counts as no task.
    Unusable(String),
    Present(Box<Task>),
}

impl TaskRecord {
    /// The latest task, finished or not.
    pub fn latest(&self) -> Option<&Task> {
        match self {
            Self::Present(task) => Some(task),
            Self::Absent | Self::Unusable(_) => None,
        }
    }

    pub fn active(&self) -> Option<&Task> {
        self.latest().filter(|task| task.state == TaskState::Active)
    }
}

/// The `outcome` line of a task record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TaskState {
    Active,
    Finished(Outcome),
    HandedOver,
}

impl TaskState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Finished(outcome) => outcome.name(),
            Self::HandedOver => "handed_over",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    Completed,
    Partial,
    Blocked,
    NoMatch,
    Failed,
}

impl Outcome {
    pub const ALL: [Self; 5] = [
        Self::Completed,
        Self::Partial,
        Self::Blocked,
        Self::NoMatch,
        Self::Failed,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Completed => "completed",
            Self::Partial => "partial",
            Self::Blocked => "blocked",
            Self::NoMatch => "no_match",
            Self::Failed => "failed",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|outcome| outcome.name() == name)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// What existed when a task started, so that "new" needs no clock.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Census {
    /// Local branch names, sorted.
    pub branches: Vec<String>,
    /// The folders of the linked worktrees.
    pub worktrees: Vec<PathBuf>,
    /// Each file that was dirty, with its mode and hash; `None` if it was deleted.
    pub dirty: BTreeMap<String, Option<String>>,
    /// The size of each of them, which can show a change without reading the file.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub sizes: BTreeMap<String, u64>,
    /// The files and folders that could not be read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<String>,
    /// How many steps of HEAD's reflog were not the task's, though their dates do not show it.
    pub steps_before: usize,
    /// `None` if an older donedeck took it.
    pub outset: Option<Outset>,
}

impl Census {
    /// A worktree's path as JSON can hold it.
    pub fn spelling(path: &Path) -> PathBuf {
        path.to_string_lossy().into_owned().into()
    }
}

/// The commit and the moment that readings are measured from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Start {
    pub from: StartedFrom,
    /// `None` before the first commit, which compares as an empty tree.
    pub head: Reading<Option<String>>,
    pub at: Reading<Time>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StartedFrom {
    Since,
    Task,
    Branch,
}
