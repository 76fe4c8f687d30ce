//! The removal itself: look again, keep a copy, and only then let go.

use std::ffi::OsStr;
use std::io::Write;
use std::path::PathBuf;

use chrono::Utc;
use tempfile::NamedTempFile;

use super::plan::{Planner, Target};
use crate::error::{Doing, Error, Result};
use crate::model::{LOCAL_DIR, Removal, Removed};
use crate::ops::Checkout;
use crate::repo::{Id, Repo, Worktree};
use crate::store::{Event, archive};
use crate::text::{first_few, shell_word};

/// Removes what was `planned`, if that is still all that would go and it is still safe.
pub fn remove(checkout: &Checkout, planned: &Removal, with_ignored: bool) -> Result<Removed> {
    check_removal(planned, with_ignored)?;
    // Under its lock, no question can arrive in the worktree between the last look and its end.
    let doomed = planned
        .worktree
        .as_deref()
        .map(|path| checkout.store_of(path));
    let lock = doomed.as_ref().map(|store| store.lock()).transpose()?;

    let planner = Planner::new(checkout)?;
    let target = match (&planned.worktree, &planned.branch) {
        (Some(path), _) => planner.worktree(path)?,
        (None, branch) => planner.branch(branch.as_deref().unwrap_or_default())?,
    };
    let target =
        target.ok_or_else(|| Error::missing(format!("{} is gone already", planned.name())))?;
    let removal = planner.plan(&target);
    check_removal(&removal, with_ignored)?;
    refuse_if_changed(&removal, planned)?;

    let archive = keep_records(checkout, &target, &removal.name())?;
    if let Some(root) = &removal.worktree {
        archive::keep_ignored(&archive, root, &removal.ignored_paths)?;
    }
    let restore = keep_commits(checkout, &target, &removal)?;
    let_go(checkout, &removal)
        .map_err(|error| error.hint(format!("its records are kept in {}", archive.display())))?;
    drop(lock);

    let Removal {
        branch,
        worktree,
        tip,
        ..
    } = removal.clone();
    let event = Event::Removed {
        removed_branch: branch,
        worktree: worktree.map(|path| path.display().to_string()),
        tip,
        archive: archive.display().to_string(),
        restore: restore.clone(),
    };
    let task = planner.context.active_task_id();
    let recorded = checkout
        .store
        .lock()
        .and_then(|locked| locked.log(&checkout.repo.head()?, task, event));
    recorded.map_err(|error| {
        let restore = restore.as_deref().unwrap_or("it had no commit");
        error.hint(format!(
            "{} was removed all the same; to restore it: {restore}",
            removal.name()
        ))
    })?;
    Ok(Removed {
        removal,
        archive,
        restore,
    })
}

/// Refuses a plan that has a hazard, or ignored files that were not given up.
pub fn check_removal(removal: &Removal, with_ignored: bool) -> Result<()> {
    let mut reasons = removal.hazards.clone();
    if !with_ignored && !removal.ignored.is_empty() {
        reasons.push(format!(
            "it has ignored files, which --with-ignored moves to the archive: {}",
            removal.ignored.join(", ")
        ));
    }
    if reasons.is_empty() {
        Ok(())
    } else {
        Err(Error::conflict(reasons.join("; ")).hint("nothing can force it; settle that first"))
    }
}

/// A yes covers only what was shown.
fn refuse_if_changed(now: &Removal, planned: &Removal) -> Result<()> {
    let unseen: Vec<_> = now
        .ignored
        .iter()
        .filter(|path| !planned.ignored.contains(path))
        .collect();
    let change = if !unseen.is_empty() {
        format!("it has new ignored files: {}", first_few(&unseen))
    } else if (&now.branch, &now.worktree, &now.tip)
        != (&planned.branch, &planned.worktree, &planned.tip)
    {
        "it changed since it was looked at".to_owned()
    } else {
        return Ok(());
    };
    Err(Error::conflict(change).hint("look at it again"))
}

