//! The right to change a checkout's records.

use std::cell::{Cell, RefCell};
use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;
use tempfile::NamedTempFile;

use super::disk::{self, Writing};
use super::{FileLock, Store, json};
use crate::error::{Error, Result};
use crate::model::LOCAL_DIR;

/// Holds the checkout's lock until it is dropped. It is not re-entrant.
#[derive(Debug)]
pub struct Locked<'a> {
    pub(super) store: &'a Store,
    /// In the checkout, where even a sandboxed process can take it. `None` for a checkout that is gone.
    local: Option<FileLock>,
    /// In the git directory, where `git clean` cannot delete it. `None` where a sandbox forbids it.
    shared: Option<FileLock>,
    /// Whether the questions and their safety copy were brought in line under this lock.
    pub(super) mended: Cell<bool>,
    warnings: RefCell<Vec<String>>,
}

/// A record's next content, on disk and not yet in its place. A full disk shows before this exists, so what is logged
/// between now and [`commit`](Self::commit) does come true.
#[must_use]
pub struct Staged {
    file: NamedTempFile,
    path: PathBuf,
}

impl Staged {
    pub fn commit(self) -> Result<()> {
        disk::commit(self.file, &self.path).writing(&self.path)
    }
}

impl Store {
    /// Waits for other writers. Read again whatever a change depends on.
    pub fn lock(&self) -> Result<Locked<'_>> {
        let shared = FileLock::acquire(&self.safe_dir().join("lock"));
        let (local, shared) = if self.is_checkout() || self.state_dir().exists() {
            self.hide_from_git()?;
            (
                Some(FileLock::acquire(
                    &self.confine(&self.own_dir().join("lock"))?,
                )?),
                shared.ok(),
            )
        } else {
            (None, Some(shared?))
        };
        Ok(Locked {
            store: self,
            local,
            shared,
            mended: Cell::new(false),
            warnings: RefCell::default(),
        })
    }

    fn hide_from_git(&self) -> Result<()> {
        let path = self.confine(&self.root.join(LOCAL_DIR).join(".gitignore"))?;
        // An empty one is what a kill between creating and filling it leaves.
        if path.metadata().is_ok_and(|file| file.len() > 0) {
            return Ok(());
        }
        disk::make_dirs(disk::parent(&path))
            .and_then(|()| fs::write(&path, "*\n"))
            .writing(&path)
    }

    /// Follows the links in `path`, which a clone may have brought along, as long as they stay among the working files.
    fn confine(&self, path: &Path) -> Result<PathBuf> {
        let mut real = self.root.clone();
        for part in path.strip_prefix(&self.root).unwrap_or(path) {
            real.push(part);
            if real.is_symlink() {
                let inside = |to: &PathBuf| {
                    to.starts_with(&self.root) && !to.starts_with(self.root.join(".git"))
                };
                real = real.canonicalize().ok().filter(inside).ok_or_else(|| {
                    Error::internal(format!("{} is a link that leads out of the checkout", real.display()))
                        .hint("replace the link with a real file or folder; nothing is written through it")
                })?;
            }
        }
        Ok(real)
    }
}

impl Locked<'_> {
    /// What went wrong without undoing the change, such as a safety copy that could not be written.
    pub fn warnings(&self) -> Vec<String> {
        self.warnings.take()
    }

    pub(super) fn warn(&self, warning: String) {
        self.warnings.borrow_mut().push(warning);
    }

    /// Whether only the safety copy is left of this checkout.
    pub fn is_gone(&self) -> bool {
        self.local.is_none()
    }

    /// Where a record of the checkout is really to be written. Its folder exists afterwards.
    pub(super) fn place(&self, path: &Path) -> Result<PathBuf> {
        let Some(local) = &self.local else {
            return Err(Error::missing(format!(
                "the checkout {} is gone",
                self.store.root.display()
            )));
        };
        if !local.is_in_place() {
            if self.shared.is_none() || !self.store.root.exists() {
                return Err(
                    Error::internal("the records were deleted during this change")
                        .hint("try again"),
                );
            }
            self.store.hide_from_git()?;
        }
        let path = self.store.confine(path)?;
        disk::make_dirs(disk::parent(&path)).writing(&path)?;
        Ok(path)
    }

    /// As [`place`](Self::place), for any record but the questions: each write also protects those.
    pub(super) fn prepare(&self, path: &Path) -> Result<PathBuf> {
        self.mend_questions();
        self.place(path)
    }

    pub(super) fn put(&self, path: &Path, bytes: &[u8], mode: u32) -> Result<()> {
        self.stage(path, bytes, mode)?.commit()
    }

    pub(super) fn stage(&self, path: &Path, bytes: &[u8], mode: u32) -> Result<Staged> {
        let path = self.prepare(path)?;
        Ok(Staged {
            file: disk::stage(&path, bytes, mode).writing(&path)?,
            path,
        })
    }

    pub(super) fn put_json(&self, path: &Path, content: &impl Serialize) -> Result<()> {
        json::write(&self.prepare(path)?, content)
    }
}
