//! What a removal would take.

use std::path::{Path, PathBuf};

use super::{hazards, lasting};
use crate::engine::{CheckContext, Query, has_own_commits};
use crate::error::{Error, Result};
use crate::model::{Age, Head, Reading, Removal, Unread};
use crate::ops::Checkout;
use crate::repo::{Id, Repo, Worktree};

/// A branch, a worktree, or both.
pub struct Target<'a> {
    pub branch: Option<String>,
    pub tree: Option<&'a Worktree>,
    pub tip: Option<Id>,
}

/// The repository as one look at it found it.
pub struct Planner {
    pub context: CheckContext,
    pub checkout: Checkout,
    pub trees: Vec<(Worktree, Reading<Head>)>,
}

/// Plans the removal of a branch, by its name, or of a worktree, by its path.
pub fn plan_removal(checkout: &Checkout, name: &str) -> Result<Removal> {
    let planner = Planner::new(checkout)?;
    let by_path = || {
        planner
            .worktree(&real_path(&checkout.dir.join(name)))
            .transpose()
    };
    let unread = |why| {
        Error::conflict(format!("{name} is not removed: {why}")).hint("see what `git fsck` says")
    };
    let target = planner
        .branch(name)
        .transpose()
        .or_else(by_path)
        .transpose()
        .map_err(unread)?;
    let unknown = || {
        Error::missing(format!("{name:?} is no branch and no worktree"))
            .hint("git branch and git worktree list name them")
    };
    Ok(planner.plan(&target.ok_or_else(unknown)?))
}

/// Plans the removal of all that is new since the start, or with `all` of everything but the trunk.
/// With no start, it is the linked worktrees with their branches.
pub fn plan_landed(checkout: &Checkout, all: bool) -> Result<Vec<Removal>> {
    let planner = Planner::new(checkout)?;
    let context = &planner.context;
    let every_worktree = all || context.start.is_none();
    let (branches, worktrees) = (context.branches()?, context.worktrees()?);
    let (mut targets, mut unread) = (Vec::new(), Vec::new());
    for (branch, tip) in branches.all.iter().zip(context.shared.branches()?.values()) {
        let tree = planner.trees_on(&branch.name).next();
        let in_new_worktree =
            tree.is_some_and(|tree| worktrees.linked.get(&tree.path) == Some(&Age::New));
        let in_swept_worktree =
            in_new_worktree || (every_worktree && tree.is_some_and(|tree| tree.linked));
        if branch.trunk || !(all || branch.age == Age::New || in_swept_worktree) {
            continue;
        }
        let branch = Some(branch.name.clone());
        match tip {
            Ok(tip) => targets.push(Target {
                branch,
                tree,
                tip: Some(*tip),
            }),
            Err(why) => unread.push(refusal(branch, None, why)),
        }
    }
    for (path, _) in worktrees
        .linked
        .iter()
        .filter(|(_, age)| every_worktree || **age == Age::New)
    {
        match planner.worktree(path) {
            Ok(target) => targets.extend(target.filter(|target| target.branch.is_none())),
            Err(why) => unread.push(refusal(None, Some(path.clone()), &why)),
        }
    }

    context.learn_relations(targets.iter().filter_map(|target| target.tip));
    let plan = |target: &Target| {
        let mut removal = planner.plan(target);
        removal.hazards.extend(planner.reason_to_leave(target));
        removal
    };
    Ok(targets.iter().map(plan).chain(unread).collect())
}

/// What cannot be read is kept, and holds up no other removal.
fn refusal(branch: Option<String>, worktree: Option<PathBuf>, why: &Unread) -> Removal {
    Removal {
        branch,
        worktree,
        tip: None,
        ignored: Vec::new(),
        ignored_paths: Vec::new(),
        caches: Vec::new(),
        hazards: vec![why.to_string()],
    }
}

/// The path with its links resolved, also when its last part is missing.
fn real_path(path: &Path) -> PathBuf {
    let through_parent = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize()
        .ok()
        .or_else(through_parent)
        .unwrap_or_else(|| path.to_owned())
}

fn shown<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Vec<String> {
    let paths = paths.into_iter();
    paths.map(|path| path.display().to_string()).collect()
}

impl Planner {
    pub fn new(checkout: &Checkout) -> Result<Self> {
        let context = CheckContext::of(&checkout.repo, &Query::default()).checked()?;
        let trees = context
            .shared
            .worktrees()?
            .iter()
            .map(|tree| (tree.clone(), checkout.repo.head_of(tree)))
            .collect();
        Ok(Self {
            context,
            checkout: checkout.clone(),
            trees,
        })
    }

    pub fn branch(&self, name: &str) -> Reading<Option<Target<'_>>> {
        let tip = self.context.repo.tip(&format!("refs/heads/{name}"))?;
        Ok(tip.map(|tip| Target {
            branch: Some(name.to_owned()),
            tree: self.trees_on(name).next(),
            tip: Some(tip),
        }))
    }

    pub fn worktree(&self, path: &Path) -> Reading<Option<Target<'_>>> {
        let Some((tree, head)) = self.trees.iter().find(|(tree, _)| tree.path == path) else {
            return Ok(None);
        };
        let head = head.as_ref()?;
        let tip = head.commit.as_deref().map(Repo::id).transpose()?;
        let branch = head.branch.clone().filter(|_| tip.is_some());
        Ok(Some(Target {
            branch,
            tree: Some(tree),
            tip,
        }))
    }

    fn trees_on(&self, branch: &str) -> impl Iterator<Item = &Worktree> {
        let is_on = move |head: &Head| head.branch.as_deref() == Some(branch);
        self.trees
            .iter()
            .filter(move |(_, head)| head.as_ref().is_ok_and(is_on))
            .map(|(tree, _)| tree)
    }

    pub fn plan(&self, target: &Target) -> Removal {
        let (hazards, ignored) = hazards::find(self, target);
        Removal {
            branch: target.branch.clone(),
            worktree: target.tree.map(|tree| tree.path.clone()),
            tip: target.tip.map(|tip| tip.to_string()),
            ignored: shown(&ignored.others),
            ignored_paths: ignored.others,
            caches: shown(&ignored.caches),
            hazards,
        }
    }

    /// Why a sweep passes over something that could be removed by name.
    fn reason_to_leave(&self, target: &Target) -> Option<String> {
        if let Some(branch) = &target.branch {
            match lasting::why_lasting(&self.context.repo, branch) {
                Ok(Some(why)) => return Some(format!("it is a long-lived branch, {why}")),
                Ok(None) => {}
                Err(why) => return Some(why.to_string()),
            }
        }
        let tree = target.tree?;
        if tree.missing {
            return Some("its folder is missing, perhaps on a disk that is not mounted".to_owned());
        }
        let log = match &target.branch {
            Some(branch) => format!("refs/heads/{branch}"),
            None => tree.head_name(),
        };
        let relation = target.tip.and_then(|tip| self.context.relation(tip).ok());
        let has_commits = relation.is_none_or(|it| has_own_commits(&self.context.repo, &log, it));
        (target.tip.is_none() || !has_commits).then(|| "it has no commit of its own yet".to_owned())
    }
}
