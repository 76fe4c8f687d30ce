//! The table of built-in checks. Each has a file that judges it and a row here.

mod accumulated;
mod backlog;
mod blockers;
mod ci;
mod committed;
mod debt;
mod handover;
mod integrated;
mod kept;
mod markers;
mod pushed;
mod regression;
mod scope;
mod stopped;
pub(super) mod tested;

pub use integrated::advise_on_integrating;

use std::sync::Arc;

use super::{DebtFacts, FileFacts, ForgeFacts, Judged, RefFacts, Verdict};
use crate::model::{About, CheckId, Finding, Questions, Reading};

/// In the order in which they are reported.
pub static CHECKS: &[Check] = &[
    Check::new("blockers", Reads::Questions(blockers::judge))
        .asks("Is every question for a person answered?")
        .from("this checkout's questions and their safety copy")
        .when(Asked::AlwaysAsGate)
        .can_fail(),
    Check::new("scope", Reads::Files(scope::judge))
        .asks("Did the task stay inside its scope?")
        .from("the working tree against the start")
        .when(Asked::AlwaysAsGate)
        .can_fail(),
    Check::new("tested", Reads::Files(tested::judge))
        .asks("Did the verify command pass on exactly this content?")
        .from(tested::SOURCE)
        .when(Asked::AlwaysAsGate)
        .can_fail()
        .runnable(),
    Check::new("tests-kept", Reads::Files(kept::judge))
        .asks("Do the tests that were there at the start pass on this code?")
        .from("the test files against the old ones, and their run in a scratch copy")
        .when(Asked::AsGateUnlessSkipped)
        .runnable(),
    Check::new("committed", Reads::Files(committed::judge))
        .asks("Is everything committed?")
        .from("the working tree and the index against HEAD"),
    Check::new("pushed", Reads::Refs(pushed::judge))
        .asks("Does a remote hold this work?")
        .from("HEAD and the remote-tracking branches")
        .needed(Needed::OnlyAfterLanding),
    Check::new("integrated", Reads::Refs(integrated::judge))
        .asks("Has this work landed on the trunk?")
        .from("HEAD and the trunk's branches, local and remote")
        .needed(Needed::OnlyAfterLanding),
    Check::new("ci", Reads::Forge(ci::judge))
        .asks("Did the forge's checks pass on this commit?")
        .from("the recorded observation of the forge")
        .can_fail(),
    Check::new("no-new-debt", Reads::Debt(debt::judge))
        .asks("Is recorded debt no larger than at the start?")
        .from("the baselines at the start and now")
        .needed(Needed::ToBeReady)
        .can_fail(),
    Check::new("no-new-markers", Reads::Files(markers::judge))
        .asks("Did the task add no suppression, skipped test or stub?")
        .from("the working tree against the start")
        .needed(Needed::ToBeReady),
    Check::new("nothing-accumulated", Reads::Refs(accumulated::judge))
        .asks("Is every branch and worktree made since the start gone?")
        .from("what `start` noted, or else the reflogs")
        .about(About::Repository),
    Check::new("backlog-not-grown", Reads::Forge(backlog::judge))
        .asks("Is every pull request opened since the start closed?")
        .from("the recorded observation of the forge, against the start")
        .about(About::Repository),
    Check::new("regression-tested", Reads::Files(regression::judge))
        .asks("Do the task's tests fail on the old code?")
        .from("the working tree against the start, and a run in a scratch copy")
        .when(Asked::IfRequired)
        .runnable(),
    Check::new("handover", Reads::Files(handover::judge))
        .asks("Does the task have a handover note?")
        .from("the handovers of this checkout")
        .when(Asked::IfRequired),
];

pub fn built_in(id: &CheckId) -> Option<&'static Check> {
    CHECKS.iter().find(|check| check.id == *id)
}

pub struct Check {
    pub id: CheckId,
    pub reads: Reads,
    pub question: &'static str,
    pub source: &'static str,
    pub asked: Asked,
    pub about: About,
    pub needed: Needed,
    /// What the others find is owed, not wrong.
    pub can_fail: bool,
    /// Whether `verify` answers it by running a command.
    pub runnable: bool,
}

/// The group of facts that a check reads, with the function that judges them.
#[derive(Clone, Copy)]
pub enum Reads {
    Questions(fn(&Reading<Arc<Questions>>) -> Judged),
    Files(fn(&dyn FileFacts) -> Judged),
    Debt(fn(&dyn DebtFacts) -> Judged),
    Refs(fn(&dyn RefFacts) -> Judged),
    Forge(fn(&dyn ForgeFacts) -> Judged),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Asked {
    /// No rules file can skip it.
    AlwaysAsGate,
    AsGateUnlessSkipped,
    UnlessSkipped,
    IfRequired,
}

/// Whether the check has to pass for its checkout to be `ready`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Needed {
    ToBeReady,
    IfGate,
    /// It is about delivering work that is ready.
    OnlyAfterLanding,
}

impl Check {
    pub fn is_standing_gate(&self) -> bool {
        self.asked == Asked::AlwaysAsGate
    }

    /// A question has to be answered, and the tests have to be run. A person can accept only two
    /// things of `tested`: the failure of a command that is not the repository's, and failures
    /// behind an exit code of 0.
    pub(super) fn limit_acceptance(&self, verdict: Verdict) -> Verdict {
        let is_such_a_failure =
            |it: &Finding| matches!(it, Finding::FailedCommand { .. } | Finding::Conduct { .. });
        let must_run =
            self.id == CheckId::TESTED && !verdict.findings.iter().any(is_such_a_failure);
        if must_run || self.id == CheckId::BLOCKERS {
            return verdict.never_acceptable();
        }
        verdict
    }

    pub fn is_gate_by_default(&self) -> bool {
        matches!(self.asked, Asked::AlwaysAsGate | Asked::AsGateUnlessSkipped)
    }

    const fn new(name: &'static str, reads: Reads) -> Self {
        Self {
            id: CheckId::built_in(name),
            reads,
            question: "",
            source: "",
            asked: Asked::UnlessSkipped,
            about: About::Checkout,
            needed: Needed::IfGate,
            can_fail: false,
            runnable: false,
        }
    }

    const fn asks(mut self, question: &'static str) -> Self {
        self.question = question;
        self
    }

    const fn from(mut self, source: &'static str) -> Self {
        self.source = source;
        self
    }

    const fn when(mut self, asked: Asked) -> Self {
        self.asked = asked;
        self
    }

    const fn about(mut self, about: About) -> Self {
        self.about = about;
        self
    }

    const fn needed(mut self, needed: Needed) -> Self {
        self.needed = needed;
        self
    }

    const fn can_fail(mut self) -> Self {
        self.can_fail = true;
        self
    }

    const fn runnable(mut self) -> Self {
        self.runnable = true;
        self
    }
}
