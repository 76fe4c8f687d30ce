//! The rows of Branches: what exists, and what has gone since the start.

use std::borrow::Cow;
use std::path::Path;

use super::folder_name;
use crate::model::{
    Age, Branch, CheckoutRecords, Reading, Snapshot, TaskRecord, TrunkRelation, WorktreeInfo,
};
use crate::tui::state::read;

/// A branch, a worktree, or a branch in its worktree.
#[derive(Clone, Copy, Debug)]
pub struct Work<'a> {
    pub branch: Option<&'a Branch>,
    pub tree: Option<&'a WorktreeInfo>,
    /// It has landed, and nothing in the snapshot stands against its removal, which reads more for itself.
    pub removable: bool,
}

/// A branch, a worktree, or a branch and the worktree that was named after it.
#[derive(Clone, Copy, Debug)]
pub struct Gone<'a> {
    pub branch: Option<&'a str>,
    pub tree: Option<&'a Path>,
}

impl<'a> Work<'a> {
    pub fn new(
        snapshot: &Snapshot,
        branch: Option<&'a Branch>,
        tree: Option<&'a WorktreeInfo>,
    ) -> Self {
        let work = Self {
            branch,
            tree,
            removable: false,
        };
        // While the worktrees are not listed, any branch may be checked out in one.
        let vacant = || {
            tree.map_or_else(
                || read(&snapshot.worktrees).is_some(),
                |tree| is_vacant(snapshot, tree),
            )
        };
        Self {
            removable: work.has_landed() && vacant(),
            ..work
        }
    }

    pub fn branch_name(self) -> Option<&'a str> {
        self.branch
            .map(|branch| branch.name.as_str())
            .or_else(|| self.tree?.branch.as_deref())
    }

    pub fn name(self) -> Cow<'a, str> {
        self.branch_name()
            .map(Cow::from)
            .or_else(|| Some(folder_name(&self.tree?.path)))
            .unwrap_or_default()
    }

    pub fn is_new(self) -> bool {
        self.branch.is_some_and(|branch| branch.age == Age::New)
            || self.tree.is_some_and(|tree| tree.age == Age::New)
    }

    pub fn is_trunk(self) -> bool {
        self.branch.is_some_and(|branch| branch.trunk)
    }

    pub fn has_landed(self) -> bool {
        !self.is_trunk()
            && matches!(
                self.relation(),
                Some(Ok(TrunkRelation { landed: true, .. }))
            )
    }

    pub fn relation(self) -> Option<&'a Reading<TrunkRelation>> {
        self.branch.map_or_else(
            || self.tree?.relation.as_ref(),
            |branch| branch.relation.as_ref(),
        )
    }
}

impl<'a> Gone<'a> {
    pub fn name(self) -> Cow<'a, str> {
        self.branch
            .map(Cow::from)
            .or_else(|| self.tree.map(folder_name))
            .unwrap_or_default()
    }
}

/// Whether a worktree is known to hold no change, no question and no task under way.
fn is_vacant(snapshot: &Snapshot, tree: &WorktreeInfo) -> bool {
    let idle =
        |checkout: &CheckoutRecords| {
            checkout.task.as_ref().is_ok_and(|task| {
                task.active().is_none() && !matches!(task, TaskRecord::Unusable(_))
            }) && checkout
                .questions
                .as_ref()
                .is_ok_and(|questions| questions.malformed.is_empty())
                && checkout.waiting() == 0
        };
    tree.linked
        && !(tree.locked || tree.missing || tree.fresh || tree.path == snapshot.here.path)
        && snapshot.is_dirty(&tree.path) == Some(false)
        && snapshot
            .checkouts()
            .any(|checkout| checkout.path == tree.path && idle(checkout))
}
