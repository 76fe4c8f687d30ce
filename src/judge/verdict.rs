//! What a check answers.

use crate::model::{Acceptable, Finding, Status, Unread};

/// A judging that `?` can end early, with the verdict that says why.
pub type Judged<T = Verdict> = Result<T, Verdict>;

#[derive(Clone, Debug)]
pub struct Verdict {
    pub(super) status: Status,
    pub(super) evidence: String,
    pub(super) findings: Vec<Finding>,
    pub(super) output: Vec<String>,
    pub(super) remediation: String,
    /// In place of that, for a person.
    pub(super) decision: Option<String>,
    /// In place of the source in the check's row.
    pub(super) source: Option<String>,
    pub(super) lack: Option<Lack>,
    pub(super) acceptable: Acceptable,
    /// Gives the verdict on fewer findings, once a person has accepted the others.
    pub(super) judge_findings: Option<fn(Vec<Finding>) -> Self>,
}

/// Why a check has no answer although nothing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lack {
    Start,
    SomethingToAsk,
}

impl Verdict {
    fn new(status: Status, evidence: impl Into<String>, next: impl Into<String>) -> Self {
        Self {
            status,
            evidence: evidence.into(),
            findings: Vec::new(),
            output: Vec::new(),
            remediation: next.into(),
            decision: None,
            source: None,
            lack: None,
            acceptable: match status {
                Status::Pass => Acceptable::No,
                _ => Acceptable::IfNamed,
            },
            judge_findings: None,
        }
    }

    pub(super) fn pass(evidence: impl Into<String>) -> Self {
        Self::new(Status::Pass, evidence, "")
    }

    pub(super) fn fail(evidence: impl Into<String>, next: impl Into<String>) -> Self {
        Self::new(Status::Fail, evidence, next)
    }

    pub(super) fn queued(evidence: impl Into<String>, next: impl Into<String>) -> Self {
        Self::new(Status::Queued, evidence, next)
    }

    pub(super) fn unknown(evidence: impl Into<String>, next: impl Into<String>) -> Self {
        Self::new(Status::Unknown, evidence, next)
    }

    /// The answer depends on a file or a folder of the checkout that cannot be read.
    pub(super) fn unread_file(why: &Unread) -> Self {
        let next = "make it readable, or have git ignore it";
        Self::unknown(why.to_string(), next)
    }

    pub fn no_start() -> Self {
        let next = "pass --since REV, or run donedeck start TITLE before the work begins";
        Self {
            lack: Some(Lack::Start),
            ..Self::unknown("there is no start to measure from", next)
        }
    }

    /// The check is left out. If the rules require it, it is `unknown`, or it would pass unearned.
    pub(super) fn nothing_to_ask(why: &str, next: &str) -> Self {
        Self {
            lack: Some(Lack::SomethingToAsk),
            ..Self::unknown(why, next).source("the rules file")
        }
    }

    pub(super) fn findings(self, findings: Vec<Finding>) -> Self {
        Self { findings, ..self }
    }

    /// The verdict of a check that is decided by its findings alone.
    pub(super) fn on(findings: Vec<Finding>, judge: fn(Vec<Finding>) -> Self) -> Self {
        Self {
            judge_findings: Some(judge),
            ..judge(findings)
        }
    }

    /// It waits for a person to accept it.
    pub(super) fn acceptable(self) -> Self {
        let acceptable = Acceptable::Awaited;
        Self { acceptable, ..self }
    }

    pub(super) fn for_person(self, decision: String) -> Self {
        let decision = Some(decision);
        Self { decision, ..self }
    }

    pub(super) fn never_acceptable(self) -> Self {
        let acceptable = Acceptable::No;
        Self { acceptable, ..self }
    }

    pub(super) fn output(self, output: Vec<String>) -> Self {
        Self { output, ..self }
    }

    pub(super) fn source(self, source: impl Into<String>) -> Self {
        let source = Some(source.into());
        Self { source, ..self }
    }
}

impl From<Unread> for Verdict {
    fn from(why: Unread) -> Self {
        let next = "mend what could not be read; donedeck doctor names the remedy";
        Self::unknown(why.to_string(), next)
    }
}

/// Lets `?` end a judging with `unknown`, for a reading that others need too.
impl From<&Unread> for Verdict {
    fn from(why: &Unread) -> Self {
        why.clone().into()
    }
}

/// The same, for a judging that is remembered.
impl From<&Verdict> for Verdict {
    fn from(early: &Verdict) -> Self {
        early.clone()
    }
}
