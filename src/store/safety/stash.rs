//! Writing while `git stash --all` has the records.
//!
//! `git stash pop` fails if a file that it wants to restore is there already. So until the records
//! are back, or that stash is dropped, nothing is written in the checkout: changes wait in the
//! safety copy, and are read from there.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::model::Reading;
use crate::repo::Repo;
use crate::store::Store;
use crate::store::disk::{self, Writing};
use crate::store::yaml::scalar;

impl Store {
    pub(in crate::store) fn is_stashed(&self) -> bool {
        let may_have_stashes = ["logs/refs/stash", "reftable"]
            .iter()
            .any(|name| self.common.join(name).exists());
        may_have_stashes && !disk::is_present(&self.state_dir()) && self.find_stash() == Ok(true)
    }

    /// All worktrees share one list of stashes, so the records in a stash must name this one.
    fn find_stash(&self) -> Reading<bool> {
        let repo = Repo::at(&self.root)?;
        let names_this = format!("\nworktree: {}\n", scalar(&self.root.to_string_lossy()));
        for stash in repo.reflog("refs/stash")? {
            // Its third parent holds the untracked and ignored files, if it took any.
            let Ok(Some(untracked)) = repo.resolve(&format!("{}^3", stash.new)) else {
                continue;
            };
            let stashed = |path: PathBuf| {
                let relative = path.strip_prefix(&self.root).unwrap_or(&path);
                repo.file_at(untracked, &relative.to_string_lossy())
            };
            let is_ours = match stashed(self.home_path())? {
                Some(home) => self.is_own_home(&home),
                None => stashed(self.task_path())?
                    .is_some_and(|task| String::from_utf8_lossy(&task).contains(&names_this)),
            };
            if is_ours {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Where a record is written meanwhile. Its folder exists afterwards.
    pub(in crate::store) fn pending_place(&self, path: &Path) -> Result<PathBuf> {
        let places = self.places(path);
        let pending = places.map(|places| places.pending).ok_or_else(|| {
            Error::conflict(format!("{} is in a stash", path.display())).hint("git stash pop")
        })?;
        disk::make_dirs(disk::parent(&pending)).writing(&pending)?;
        Ok(pending)
    }

    /// Tells those who watch the top of [`safe_dir`](Self::safe_dir) to read the records again.
    pub(in crate::store) fn announce_pending(&self) -> io::Result<()> {
        fs::write(self.safe_dir().join("pending"), "\n")
    }
}
