//! The done questions and their answers.

use std::fmt;

use serde::Serialize;

/// Ordered by how much attention each needs, most first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Fail,
    /// Owed, not wrong.
    Queued,
    Unknown,
    Pass,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Fail => "fail",
            Self::Queued => "queued",
            Self::Unknown => "unknown",
            Self::Pass => "pass",
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// One done question with its answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Done {
    pub id: String,
    pub question: String,
    pub status: Status,
    /// Whether it can refuse `finish --outcome completed`.
    pub gate: bool,
    /// One line, which names the first few items.
    pub evidence: String,
    /// Everything behind the evidence. Files are `path` or `path:line`, from the root.
    pub items: Vec<String>,
    pub source: String,
    /// What to do next; empty for a pass.
    pub remediation: String,
}

/// The ids of the built-in questions.
pub mod id {
    pub const BLOCKERS: &str = "blockers";
    pub const SCOPE: &str = "scope";
    pub const TESTED: &str = "tested";
    pub const COMMITTED: &str = "committed";
    pub const PUSHED: &str = "pushed";
    pub const INTEGRATED: &str = "integrated";
    pub const CI: &str = "ci";
    pub const NO_NEW_DEBT: &str = "no-new-debt";
    pub const NO_NEW_MARKERS: &str = "no-new-markers";
    pub const NOTHING_ACCUMULATED: &str = "nothing-accumulated";
    pub const BACKLOG_NOT_GROWN: &str = "backlog-not-grown";
    pub const REGRESSION_TESTED: &str = "regression-tested";
    pub const HANDOVER: &str = "handover";

    /// The gates that no rules file can skip.
    pub const STANDING_GATES: [&str; 3] = [BLOCKERS, SCOPE, TESTED];

    /// What these find is owed, not wrong.
    pub const NEVER_FAILING: [&str; 8] = [
        COMMITTED,
        PUSHED,
        INTEGRATED,
        NO_NEW_MARKERS,
        NOTHING_ACCUMULATED,
        BACKLOG_NOT_GROWN,
        REGRESSION_TESTED,
        HANDOVER,
    ];
}

/// Each built-in question, in the order in which they are reported.
pub const BUILT_IN: [(&str, &str); 13] = [
    (id::BLOCKERS, "Is every question for a person answered?"),
    (id::SCOPE, "Did the task stay inside its scope?"),
    (
        id::TESTED,
        "Did the verify command pass on exactly this content?",
    ),
    (id::COMMITTED, "Is everything committed?"),
    (id::PUSHED, "Does a remote hold this work?"),
    (id::INTEGRATED, "Has this work landed on the trunk?"),
    (id::CI, "Did the forge's checks pass on this commit?"),
    (
        id::NO_NEW_DEBT,
        "Is recorded debt no larger than at the start?",
    ),
    (
        id::NO_NEW_MARKERS,
        "Did the task add no suppression, skipped test or stub?",
    ),
    (
        id::NOTHING_ACCUMULATED,
        "Is every branch and worktree made since the start gone?",
    ),
    (
        id::BACKLOG_NOT_GROWN,
        "Is every pull request opened since the start closed?",
    ),
    (id::REGRESSION_TESTED, "Did the task touch a test?"),
    (id::HANDOVER, "Does the task have a handover note?"),
];
