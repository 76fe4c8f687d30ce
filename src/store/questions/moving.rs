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
        (before.root != self.root && !before.is_checkout()).then_some(before)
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

    pub(in crate::store) fn home_path(&self) -> PathBuf {
        self.own_dir().join("home.json")
    }

    /// False in a folder that no write has filled since it was erased.
    pub(in crate::store) fn has_home(&self) -> bool {
        self.home_path().exists()
    }

    pub(in crate::store) fn is_own_home(&self, file: &[u8]) -> bool {
        serde_json::from_slice::<Home>(file).is_ok_and(|home| home == self.own_home())
    }

    fn own_home(&self) -> Home {
        Home {
            label: String::from_utf8_lossy(self.label()).into_owned(),
        }
    }

    /// Follows a write of the copy, which by then has all that the copy from before a move had.
    pub(super) fn drop_copy_from_before_move(&self) -> Result<()> {
        match self.moved_from().map(|before| before.safe_dir()) {
            Some(left) if left.exists() => fs::remove_dir_all(&left).writing(&left),
            _ => Ok(()),
        }
    }
}

impl Locked<'_> {
    pub(in crate::store) fn mark_home(&self) -> Result<()> {
        let home = self.store.own_home();
        if self.store.home().as_ref() == Some(&home) {
            return Ok(());
        }
        json::write(&self.place(&self.store.home_path())?, &home)
    }
}
