//! The JSON document that the command line, `watch`, MCP and HTTP share. What could not be read is `null`.

use std::borrow::Cow;

use chrono::NaiveDate;
use serde::Serialize;

use super::Query;
use crate::model::{
    self, Age, Backlog, CheckoutRecords, Done, Malformed, Observation, Part, Snapshot, StartedFrom,
    landed_state,
};
use crate::text::stamp;

#[derive(Serialize)]
pub struct Document<'a> {
    schema: u32,
    taken_at: String,
    checkout: Cow<'a, str>,
    branch: Option<&'a str>,
    head: Option<&'a str>,
    task: Option<Task<'a>>,
    start: Option<Start<'a>>,
    blocking: &'a [String],
    #[serde(flatten)]
    inbox: Inbox<'a>,
    questions: &'a [Done],
    warnings: &'a [String],
    #[serde(flatten)]
    panes: Option<Panes<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    other_checkouts: Option<Option<Vec<Other<'a>>>>,
}

#[derive(Serialize)]
struct Task<'a> {
    id: &'a str,
    title: &'a str,
    outcome: &'a str,
    scope: &'a [String],
}

#[derive(Serialize)]
struct Start<'a> {
    from: StartedFrom,
    head: Option<&'a str>,
    at: Option<String>,
}

#[derive(Serialize)]
struct Inbox<'a> {
    open_questions: Option<Vec<Open<'a>>>,
    malformed: Option<&'a [Malformed]>,
}

#[derive(Serialize)]
struct Open<'a> {
    number: usize,
    id: &'a str,
    task: &'a str,
    text: &'a str,
    asked_on: Option<NaiveDate>,
}

#[derive(Serialize)]
struct Panes<'a> {
    branches: Option<Census<'a, Branch<'a>>>,
    worktrees: Option<Census<'a, WorktreeInfo<'a>>>,
    backlog: Option<Pulls<'a>>,
}

#[derive(Serialize)]
struct Census<'a, T> {
    total: usize,
    gone: Option<Vec<Cow<'a, str>>>,
    new: Option<Vec<T>>,
}

#[derive(Serialize)]
struct Branch<'a> {
    name: &'a str,
    state: &'a str,
    ahead: Option<usize>,
    behind: Option<usize>,
    pull: Option<u64>,
}

#[derive(Serialize)]
struct WorktreeInfo<'a> {
    path: Cow<'a, str>,
    branch: Option<&'a str>,
    dirty: Option<bool>,
    locked: bool,
    missing: bool,
}

#[derive(Serialize)]
struct Pulls<'a> {
    observed_at: String,
    complete: bool,
    open: usize,
    new: Option<Vec<Pull<'a>>>,
}

#[derive(Serialize)]
struct Pull<'a> {
    number: u64,
    title: &'a str,
    branch: Option<&'a str>,
}

#[derive(Serialize)]
struct Other<'a> {
    path: Cow<'a, str>,
    branch: Option<&'a str>,
    gone: bool,
    task: Option<Task<'a>>,
    #[serde(flatten)]
    inbox: Inbox<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    questions: Option<Option<&'a [Done]>>,
}

pub fn document<'a>(snapshot: &'a Snapshot, query: &Query) -> Document<'a> {
    let here = &*snapshot.here;
    let other = |checkout: &'a CheckoutRecords| Other {
        path: checkout.path.to_string_lossy(),
        branch: checkout.branch(),
        gone: checkout.gone,
        task: task(checkout),
        inbox: inbox(checkout),
        questions: query.all.then(|| {
            snapshot
                .visits
                .get(&checkout.path)?
                .done
                .as_ref()?
                .as_deref()
                .ok()
        }),
    };
    Document {
        schema: 1,
        taken_at: stamp(snapshot.taken_at),
        checkout: here.path.to_string_lossy(),
        branch: here.branch(),
        head: here
            .head
            .as_ref()
            .ok()
            .and_then(|head| head.commit.as_deref()),
        task: task(here),
        start: snapshot.start.as_ref().map(|start| Start {
            from: start.from,
            head: start.head.as_ref().ok().and_then(Option::as_deref),
            at: start.at.as_ref().ok().copied().map(stamp),
        }),
        blocking: &snapshot.blocking,
        inbox: inbox(here),
        questions: &snapshot.done,
        warnings: &snapshot.warnings,
        panes: query.panes.then(|| Panes {
            branches: branches(snapshot),
            worktrees: worktrees(snapshot),
            backlog: pulls(snapshot),
        }),
        other_checkouts: (query.panes || query.all)
            .then(|| Some(read(&snapshot.others)?.iter().map(other).collect())),
    }
}

