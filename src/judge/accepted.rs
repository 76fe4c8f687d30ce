//! Takes what a person has accepted out of a verdict.

use std::collections::BTreeSet;

use super::Verdict;
use crate::model::{
    Acceptable, Acceptances, CheckId, Finding, FindingKey, Head, Reading, Start, Status,
};
use crate::text::first_few;

/// A repository's acceptances, and where the checkout stands that they are applied to.
#[derive(Clone, Copy)]
pub struct Decisions<'a> {
    pub acceptances: &'a Acceptances,
    pub head: &'a Reading<Head>,
    pub start: Option<&'a Start>,
}

impl Decisions<'_> {
    /// What an acceptance is tied to where there is no finding to tie it to, as with unpushed commits.
    pub(super) fn occasion(&self, verdict: &Verdict) -> String {
        let head = self.head.as_ref().ok();
        let branch = head.and_then(|head| head.branch.as_deref());
        // What cannot be read does not become readable with the next commit.
        let (commit, cause) = match verdict.status {
            Status::Unknown => {
                let start = self.start.and_then(|start| start.head.as_ref().ok());
                (start.and_then(Option::as_deref), verdict.evidence.as_str())
            }
            status => (head.and_then(|head| head.commit.as_deref()), status.into()),
        };
        [
            branch.unwrap_or_default(),
            commit.unwrap_or_default(),
            cause,
        ]
        .join("\0")
    }

    pub(super) fn apply(&self, id: &CheckId, verdict: Verdict, occasion: &str) -> Verdict {
        if verdict.acceptable == Acceptable::No || self.acceptances.is_empty() {
            return verdict;
        }
        if verdict.findings.is_empty() {
            let Some(person) = self
                .acceptances
                .who_accepted(&FindingKey::new(id, occasion))
            else {
                return verdict;
            };
            let evidence = format!("{person} accepted that {}", verdict.evidence);
            return all_accepted(verdict, evidence);
        }

        let (mut people, mut accepted, mut open) = (BTreeSet::new(), Vec::new(), Vec::new());
        let keys = FindingKey::of_each(id, &verdict.findings, occasion);
        for (finding, key) in verdict.findings.iter().zip(&keys) {
            match self.acceptances.who_accepted(key) {
                Some(person) => {
                    people.insert(person);
                    accepted.push(finding.describe());
                }
                None => open.push(finding.clone()),
            }
        }
        if accepted.is_empty() {
            return verdict;
        }
        let people = first_few(&Vec::from_iter(people));
        let decision = format!("{people} accepted {}", first_few(&accepted));
        if open.is_empty() {
            return all_accepted(verdict, decision);
        }
        partly_accepted(verdict, open, &decision)
    }
}

fn all_accepted(verdict: Verdict, decision: String) -> Verdict {
    let accepted = match verdict.status {
        Status::Unknown if !verdict.findings.is_empty() => {
            Verdict::unknown(format!("{decision}; {}", verdict.evidence), "")
        }
        Status::Unknown => Verdict::unknown(decision, ""),
        _ => Verdict::pass(decision),
    };
    Verdict {
        acceptable: Acceptable::Accepted,
        ..accepted
    }
}

fn partly_accepted(verdict: Verdict, open: Vec<Finding>, decision: &str) -> Verdict {
    let mut rest = match verdict.judge_findings {
        Some(judge) => judge(open),
        None => verdict.clone().findings(open),
    };
    rest.evidence = format!("{}; {decision}", rest.evidence);
    rest
}
