//! Where the work in a checkout began, which may be before its task did.

use super::CheckContext;
use crate::judge::Judged;
use crate::model::{Outset, Reading, StartedFrom, Task};
use crate::repo::{Id, Moment, Repo};

/// What lies between the origin and the start is carried.
#[derive(Clone, Copy)]
pub struct Origin {
    pub commit: Option<Id>,
    /// From when HEAD's reflog tells what the trunk brought. A merge base needs none.
    pub moment: Option<Moment>,
}

impl CheckContext {
    /// The task that the readings are measured from.
    pub fn measured_task(&self) -> Option<&Task> {
        let from = self.start.as_ref()?.from;
        let task = self.task.as_ref().ok()?.latest();
        task.filter(|_| from == StartedFrom::Task)
    }

    /// `None` also for a task that another tool or an older donedeck started.
    pub fn outset(&self) -> Option<&Outset> {
        self.census().ok()??.outset.as_ref()
    }

    pub(super) fn was_dirty_at_start(&self) -> bool {
        matches!(self.census(), Ok(Some(census)) if !census.dirty.is_empty())
    }

    pub fn is_on_trunk(&self) -> bool {
        let branch = self.head.as_ref().ok().and_then(|it| it.branch.as_ref());
        self.is_trunk(branch)
    }

    pub fn is_trunk(&self, branch: Option<&String>) -> bool {
        matches!(self.trunk(), Ok(Some(trunk)) if branch == Some(&trunk.name))
    }

    /// Whether some of the work may have been committed on the trunk itself, which is no merging.
    pub fn began_on_trunk(&self) -> bool {
        let Some(task) = self.measured_task() else {
            return false;
        };
        self.is_on_trunk()
            || self.is_trunk(task.branch.as_ref())
            || matches!(self.trunk(), Ok(None))
            || self
                .outset()
                .is_some_and(|it| it.unfinished_since.is_some())
    }

    pub(super) fn start_point(&self) -> Judged<Origin> {
        let steps_before = self.census()?.map_or(0, |census| census.steps_before);
        let at = self.start_time().ok();
        Ok(Origin {
            commit: self.start_commit()?,
            moment: at.map(|at| Moment { at, steps_before }),
        })
    }

    /// Off the trunk, where the branch leaves it now. On the trunk, the start of the first task in
    /// a row of unfinished ones.
    pub fn origin(&self) -> Judged<Origin> {
        if let Some(earlier) = self.outset().and_then(|it| it.unfinished_since.as_ref()) {
            let (at, steps_before) = (earlier.at, earlier.steps_before);
            return Ok(Origin {
                commit: earlier.commit.as_deref().map(Repo::id).transpose()?,
                moment: Some(Moment { at, steps_before }),
            });
        }
        if self.measured_task().is_none() || self.began_on_trunk() {
            return self.start_point();
        }
        match self.merge_base()? {
            None => self.start_point(),
            commit => Ok(Origin {
                commit,
                moment: None,
            }),
        }
    }

    /// The commits that show what has been merged: none for work on the trunk itself.
    pub(super) fn merged_into(&self) -> Reading<Vec<Id>> {
        let trunk = self.trunk()?.filter(|_| !self.began_on_trunk());
        Ok(trunk.map(|trunk| trunk.tips()).unwrap_or_default())
    }
}
