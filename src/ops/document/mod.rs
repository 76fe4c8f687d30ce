//! The JSON document that the command line, `watch`, MCP and HTTP share. What could not be read is
//! `null`, and what was not asked for is left out.

mod agents;
mod checkout;
mod panes;

use std::borrow::Cow;

use chrono::Utc;
use serde::Serialize;
use serde_json::{Value, json};

use self::agents::Roster;
pub use self::checkout::{Answer, answers};
use self::checkout::{Inbox, Judgement, Other, Task};
use self::panes::Panes;
use crate::engine::{Agents, Others, Query};
use crate::model::{BrokenRepo, CheckId, RepoState, StartedFrom, State};
use crate::text::stamp;

const SCHEMA: u32 = 1;

#[derive(Serialize)]
pub struct Document<'a> {
    schema: u32,
    taken_at: String,
    checkout: Cow<'a, str>,
    branch: Option<&'a str>,
    head: Option<&'a str>,
    #[serde(flatten)]
    judgement: Option<Judgement<'a>>,
    task: Option<Task<'a>>,
    start: Option<Start<'a>>,
    blocking: &'a [CheckId],
    #[serde(flatten)]
    inbox: Inbox<'a>,
    #[serde(flatten)]
    roster: Option<Roster<'a>>,
    questions: Vec<Answer<'a>>,
    warnings: Vec<&'a String>,
    #[serde(flatten)]
    panes: Option<Panes<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    other_checkouts: Option<Option<Vec<Other<'a>>>>,
}

#[derive(Serialize)]
struct Start<'a> {
    from: StartedFrom,
    head: Option<&'a str>,
    at: Option<String>,
}

/// The document of a repository's opened checkout. It holds no more than `query` asks for, even if
/// more was read.
pub fn document<'a>(repo: &'a RepoState, query: &Query) -> Document<'a> {
    let opened = &*repo.opened;
    let start = opened.start.ready().and_then(Option::as_ref);
    let others = || {
        repo.listed.ready()?;
        Some(repo.others().map(|it| Other::of(it, query)).collect())
    };
    Document {
        schema: SCHEMA,
        taken_at: stamp(Utc::now()),
        checkout: opened.id.to_string_lossy(),
        branch: opened.branch(),
        head: opened
            .head
            .as_ref()
            .ok()
            .and_then(|it| it.commit.as_deref()),
        judgement: query.panes.then(|| Judgement::of(opened, query)),
        task: Task::of(opened),
        start: start.map(|start| Start {
            from: start.from,
            head: start.head.as_ref().ok().and_then(Option::as_deref),
            at: start.at.as_ref().ok().copied().map(stamp),
        }),
        blocking: &opened.blocking,
        inbox: Inbox::of(opened),
        roster: (query.agents != Agents::Skip).then(|| Roster::of(repo, query)),
        questions: answers(&opened.checks),
        warnings: opened.warnings.iter().chain(&repo.warnings).collect(),
        panes: query.panes.then(|| Panes::of(repo)),
        other_checkouts: (query.panes || query.others == Others::Judge).then(others),
    }
}

impl Document<'_> {
    /// For telling whether anything but the time has changed.
    #[must_use]
    pub fn undated(self) -> Self {
        let taken_at = String::new();
        Self { taken_at, ..self }
    }
}

/// What stands for one of several repositories that could not be opened.
pub fn broken_document(broken: &BrokenRepo) -> Value {
    json!({
        "schema": SCHEMA,
        "taken_at": stamp(Utc::now()),
        "checkout": broken.id.to_string_lossy(),
        "state": State::Unknown,
        "reason": broken.error.message,
        "error": broken.error.message,
        "open_questions": null,
        "questions": null,
        "other_checkouts": null,
    })
}
