//! Branches and worktrees, and how they relate to the start and the trunk.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Load, Unread};

/// Whether something was created since the start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Age {
    New,
    Older,
    /// Nothing shows which, or there is no start.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Branch {
    pub name: String,
    pub age: Age,
    pub trunk: bool,
    /// Its ref cannot be read, and `relation` has the cause.
    pub damaged: bool,
    /// New branches and those of a worktree always have it; the others only on request.
    pub relation: Load<TrunkRelation>,
}

/// How a commit relates to the trunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TrunkRelation {
    /// Some commit of the trunk held all of its changes.
    pub landed: bool,
    pub ahead: usize,
    pub behind: usize,
}

/// The word for a branch. A checkout has a [`State`](super::State) instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum BranchState {
    Landed,
    Unlanded,
    Unknown,
}

impl Branch {
    /// Why its ref cannot be read.
    pub fn damage(&self) -> Option<&Unread> {
        self.relation.failure().filter(|_| self.damaged)
    }

    pub fn state(&self) -> BranchState {
        match self.relation.ready() {
            Some(relation) if relation.landed => BranchState::Landed,
            Some(_) => BranchState::Unlanded,
            None => BranchState::Unknown,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Branches {
    /// Every local branch, by name, unless the list was [abridged](Self::abridged).
    pub all: Vec<Branch>,
    pub total: usize,
    /// Those of the census that no longer exist; `None` without a census.
    pub gone: Option<Vec<String>>,
}

impl Branches {
    /// Keeps the new and the damaged ones, those that `is_shown` names, and one that stands for all
    /// of unknown age.
    #[must_use]
    pub fn abridged(&self, is_shown: impl Fn(&str) -> bool) -> Self {
        let undated = self.aged(Age::Unknown).next().map(|branch| &branch.name);
        let is_kept = |branch: &&Branch| {
            branch.age == Age::New
                || branch.damaged
                || is_shown(&branch.name)
                || Some(&branch.name) == undated
        };
        Self {
            all: self.all.iter().filter(is_kept).cloned().collect(),
            total: self.total,
            gone: self.gone.clone(),
        }
    }

    pub fn named(&self, name: &str) -> Option<&Branch> {
        let place = self.all.binary_search_by(|it| it.name.as_str().cmp(name));
        Some(&self.all[place.ok()?])
    }

    pub fn aged(&self, age: Age) -> impl Iterator<Item = &Branch> {
        self.all.iter().filter(move |branch| branch.age == age)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Worktrees {
    /// The main working tree is never new, and is not counted.
    pub linked: BTreeMap<PathBuf, Age>,
    /// Those of the census that no longer exist; `None` without a census.
    pub gone: Option<Vec<PathBuf>>,
}

impl Worktrees {
    pub fn aged(&self, age: Age) -> impl Iterator<Item = &PathBuf> {
        let aged = self.linked.iter().filter(move |(_, own)| **own == age);
        aged.map(|(path, _)| path)
    }
}
