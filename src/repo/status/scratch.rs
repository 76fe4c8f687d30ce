//! A throwaway copy of the git folder for filter programs, some of which store what they are shown.

use std::collections::VecDeque;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::repo::Repo;

/// No filter needs these, and some are huge.
const LEFT_OUT: [&str; 7] = [
    "objects",
    "lfs",
    "logs",
    "hooks",
    "modules",
    "worktrees",
    "donedeck",
];

/// A filter's settings and keys are few, small and near the top of its folder. The rest is its store.
const ENTRIES_PER_FOLDER: usize = 200;
const SMALL: u64 = 1 << 20;

pub struct ScratchGitDir {
    /// What a filter is given as `GIT_DIR`.
    pub path: PathBuf,
    _removed_on_drop: TempDir,
}

impl ScratchGitDir {
    pub fn of(repo: &Repo) -> io::Result<Self> {
        let common = tempfile::Builder::new()
            .prefix("donedeck-filter-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir()?;
        let mut path = common.path().to_owned();
        copy_git_dir(&repo.common, &path)?;
        // Objects can be read from the real folder, and new ones go to this one.
        fs::create_dir_all(path.join("objects/info"))?;
        let objects = repo.common.join("objects");
        let alternates = path.join("objects/info/alternates");
        fs::write(alternates, objects.as_os_str().as_bytes())?;

        if repo.git_dir != repo.common {
            path.push("worktrees/this");
            copy_git_dir(&repo.git_dir, &path)?;
            fs::write(path.join("commondir"), "../..")?;
        }
        Ok(Self {
            path,
            _removed_on_drop: common,
        })
    }
}

/// An entry that cannot be copied is passed over: git may just have removed it, and a filter that
/// misses it says so.
fn copy_git_dir(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)?.flatten() {
        let (name, source) = (entry.file_name(), entry.path());
        if LEFT_OUT.iter().any(|left_out| name == *left_out) {
            continue;
        }
        if source.is_dir() {
            let is_gits_own = name == "refs" || name == "reftable" || name == "info";
            copy_top_of_folder(&source, &to.join(name), !is_gits_own);
        } else if source.is_file() && source.extension() != Some("lock".as_ref()) {
            _ = fs::copy(source, to.join(name));
        }
    }
    Ok(())
}

fn copy_top_of_folder(from: &Path, to: &Path, may_hold_keys: bool) {
    let mut waiting = VecDeque::from([(from.to_owned(), to.to_owned())]);
    for _ in 0..ENTRIES_PER_FOLDER {
        let Some((from, to)) = waiting.pop_front() else {
            return;
        };
        let Ok(metadata) = from.metadata() else {
            continue;
        };
        let is_private = metadata.permissions().mode() & 0o077 == 0;
        if metadata.is_dir() {
            _ = fs::create_dir(&to);
            let entries = fs::read_dir(from).into_iter().flatten().flatten();
            for entry in entries.take(ENTRIES_PER_FOLDER) {
                waiting.push_back((entry.path(), to.join(entry.file_name())));
            }
        } else if is_private && may_hold_keys {
            // A key, such as git-crypt's, must not be left behind if we are killed.
            _ = symlink(from, to);
        } else if metadata.is_file() && metadata.len() <= SMALL {
            _ = fs::copy(from, to);
        }
    }
}
