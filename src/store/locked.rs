//! The right to change a checkout's records.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};

use serde::Serialize;
use tempfile::NamedTempFile;

use super::disk::{self, Writing};
use super::{FileLock, Store, json};
use crate::error::{Doing, Error, Result};

/// Holds the checkout's lock until it is dropped. It is not re-entrant.
#[derive(Debug)]
pub struct Locked<'a> {
    pub(super) store: &'a Store,
    site: Site,
    /// In the git directory, where `git clean` cannot delete it. `None` where a sandbox forbids it.
    shared: Option<FileLock>,
    /// Whether the questions and their safety copy were brought in line under this lock.
    pub(super) mended: Cell<bool>,
    warnings: RefCell<Vec<String>>,
}

/// Where a checkout's records are written.
#[derive(Debug)]
enum Site {
    /// With a lock there, which even a sandboxed process can take.
    Checkout(FileLock),
    /// The safety copy, while a stash has the records.
    Stashed,
    /// Only the questions can still be answered.
    Gone,
}

/// A record's next content, on disk and not yet in its place. A full disk shows before this exists, so what is logged
/// between now and [`commit`](Self::commit) does come true.
#[must_use]
pub struct Staged {
    file: NamedTempFile,
    place: PathBuf,
    store: Store,
    record: PathBuf,
}

impl Staged {
    pub fn commit(self) -> Result<()> {
        disk::commit(self.file, &self.place).writing(&self.place)?;
        self.store.copy_record(&self.record);
        Ok(())
    }
}

impl Store {
    /// Waits for other writers. Read again whatever a change depends on.
    pub fn lock(&self) -> Result<Locked<'_>> {
        let shared = FileLock::acquire(&self.shared_lock_path());
        let site = if !self.is_checkout() && !self.state_dir().exists() {
            shared.as_ref().map_err(Error::clone)?;
            Site::Gone
        } else if shared.is_ok() && self.is_stashed() && self.announce_pending().is_ok() {
            Site::Stashed
        } else {
            self.shield()?;
            let path = self.confine(&self.own_dir().join("lock"))?;
            Site::Checkout(FileLock::acquire(&path)?)
        };
        let locked = Locked {
            store: self,
            site,
            shared: shared.ok(),
            mended: Cell::new(false),
            warnings: RefCell::default(),
        };
        if locked.writes_in_checkout() {
            locked.reconcile();
        }
        Ok(locked)
    }

    pub(super) fn shared_lock_path(&self) -> PathBuf {
        self.safe_dir().join("lock")
    }

    /// Follows the links in `path`, which a clone may have brought along, as long as they stay among the working files.
    pub(super) fn confine(&self, path: &Path) -> Result<PathBuf> {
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
        matches!(self.site, Site::Gone)
    }

    pub(super) fn is_stashed(&self) -> bool {
        matches!(self.site, Site::Stashed)
    }

    pub(super) fn writes_in_checkout(&self) -> bool {
        matches!(self.site, Site::Checkout(_))
    }

    /// Where a record of the checkout is really to be written. Its folder exists afterwards.
    pub(super) fn place(&self, path: &Path) -> Result<PathBuf> {
        let local = match &self.site {
            Site::Checkout(local) => local,
            Site::Stashed => return self.store.pending_place(path),
            Site::Gone => {
                let root = self.store.root.display();
                return Err(Error::missing(format!("the checkout {root} is gone")));
            }
        };
        if !local.is_in_place() {
            if self.shared.is_none() || !self.store.root.exists() {
                return Err(
                    Error::internal("the records were deleted during this change")
                        .hint("try again"),
                );
            }
            self.store.shield()?;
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
        let place = self.prepare(path)?;
        Ok(Staged {
            file: disk::stage(&place, bytes, mode).writing(&place)?,
            place,
            store: self.store.clone(),
            record: path.to_owned(),
        })
    }

    pub(super) fn put_json(&self, path: &Path, content: &impl Serialize) -> Result<()> {
        json::write(&self.prepare(path)?, content)?;
        self.store.copy_record(path);
        Ok(())
    }

    /// Adds a line to a log, whose name ends in `.jsonl`.
    pub(super) fn append_json(&self, path: &Path, content: &impl Serialize) -> Result<()> {
        let mut line = serde_json::to_vec(content).doing("write the JSON")?;
        line.push(b'\n');
        disk::append_lines(&self.prepare(path)?, &line).writing(path)?;
        self.store.copy_record(path);
        Ok(())
    }
}

impl Drop for Locked<'_> {
    fn drop(&mut self) {
        if self.is_stashed() {
            self.store.announce_pending().ok();
        }
    }
}
