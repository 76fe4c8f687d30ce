//! A walk through all of a worktree, ignored folders too, for what must not or cannot be deleted.

use std::fs::{self, DirEntry};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Access, Mode};

use crate::model::{OrUnread, Reading};
use crate::repo::Worktree;

#[derive(Default)]
pub struct Survey {
    pub repositories: Vec<PathBuf>,
    /// Folders from which this user may not delete. git would stop there, half done.
    pub protected: Vec<PathBuf>,
    /// Folders of another file system, whose files are not the worktree's to take with it.
    pub mounts: Vec<PathBuf>,
}

impl Survey {
    pub fn of(tree: &Worktree) -> Reading<Self> {
        let mut survey = Self::default();
        // The history of a submodule is kept with the worktree's own git files.
        let modules = tree.git_dir.join("modules");
        if modules.exists() {
            survey.repositories.push(modules);
        }
        survey.start_at(&tree.git_dir)?;
        if !tree.missing {
            survey.start_at(&tree.path)?;
        }
        Ok(survey)
    }

    fn start_at(&mut self, top: &Path) -> Reading<()> {
        let above = top.parent().unwrap_or(top);
        if !may_write(above) {
            self.protected.push(above.to_owned());
        }
        let device = above.metadata().reading(above.display())?.dev();
        self.visit(top, top, device)
    }

    fn visit(&mut self, top: &Path, folder: &Path, device: u64) -> Reading<()> {
        let metadata = folder.metadata().reading(folder.display())?;
        if metadata.dev() != device {
            self.mounts.push(folder.to_owned());
            return Ok(());
        }
        let entries: Vec<DirEntry> = fs::read_dir(folder)
            .and_then(Iterator::collect)
            .reading(folder.display())?;
        if folder != top && is_repository(&entries) {
            self.repositories.push(folder.to_owned());
            return Ok(());
        }
        if !entries.is_empty() && (!may_write(folder) || shields_others(&metadata, &entries)) {
            self.protected.push(folder.to_owned());
            return Ok(());
        }
        for entry in &entries {
            if entry.file_type().reading(entry.path().display())?.is_dir() {
                self.visit(top, &entry.path(), device)?;
            }
        }
        Ok(())
    }
}

fn is_repository(entries: &[DirEntry]) -> bool {
    let has = |name: &str| entries.iter().any(|entry| entry.file_name() == name);
    has(".git") || (has("HEAD") && has("objects") && has("refs"))
}

fn may_write(folder: &Path) -> bool {
    rustix::fs::access(folder, Access::WRITE_OK | Access::EXEC_OK).is_ok()
}

/// In another user's sticky folder, such as a container's `tmp`, one may delete only one's own files.
fn shields_others(folder: &fs::Metadata, entries: &[DirEntry]) -> bool {
    let user = rustix::process::geteuid();
    let is_own = |entry: &DirEntry| entry.metadata().is_ok_and(|it| it.uid() == user.as_raw());
    let is_sticky = Mode::from_raw_mode(folder.mode() as _).contains(Mode::SVTX);
    is_sticky && !user.is_root() && folder.uid() != user.as_raw() && !entries.iter().all(is_own)
}
