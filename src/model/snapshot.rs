//! Everything that a front end shows, taken at one moment.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{
    Backlog, Branches, CheckoutRecords, Done, Reading, Start, Status, Time, Visit, Worktrees,
};

/// A reading that may still be under way, or was not asked for. Shared, since a snapshot is cloned often.
pub type Part<T> = Option<Reading<Arc<T>>>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    pub taken_at: Time,
    pub here: Arc<CheckoutRecords>,
    pub start: Option<Start>,
    /// The questions that have been answered, in the order of [`BUILT_IN`](super::BUILT_IN), added checks last.
    pub done: Vec<Done>,
    /// The ids of those that are still being read. Only a live snapshot has any.
    pub pending: Vec<String>,
    /// The ids of the gates that would refuse a finish before it runs anything.
    pub blocking: Vec<String>,
    /// The command that `verify` would run: the rules', else the last one used here.
    pub verify_command: Option<String>,
    /// Whether this checkout has uncommitted or untracked changes.
    pub dirty: Option<Reading<bool>>,
    pub branches: Part<Branches>,
    pub worktrees: Part<Worktrees>,
    pub backlog: Part<Backlog>,
    /// The other checkouts, and those that are gone with a question still open.
    pub others: Part<Vec<CheckoutRecords>>,
    /// What has been read of the other checkouts' files.
    pub visits: BTreeMap<PathBuf, Arc<Visit>>,
    /// What a person should know besides: an unusable task record, bad rules, polling in place of watching.
    pub warnings: Vec<String>,
}

impl Snapshot {
    /// This checkout, then the others that could be listed.
    pub fn checkouts(&self) -> impl Iterator<Item = &CheckoutRecords> {
        let others = self
            .others
            .iter()
            .flatten()
            .flat_map(|others| others.iter());
        std::iter::once(&*self.here).chain(others)
    }

    /// The open questions of every checkout.
    pub fn waiting(&self) -> usize {
        self.checkouts().map(CheckoutRecords::waiting).sum()
    }

    /// Whether every reading that a fresh `--once` takes has arrived.
    pub fn is_whole(&self) -> bool {
        let new = self
            .worktrees
            .iter()
            .flatten()
            .flat_map(|worktrees| worktrees.new_ones());
        let mut unvisited = new.filter(|tree| {
            !tree.missing && tree.path != self.here.path && !self.visits.contains_key(&tree.path)
        });
        let unlisted = matches!(self.others, Some(Err(_)));
        self.pending.is_empty() && self.others.is_some() && (unlisted || unvisited.next().is_none())
    }

    pub fn count(&self, status: Status) -> usize {
        self.done
            .iter()
            .filter(|done| done.status == status)
            .count()
    }

    /// Whether a checkout is dirty; `None` if that was not read.
    pub fn is_dirty(&self, checkout: &Path) -> Option<bool> {
        let dirty = if checkout == self.here.path {
            self.dirty.as_ref()?
        } else {
            &self.visits.get(checkout)?.dirty
        };
        dirty.as_ref().ok().copied()
    }
}
