//! A scratch copy of a checkout, in which tests run without changing it or its repository.
//!
//! Each checkout has one, which is kept so that its builds stay warm:
//!
//! ```text
//! copies/<digest of the checkout's path>/
//!     lock
//!     checkout        the checkout's path; its mtime is the last use
//!     stamps.json     what was copied, to tell what changed since
//!     tree/<name>/    the copy
//! ```

mod environment;
mod mirror;
mod places;
mod relocation;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub use places::{remove_copy_of, remove_stale_copies, usage};

use crate::error::{Doing, Error, Result};
use crate::repo::without_git_location;
use crate::store::FileLock;
use mirror::Mirror;
use relocation::Relocation;

/// The checkout to copy.
pub struct Original {
    pub root: PathBuf,
    /// The files and folders that git ignores, from the root.
    pub ignored: Vec<PathBuf>,
    /// Whole paths of what lies in the checkout and is no part of it, such as other worktrees.
    pub left_out: Vec<PathBuf>,
}

/// What the copy holds at a path, whatever the checkout has there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Replacement {
    Absent,
    File { bytes: Vec<u8>, executable: bool },
    Link(PathBuf),
}

pub type Replacements = BTreeMap<PathBuf, Replacement>;

/// A copy that is in use. Nobody else uses or removes it until this is dropped.
pub struct Scratch {
    original: Original,
    slot: PathBuf,
    root: PathBuf,
    relocation: Relocation,
    _lock: FileLock,
}

impl Scratch {
    /// Takes the checkout's copy, and waits if it is in use. `None` if `is_stopped` ended the wait.
    pub fn take(original: Original, is_stopped: &dyn Fn() -> bool) -> Result<Option<Self>> {
        let Some((slot, lock)) = places::take_slot(&original.root, is_stopped)? else {
            return Ok(None);
        };
        let name = original.root.file_name().unwrap_or("root".as_ref());
        let root = slot.join("tree").join(name);
        Ok(Some(Self {
            relocation: Relocation::new(&original.root, &root),
            original,
            slot,
            root,
            _lock: lock,
        }))
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Makes the copy hold the checkout's files as they are now, but for `replacements`.
    pub fn fill(
        &mut self,
        replacements: &Replacements,
        is_stopped: &dyn Fn() -> bool,
    ) -> Result<()> {
        let stamps = self.slot.join("stamps.json");
        let mirror = Mirror::new(&self.original, &self.root, replacements, is_stopped);
        mirror
            .run(&mut self.relocation, &stamps)
            .doing("copy the checkout")?;
        self.clone_repository()
    }

    /// The command line with the copy's paths in place of the checkout's.
    pub fn command(&self, line: &str) -> String {
        let line = self.relocation.apply(line.as_bytes());
        environment::with_own_target(&String::from_utf8_lossy(&line), &self.root)
    }

    /// The variables to set for a command that runs in the copy.
    pub fn environment(&self) -> Vec<(OsString, OsString)> {
        environment::for_copy(&self.original.root, &self.root, &self.relocation)
    }

    /// A repository of its own that borrows the real one's objects. With a copied `.git` file or a
    /// linked worktree, a test could write tags and config into the real one.
    fn clone_repository(&self) -> Result<()> {
        let staging = self.slot.join("clone");
        let git_dir = self.root.join(".git");
        remove(&staging)
            .and_then(|()| remove(&git_dir))
            .doing("clear the copy's repository")?;
        let clone = [
            "clone",
            "--quiet",
            "--shared",
            "--no-checkout",
            "--template=",
            "--origin=origin",
        ];
        run_git(
            git(&self.slot)
                .args(clone)
                .arg(&self.original.root)
                .arg(&staging),
        )?;
        fs::rename(staging.join(".git"), git_dir).doing("move the copy's repository")?;
        run_git(git(&self.root).args(["config", "--remove-section", "remote.origin"]))?;
        // This fills the index. It fails before the first commit, when an empty one is right.
        run_git(git(&self.root).args(["read-tree", "HEAD"])).ok();
        Ok(())
    }
}

fn git(folder: &Path) -> Command {
    let mut git = Command::new("git");
    let settings = [
        "core.hooksPath=/dev/null",
        "core.fsmonitor=false",
        "protocol.file.allow=always",
    ];
    without_git_location(&mut git)
        .current_dir(folder)
        .env("GIT_NO_LAZY_FETCH", "1")
        .stdin(Stdio::null())
        .args(settings.iter().flat_map(|setting| ["-c", setting]));
    git
}

fn run_git(git: &mut Command) -> Result<()> {
    let output = git.output().doing("run git")?;
    if output.status.success() {
        return Ok(());
    }
    let said = crate::text::one_line(&String::from_utf8_lossy(&output.stderr));
    Err(Error::internal(format!(
        "cannot give the copy a repository: {said}"
    )))
}

/// Removes whatever is at `path`, and never follows a link.
fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

fn bytes_of(path: &Path) -> &[u8] {
    path.as_os_str().as_bytes()
}
