//! A task belongs to its branch.

use super::{CheckContext, has_own_commits};
use crate::model::{Reading, Task, TrunkRelation, Unread};
use crate::repo::{Id, Ref, Trunk};

impl CheckContext {
    /// The branch of a task, if another is checked out that does not hold its work.
    pub fn left_behind<'t>(&self, task: &'t Task) -> Reading<Option<&'t str>> {
        let Ok(head) = &self.head else {
            return Ok(None);
        };
        let Some(branch) = task.branch.as_ref().filter(|_| task.branch != head.branch) else {
            return Ok(None);
        };
        let Some(work) = last_seen_at(self, branch)? else {
            return Ok(None);
        };
        // The trunk as the task found it is nobody's work.
        let started_at = task.head.as_ref().ok().and_then(Option::as_deref);
        if self.is_trunk(Some(branch)) && started_at == Some(&work.to_string()) {
            return Ok(None);
        }
        let no_commit = || Unread::new("the branch that is checked out has no commit");
        let (name, tip) = ("HEAD".to_owned(), self.head_id()?.ok_or_else(no_commit)?);
        let here = Trunk {
            name: name.clone(),
            refs: vec![Ref { name, tip }],
        };
        let is_held = self.repo.relation(&here, work)?.landed;
        Ok((!is_held).then_some(branch))
    }

    /// Whether the branch has commits of its own, and the trunk holds them all.
    pub fn has_merged_work(&self) -> bool {
        let (Ok(Some(tip)), Ok(head)) = (self.head_id(), &self.head) else {
            return false;
        };
        let log = head
            .branch
            .as_ref()
            .map_or("HEAD".to_owned(), |it| format!("refs/heads/{it}"));
        let is_merged = |it: TrunkRelation| it.landed && has_own_commits(&self.repo, &log, it);
        self.relation(tip).is_ok_and(is_merged)
    }
}

/// Where this checkout left the branch, which may have moved on or gone since. `None` if it was
/// only renamed.
fn last_seen_at(context: &CheckContext, branch: &str) -> Reading<Option<Id>> {
    let (repo, leaving) = (&context.repo, format!("checkout: moving from {branch} to "));
    let steps = repo.reflog("HEAD");
    let mut known_steps = steps.iter().flatten();
    if let Some(step) = known_steps.rfind(|step| step.message.starts_with(&leaving)) {
        return Ok(step.old);
    }
    match repo.tip(&format!("refs/heads/{branch}"))? {
        Some(tip) => Ok(Some(tip)),
        // Only the reflog tells a branch that was renamed from one that was left and deleted.
        None => steps.map(|_| None),
    }
}
