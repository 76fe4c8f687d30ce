//! Writing and locking in the roster's folder, where everything is for its owner alone.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use serde::Serialize;
use tempfile::NamedTempFile;

use super::Roster;
use crate::error::{Doing, Error, Result};
use crate::store::FileLock;

/// A lock is held for a fraction of a millisecond, unless its holder was stopped by Ctrl-z.
/// That must not hold up an agent for long.
const LONGEST_WAIT_FOR_A_LOCK: Duration = Duration::from_secs(2);

pub(super) enum Keep {
    UntilReboot,
    Durably,
}

/// The right to change one file.
pub(super) struct Lock {
    _held: FileLock,
    path: PathBuf,
}

impl Lock {
    /// Deletes the file that it guards, and then itself.
    pub fn remove_with(&self, guarded: &Path) -> Result<()> {
        remove(guarded)?;
        remove(&self.path)
    }
}

impl Roster {
    /// Creates the folder if need be, and closes it to others.
    pub fn make_folder(&self) -> Result<()> {
        let make = || -> io::Result<()> {
            DirBuilder::new()
                .recursive(true)
                .mode(0o700)
                .create(&self.folder)?;
            let mode = self.folder.metadata()?.permissions().mode();
            if mode & 0o077 != 0 {
                fs::set_permissions(&self.folder, Permissions::from_mode(mode & 0o700))?;
            }
            Ok(())
        };
        make().doing(format_args!("make {}", self.folder.display()))
    }

    pub(super) fn lock(&self, guarded: &Path) -> Result<Lock> {
        let path = guarded.with_extension("lock");
        let began = Instant::now();
        loop {
            self.open_empty(&path)?;
            if let Some(held) = FileLock::try_acquire(&path)? {
                return Ok(Lock { _held: held, path });
            }
            if began.elapsed() > LONGEST_WAIT_FOR_A_LOCK {
                let busy = format!("another process keeps {} locked", path.display());
                return Err(Error::internal(busy).hint("try again"));
            }
            thread::sleep(Duration::from_millis(1));
        }
    }

    pub(super) fn open_empty(&self, path: &Path) -> Result<File> {
        self.make_folder()?;
        let opened = File::options()
            .append(true)
            .create(true)
            .mode(0o600)
            .open(path);
        opened.doing(format_args!("write {}", path.display()))
    }
}

pub(super) fn replace(path: &Path, content: &impl Serialize, keep: Keep) -> Result<()> {
    let write = || -> io::Result<()> {
        let folder = path.parent().unwrap_or(path);
        let mut staged = NamedTempFile::new_in(folder)?;
        staged.write_all(&serde_json::to_vec(content)?)?;
        match keep {
            Keep::UntilReboot => drop(staged.persist(path)?),
            Keep::Durably => {
                staged.as_file().sync_all()?;
                staged.persist(path)?;
                File::open(folder)?.sync_all()?;
            }
        }
        Ok(())
    };
    write().doing(format_args!("write {}", path.display()))
}

pub(super) fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if is_absence(&error) => Ok(()),
        removed => removed.doing(format_args!("delete {}", path.display())),
    }
}

pub(super) fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}
