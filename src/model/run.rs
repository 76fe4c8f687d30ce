//! Recorded runs of the verify command and of added checks.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Author, Time};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    /// What was run, in order; more than one when a command was given beside the rules' own.
    pub commands: Vec<String>,
    /// The exit code of the first command that failed, or 0. A signal counts as 128 plus its number.
    pub exit: i32,
    /// The fingerprint of the content that it began on.
    pub content: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outline: Option<Outline>,
    /// Files that changed or vanished while it ran. Any of them spoils it.
    pub spoiled_by: Vec<String>,
    pub at: Time,
    pub seconds: u64,
    /// Who had it run; unknown if an older donedeck recorded it.
    pub author: Option<Author>,
    /// Who first gave its commands in this checkout.
    pub chosen_by: Option<Author>,
    /// The commands that have failed on this content and not passed since, in this run or before.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub failures: BTreeMap<String, i32>,
    /// What a test runner said of failures, although the verify command exited with 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reported_failure: Option<String>,
}

/// Enough of a run's content to tell that a large file has changed, without reading it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outline {
    /// That of HEAD.
    pub tree: String,
    /// The sizes of the large files that were not committed.
    pub large_files: BTreeMap<String, u64>,
}

impl Run {
    pub fn passed(&self) -> bool {
        self.exit == 0 && self.spoiled_by.is_empty()
    }

    /// It passed, and its test runner reported no failure either.
    pub fn is_green(&self) -> bool {
        self.passed() && self.reported_failure.is_none()
    }

    pub fn command_line(&self) -> String {
        self.commands.join(" && ")
    }
}

/// The latest run for each question id.
pub type Runs = BTreeMap<String, Run>;

/// What a front end is told while commands run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Progress {
    Started {
        id: String,
        command: String,
    },
    /// One line of output, already harmless.
    Line(String),
    Ended {
        id: String,
        run: Box<Run>,
        appeared: Vec<String>,
    },
}
