//! The archive of what a removed worktree leaves behind.

use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use chrono::Utc;

use super::disk::{self, Writing};
use super::{name_part, name_stamp, random_hex, shared_dir};
use crate::error::{Doing, Result};

/// Copies each source, a file or a folder, to its relative name in a fresh folder, and gives that folder.
/// All of it is on disk when this returns. A source that does not exist is skipped.
pub fn keep(
    common: &Path,
    name: &str,
    sources: &[(impl AsRef<Path>, impl AsRef<Path>)],
) -> Result<PathBuf> {
    let name = format!(
        "{}--{}--{}",
        name_stamp(Utc::now()),
        name_part(name),
        random_hex(8)
    );
    let dir = shared_dir(common).join("archive").join(name);
    disk::make_dirs(&dir).writing(&dir)?;
    for (relative, source) in sources {
        let source = source.as_ref();
        copy(source, &dir.join(relative)).doing(format_args!("archive {}", source.display()))?;
    }
    Ok(dir)
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let kind = match from.symlink_metadata() {
        Err(error) if disk::is_absence(&error) => return Ok(()),
        found => found?.file_type(),
    };
    disk::make_dirs(disk::parent(to))?;
    // A socket or a FIFO holds nothing to keep.
    if kind.is_dir() {
        disk::make_dirs(to)?;
        for entry in fs::read_dir(from)? {
            let entry = entry?;
            copy(&entry.path(), &to.join(entry.file_name()))?;
        }
    } else if kind.is_symlink() {
        symlink(from.read_link()?, to)?;
    } else if kind.is_file() {
        fs::copy(from, to)?;
        disk::sync(to)?;
    }
    disk::sync(disk::parent(to))
}
