//! What the installations have found, so that undoing them leaves no trace.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Edit, apply};
use crate::error::Result;
use crate::roster::Roster;

#[derive(Default, Serialize, Deserialize)]
pub struct Receipt {
    #[serde(skip)]
    path: PathBuf,
    made_folders: BTreeSet<PathBuf>,
    /// The person's files as they were; `None` for one that was not there.
    pub originals: BTreeMap<PathBuf, Option<String>>,
}

impl Receipt {
    /// Without one, undoing still takes out all that is ours, and may leave an empty file or folder.
    pub fn load() -> Result<Self> {
        let path = Roster::of_person()?.folder().with_file_name("setup.json");
        let stored = fs::read(&path)
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Ok(Self {
            path,
            ..stored.unwrap_or_default()
        })
    }

    pub fn note_folders_for(&mut self, file: &Path) {
        let missing = file
            .ancestors()
            .skip(1)
            .take_while(|folder| !folder.exists());
        self.made_folders.extend(missing.map(Path::to_owned));
    }

    pub fn save(mut self) -> Result<()> {
        self.note_folders_for(&self.path.clone());
        let content = serde_json::to_string(&self).ok();
        apply(&[Edit {
            path: self.path,
            content,
        }])
        .map(drop)
    }

    /// Deletes the folders that were made, as far as they are empty.
    pub fn remove_folders(&self) {
        for folder in self.made_folders.iter().rev() {
            fs::remove_dir(folder).ok();
        }
    }

    pub fn discard(&self) -> Result<()> {
        apply(&[Edit {
            path: self.path.clone(),
            content: None,
        }])
        .map(drop)
    }
}
