//! The safety copy of a record that only grows.
//!
//! It is a hard link where the file system allows one. Then it costs nothing however long the log
//! is, and has each line at once, whoever appends it.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Cursor, Seek, SeekFrom};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;
use sha2::{Digest, Sha256};

use super::{Places, file};
use crate::model::{OrUnread, Reading};
use crate::store::disk;

/// How much of a copy's end is compared with the log, to tell that the log has only grown.
const COMPARED: u64 = 4096;

/// A stretch of a log.
pub struct LogPart {
    pub path: PathBuf,
    pub reader: Box<dyn BufRead + Send>,
    /// How long the log was when the first line of this stretch was written.
    pub start: u64,
}

impl LogPart {
    pub fn open(path: &Path) -> Reading<Option<Self>> {
        Ok(disk::open_existing(path)?.map(|file| Self {
            path: path.to_owned(),
            reader: Box::new(BufReader::new(file)),
            start: 0,
        }))
    }

    /// The lines of `sources` that `main` does not have.
    fn beyond(main: &Path, sources: &[&Path], start: u64) -> Reading<Option<Self>> {
        let Some(first) = sources.iter().find(|source| source.is_file()) else {
            return Ok(None);
        };
        let lines = lines_beyond(main, sources).reading(first.display())?;
        Ok(Some(Self {
            path: first.to_path_buf(),
            reader: Box::new(Cursor::new(lines)),
            start,
        }))
    }
}

pub fn parts(places: &Places) -> Reading<Vec<LogPart>> {
    let log = match LogPart::open(&places.live)? {
        None => LogPart::open(&places.copy)?,
        live => live,
    };
    let main = log.as_ref().map_or(&places.live, |log| &log.path);
    let mut displaced = vec![places.earlier.as_path()];
    if has_diverged(&places.copy, main) {
        displaced.push(&places.copy);
    }
    let before = LogPart::beyond(main, &displaced, 0)?;
    let after = LogPart::beyond(main, &[&places.pending], length(main).unwrap_or(0))?;
    Ok([before, log, after].into_iter().flatten().collect())
}

/// Where the next line will begin, once all that is pending is in the log.
pub fn end(places: &Places) -> u64 {
    let written = length(&places.live).or(length(&places.copy));
    written.unwrap_or(0) + length(&places.pending).unwrap_or(0)
}

pub fn needs_copy(places: &Places) -> bool {
    !is_same_file(&places.live, &places.copy)
        && (length(&places.live) != length(&places.copy)
            || has_diverged(&places.copy, &places.live))
}

pub fn take_copy(places: &Places) -> io::Result<()> {
    let Places {
        live,
        copy,
        earlier,
        ..
    } = places;
    if is_same_file(live, copy) {
        return Ok(());
    }
    if has_diverged(copy, live) {
        // The log was erased and begun anew, or rotated. Its old lines stay in the history.
        let lines = lines_beyond(live, &[earlier, copy])?;
        disk::make_dirs(disk::parent(earlier))?;
        disk::replace(earlier, &lines, disk::ORDINARY)?;
        return share(live, copy);
    }
    if !copy.exists() {
        return share(live, copy);
    }
    link(live, copy).or_else(|_| append_rest(live, copy))
}

pub fn apply_pending(places: &Places, live: &Path) -> io::Result<()> {
    disk::append_lines(live, &lines_beyond(live, &[&places.pending])?)?;
    take_copy(places)?;
    fs::remove_file(&places.pending)
}

/// Gives `to` the content of `from`: as a link if it can, else as a copy.
pub fn share(from: &Path, to: &Path) -> io::Result<()> {
    link(from, to).or_else(|_| file::duplicate(from, to))
}

fn link(from: &Path, to: &Path) -> io::Result<()> {
    let folder = disk::parent(to);
    disk::make_dirs(folder)?;
    let linked = tempfile::Builder::new().make_in(folder, |name| fs::hard_link(from, name))?;
    linked.persist(to).map_err(|refusal| refusal.error)?;
    disk::sync(folder)
}

fn append_rest(live: &Path, copy: &Path) -> io::Result<()> {
    let mut source = disk::open(live, File::options().read(true))?;
    let mut target = disk::open_to_append(copy)?;
    source.seek(SeekFrom::Start(target.metadata()?.len()))?;
    io::copy(&mut source, &mut target)?;
    target.sync_data()
}

fn length(path: &Path) -> Option<u64> {
    path.metadata().ok().map(|file| file.len())
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    identity(one).is_some_and(|it| identity(other) == Some(it))
}

/// Whether the copy holds something else than the beginning of the log.
fn has_diverged(copy: &Path, log: &Path) -> bool {
    let Some(length) = length(copy) else {
        return false;
    };
    let start = length.saturating_sub(COMPARED);
    let stretch = |path: &Path| {
        let mut bytes = vec![0; (length - start) as usize];
        let file = disk::open(path, File::options().read(true)).ok()?;
        file.read_exact_at(&mut bytes, start).ok()?;
        Some(bytes)
    };
    stretch(copy) != stretch(log)
}

/// The whole lines of `sources` that neither `main` nor an earlier source has.
fn lines_beyond(main: &Path, sources: &[&Path]) -> io::Result<Vec<u8>> {
    let mut known = HashSet::new();
    for_each_line(main, |line| _ = known.insert(Sha256::digest(line)))?;
    let mut lines = Vec::new();
    for source in sources {
        let mut added = Vec::new();
        for_each_line(source, |line| {
            let hash = Sha256::digest(line);
            if !known.contains(&hash) && serde_json::from_slice::<IgnoredAny>(line).is_ok() {
                lines.extend_from_slice(line);
                lines.push(b'\n');
                added.push(hash);
            }
        })?;
        known.extend(added);
    }
    Ok(lines)
}

fn for_each_line(path: &Path, mut visit: impl FnMut(&[u8])) -> io::Result<()> {
    let mut reader = match disk::open(path, File::options().read(true)) {
        Err(error) if disk::is_absence(&error) => return Ok(()),
        opened => BufReader::new(opened?),
    };
    loop {
        let (line, length) = disk::read_line(&mut reader)?;
        if length == 0 {
            return Ok(());
        }
        visit(line.trim_ascii());
    }
}
