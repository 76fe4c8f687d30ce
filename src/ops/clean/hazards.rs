//! Every reason not to remove something. What cannot be read is one of them.

use std::fs;
use std::path::{Path, PathBuf};

use super::plan::{Planner, Target};
use super::residents;
use crate::model::{LOCAL_DIR, OrUnread, Reading, TaskRecord};
use crate::repo::{Repo, Worktree};
use crate::text::{count, first_few, short};

/// The hazards, and the ignored files that would go.
pub fn find(planner: &Planner, target: &Target) -> (Vec<String>, Vec<String>) {
    let mut ignored = Vec::new();
    let mut found = vec![
        trunk(planner, target),
        unlanded(planner, target),
        in_use_elsewhere(planner, target),
    ];
    match target.tree {
        Some(tree) if tree.path == planner.context.checkout.root() => {
            found.push(hazard("it is this checkout"))
        }
        Some(tree) if !tree.linked => {
            found.push(hazard("it is checked out in the main working tree"))
        }
        Some(tree) => found.extend([
            Ok(tree
                .is_locked()
                .then(|| "the worktree is locked".to_owned())),
            Ok(tree
                .operation()
                .map(|operation| format!("a {operation} is in progress"))),
            questions(planner, tree),
            task(planner, tree),
            uncommitted(tree, &mut ignored),
            abandoned_commits(planner, tree),
            repositories(planner, tree),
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
    let trunk = planner.context.trunk.as_ref().ok().and_then(Option::as_ref);
    Ok(trunk
        .filter(|trunk| Some(&trunk.name) == target.branch.as_ref())
        .map(|_| "it is the trunk".to_owned()))
}

fn unlanded(planner: &Planner, target: &Target) -> Hazard {
    let Some(tip) = target.tip else {
        return Ok(None);
    };
    let relation = planner.relations.of(&planner.context, tip)?;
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
        match &head.as_ref()?.branch {
            Some(other) if other == branch => {
                return hazard(format!("it is also checked out in {}", tree.path.display()));
            }
            None if tree.suspended_branch().as_ref() == Some(branch) => {
                return hazard(format!(
                    "a {} of it is in progress in {}",
                    tree.operation().unwrap_or("rebase"),
                    tree.path.display()
                ));
            }
            _ => {}
        }
    }
    Ok(None)
}

fn questions(planner: &Planner, tree: &Worktree) -> Hazard {
    let questions = planner.context.checkout.store_of(&tree.path).questions()?;
    let open = questions
        .open()
        .map(|question| &question.text)
        .chain(questions.malformed.iter().map(|entry| &entry.text));
    Ok(listed("it has an open question", &open.collect::<Vec<_>>()))
}

fn task(planner: &Planner, tree: &Worktree) -> Hazard {
    match planner.context.checkout.store_of(&tree.path).task()? {
        TaskRecord::Unusable(why) => hazard(why),
        record => Ok(record
            .active()
            .map(|task| format!("it has an active task: {}", task.title))),
    }
}

fn uncommitted(tree: &Worktree, ignored: &mut Vec<String>) -> Hazard {
    if tree.missing {
        let present = tree.path.try_exists().reading(tree.path.display())?;
        return Ok(present.then(|| {
            "its folder has lost its .git file, so its files cannot be checked".to_owned()
        }));
    }
    let status = Repo::at(&tree.path)?.status(None)?;
    *ignored = status.ignored();
    // Where git ignores all of `.ai/`, our own records in it still go to the archive and are not lost.
    let only_records = |mut entries: fs::ReadDir| {
        entries.all(|it| it.is_ok_and(|it| it.path().ends_with(LOCAL_DIR)))
    };
    ignored.retain(|path| {
        path != ".ai/" || !fs::read_dir(tree.path.join(path)).is_ok_and(only_records)
    });
    Ok(listed(
        "it has uncommitted or untracked files",
        &status.changed(),
    ))
}

/// Commits that were made on a detached HEAD and then left. Only this worktree's reflog or its own refs know them.
fn abandoned_commits(planner: &Planner, tree: &Worktree) -> Hazard {
    let repo = planner.context.repo();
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
    let kept: Vec<_> = planner
        .context
        .branches()?
        .iter()
        .chain(&repo.refs_under("refs/remotes/")?)
        .map(|found| found.tip)
        .collect();
    let mut lost = Vec::new();
    for tip in tips {
        if repo.commits_beyond(tip, &kept)? > 0
            && !planner.relations.of(&planner.context, tip)?.landed
        {
            lost.push(short(&tip.to_string()).to_owned());
        }
    }
    Ok(listed(
        "it has a detached commit that no branch holds",
        &lost,
    ))
}

fn repositories(planner: &Planner, tree: &Worktree) -> Hazard {
    let nested = planner
        .trees
        .iter()
        .map(|(other, _)| &other.path)
        .filter(|path| **path != tree.path && path.starts_with(&tree.path));
    let mut found: Vec<_> = nested.cloned().collect();
    // The history of a submodule is kept with the worktree's own git files.
    found.extend(Some(tree.git_dir.join("modules")).filter(|modules| modules.exists()));
    if !tree.missing {
        find_repositories(&tree.path, true, &mut found)?;
    }
    found.sort();
    found.dedup();
    let found: Vec<_> = found
        .iter()
        .map(|path| path.strip_prefix(&tree.path).unwrap_or(path).display())
        .collect();
    Ok(listed("there is another repository inside it", &found))
}

/// Looks in ignored folders too, where no status goes.
fn find_repositories(folder: &Path, is_top: bool, found: &mut Vec<PathBuf>) -> Reading<()> {
    let entries = fs::read_dir(folder)
        .and_then(Iterator::collect::<Result<Vec<_>, _>>)
        .reading(folder.display())?;
    let has = |name: &str| entries.iter().any(|entry| entry.file_name() == name);
    if !is_top && (has(".git") || (has("HEAD") && has("objects") && has("refs"))) {
        found.push(folder.to_owned());
        return Ok(());
    }
    for entry in &entries {
        if entry.file_type().reading(entry.path().display())?.is_dir() {
            find_repositories(&entry.path(), false, found)?;
        }
    }
    Ok(())
}
