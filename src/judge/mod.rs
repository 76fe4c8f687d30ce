//! Readings in, verdicts out. No I/O and no clock.

mod accumulated;
mod backlog;
mod blockers;
mod ci;
mod command;
mod debt;
mod delivery;
mod marker_table;
mod markers;
mod required;
mod scope;
mod tested;

pub use accumulated::nothing_accumulated;
pub use backlog::backlog_not_grown;
pub use blockers::blockers;
pub use ci::ci;
pub use command::proves_nothing;
pub use debt::no_new_debt;
pub use delivery::{committed, integrated, pushed};
pub use marker_table::{Marker, find_markers, may_have_markers};
pub use markers::{MarkedFile, no_new_markers};
pub use required::{handover, regression_tested};
pub use scope::scope;
pub use tested::tested;

use crate::model::{Done, Status, Unread};

/// The answer to one question.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    status: Status,
    evidence: String,
    items: Vec<String>,
    remediation: String,
}

impl Verdict {
    fn new(status: Status, evidence: impl Into<String>, remediation: impl Into<String>) -> Self {
        Self {
            status,
            evidence: evidence.into(),
            items: Vec::new(),
            remediation: remediation.into(),
        }
    }

    fn pass(evidence: impl Into<String>) -> Self {
        Self::new(Status::Pass, evidence, "")
    }

    fn fail(evidence: impl Into<String>, next: impl Into<String>) -> Self {
        Self::new(Status::Fail, evidence, next)
    }

    fn queued(evidence: impl Into<String>, next: impl Into<String>) -> Self {
        Self::new(Status::Queued, evidence, next)
    }

    pub fn unknown(evidence: impl Into<String>, next: impl Into<String>) -> Self {
        Self::new(Status::Unknown, evidence, next)
    }

    pub fn no_start() -> Self {
        Self::unknown(
            "there is no start to measure from",
            "donedeck start TITLE, or pass --since REV",
        )
    }

    fn items(self, items: Vec<String>) -> Self {
        Self { items, ..self }
    }

    pub fn answering(self, id: &str, question: &str, gate: bool, source: String) -> Done {
        let Self {
            status,
            evidence,
            items,
            remediation,
        } = self;
        let evidence = crate::text::one_line(&evidence);
        Done {
            id: id.to_owned(),
            question: question.to_owned(),
            status,
            gate,
            evidence,
            items,
            source,
            remediation,
        }
    }
}

impl From<Unread> for Verdict {
    fn from(why: Unread) -> Self {
        Self::unknown(
            why.to_string(),
            "mend what could not be read; donedeck doctor names the remedy",
        )
    }
}

/// Lets `?` end a judging with `unknown`, for a reading that others need too.
impl From<&Unread> for Verdict {
    fn from(why: &Unread) -> Self {
        why.clone().into()
    }
}
