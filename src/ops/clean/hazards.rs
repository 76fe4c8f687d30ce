//! Every reason not to remove something. What cannot be read is one of them.

use std::path::{Path, PathBuf};

use super::ignored::Ignored;
use super::plan::{Planner, Target};
use super::survey::Survey;
use super::{elsewhere, residents};
use crate::configured_trees;
use crate::model::{OrUnread, Reading, TaskRecord};
use crate::repo::{Repo, Worktree};
use crate::text::{count, first_few, short};

/// The hazards, and the ignored files that would go.
pub fn find(planner: &Planner, target: &Target) -> (Vec<String>, Ignored) {
    let mut ignored = Ignored::default();
    let mut found = vec![
        trunk(planner, target),
        unlanded(planner, target),
        in_use_elsewhere(planner, target),
    ];
    match target.tree {
        Some(tree) if tree.path == planner.checkout.root() => {
            found.push(hazard("it is this checkout"))
        }
        Some(tree) if !tree.linked => {
            found.push(hazard("it is checked out in the main working tree"))
        }
        Some(tree) if configured_trees::git_dir_of(&tree.path).is_some() => found.push(hazard(
            "core.worktree has put its files where git does not remove them",
        )),
        Some(tree) => found.extend([
            Ok(tree
                .is_locked()
                .then(|| "the worktree is locked".to_owned())),
            operation(planner, tree),
            questions(planner, tree),
            task(planner, tree),
            uncommitted(planner, tree, &mut ignored),
            abandoned_commits(planner, tree),
            undeletable(planner, tree),
            residents::of(&tree.path).map(|found| listed("a process is working in it", &found)),
        ]),
        None => {}
    }
    let hazards = found.into_iter().filter_map(Result::transpose);
    (
        hazards
            .map(|hazard| hazard.unwrap_or_else(|why| why.to_string()))
            .collect(),
        ignored,
    )
}

type Hazard = Reading<Option<String>>;

fn hazard(reason: impl Into<String>) -> Hazard {
    Ok(Some(reason.into()))
}

fn listed(reason: &str, items: &[impl std::fmt::Display]) -> Option<String> {
    (!items.is_empty()).then(|| format!("{reason}: {}", first_few(items)))
}

fn trunk(planner: &Planner, target: &Target) -> Hazard {
    let trunk = planner.context.trunk().unwrap_or_default();
    Ok(trunk
        .filter(|trunk| Some(&trunk.name) == target.branch.as_ref())
        .map(|_| "it is the trunk".to_owned()))
}

fn unlanded(planner: &Planner, target: &Target) -> Hazard {
    let Some(tip) = target.tip else {
        return Ok(None);
    };
    let relation = planner.context.relation(tip)?;
    let kind = if target.branch.is_some() {
        "commit"
    } else {
        "detached commit"
    };
    let reason = || {
        format!(
            "its work has not landed: {} up to {}",
            count(relation.ahead, kind),
            short(&tip.to_string())
        )
    };
    Ok((!relation.landed).then(reason))
}

fn in_use_elsewhere(planner: &Planner, target: &Target) -> Hazard {
    let Some(branch) = &target.branch else {
        return Ok(None);
    };
    for (tree, head) in planner
        .trees
        .iter()
        .filter(|(tree, _)| Some(tree) != target.tree)
    {
        let held = match head {
            Ok(head) => head.branch.clone(),
            Err(why) => match planner.context.repo.last_head_of(tree).branch {
                // It may be on any branch that has no worktree of its own.
                None if target.tree.is_none() => return Err(why.clone()),
                named => named,
            },
        };
        if held.as_ref() == Some(branch) {
            return hazard(format!("it is also checked out in {}", tree.path.display()));
        }
    }
    Ok(None)
}

fn operation(planner: &Planner, tree: &Worktree) -> Hazard {
    let kind = planner.context.repo.operation_of(tree)?;
    Ok(kind.map(|kind| format!("a {} is in progress", kind.noun())))
}

