//! The safety copy of a record that is replaced whole.

use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;

use super::{Places, log};
use crate::store::{FILE_LIMIT, disk, read_limited};
use crate::text::random_hex;

/// The newest version. What is pending beats the checkout only while that is as the stash took it.
pub fn current(places: Places) -> PathBuf {
    let is_live = disk::is_present(&places.live);
    if places.pending.is_file() && (!is_live || same_content(&places.live, &places.copy)) {
        places.pending
    } else if !is_live && places.copy.is_file() {
        places.copy
    } else {
        places.live
    }
}

pub fn needs_copy(places: &Places) -> bool {
    // A copy gets the time of its original.
    let stamp = |file: Metadata| (file.len(), file.modified().ok());
    let stamp_of = |path: &Path| path.metadata().ok().map(stamp);
    if stamp_of(&places.live) == stamp_of(&places.copy) {
        return false;
    }
    let Some(live) = content(&places.live) else {
        return false;
    };
    // A damaged file is not to displace the last good one.
    let is_json = places.live.extension().is_some_and(|it| it == "json");
    let is_damaged = is_json && serde_json::from_slice::<IgnoredAny>(&live).is_err();
    !is_damaged && content(&places.copy) != Some(live)
}

pub fn take_copy(places: &Places) -> io::Result<()> {
    // The checkout has changed since the stash came back, which outdates what was pending.
    if places.pending.exists() {
        if same_content(&places.pending, &places.live) {
            fs::remove_file(&places.pending)?;
        } else {
            disk::make_dirs(disk::parent(&places.earlier))?;
            fs::rename(
                &places.pending,
                places.earlier.with_added_extension(random_hex(8)),
            )?;
        }
    }
    if places.is_archived() {
        return log::share(&places.live, &places.copy);
    }
    duplicate(&places.live, &places.copy)
}

pub fn apply_pending(places: &Places, live: &Path) -> io::Result<()> {
    if disk::is_present(live) && !same_content(live, &places.copy) {
        return Ok(());
    }
    duplicate(&places.pending, live)?;
    take_copy(places)
}

/// Copies a file atomically and durably, with its mode and its time.
pub fn duplicate(from: &Path, to: &Path) -> io::Result<()> {
    let mut source = disk::open(from, File::options().read(true))?;
    let original = source.metadata()?;
    disk::make_dirs(disk::parent(to))?;
    let mut staged = tempfile::NamedTempFile::new_in(disk::parent(to))?;
    let file = staged.as_file_mut();
    io::copy(&mut source, file)?;
    // The owner must be able to replace it and to add to it.
    file.set_permissions(fs::Permissions::from_mode(
        original.permissions().mode() | disk::PRIVATE,
    ))?;
    file.set_modified(original.modified()?)?;
    file.sync_all()?;
    disk::commit(staged, to)
}

fn content(path: &Path) -> Option<Vec<u8>> {
    read_limited(path, FILE_LIMIT).ok()?
}

fn same_content(one: &Path, other: &Path) -> bool {
    content(one).is_some_and(|bytes| content(other) == Some(bytes))
}
