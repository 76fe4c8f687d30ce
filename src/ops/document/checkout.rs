//! The parts of the document that are about one checkout.

use std::borrow::Cow;

use chrono::NaiveDate;
use serde::{Serialize, Serializer};

use crate::engine::{Others, Query};
use crate::model::{
    ChangeSize, CheckId, CheckResult, CheckoutState, Conflict, Finding, Malformed, State, Status,
};
use crate::text::stamp;

#[derive(Serialize)]
pub struct Other<'a> {
    path: Cow<'a, str>,
    branch: Option<&'a str>,
    gone: bool,
    #[serde(flatten)]
    judgement: Option<Judgement<'a>>,
    task: Option<Task<'a>>,
    #[serde(flatten)]
    inbox: Inbox<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    questions: Option<Option<Vec<Answer<'a>>>>,
}

impl<'a> Other<'a> {
    pub fn of(checkout: &'a CheckoutState, query: &Query) -> Self {
        let is_judged = query.others == Others::Judge;
        let questions = || (!checkout.gone).then(|| answers(&checkout.checks));
        Self {
            path: checkout.id.to_string_lossy(),
            branch: checkout.branch(),
            gone: checkout.gone,
            judgement: (is_judged && query.panes).then(|| Judgement::of(checkout, query)),
            task: Task::of(checkout),
            inbox: Inbox::of(checkout),
            questions: is_judged.then(questions),
        }
    }
}

#[derive(Serialize)]
pub struct Judgement<'a> {
    state: Option<State>,
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<Option<&'a ChangeSize>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    conflicts: Option<Option<Vec<&'a Conflict>>>,
}

impl<'a> Judgement<'a> {
    pub fn of(checkout: &'a CheckoutState, query: &Query) -> Self {
        let summary = checkout.summary.as_ref();
        Self {
            state: summary.map(|summary| summary.state),
            reason: summary.map(|summary| summary.reason.as_str()),
            changes: query.sizes().then(|| checkout.size.ready()),
            conflicts: query.merges_siblings().then(|| checkout.conflicts()),
        }
    }
}

#[derive(Serialize)]
pub struct Task<'a> {
    id: &'a str,
    title: &'a str,
    outcome: &'a str,
    scope: &'a [String],
}

impl<'a> Task<'a> {
    pub fn of(checkout: &'a CheckoutState) -> Option<Self> {
        checkout.latest_task().map(|task| Self {
            id: &task.id,
            title: &task.title,
            outcome: task.state.name(),
            scope: &task.scope,
        })
    }
}

#[derive(Serialize)]
pub struct Inbox<'a> {
    open_questions: Option<Vec<Open<'a>>>,
    malformed: Option<&'a [Malformed]>,
    awaited_finish: Option<AwaitedFinish<'a>>,
}

#[derive(Serialize)]
struct AwaitedFinish<'a> {
    task: &'a str,
    since: String,
    evidence: &'a str,
}

#[derive(Serialize)]
struct Open<'a> {
    number: usize,
    id: &'a str,
    task: &'a str,
    text: &'a str,
    options: &'a [String],
    asked_on: Option<NaiveDate>,
}

impl<'a> Inbox<'a> {
    pub fn of(checkout: &'a CheckoutState) -> Self {
        let awaited_finish = checkout.awaited_finish.as_ref().map(|it| AwaitedFinish {
            task: &it.task_id,
            since: stamp(it.at),
            evidence: &it.evidence,
        });
        let Ok(questions) = &checkout.questions else {
            return Self {
                open_questions: None,
                malformed: None,
                awaited_finish,
            };
        };
        let open = (1..).zip(questions.open()).map(|(number, question)| Open {
            number,
            id: &question.id,
            task: &question.task,
            text: &question.text,
            options: &question.options,
            asked_on: question.asked_on,
        });
        Self {
            open_questions: Some(open.collect()),
            malformed: Some(&questions.malformed),
            awaited_finish,
        }
    }
}

/// A check, as the document lists it under `questions`.
#[derive(Serialize)]
pub struct Answer<'a> {
    id: &'a CheckId,
    question: &'a str,
    status: Status,
    gate: bool,
    /// It waits for a person to accept it.
    acceptable: bool,
    evidence: &'a str,
    #[serde(serialize_with = "worded")]
    items: &'a [Finding],
    /// Each of `items` in full.
    #[serde(serialize_with = "described")]
    details: &'a [Finding],
    source: &'a str,
    remediation: &'a str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    output: &'a [String],
}

pub fn answers(checks: &[CheckResult]) -> Vec<Answer<'_>> {
    let answers = checks.iter().map(|check| Answer {
        id: &check.id,
        question: &check.question,
        status: check.status,
        gate: check.gate,
        acceptable: check.awaits_person(),
        evidence: &check.evidence,
        items: &check.findings,
        details: &check.findings,
        source: &check.source,
        remediation: &check.remediation,
        output: &check.output,
    });
    answers.collect()
}

fn worded<S: Serializer>(findings: &[Finding], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(findings.iter().map(Finding::to_string))
}

fn described<S: Serializer>(findings: &[Finding], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(findings.iter().map(Finding::describe))
}