fn questions(planner: &Planner, tree: &Worktree) -> Hazard {
    let questions = planner.checkout.store_of(&tree.path).questions()?;
    let open = questions
        .open()
        .map(|question| &question.text)
        .chain(questions.malformed.iter().map(|entry| &entry.text));
    Ok(listed("it has an open question", &open.collect::<Vec<_>>()))
}

fn task(planner: &Planner, tree: &Worktree) -> Hazard {
    match planner.checkout.store_of(&tree.path).task()? {
        TaskRecord::Unusable(why) => hazard(why),
        record => Ok(record
            .active()
            .map(|task| format!("it has an active task: {}", task.title))),
    }
}

fn uncommitted(planner: &Planner, tree: &Worktree, ignored: &mut Ignored) -> Hazard {
    if tree.missing {
        if tree.path.try_exists().reading(tree.path.display())? {
            return hazard("its folder has lost its .git file, so its files cannot be checked");
        }
        let trees = planner.trees.iter().map(|(tree, _)| tree);
        let present: Vec<&Path> = trees.filter(|it| !it.missing).map(|it| &*it.path).collect();
        return Ok(elsewhere::sign_of_life(tree, &present));
    }
    let status = Repo::at(&tree.path)?.status(None)?;
    *ignored = Ignored::sort(&tree.path, &status.ignored());
    Ok(listed(
        "it has uncommitted or untracked files",
        &status.changed(),
    ))
}

/// Commits that were made on a detached HEAD and then left. Only this worktree's reflog or its own refs know them.
fn abandoned_commits(planner: &Planner, tree: &Worktree) -> Hazard {
    let repo = &planner.context.repo;
    let log = repo.reflog(&tree.head_name())?;
    let left_detached = |message: &str| {
        let from = message
            .strip_prefix("checkout: moving from ")
            .and_then(|rest| rest.split(' ').next());
        from.is_some_and(|from| Repo::id(from).is_ok())
    };
    let left = log
        .iter()
        .filter(|step| left_detached(&step.message))
        .filter_map(|step| step.old);
    let mut tips: Vec<_> = left
        .filter(|&left| {
            log.iter()
                .any(|step| step.new == left && !step.message.starts_with("checkout:"))
        })
        .collect();
    if !tree.missing {
        tips.extend(
            Repo::at(&tree.path)?
                .refs_under("refs/worktree/")?
                .iter()
                .map(|found| found.tip),
        );
    }
    if tips.is_empty() {
        return Ok(None);
    }
    let shared = &planner.context.shared;
    let (local, remote) = (shared.branches()?, shared.remote_branches()?);
    let kept: Vec<_> = local
        .values()
        .chain(remote.values())
        .flatten()
        .copied()
        .collect();
    let mut lost = Vec::new();
    for tip in tips {
        if repo.commits_beyond(tip, &kept)? > 0 && !planner.context.relation(tip)?.landed {
            lost.push(short(&tip.to_string()).to_owned());
        }
    }
    Ok(listed(
        "it has a detached commit that no branch holds",
        &lost,
    ))
}

/// What lies in the worktree and must not, or cannot, be deleted with it.
fn undeletable(planner: &Planner, tree: &Worktree) -> Hazard {
    let mut survey = Survey::of(tree)?;
    for (other, _) in &planner.trees {
        let is_nested = other.path != tree.path && other.path.starts_with(&tree.path);
        if is_nested && !survey.repositories.contains(&other.path) {
            survey.repositories.push(other.path.clone());
        }
    }
    let worded = |reason: &str, mut paths: Vec<PathBuf>| {
        paths.sort();
        let shown: Vec<_> = paths.iter().map(|path| path.display()).collect();
        listed(reason, &shown)
    };
    Ok(
        worded("there is another repository inside it", survey.repositories)
            .or_else(|| worded("another file system is mounted in it", survey.mounts))
            .or_else(|| worded("you may not delete from this folder", survey.protected)),
    )
}
