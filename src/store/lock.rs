//! An advisory lock on a file. It is released on drop, and dies with its process.

use std::fs::{File, TryLockError};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::disk::{self, Writing};
use crate::error::Result;

#[derive(Debug)]
pub struct FileLock {
    file: File,
    path: PathBuf,
}

impl FileLock {
    /// Waits for the lock, creating the file and its folder.
    pub fn acquire(path: &Path) -> Result<Self> {
        loop {
            let lock = Self::open(path).writing(path)?;
            lock.file.lock().writing(path)?;
            if lock.is_in_place() {
                return Ok(lock);
            }
        }
    }

    /// Takes the lock, or gives `None` at once if another holds it.
    pub fn try_acquire(path: &Path) -> Result<Option<Self>> {
        loop {
            let lock = Self::open(path).writing(path)?;
            match lock.file.try_lock() {
                Ok(()) if lock.is_in_place() => return Ok(Some(lock)),
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => return Ok(None),
                Err(TryLockError::Error(error)) => return Err(error).writing(path),
            }
        }
    }

    /// False once the file was deleted: from then on the lock keeps nobody out.
    pub fn is_in_place(&self) -> bool {
        let (Ok(held), Ok(named)) = (self.file.metadata(), self.path.metadata()) else {
            return false;
        };
        (held.dev(), held.ino()) == (named.dev(), named.ino())
    }

    fn open(path: &Path) -> io::Result<Self> {
        disk::make_dirs(disk::parent(path))?;
        // A process that may not write the file can still lock it.
        let read_only = |refusal| disk::open(path, File::options().read(true)).map_err(|_| refusal);
        Ok(Self {
            file: disk::open_to_append(path).or_else(read_only)?,
            path: path.to_owned(),
        })
    }
}

impl Drop for FileLock {
    fn drop(&mut self) {
        // Closing is not enough while another thread's child is between fork and exec: it shares the descriptor.
        self.file.unlock().ok();
    }
}
