//! Tells a hook whether a cockpit shows its repository. Each that does holds a shared lock on one file.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::{Roster, digest};
use crate::error::{Doing, Result};

/// A cockpit's share, which it gives up by dropping this or by dying.
pub struct Attendance {
    file: File,
    path: PathBuf,
}

/// The cockpits that are open on a repository, as a hook sees them.
pub struct Cockpits(File);

impl Roster {
    pub fn attend(&self, common: &Path) -> Result<Attendance> {
        let path = self.attendance_path(common);
        loop {
            let file = self.open_empty(&path)?;
            let locked = file.lock_shared().and_then(|()| file.metadata());
            // A cockpit that was closing may have deleted it in between.
            if locked
                .doing("tell the agents that a cockpit is open")?
                .nlink()
                > 0
            {
                return Ok(Attendance { file, path });
            }
        }
    }

    /// `None` if there are none.
    pub fn cockpits(&self, common: &Path) -> Option<Cockpits> {
        let file = File::open(self.attendance_path(common)).ok()?;
        file.try_lock().is_err().then_some(Cockpits(file))
    }

    fn attendance_path(&self, common: &Path) -> PathBuf {
        let name = digest(common.as_os_str().as_encoded_bytes());
        self.folder.join(format!("{name}.cockpit"))
    }
}

impl Cockpits {
    pub fn wait_until_closed(self) {
        self.0.lock().ok();
    }
}

impl Drop for Attendance {
    fn drop(&mut self) {
        if self.file.try_lock().is_ok() {
            fs::remove_file(&self.path).ok();
        }
    }
}
