//! Branches and worktrees, as they stand against the start and the trunk.

use std::path::PathBuf;

use super::Reading;

/// Whether something was created since the start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Age {
    New,
    Older,
    /// Nothing shows which, or there is no start.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Branch {
    pub name: String,
    pub age: Age,
    pub trunk: bool,
    /// `None` until it is read. New branches and those of a worktree always have it.
    pub relation: Option<Reading<TrunkRelation>>,
}

/// How a commit relates to the trunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TrunkRelation {
    /// Some commit of the trunk held all of its changes.
    pub landed: bool,
    pub ahead: usize,
    pub behind: usize,
}

/// The `state` that users see: `landed`, `unlanded` or `unknown`.
pub fn landed_state(relation: Option<&Reading<TrunkRelation>>) -> &'static str {
    match relation {
        Some(Ok(TrunkRelation { landed: true, .. })) => "landed",
        Some(Ok(_)) => "unlanded",
        Some(Err(_)) | None => "unknown",
    }
}

/// Every local branch, by name, and those of the census that no longer exist.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Branches {
    pub all: Vec<Branch>,
    /// `None` without a census.
    pub gone: Option<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WorktreeInfo {
    pub path: PathBuf,
    /// `None` when detached.
    pub branch: Option<String>,
    pub age: Age,
    /// False for the main working tree, which is never new and is not counted.
    pub linked: bool,
    pub locked: bool,
    pub missing: bool,
    /// It has no commit of its own yet, so that it has landed says nothing.
    pub fresh: bool,
    /// Set for a detached HEAD, which has no branch to carry it.
    pub relation: Option<Reading<TrunkRelation>>,
}

/// Every working tree, the main one first, and those of the census that no longer exist.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Worktrees {
    pub all: Vec<WorktreeInfo>,
    /// `None` without a census.
    pub gone: Option<Vec<PathBuf>>,
}

impl Branches {
    pub fn new_ones(&self) -> impl Iterator<Item = &Branch> {
        self.all.iter().filter(|branch| branch.age == Age::New)
    }
}

impl Worktrees {
    pub fn linked(&self) -> impl Iterator<Item = &WorktreeInfo> {
        self.all.iter().filter(|worktree| worktree.linked)
    }

    pub fn new_ones(&self) -> impl Iterator<Item = &WorktreeInfo> {
        self.linked().filter(|worktree| worktree.age == Age::New)
    }
}
