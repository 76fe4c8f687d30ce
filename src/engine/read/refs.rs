//! The facts that come from refs and history.

use std::path::Path;
use std::sync::Arc;

use chrono::{TimeDelta, Utc};

use super::{CheckContext, unanswered};
use crate::engine::Query;
use crate::engine::jobs::Part;
use crate::judge::{Facts, Judged, RefFacts};
use crate::model::{
    Age, Branches, CheckResult, Head, Load, Operation, OwnWork, Position, PushRoute, Reading,
    TrunkRelation,
};
use crate::repo::{Repo, Step, Trunk};
use crate::text::short;

#[derive(Clone, Debug, PartialEq)]
pub struct RefsPart {
    /// What it was read at.
    pub head: Option<Head>,
    pub checks: Vec<CheckResult>,
    pub relation: Load<Option<TrunkRelation>>,
    pub own_work: Load<OwnWork>,
}

impl RefsPart {
    pub fn read(context: &Reading<Arc<CheckContext>>, query: &Query) -> Self {
        match context {
            Ok(context) => Self {
                head: context.head.clone().ok(),
                checks: context.checklist().judge(Facts::Refs(&Reader(context))),
                relation: Load::when(query.panes, || Reader(context).relation()),
                own_work: Load::when(query.panes, || own_work(context)),
            },
            Err(why) => Self {
                head: None,
                checks: unanswered(Part::Refs, why, query),
                relation: Load::Failed(why.clone()),
                own_work: Load::Failed(why.clone()),
            },
        }
    }
}

struct Reader<'a>(&'a CheckContext);

impl RefFacts for Reader<'_> {
    fn has_remote(&self) -> bool {
        !self.0.repo.forge_settings().remotes.is_empty()
    }

    fn unpushed(&self) -> Reading<Option<usize>> {
        let (context, repo) = (self.0, &self.0.repo);
        let Some(head) = context.head_id()? else {
            return Ok(None);
        };
        let remote_branches = context.shared.remote_branches()?;
        let tips: Vec<_> = remote_branches.values().flatten().copied().collect();
        let unpushed = repo.commits_beyond(head, &tips)?;
        // A squash leaves the work on the remote's trunk, and the pushed branch is often deleted.
        if let Some(remote_trunk) = context.trunk()?.and_then(Trunk::remote)
            && unpushed > 0
            && context.relation(head)?.landed
            && repo.relation(&remote_trunk, head)?.landed
        {
            return Ok(Some(0));
        }
        // A damaged ref may be the one that holds the rest.
        match remote_branches.values().find_map(|tip| tip.as_ref().err()) {
            Some(why) if unpushed > 0 => Err(why.clone()),
            _ => Ok(Some(unpushed)),
        }
    }

    fn push_route(&self) -> Reading<PushRoute> {
        let branch = self.0.head.as_ref()?.branch.as_deref();
        Ok(self.0.repo.push_route(branch))
    }

    fn operation(&self) -> Reading<Option<Operation>> {
        self.0.repo.operation()
    }

    fn trunk_name(&self) -> Reading<Option<&str>> {
        Ok(self.0.trunk()?.map(|trunk| trunk.name.as_str()))
    }

    fn relation(&self) -> Reading<Option<TrunkRelation>> {
        match (self.0.head_id()?, self.0.trunk()?) {
            (Some(head), Some(_)) => self.0.relation(head).map(Some),
            _ => Ok(None),
        }
    }

    fn since_last_fetch(&self) -> Option<TimeDelta> {
        self.0.repo.last_fetch().map(|at| Utc::now() - at)
    }

    fn branch_ages(&self) -> Judged<Vec<(&str, Age)>> {
        if self.is_dated_by_reflogs()? {
            self.0.branch_births()?;
        }
        Ok(self.0.branch_ages()?)
    }

    fn new_stashes(&self) -> Judged<Vec<&str>> {
        let mut messages = Vec::new();
        for stash in self.0.shared.stashes()? {
            let is_new = match self.0.outset() {
                Some(outset) => !outset.stashes.contains(&stash.new.to_string()),
                None => stash.seconds >= self.0.start_time()?.timestamp(),
            };
            messages.extend(is_new.then_some(stash.message.as_str()));
        }
        Ok(messages)
    }

    fn worktree_ages(&self) -> Judged<Vec<(&Path, Age)>> {
        if self.is_dated_by_reflogs()? {
            self.0.shared.worktree_births()?;
        }
        Ok(self.0.worktree_ages()?)
    }
}

