//! Where the copies are kept, and when they go.

use std::ffi::OsStr;
use std::fs::{self, DirBuilder};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, thread};

use super::{bytes_of, remove};
use crate::error::{Doing, Error, Result};
use crate::store::FileLock;
use crate::text::digest;

const UNUSED_LIMIT: Duration = Duration::from_secs(7 * 24 * 60 * 60);
const LOCK: &str = "lock";
const CHECKOUT: &str = "checkout";

/// The room that the copies of all repositories take.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub copies: usize,
    pub bytes: u64,
    pub folders: Vec<PathBuf>,
}

/// The user's cache folder, and the temporary one for a sandbox that forbids writing there. Under
/// `.git` some runners find no test, and inside the checkout its own runs would pick up the copy.
fn places() -> Vec<PathBuf> {
    let absolute = |name| {
        env::var_os(name)
            .map(PathBuf::from)
            .filter(|path| path.is_absolute())
    };
    let cache = absolute("XDG_CACHE_HOME").or_else(|| Some(absolute("HOME")?.join(".cache")));
    let own_temporary = format!("donedeck-copies-{}", rustix::process::geteuid().as_raw());
    let mut places = Vec::from_iter(cache.map(|cache| cache.join("donedeck/copies")));
    // The copy's path goes into commands where the checkout's may have needed no quotes.
    places.retain(|place| {
        bytes_of(place)
            .iter()
            .all(|byte| !b" \t\n\"'$`\\&;()|<>:".contains(byte))
    });
    places.push(env::temp_dir().join(own_temporary));
    places
}

/// The temporary folder is open to all, so another user could have made this one.
fn is_ours(place: &Path) -> bool {
    let user = rustix::process::geteuid().as_raw();
    place
        .symlink_metadata()
        .is_ok_and(|it| it.is_dir() && it.uid() == user)
}

fn slot_name(checkout: &Path) -> String {
    digest(bytes_of(checkout))
}

pub fn take_slot(
    checkout: &Path,
    is_stopped: &dyn Fn() -> bool,
) -> Result<Option<(PathBuf, FileLock)>> {
    let mut taken = Err(Error::internal(
        "the cache folder and the temporary one are inside the checkout",
    ));
    for place in places() {
        let existing = place
            .ancestors()
            .find_map(|folder| folder.canonicalize().ok());
        if taken.is_err() && !existing.is_some_and(|folder| folder.starts_with(checkout)) {
            taken = take_slot_in(&place, checkout, is_stopped);
        }
    }
    taken
}

fn take_slot_in(
    place: &Path,
    checkout: &Path,
    is_stopped: &dyn Fn() -> bool,
) -> Result<Option<(PathBuf, FileLock)>> {
    let making = format!("make {}", place.display());
    // A copy holds ignored files, and so secrets.
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(place)
        .doing(&making)?;
    if !is_ours(place) {
        return Err(Error::internal(format!(
            "{} belongs to another user",
            place.display()
        )));
    }
    let slot = place
        .canonicalize()
        .doing(&making)?
        .join(slot_name(checkout));
    while !is_stopped() {
        if let Some(lock) = FileLock::try_acquire(&slot.join(LOCK))? {
            fs::write(slot.join(CHECKOUT), bytes_of(checkout)).doing(&making)?;
            return Ok(Some((slot, lock)));
        }
        thread::sleep(Duration::from_millis(50));
    }
    Ok(None)
}

fn slots_in(place: &Path) -> Vec<PathBuf> {
    let Some(entries) = fs::read_dir(place).ok().filter(|_| is_ours(place)) else {
        return Vec::new();
    };
    let folders = entries
        .flatten()
        .filter(|it| it.file_type().is_ok_and(|kind| kind.is_dir()));
    folders
        .map(|entry| entry.path())
        .filter(|slot| slot.join(LOCK).exists())
        .collect()
}

/// Removes the copies whose checkout is gone, and those that were not used for a week.
pub fn remove_stale_copies() {
    for slot in places().iter().flat_map(|place| slots_in(place)) {
        if is_stale(&slot) {
            remove_slot(&slot);
        }
    }
}

pub fn remove_copy_of(checkout: &Path) {
    for place in places().iter().filter(|place| is_ours(place)) {
        let slot = place.join(slot_name(checkout));
        if slot.is_dir() {
            remove_slot(&slot);
        }
    }
}

fn is_stale(slot: &Path) -> bool {
    let marker = slot.join(CHECKOUT);
    let (Ok(checkout), Ok(used_at)) = (
        fs::read(&marker),
        marker.metadata().and_then(|it| it.modified()),
    ) else {
        return true;
    };
    !Path::new(OsStr::from_bytes(&checkout))
        .join(".git")
        .exists()
        || used_at.elapsed().is_ok_and(|unused| unused > UNUSED_LIMIT)
}

/// Leaves a copy that is in use. What cannot be removed now is tried again the next time.
fn remove_slot(slot: &Path) {
    let Ok(Some(_lock)) = FileLock::try_acquire(&slot.join(LOCK)) else {
        return;
    };
    // The lock goes last, or another process could begin to fill the slot meanwhile.
    let entries = fs::read_dir(slot).into_iter().flatten().flatten();
    let mut contents = entries.filter(|entry| entry.file_name() != LOCK);
    let removed = contents
        .try_for_each(|entry| remove(&entry.path()))
        .and_then(|()| fs::remove_file(slot.join(LOCK)))
        .and_then(|()| fs::remove_dir(slot));
    if let Err(cause) = removed {
        tracing::debug!("cannot remove {}: {cause}", slot.display());
    }
}

pub fn usage() -> Usage {
    let mut usage = Usage::default();
    for place in places() {
        let slots = slots_in(&place);
        if !slots.is_empty() {
            usage.copies += slots.len();
            usage.bytes += size_of(&place, u64::MAX);
            usage.folders.push(place);
        }
    }
    usage
}

/// The room that a file or a folder takes. Counting ends once it is past `enough`.
pub(super) fn size_of(path: &Path, enough: u64) -> u64 {
    let (mut size, mut waiting) = (0, vec![path.to_owned()]);
    while let Some(path) = waiting.pop().filter(|_| size <= enough) {
        let Ok(metadata) = path.symlink_metadata() else {
            continue;
        };
        size += metadata.len();
        if metadata.is_dir() {
            waiting.extend(
                fs::read_dir(path)
                    .into_iter()
                    .flatten()
                    .flatten()
                    .map(|it| it.path()),
            );
        }
    }
    size
}
