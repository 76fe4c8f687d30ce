//! The working trees that a repository has registered.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use gix::bstr::ByteSlice;

use super::Repo;
use crate::model::{Head, OrUnread, Reading, Time};

/// A registered working tree, main or linked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Worktree {
    pub path: PathBuf,
    /// The folder with its HEAD and index.
    pub git_dir: PathBuf,
    pub linked: bool,
    /// Its folder or its `.git` file is not there.
    pub missing: bool,
}

impl Worktree {
    /// The name of its HEAD, as seen from any checkout.
    pub fn head_name(&self) -> String {
        self.ref_prefix() + "HEAD"
    }

    /// What comes before the name of one of its own refs, as seen from any checkout.
    pub(super) fn ref_prefix(&self) -> String {
        match self.git_dir.file_name().filter(|_| self.linked) {
            Some(id) => format!("worktrees/{}/", id.to_string_lossy()),
            None => "main-worktree/".to_owned(),
        }
    }

    /// The git folder that the `.git` file of a linked worktree at `folder` names.
    pub fn git_dir_named_in(folder: &Path) -> Option<PathBuf> {
        gix::discover::path::from_gitdir_file(&folder.join(".git")).ok()
    }

    pub fn is_locked(&self) -> bool {
        self.linked && self.git_dir.join("locked").exists()
    }
}

impl Repo {
    /// The main working tree, if there is one, and then the linked ones by path.
    pub fn worktrees(&self) -> Reading<Vec<Worktree>> {
        let what = "the list of worktrees";
        let mut trees = Vec::new();
        let entries = match fs::read_dir(self.common.join("worktrees")) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            entries => Some(entries.reading(what)?),
        };
        let have_own_configs = self.layout.worktree_configs;
        for entry in entries.into_iter().flatten() {
            let git_dir = entry.reading(what)?.path();
            let dot_git = match fs::read(git_dir.join("gitdir")) {
                // git is just adding or removing it, or it is a stray file.
                Err(cause)
                    if matches!(
                        cause.kind(),
                        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
                    ) =>
                {
                    continue;
                }
                // It names no folder, and git does not list it either.
                Ok(named) if named.trim().is_empty() => continue,
                read => git_dir.join(OsStr::from_bytes(
                    read.reading(git_dir.display())?.trim_end(),
                )),
            };
            let folder = dot_git.parent().unwrap_or(&dot_git);
            let configured = have_own_configs.then(|| self.configured_root(&git_dir));
            let path = configured.flatten().unwrap_or_else(|| real_path(folder));
            trees.push(Worktree {
                missing: !leads_to(&dot_git, &git_dir),
                path,
                git_dir,
                linked: true,
            });
        }
        trees.sort_by(|a, b| a.path.cmp(&b.path));
        let main = self.main_path().map(|path| Worktree {
            path,
            git_dir: self.common.clone(),
            linked: false,
            missing: false,
        });
        Ok(main.into_iter().chain(trees).collect())
    }

    fn main_path(&self) -> Option<PathBuf> {
        let common = &self.common;
        if self.layout.bare {
            None
        } else if let Some(configured) = self.configured_root(common) {
            // Every submodule has one.
            Some(configured)
        } else if common.ends_with(".git") {
            common.parent().map(Path::to_owned)
        } else {
            // A `--separate-git-dir` does not record where its files are.
            leads_to(&self.root.join(".git"), common).then(|| self.root.clone())
        }
    }

    /// As [`head`](Self::head), for any working tree.
    pub fn head_of(&self, tree: &Worktree) -> Reading<Head> {
        self.head_named(&tree.head_name(), &tree.git_dir)
    }

    /// As much of that as can be told if its HEAD or its branch is damaged: the branch that HEAD
    /// names, and the last commit in its reflog.
    pub fn last_head_of(&self, tree: &Worktree) -> Head {
        self.head_of(tree).unwrap_or_else(|_| {
            let name = tree.head_name();
            let target = self.points_at(&name).ok().flatten().unwrap_or_default();
            let last = self.reflog(&name).unwrap_or_default().pop();
            Head {
                branch: target.strip_prefix("refs/heads/").map(str::to_owned),
                commit: last.map(|step| step.new.to_string()),
            }
        })
    }

    /// When this checkout, or the main one, last fetched.
    pub fn last_fetch(&self) -> Option<Time> {
        let written = |dir: &PathBuf| {
            fs::metadata(dir.join("FETCH_HEAD"))
                .and_then(|file| file.modified())
                .ok()
        };
        [&self.git_dir, &self.common]
            .into_iter()
            .filter_map(written)
            .max()
            .map(Time::from)
    }
}

/// A folder that is gone must keep its spelling, also where git has it as `../../x`.
fn real_path(folder: &Path) -> PathBuf {
    fs::canonicalize(folder)
        .or_else(|_| gix::path::realpath(folder))
        .unwrap_or_else(|_| folder.to_owned())
}

/// Whether a `.git` file names this git folder. Another repository may have taken a deleted worktree's place.
fn leads_to(dot_git: &Path, git_dir: &Path) -> bool {
    let named =
        gix::discover::path::from_gitdir_file(dot_git).unwrap_or_else(|_| dot_git.to_owned());
    named == git_dir || fs::canonicalize(named).is_ok_and(|named| named == git_dir)
}
