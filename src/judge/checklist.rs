//! Which checks are asked and which are gates, by the table and the rules.

use serde::{Deserialize, Serialize};

use super::checks::{Asked, CHECKS, Check, Reads, built_in, tested};
use super::verdict::Lack;
use super::{Decisions, Facts, Judged, Verdict};
use crate::error::Error;
use crate::model::{
    About, Acceptable, AddedCheck, CheckId, CheckResult, RULES_PATH, Reading, Rules, TaskRecord,
    Unread,
};
use crate::text::{one_line, operand};

/// The checks that a reading wants.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Selection {
    /// Those that the table and the rules ask for.
    #[default]
    Usual,
    /// The usual ones, less those that can only be owed.
    ThatCanFail,
    Only(Vec<CheckId>),
}

#[derive(Clone, Copy)]
pub struct Checklist<'a> {
    pub rules: &'a Rules,
    pub selection: &'a Selection,
    pub decisions: Option<Decisions<'a>>,
}

impl<'a> Checklist<'a> {
    /// With nothing accepted.
    pub fn new(rules: &'a Rules, selection: &'a Selection) -> Self {
        Self {
            rules,
            selection,
            decisions: None,
        }
    }

    /// Every id that can be asked, in the order in which checks are reported.
    pub fn ids(&self) -> impl Iterator<Item = &CheckId> {
        let added = self.rules.checks.iter().map(|check| &check.id);
        CHECKS.iter().map(|check| &check.id).chain(added)
    }

    pub fn asks(&self, id: &CheckId) -> bool {
        let row = built_in(id);
        match self.selection {
            Selection::Only(ids) => ids.contains(id),
            Selection::ThatCanFail if row.is_some_and(|row| !row.can_fail) => false,
            _ if row.is_some_and(|row| row.asked == Asked::IfRequired) => self.is_required(id),
            _ => !self.rules.skip.contains(id),
        }
    }

    pub fn is_gate(&self, id: &CheckId) -> bool {
        self.is_required(id) || built_in(id).is_some_and(Check::is_gate_by_default)
    }

    fn is_required(&self, id: &CheckId) -> bool {
        self.rules.require.contains(id)
    }

    /// Judges each asked check that reads this group of facts.
    pub fn judge(&self, facts: Facts) -> Vec<CheckResult> {
        let mut results = Vec::new();
        for check in self.asked() {
            let judged = match (check.reads, facts) {
                (Reads::Questions(judge), Facts::Questions(facts)) => judge(facts),
                (Reads::Files(judge), Facts::Files(facts)) => judge(facts),
                (Reads::Debt(judge), Facts::Debt(facts)) => judge(facts),
                (Reads::Refs(judge), Facts::Refs(facts)) => judge(facts),
                (Reads::Forge(judge), Facts::Forge(facts)) => judge(facts),
                _ => continue,
            };
            results.extend(self.result(check, judged));
        }
        if let Facts::Files(facts) = facts {
            for added in self.rules.checks.iter().filter(|it| self.asks(&it.id)) {
                let judged = tested::judge_run(facts, &added.id, Some(&added.run));
                results.push(self.added_result(added, judged));
            }
        }
        results
    }

    /// The built-in checks that are asked.
    pub fn asked(&self) -> impl Iterator<Item = &'static Check> {
        CHECKS.iter().filter(|check| self.asks(&check.id))
    }

    /// What stands in for a check when its checkout cannot even be opened.
    pub fn unanswered(&self, check: &Check, why: &Unread) -> Option<CheckResult> {
        self.result(check, Err(why.into()))
    }

    fn result(&self, check: &Check, judged: Judged) -> Option<CheckResult> {
        let (Ok(verdict) | Err(verdict)) = judged;
        let verdict = check.limit_acceptance(verdict);
        let required_by_rules = self.is_required(&check.id) && !check.is_standing_gate();
        if verdict.lack == Some(Lack::SomethingToAsk) && !required_by_rules {
            return None;
        }
        Some(CheckResult {
            about: check.about,
            gate: self.is_gate(&check.id),
            runnable: check.runnable,
            ..self.plain_result(&check.id, check.question, check.source, verdict)
        })
    }

    fn added_result(&self, added: &AddedCheck, judged: Judged) -> CheckResult {
        let (Ok(verdict) | Err(verdict)) = judged;
        let verdict = verdict.never_acceptable();
        CheckResult {
            gate: self.is_gate(&added.id),
            runnable: true,
            ..self.plain_result(&added.id, &added.question, tested::SOURCE, verdict)
        }
    }

    /// Rules that cannot be used stand as one more gate, since nobody knows what they require.
    pub fn unusable_rules(&self, fault: &Error) -> CheckResult {
        let verdict = Verdict::unknown(&fault.message, fault.hint.clone().unwrap_or_default());
        let (id, question) = (CheckId::built_in("rules"), "Can the rules file be used?");
        CheckResult {
            gate: true,
            ..self.plain_result(&id, question, RULES_PATH, verdict)
        }
    }

    /// One more gate, while a task's branch is not checked out and its work is not here.
    pub fn left_branch(&self, branch: Reading<&str>) -> CheckResult {
        let verdict = branch.map_or_else(Verdict::from, |branch| {
            let evidence = format!("the task's work is on {branch}, and is not checked out here");
            Verdict::fail(evidence, format!("git switch {}", operand(branch)))
        });
        let (id, question) = (
            CheckId::built_in("own-branch"),
            "Is the task's work checked out?",
        );
        CheckResult {
            gate: true,
            ..self.plain_result(&id, question, "the task and HEAD's reflog", verdict)
        }
    }

    fn plain_result(
        &self,
        id: &CheckId,
        question: &str,
        source: &str,
        mut verdict: Verdict,
    ) -> CheckResult {
        let mut occasion = String::new();
        if let Some(decisions) = self.decisions
            && verdict.acceptable != Acceptable::No
        {
            occasion = decisions.occasion(&verdict);
            verdict = decisions.apply(id, verdict, &occasion);
        }
        if verdict.acceptable == Acceptable::Awaited {
            verdict = verdict.for_person(format!(
                "have it mended, or accept it: donedeck accept {id}"
            ));
        }
        CheckResult {
            id: id.clone(),
            question: question.to_owned(),
            about: About::Checkout,
            gate: false,
            runnable: false,
            status: verdict.status,
            lacks_start: verdict.lack == Some(Lack::Start),
            evidence: one_line(&verdict.evidence),
            findings: verdict.findings.into(),
            output: verdict.output,
            source: verdict.source.unwrap_or_else(|| source.to_owned()),
            remediation: verdict.remediation,
            decision: verdict.decision,
            acceptable: verdict.acceptable,
            occasion,
        }
    }
}

/// The gates that would refuse a finish before it runs anything.
pub fn blocking(checks: &[CheckResult], task: &Reading<TaskRecord>) -> Vec<CheckId> {
    // A task record that cannot be read may well be an active one.
    let may_finish = task.as_ref().map_or(true, |task| task.active().is_some());
    let mut blocking = Vec::new();
    for check in checks.iter().filter(|check| check.gate && !check.is_met()) {
        if !check.only_owes_a_run() && (may_finish || check.id == CheckId::BLOCKERS) {
            blocking.push(check.id.clone());
        }
    }
    blocking
}

/// Whether some gate is unmet, and each of those waits for a person to accept it.
pub fn waits_only_for_person(checks: &[CheckResult]) -> bool {
    let unmet = checks.iter().filter(|check| check.gate && !check.is_met());
    let mut unmet = unmet.peekable();
    unmet.peek().is_some() && unmet.all(CheckResult::awaits_person)
}