/// Copies the branch's reflog, and the worktree's records and git files, to the archive.
fn keep_records(checkout: &Checkout, target: &Target, name: &str) -> Result<PathBuf> {
    let mut sources = Vec::new();
    // In a reftable the log is no file of its own.
    let mut log = NamedTempFile::new().doing("copy the reflog")?;
    if let Some(branch) = &target.branch {
        for step in checkout.repo.reflog(&format!("refs/heads/{branch}"))? {
            writeln!(log, "{step}").doing("copy the reflog")?;
        }
        sources.push(("branch.reflog", log.path().to_owned()));
    }
    if let Some(tree) = target.tree {
        sources.extend([
            (LOCAL_DIR, tree.path.join(LOCAL_DIR)),
            ("git", tree.git_dir.clone()),
        ]);
    }
    archive::keep(checkout.common(), name, &sources)
}

/// Puts the tip out of the reach of `git gc`, with every commit that only its reflogs still name.
/// Gives the command that brings the tip back.
fn keep_commits(checkout: &Checkout, target: &Target, removal: &Removal) -> Result<Option<String>> {
    let Some(tip) = target.tip else {
        return Ok(None);
    };
    let keep = |name: &str, commit: Id| {
        let commit = commit.to_string();
        let update = ["-c", "core.fsync=reference", "update-ref", name, &commit];
        checkout.repo.run(update)
    };
    let now = Utc::now().format("%Y%m%dT%H%M%SZ");
    let folder = format!("{now}-{}", tip.to_hex_with_len(12));
    for commit in dropped_commits(&checkout.repo, target, tip)? {
        keep(&format!("refs/donedeck/dropped/{folder}/{commit}"), commit)?;
    }
    let name = removal.branch.as_deref().unwrap_or("detached");
    let kept = format!("refs/donedeck/removed/{folder}/{name}");
    keep(&kept, tip)?;
    Ok(Some(restore_command(removal, &kept)))
}

/// The tips of what a reset, an amend or a rebase left behind.
fn dropped_commits(repo: &Repo, target: &Target, tip: Id) -> Result<Vec<Id>> {
    let branch_log = target.branch.iter().map(|it| format!("refs/heads/{it}"));
    let mut steps = Vec::new();
    for log in branch_log.chain(target.tree.map(Worktree::head_name)) {
        steps.extend(repo.reflog(&log)?);
    }
    let mut held = vec![tip];
    for step in steps.iter().rev().filter(|step| step.is_commit()) {
        // One that cannot be read has been pruned already.
        if repo.commits_beyond(step.new, &held).unwrap_or(0) > 0 {
            held.push(step.new);
        }
    }
    Ok(held.split_off(1))
}

fn restore_command(removal: &Removal, kept: &str) -> String {
    let kept = shell_word(kept);
    match &removal.branch {
        // `git branch` refuses such a name, even after `--`.
        Some(branch) if branch.starts_with('-') => {
            let name = format!("refs/heads/{branch}");
            format!("git update-ref {} {kept} ''", shell_word(&name))
        }
        Some(branch) => format!("git branch {} {kept}", shell_word(branch)),
        None => {
            let path = removal.name();
            format!("git worktree add --detach {} {kept}", shell_word(&path))
        }
    }
}

fn let_go(checkout: &Checkout, removal: &Removal) -> Result<()> {
    if let Some(path) = &removal.worktree {
        // Without `--force`, git takes one more look for changes at the last moment.
        let remove = ["-c", "status.showUntrackedFiles=all", "worktree", "remove"].map(OsStr::new);
        checkout
            .repo
            .run(remove.into_iter().chain([path.as_os_str()]))?;
    }
    if let (Some(branch), Some(tip)) = (&removal.branch, &removal.tip) {
        // With the old value given, a commit that arrived just now keeps the branch.
        checkout.repo.run([
            "update-ref",
            "--no-deref",
            "-d",
            &format!("refs/heads/{branch}"),
            tip,
        ])?;
        // Most branches have no section, and one that stays does no harm.
        checkout
            .repo
            .run([
                "config",
                "--local",
                "--remove-section",
                &format!("branch.{branch}"),
            ])
            .ok();
    }
    Ok(())
}