fn read<T>(part: &Part<T>) -> Option<&T> {
    part.as_ref()?.as_deref().ok()
}

fn task(checkout: &CheckoutRecords) -> Option<Task<'_>> {
    let task = checkout.task.as_ref().ok()?.latest()?;
    Some(Task {
        id: &task.id,
        title: &task.title,
        outcome: task.state.name(),
        scope: &task.scope,
    })
}

fn inbox(checkout: &CheckoutRecords) -> Inbox<'_> {
    let questions = checkout.questions.as_ref().ok();
    let open = questions.map(|questions| {
        let numbered = (1..).zip(questions.open());
        numbered
            .map(|(number, it)| Open {
                number,
                id: &it.id,
                task: &it.task,
                text: &it.text,
                asked_on: it.asked_on,
            })
            .collect()
    });
    Inbox {
        open_questions: open,
        malformed: questions.map(|questions| &questions.malformed[..]),
    }
}

/// An empty list would claim that nothing is new, which takes a start and a date for each.
fn known<T>(
    snapshot: &Snapshot,
    new: Vec<T>,
    mut ages: impl Iterator<Item = Age>,
) -> Option<Vec<T>> {
    (!new.is_empty() || (snapshot.start.is_some() && ages.all(|age| age != Age::Unknown)))
        .then_some(new)
}

fn observation(snapshot: &Snapshot) -> Option<&Observation> {
    match read(&snapshot.backlog)? {
        Backlog::Observed(observation) => Some(observation),
        Backlog::Off | Backlog::NotObserved => None,
    }
}

fn branches<'a>(snapshot: &'a Snapshot) -> Option<Census<'a, Branch<'a>>> {
    let branches = read(&snapshot.branches)?;
    let row = |branch: &'a model::Branch| {
        let relation = branch
            .relation
            .as_ref()
            .and_then(|relation| relation.as_ref().ok());
        Branch {
            name: &branch.name,
            state: landed_state(branch.relation.as_ref()),
            ahead: relation.map(|relation| relation.ahead),
            behind: relation.map(|relation| relation.behind),
            pull: observation(snapshot)
                .and_then(|observed| Some(observed.pull_for(&branch.name)?.number)),
        }
    };
    Some(Census {
        total: branches.all.len(),
        gone: branches
            .gone
            .as_ref()
            .map(|gone| gone.iter().map(Cow::from).collect()),
        new: known(
            snapshot,
            branches.new_ones().map(row).collect(),
            branches.all.iter().map(|branch| branch.age),
        ),
    })
}

fn worktrees<'a>(snapshot: &'a Snapshot) -> Option<Census<'a, WorktreeInfo<'a>>> {
    let worktrees = read(&snapshot.worktrees)?;
    let row = |worktree: &'a model::WorktreeInfo| WorktreeInfo {
        path: worktree.path.to_string_lossy(),
        branch: worktree.branch.as_deref(),
        dirty: snapshot
            .is_dirty(&worktree.path)
            .filter(|_| !worktree.missing),
        locked: worktree.locked,
        missing: worktree.missing,
    };
    Some(Census {
        total: worktrees.linked().count(),
        gone: worktrees
            .gone
            .as_ref()
            .map(|gone| gone.iter().map(|path| path.to_string_lossy()).collect()),
        new: known(
            snapshot,
            worktrees.new_ones().map(row).collect(),
            worktrees.linked().map(|worktree| worktree.age),
        ),
    })
}

fn pulls<'a>(snapshot: &'a Snapshot) -> Option<Pulls<'a>> {
    let observed = observation(snapshot)?;
    let start = snapshot
        .start
        .as_ref()
        .and_then(|start| start.at.as_ref().ok())
        .filter(|&&start| start <= observed.observed_at);
    let row = |pull: &'a model::Pull| Pull {
        number: pull.number,
        title: &pull.title,
        branch: pull.branch.as_deref(),
    };
    let new = start.map(|&start| {
        observed
            .pulls
            .iter()
            .filter(|pull| pull.opened_since(start))
            .map(row)
            .collect::<Vec<_>>()
    });
    let shows_all =
        observed.complete && observed.pulls.iter().all(|pull| pull.created_at.is_some());
    Some(Pulls {
        observed_at: stamp(observed.observed_at),
        complete: observed.complete,
        open: observed.pulls.len(),
        new: new.filter(|new| shows_all || !new.is_empty()),
    })
}
