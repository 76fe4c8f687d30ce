//! The archive of what a removed worktree leaves behind.

use std::fs;
use std::io;
use std::os::unix::fs::{DirBuilderExt, symlink};
use std::path::{Path, PathBuf};

use chrono::Utc;

use super::disk::{self, Writing};
use super::{name_part, name_stamp, shared_dir};
use crate::error::{Doing, Result};
use crate::text::random_hex;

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
        copy(source, &dir.join(relative), copy_file)
            .doing(format_args!("archive {}", source.display()))?;
    }
    Ok(dir)
}

/// Keeps the ignored `paths` of the worktree at `root` under `ignored/` in its archive.
/// The worktree is left as it is, so a removal that then fails has taken nothing from it.
pub fn keep_ignored(archive: &Path, root: &Path, paths: &[PathBuf]) -> Result<()> {
    if paths.is_empty() {
        return Ok(());
    }
    // It is private, since these are often secrets.
    let dir = archive.join("ignored");
    let made = fs::DirBuilder::new().mode(0o700).create(&dir);
    made.and_then(|()| disk::sync(archive)).writing(&dir)?;
    for path in paths {
        let source = root.join(path);
        copy(&source, &dir.join(path), link_file)
            .doing(format_args!("archive {}", source.display()))?;
    }
    Ok(())
}

type KeepFile = fn(&Path, &Path) -> io::Result<()>;

fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    fs::copy(from, to)?;
    disk::sync(to)
}

/// A second name costs no room and no time, however large the file. Another disk takes a copy.
fn link_file(from: &Path, to: &Path) -> io::Result<()> {
    fs::hard_link(from, to).or_else(|_| copy_file(from, to))
}

fn copy(from: &Path, to: &Path, keep_file: KeepFile) -> io::Result<()> {
    let kind = match from.symlink_metadata() {
        Err(error) if disk::is_absence(&error) => return Ok(()),
        found => found?.file_type(),
    };
    disk::make_dirs(disk::parent(to))?;
    copy_entry(from, kind, to, keep_file)?;
    disk::sync(disk::parent(to))
}

/// A socket or a FIFO holds nothing to keep.
fn copy_entry(from: &Path, kind: fs::FileType, to: &Path, keep_file: KeepFile) -> io::Result<()> {
    if kind.is_dir() {
        fs::create_dir_all(to)?;
        for entry in fs::read_dir(from)? {
            let entry = entry?;
            let target = to.join(entry.file_name());
            copy_entry(&entry.path(), entry.file_type()?, &target, keep_file)?;
        }
        disk::sync(to)?;
    } else if kind.is_symlink() {
        symlink(from.read_link()?, to)?;
    } else if kind.is_file() {
        keep_file(from, to)?;
    }
    Ok(())
}
