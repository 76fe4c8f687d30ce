//! What a task did to the tests, and how they fared in a scratch copy.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Time;
use crate::text::count;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Tally {
    pub tests: usize,
    pub assertions: usize,
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} and {}",
            count(self.tests, "test"),
            count(self.assertions, "assertion")
        )
    }
}

/// Why a file makes the old tests run. It is displayed after the file's path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum TestChange {
    #[strum(to_string = "changed")]
    Edited,
    #[strum(to_string = "was deleted")]
    Deleted,
    /// Deleted with the code or the package around it, so that it cannot be put back.
    #[strum(to_string = "went with its tests")]
    Stranded,
    /// It tells the runner which tests to run.
    #[strum(to_string = "changes how tests run")]
    Runner,
    /// A new test file that may change what other tests see.
    #[strum(to_string = "is new and may affect other tests")]
    Meddling,
}

impl TestChange {
    /// Whether it bears on how tests run, and is no old test itself.
    pub fn is_setup(self) -> bool {
        matches!(self, Self::Runner | Self::Meddling)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChangedTest {
    pub path: String,
    pub how: TestChange,
    pub lost: Tally,
    /// Names what was done to the file.
    pub edit: String,
}

/// What `tests-kept` is judged by.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TestChanges {
    pub files: Vec<ChangedTest>,
    /// From all test files together, so that a test that moved is not counted.
    pub lost: Tally,
    /// Changed files that count as old tests now, each with who accepted it.
    pub accepted: Vec<(String, String)>,
    /// Of the old tests on this content, with this command.
    pub trial: Option<Trial>,
}

/// What `regression-tested` is judged by.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NewTests {
    pub files: Vec<String>,
    /// Of these tests on the old code, with this command.
    pub trial: Option<Trial>,
}

/// A run of the verify command in a scratch copy, with some files swapped for other versions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trial {
    /// A digest of the content, the command and the swapped files.
    pub key: String,
    pub command: String,
    pub outcome: TrialOutcome,
    /// The last lines of a run that failed.
    pub output: Vec<String>,
    pub at: Time,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TrialOutcome {
    Passed,
    /// It failed with the swapped files, and passed without them.
    Failed {
        exit: i32,
        /// The first line in which the runner named a test that failed.
        first_failure: Option<String>,
    },
    /// It fails without them too, so the copy is to blame.
    FailsAnyway {
        exit: i32,
    },
    NoCopy {
        why: String,
    },
}

/// A version of a test file that a person accepted. From then on it is the old test.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AcceptedTest {
    pub path: String,
    /// The version that it replaces, and its own; `None` for no file.
    pub from: Option<String>,
    pub to: Option<String>,
    /// The branch that it was accepted on, and the commit that held the old tests then.
    pub branch: Option<String>,
    pub base: Option<String>,
    /// False for a new file that came along, as the accepted ones may need it.
    pub was_listed: bool,
    pub by: String,
}
