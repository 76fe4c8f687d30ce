//! The trunk's side of a landing: where it is, what stands against moving it, and the move.

use std::path::PathBuf;

use crate::error::{Error, Result};
use crate::model::Reading;
use crate::repo::{Id, Repo, Trunk};
use crate::text::{count, first_few, shell_word};

/// The trunk's local branch at one moment.
pub struct LocalTrunk {
    pub name: String,
    pub tip: Id,
    /// The checkouts that are on it. git allows more than one only by force.
    checkouts: Vec<PathBuf>,
}

impl LocalTrunk {
    pub fn read(repo: &Repo, name: &str) -> Result<Self> {
        let Some(tip) = repo.tip(&format!("refs/heads/{name}"))? else {
            let refusal = Error::conflict(format!("there is no local branch {name} to land on"));
            return Err(refusal.hint(format!("git switch {} makes it", shell_word(name))));
        };
        let mut checkouts = Vec::new();
        for tree in repo.worktrees()? {
            // The trunk's ref has just been read, so a checkout whose HEAD cannot be is not on it.
            let branch = repo.head_of(&tree).ok().and_then(|head| head.branch);
            if branch.as_deref() == Some(name) {
                checkouts.push(tree.path);
            }
        }
        Ok(Self {
            name: name.to_owned(),
            tip,
            checkouts,
        })
    }

    /// What stands against giving it the change from `from` to `to`.
    pub fn hazard(&self, repo: &Repo, all: &Trunk, from: Id, to: Id) -> Reading<Option<String>> {
        let name = &self.name;
        for remote in &all.refs {
            let missing = repo.commits_beyond(remote.tip, &[self.tip])?;
            if missing > 0 {
                let remote = remote.name.trim_start_matches("refs/remotes/");
                let missing = count(missing, "commit");
                return Ok(Some(format!(
                    "{name} is {missing} behind {remote}, so pull first"
                )));
            }
        }
        if self.checkouts.len() > 1 {
            return Ok(Some(format!("{name} is checked out more than once")));
        }
        let Some(checkout) = self.checkout()? else {
            return Ok(None);
        };
        let root = checkout.root().display();
        if let Some(operation) = checkout.operation()? {
            return Ok(Some(format!(
                "a {} is in progress in {root}",
                operation.kind.noun()
            )));
        }
        let in_the_way = checkout.status(None)?.in_the_way(from, to)?;
        Ok((!in_the_way.is_empty()).then(|| {
            let files = first_few(&in_the_way);
            format!("it would overwrite uncommitted work in {root}: {files}")
        }))
    }

    pub fn checkout(&self) -> Reading<Option<Repo>> {
        let first = self.checkouts.first();
        first.map(|root| Repo::at(root)).transpose()
    }

    /// Moves it with the files of its checkout, or not at all.
    pub fn move_to(&self, repo: &Repo, commit: Id) -> Reading<()> {
        match self.checkout()? {
            Some(checkout) => checkout.fast_forward(self.tip, commit),
            None => repo.move_branch(&self.name, self.tip, commit),
        }
    }

    /// The command that moves it back from `landed`. It fails if the trunk has gone on since, so
    /// that it never takes later work along.
    pub fn undo_command(&self, repo: &Repo, landed: Id) -> String {
        let (before, landed) = (self.tip.to_hex_with_len(12), landed.to_hex_with_len(12));
        let folder = self.checkouts.first().map_or(repo.common(), |root| root);
        let git = format!("git -C {}", shell_word(&folder.to_string_lossy()));
        if self.checkouts.is_empty() {
            let branch = format!("refs/heads/{}", self.name);
            format!("{git} update-ref {} {before} {landed}", shell_word(&branch))
        } else {
            format!("{git} update-ref HEAD {landed} {landed} && {git} reset --keep {before}")
        }
    }
}
