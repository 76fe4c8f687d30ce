//! Lets the safety copy follow `git worktree move`, so that a moved question keeps its id and waits only once.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::store::disk::{self, Writing};
use crate::store::{Locked, Store, json};

/// Travels with the checkout, and says where it was when its copy was last written.
#[derive(PartialEq, Serialize, Deserialize)]
struct Home {
    label: String,
}

// Whatever cannot be read here counts as no move: the question then waits twice, and is not lost.
impl Store {
    /// The checkout as it was before a move, until the next write.
    pub(super) fn moved_from(&self) -> Option<Self> {
        let before = Self::labelled(&self.common, self.home()?.label.as_bytes());
        (before != *self && !before.is_checkout()).then_some(before)
    }

    /// What [`moved_from`](Self::moved_from) gives for every linked worktree.
    pub(super) fn moved_away(common: &Path) -> Vec<Self> {
        let moved = |admin: &PathBuf| {
            let dot_git = admin.join(OsStr::from_bytes(
                fs::read(admin.join("gitdir")).ok()?.trim_ascii_end(),
            ));
            Self::new(dot_git.parent()?.canonicalize().ok()?, common.to_owned()).moved_from()
        };
        disk::list(&common.join("worktrees"))
            .iter()
            .flatten()
            .filter_map(moved)
            .collect()
    }

    fn home(&self) -> Option<Home> {
        json::read(&self.home_path()).ok()?
    }

    fn home_path(&self) -> PathBuf {
        self.own_dir().join("home.json")
    }
}

impl Locked<'_> {
    /// Follows a write of the copy, which by then has all that the copy from before a move had.
    pub(super) fn settle(&self) -> Result<()> {
        if let Some(left) = self
            .store
            .moved_from()
            .map(|before| before.safe_dir())
            .filter(|left| left.exists())
        {
            fs::remove_dir_all(&left).writing(&left)?;
        }
        let home = Home {
            label: String::from_utf8_lossy(self.store.label()).into_owned(),
        };
        if self.is_gone() || self.store.home().as_ref() == Some(&home) {
            return Ok(());
        }
        self.put_json(&self.store.home_path(), &home)
    }
}
