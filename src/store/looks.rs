//! What a person last saw of each branch, with a copy of each file that no commit held.
//!
//! Losing a look only makes the next review show more, so nothing here is flushed to disk.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use super::disk::{self, Writing};
use super::{json, shared_dir};
use crate::error::Result;
use crate::model::Look;

const RECORD: &str = "look.json";
const FORGOTTEN_AFTER: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// The folder for one branch, or for one checkout that is on none.
pub struct LookFolder(PathBuf);

impl LookFolder {
    pub fn new(common: &Path, subject: &[u8]) -> Self {
        let hash = Sha256::digest(subject);
        let name: String = hash[..8].iter().map(|byte| format!("{byte:02x}")).collect();
        Self(shared_dir(common).join("looks").join(name))
    }

    /// It holds the copies, each named by its hash.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// A record that cannot be read counts as no look.
    pub fn read(&self) -> Option<Look> {
        json::read(&self.0.join(RECORD)).ok().flatten()
    }

    /// Only its owner can read the copy, since an untracked file may hold a secret.
    pub fn keep_copy(&self, hash: &str, bytes: &[u8]) -> Result<()> {
        let path = self.0.join(hash);
        let write = || -> io::Result<()> {
            fs::create_dir_all(&self.0)?;
            let mut copy = NamedTempFile::new_in(&self.0)?;
            copy.write_all(bytes)?;
            copy.persist(&path)?;
            Ok(())
        };
        write().writing(&path)
    }

    /// Replaces the record. Then it drops the copies that are not `needed`, and every old look.
    pub fn write(&self, look: &Look, needed: &BTreeSet<String>) -> Result<()> {
        json::write(&self.0.join(RECORD), look)?;
        for file in disk::list(&self.0)? {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            if name != RECORD && !needed.contains(&*name) {
                fs::remove_file(&file).ok();
            }
        }
        for folder in disk::list(disk::parent(&self.0))? {
            let written = folder.metadata().and_then(|folder| folder.modified());
            if written.is_ok_and(|at| at.elapsed().is_ok_and(|age| age > FORGOTTEN_AFTER)) {
                fs::remove_dir_all(&folder).ok();
            }
        }
        Ok(())
    }
}
