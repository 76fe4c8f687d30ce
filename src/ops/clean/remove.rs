//! The removal itself: look again, keep a copy, and only then let go.

use std::ffi::OsStr;
use std::io::Write;
use std::path::PathBuf;

use chrono::Utc;
use tempfile::NamedTempFile;

use super::plan::{Planner, Target};
use crate::error::{Doing, Error, Result};
use crate::model::{LOCAL_DIR, Removal, Removed};
use crate::ops::{Checkout, Consent, Plan};
use crate::repo::{Id, Repo, Worktree};
use crate::store::{Event, archive};
use crate::text::{first_few, shell_word};

/// Removes what was `planned`, if that is still all that would go and it is still safe.
pub fn remove(checkout: &Checkout, planned: &Removal, consent: Consent) -> Result<Removed> {
    planned.check(consent)?;
    // Under its lock, no question can arrive in the worktree between the last look and its end.
    let doomed = planned
        .worktree
        .as_deref()
        .map(|path| checkout.store_of(path));
    let lock = doomed.as_ref().map(|store| store.lock()).transpose()?;

    let removal = planned.confirm(checkout, consent)?;
    let trees = checkout.repo.worktrees()?;
    let target = Target {
        branch: removal.branch.clone(),
        tree: trees
            .iter()
            .find(|tree| Some(&tree.path) == removal.worktree.as_ref()),
        tip: removal.tip.as_deref().map(Repo::id).transpose()?,
    };

    let archive = keep_records(checkout, &target, &removal.name())?;
    if let Some(root) = &removal.worktree {
        archive::keep_ignored(&archive, root, &removal.ignored_paths)?;
    }
    let restore = keep_commits(checkout, &target, &removal)?;
    let_go(checkout, &removal)
        .map_err(|error| error.hint(format!("its records are kept in {}", archive.display())))?;
    drop(lock);
    if let Some(root) = &removal.worktree {
        crate::scratch::remove_copy_of(root);
    }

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
    let recorded = checkout.log(event);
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

impl Plan for Removal {
    fn hazards(&self) -> &[String] {
        &self.hazards
    }

    fn objection(&self) -> Option<Error> {
        (!self.ignored.is_empty()).then(|| {
            let files = self.ignored.join(", ");
            let refusal =
                format!("it has ignored files, which --with-ignored moves to the archive: {files}");
            Error::conflict(refusal).hint("look whether you still need them")
        })
    }

    fn read_again(&self, checkout: &Checkout) -> Result<Self> {
        let planner = Planner::new(checkout)?;
        let target = match (&self.worktree, &self.branch) {
            (Some(path), _) => planner.worktree(path)?,
            (None, branch) => planner.branch(branch.as_deref().unwrap_or_default())?,
        };
        let gone = || Error::missing(format!("{} is gone already", self.name()));
        Ok(planner.plan(&target.ok_or_else(gone)?))
    }

    fn change_since(&self, shown: &Self) -> Option<String> {
        let mut unseen = self.ignored.clone();
        unseen.retain(|path| !shown.ignored.contains(path));
        if !unseen.is_empty() {
            return Some(format!("it has new ignored files: {}", first_few(&unseen)));
        }
        let is_same = (&self.branch, &self.worktree, &self.tip)
            == (&shown.branch, &shown.worktree, &shown.tip);
        (!is_same).then(|| "it changed since it was looked at".to_owned())
    }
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
