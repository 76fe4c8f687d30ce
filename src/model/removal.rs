//! The removal of a branch and its worktree.

use std::path::PathBuf;

/// What a removal would take, and what stands against it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Removal {
    pub branch: Option<String>,
    pub worktree: Option<PathBuf>,
    /// The commit that goes; `None` for a worktree that has none.
    pub tip: Option<String>,
    /// Ignored files and folders in the worktree. With a second yes they go to the archive.
    pub ignored: Vec<String>,
    /// The same as they are spelled on disk, which need not be text.
    pub ignored_paths: Vec<PathBuf>,
    /// Ignored folders that a tool can make again. They are deleted.
    pub caches: Vec<String>,
    /// Each reason that refuses it, whatever is said to the ignored files.
    pub hazards: Vec<String>,
}

impl Removal {
    /// The name that a person would give it.
    pub fn name(&self) -> String {
        let path = || {
            self.worktree
                .as_ref()
                .map(|path| path.display().to_string())
        };
        self.branch.clone().or_else(path).unwrap_or_default()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Removed {
    pub removal: Removal,
    /// The folder that now holds its records and reflogs.
    pub archive: PathBuf,
    /// The shell command that brings it back; `None` if it had no commit.
    pub restore: Option<String>,
}
