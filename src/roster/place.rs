//! Which checkout a folder lies in, found without opening the repository.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// The real path of the innermost checkout.
    pub root: PathBuf,
    /// The checkouts that it is a submodule of, from the inside out.
    superprojects: Vec<PathBuf>,
}

impl Place {
    /// `None` outside any repository.
    pub fn of(folder: &Path) -> Option<Self> {
        let folder = folder.canonicalize().ok()?;
        let mut roots = folder.ancestors().filter(|it| it.join(".git").exists());
        let root = roots.next()?;
        let (mut inner, mut superprojects) = (root, Vec::new());
        while is_submodule(inner)
            && let Some(outer) = roots.next()
        {
            superprojects.push(outer.to_owned());
            inner = outer;
        }
        Some(Self {
            root: root.to_owned(),
            superprojects,
        })
    }

    /// From the inside out.
    pub fn roots(&self) -> impl Iterator<Item = &Path> {
        let all = std::iter::once(&self.root).chain(&self.superprojects);
        all.map(PathBuf::as_path)
    }
}

/// Its `.git` file names a git folder, as a linked worktree's does, but one that shares nothing.
fn is_submodule(root: &Path) -> bool {
    let link = fs::read_to_string(root.join(".git")).unwrap_or_default();
    let git_folder = link.trim_end().strip_prefix("gitdir: ");
    git_folder.is_some_and(|folder| !root.join(folder).join("commondir").exists())
}
