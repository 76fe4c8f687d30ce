//! The result of a check. Users know checks as the done questions; in code, a question is for a person.

use std::borrow::Cow;
use std::fmt;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Acceptable, Author, Conduct, Finding, FindingKey};

/// Names a built-in check or one that the rules add. `judge::CHECKS` lists the built-in ones.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CheckId(Cow<'static, str>);

impl CheckId {
    pub const BLOCKERS: Self = Self::built_in("blockers");
    pub const TESTED: Self = Self::built_in("tested");
    pub const TESTS_KEPT: Self = Self::built_in("tests-kept");
    pub const REGRESSION_TESTED: Self = Self::built_in("regression-tested");
    pub const INTEGRATED: Self = Self::built_in("integrated");
    pub const CI: Self = Self::built_in("ci");
    pub const SCOPE: Self = Self::built_in("scope");
    pub const NO_NEW_DEBT: Self = Self::built_in("no-new-debt");
    pub const NO_NEW_MARKERS: Self = Self::built_in("no-new-markers");

    pub const fn built_in(name: &'static str) -> Self {
        Self(Cow::Borrowed(name))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<&str> for CheckId {
    fn from(name: &str) -> Self {
        Self(Cow::Owned(name.to_owned()))
    }
}

impl fmt::Display for CheckId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// Ordered by how much attention each needs, most first.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    Fail,
    /// Owed, not wrong.
    Queued,
    Unknown,
    Pass,
}

/// What a check looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum About {
    Checkout,
    /// What every checkout has left behind, so it does not tell which agent is done.
    Repository,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckResult {
    pub id: CheckId,
    pub question: String,
    pub about: About,
    /// Whether it can refuse `finish --outcome completed`.
    pub gate: bool,
    /// Whether `verify` answers it by running a command.
    pub runnable: bool,
    pub status: Status,
    /// It is `unknown` only because there is no start to measure from.
    pub lacks_start: bool,
    /// One line, which names the first few findings.
    pub evidence: String,
    pub findings: Arc<[Finding]>,
    /// The last lines of the run in the scratch copy that failed.
    pub output: Vec<String>,
    pub source: String,
    /// What anyone, an agent above all, can do next; empty for a pass.
    pub remediation: String,
    /// What only a person may do.
    pub decision: Option<String>,
    pub acceptable: Acceptable,
    /// What an acceptance is tied to where no finding says, such as the commit.
    pub occasion: String,
}

impl CheckResult {
    pub fn passes(&self) -> bool {
        self.status == Status::Pass
    }

    /// It passes, or is an `unknown` that a person has accepted.
    pub fn is_met(&self) -> bool {
        self.passes() || self.acceptable == Acceptable::Accepted
    }

    pub fn only_owes_a_run(&self) -> bool {
        self.runnable && self.status == Status::Queued && !self.awaits_person()
    }

    /// What a person can do next.
    pub fn advice(&self) -> &str {
        self.decision.as_deref().unwrap_or(&self.remediation)
    }

    pub fn advice_for(&self, reader: &Author) -> &str {
        match reader {
            Author::Person { .. } => self.advice(),
            Author::Agent | Author::Script => &self.remediation,
        }
    }

    pub fn awaits_person(&self) -> bool {
        self.acceptable == Acceptable::Awaited
    }

    pub fn can_be_accepted(&self) -> bool {
        matches!(self.acceptable, Acceptable::Awaited | Acceptable::IfNamed)
    }

    /// A failure that a person may accept, though not in passing.
    pub fn is_accepted_by_name(&self) -> bool {
        self.acceptable == Acceptable::IfNamed && self.status == Status::Fail
    }

    /// The verify command that an agent chose, if that is among its findings.
    pub fn agents_command(&self) -> Option<&str> {
        self.findings.iter().find_map(|finding| match finding {
            Finding::Conduct {
                conduct: Conduct::ChoseCommand { command },
                ..
            } => Some(command.as_str()),
            _ => None,
        })
    }

    /// What an acceptance of it is tied to.
    pub fn keys(&self) -> Vec<FindingKey> {
        if self.findings.is_empty() {
            return vec![FindingKey::new(&self.id, &self.occasion)];
        }
        FindingKey::of_each(&self.id, &self.findings, &self.occasion)
    }

    /// What a person accepts with it, a line for each.
    pub fn listed(&self) -> Vec<String> {
        if self.findings.is_empty() {
            return vec![self.evidence.clone()];
        }
        self.findings.iter().map(Finding::describe).collect()
    }

    /// Whether it counts for its checkout's state. A gate always does, since it refuses that finish.
    pub fn is_own(&self) -> bool {
        self.gate || self.about == About::Checkout
    }
}