impl Reader<'_> {
    /// A list shows an age that cannot be read as unknown, but a check has to name the cause.
    fn is_dated_by_reflogs(&self) -> Judged<bool> {
        self.0.start()?;
        if self.0.census()?.is_some() {
            return Ok(false);
        }
        self.0.start_time()?;
        Ok(true)
    }
}

fn own_work(context: &CheckContext) -> Reading<OwnWork> {
    let head = context.head.as_ref()?;
    let position = match context.trunk()? {
        Some(trunk) if head.branch.as_ref() == Some(&trunk.name) => Position::OnTrunk,
        Some(_) => Position::OffTrunk,
        None => Position::NoTrunk,
    };
    let log = match &head.branch {
        Some(branch) => format!("refs/heads/{branch}"),
        None => "HEAD".to_owned(),
    };
    Ok(OwnWork {
        position,
        has_commits: match Reader(context).relation()? {
            Some(relation) if position == Position::OffTrunk => {
                has_own_commits(&context.repo, &log, relation)
            }
            _ => head.commit.is_some(),
        },
        stashes: own_stashes(context, head, &log)?,
    })
}

/// Whether a branch or a detached HEAD has commits of its own, landed or not. Once they are on the
/// trunk, only its reflog, named by `log`, tells it from one that has just been made.
pub fn has_own_commits(repo: &Repo, log: &str, relation: TrunkRelation) -> bool {
    if relation.ahead > 0 {
        return true;
    }
    let steps = repo.reflog(log).unwrap_or_default();
    let mut commits = Vec::new();
    let mut stands_on_one = false;
    for step in &steps {
        if step.is_commit() {
            commits.push(step.new);
            stands_on_one = true;
        } else if step.old != Some(step.new) && is_jump(step) {
            stands_on_one = commits.contains(&step.new);
        }
    }
    stands_on_one
}

/// A step that may leave all earlier commits behind, unlike a merge or a rebase.
fn is_jump(step: &Step) -> bool {
    let jumps = ["reset:", "checkout:", "branch: Reset"];
    jumps.iter().any(|jump| step.message.starts_with(jump))
}

/// git names the branch in a stash's message, or else the commit.
fn own_stashes(context: &CheckContext, head: &Head, log: &str) -> Reading<usize> {
    let mark = match (&head.branch, &head.commit) {
        (Some(branch), _) => format!("{branch}: "),
        (None, Some(commit)) => format!("(no branch): {}", short(commit)),
        (None, None) => return Ok(0),
    };
    let is_marked = |stash: &&Step| {
        let rest = ["WIP on ", "On "].map(|lead| stash.message.strip_prefix(lead));
        rest.iter().flatten().any(|rest| rest.starts_with(&mark))
    };
    let marked: Vec<_> = context.shared.stashes()?.iter().filter(is_marked).collect();
    if marked.is_empty() {
        return Ok(0);
    }
    // An earlier branch may have had the same name.
    let born = context
        .repo
        .birth(log)?
        .time()
        .map_or(0, |at| at.timestamp());
    Ok(marked.iter().filter(|stash| stash.seconds >= born).count())
}

/// The new branches and those that are checked out are compared with the trunk. The others have
/// their relation only if it is known already.
pub fn branches_with_relations(context: &CheckContext) -> Reading<Branches> {
    let (mut branches, refs) = (context.branches()?, context.shared.branches()?);
    let mut wanted = Vec::new();
    for (branch, tip) in branches.all.iter().zip(refs.values()) {
        if branch.age == Age::New {
            wanted.extend(tip.as_ref().ok());
        }
    }
    wanted.extend(context.shared.checked_out());
    context.learn_relations(wanted);

    let against = context.against();
    for (branch, tip) in branches.all.iter_mut().zip(refs.values()) {
        let Ok(tip) = tip else { continue };
        branch.relation = match &against {
            Ok(against) => against.known(*tip).map_or(Load::NotAsked, Load::from),
            Err(why) => Load::Failed(why.clone()),
        };
    }
    Ok(branches)
}

/// Says whether any branch's relation was not known yet.
pub fn learn_all_relations(context: &CheckContext) -> bool {
    let branches = context.shared.branches();
    branches.is_ok_and(|tips| context.learn_relations(tips.values().flatten().copied()))
}
