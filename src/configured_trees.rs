//! The working trees that `core.worktree` has led this process to, each with its git folder.
//!
//! Such a tree has no `.git` that leads back, and checkouts are opened again by their paths.
//! `repo` reads git's config and notes them here, so that `store` need not read it too.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::sync::locked;

static GIT_DIRS: Mutex<BTreeMap<PathBuf, PathBuf>> = Mutex::new(BTreeMap::new());

pub fn git_dir_of(root: &Path) -> Option<PathBuf> {
    locked(&GIT_DIRS).get(root).cloned()
}

pub fn remember(root: &Path, git_dir: &Path) {
    if root.join(".git").symlink_metadata().is_err() {
        locked(&GIT_DIRS).insert(root.to_owned(), git_dir.to_owned());
    }
}
