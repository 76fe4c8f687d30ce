//! The parts of the document that are about the whole repository.

use std::borrow::Cow;
use std::path::PathBuf;

use serde::Serialize;

use crate::model::{self, Age, BranchState, RepoState, Unread};
use crate::text::stamp;

#[derive(Serialize)]
pub struct Panes<'a> {
    branches: Option<SinceStart<'a, Branch<'a>>>,
    worktrees: Option<SinceStart<'a, Worktree<'a>>>,
    backlog: Option<Backlog<'a>>,
}

#[derive(Serialize)]
struct SinceStart<'a, T> {
    total: usize,
    gone: Option<Vec<Cow<'a, str>>>,
    new: Option<Vec<T>>,
}

#[derive(Serialize)]
struct Branch<'a> {
    name: &'a str,
    state: BranchState,
    ahead: Option<usize>,
    behind: Option<usize>,
    pull: Option<u64>,
    /// Why its ref cannot be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    damage: Option<&'a Unread>,
}

#[derive(Serialize)]
struct Worktree<'a> {
    path: Cow<'a, str>,
    branch: Option<&'a str>,
    dirty: Option<bool>,
    locked: bool,
    missing: bool,
}

#[derive(Serialize)]
struct Backlog<'a> {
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

impl<'a> Panes<'a> {
    pub fn of(repo: &'a RepoState) -> Self {
        Self {
            branches: branches(repo),
            worktrees: worktrees(repo),
            backlog: backlog(repo),
        }
    }
}

fn branches(repo: &RepoState) -> Option<SinceStart<'_, Branch<'_>>> {
    let branches = repo.branches.ready()?;
    let new = branches.aged(Age::New).map(|it| branch(repo, it)).collect();
    let gone = branches.gone.as_ref();
    Some(SinceStart {
        total: branches.total,
        gone: gone.map(|gone| gone.iter().map(Cow::from).collect()),
        new: if_known(repo, new, branches.aged(Age::Unknown).next().is_none()),
    })
}

fn branch<'a>(repo: &RepoState, branch: &'a model::Branch) -> Branch<'a> {
    let relation = branch.relation.ready();
    let pull = repo.observation().and_then(|it| it.pull_for(&branch.name));
    Branch {
        name: &branch.name,
        state: branch.state(),
        ahead: relation.map(|relation| relation.ahead),
        behind: relation.map(|relation| relation.behind),
        pull: pull.map(|pull| pull.number),
        damage: branch.damage(),
    }
}

fn worktrees(repo: &RepoState) -> Option<SinceStart<'_, Worktree<'_>>> {
    let worktrees = repo.worktrees.ready()?;
    let new = worktrees.aged(Age::New).filter_map(|it| worktree(repo, it));
    let all_dated = worktrees.aged(Age::Unknown).next().is_none();
    let gone = worktrees.gone.as_ref();
    Some(SinceStart {
        total: worktrees.linked.len(),
        gone: gone.map(|gone| gone.iter().map(|it| it.to_string_lossy()).collect()),
        new: if_known(repo, new.collect(), all_dated),
    })
}

fn worktree<'a>(repo: &'a RepoState, path: &'a PathBuf) -> Option<Worktree<'a>> {
    let checkout = repo.checkouts.iter().find(|it| *it.id == *path)?;
    Some(Worktree {
        path: path.to_string_lossy(),
        branch: checkout.branch(),
        dirty: checkout.dirty.ready().copied().filter(|_| !checkout.gone),
        locked: checkout.locked,
        missing: checkout.gone,
    })
}

/// An empty list would claim that nothing is new, which takes a start and a date for each.
fn if_known<T>(repo: &RepoState, new: Vec<T>, all_dated: bool) -> Option<Vec<T>> {
    let has_start = repo.opened.start.ready().is_some_and(Option::is_some);
    (!new.is_empty() || (has_start && all_dated)).then_some(new)
}

fn backlog(repo: &RepoState) -> Option<Backlog<'_>> {
    let observed = repo.observation()?;
    let new = observed.pulls.iter().filter(|pull| repo.is_new_pull(pull));
    let new = new.map(|pull| Pull {
        number: pull.number,
        title: &pull.title,
        branch: pull.branch.as_deref(),
    });
    Some(Backlog {
        observed_at: stamp(observed.observed_at),
        complete: observed.complete,
        open: observed.pulls.len(),
        new: repo.new_pulls.is_some().then(|| new.collect()),
    })
}
