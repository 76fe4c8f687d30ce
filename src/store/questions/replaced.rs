//! Catches what is appended to the store too late.
//!
//! `slow-command >> open-questions.md` opens the file at once and writes later. If a rewrite has
//! replaced the file by then, the line would go to a file with no name. So the last few files that
//! were replaced keep a name, `<time>-<length>`, and whatever grows past that length is taken over.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use chrono::Utc;
use tempfile::NamedTempFile;

use crate::store::{FILE_LIMIT, Store, disk};

const MOST_KEPT: usize = 16;

/// The folder of the replaced files.
pub struct Replaced(pub PathBuf);

/// What one replaced file has got since.
struct Late {
    path: PathBuf,
    lines: Vec<u8>,
    /// Its name once these lines are taken over.
    next_name: String,
}

impl Store {
    pub(super) fn replaced(&self) -> Replaced {
        Replaced(self.own_dir().join("replaced"))
    }
}

impl Replaced {
    /// Gives a second name to a store that is about to be replaced.
    pub fn hold(&self, store: &Path) -> io::Result<NamedTempFile<()>> {
        fs::create_dir_all(&self.0)?;
        tempfile::Builder::new().make_in(&self.0, |name| fs::hard_link(store, name))
    }

    /// Keeps a replaced store, of which `taken` bytes are in its successor, and drops the oldest.
    pub fn keep(&self, held: NamedTempFile<()>, taken: u64) -> io::Result<()> {
        let name = format!("{}-{taken}", Utc::now().timestamp_micros());
        held.persist(self.0.join(name)).map_err(|it| it.error)?;
        let mut size = 0;
        for (age, path) in self.oldest_first().iter().rev().enumerate() {
            size += path.metadata()?.len();
            if age >= MOST_KEPT || size > FILE_LIMIT {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }

    /// Adds the late lines to the bytes of the store.
    pub fn add_late_lines(&self, store: &mut Vec<u8>) {
        for late in self.late() {
            if !store.ends_with(b"\n") {
                store.push(b'\n');
            }
            store.extend(late.lines);
        }
    }

    /// Moves the late lines to the end of the store.
    pub fn take_over(&self, store: &Path) -> io::Result<()> {
        for late in self.late() {
            disk::append_lines(store, &late.lines)?;
            fs::rename(&late.path, self.0.join(late.next_name))?;
        }
        Ok(())
    }

    fn late(&self) -> impl Iterator<Item = Late> {
        self.oldest_first().into_iter().filter_map(Late::read)
    }

    fn oldest_first(&self) -> Vec<PathBuf> {
        let mut paths = disk::list(&self.0).unwrap_or_default();
        paths.sort();
        paths
    }
}

impl Late {
    fn read(path: PathBuf) -> Option<Self> {
        let (time, taken) = path.file_name()?.to_str()?.split_once('-')?;
        let taken: u64 = taken.parse().ok()?;
        let found = path.symlink_metadata().ok()?;
        if !found.is_file() || found.len() <= taken {
            return None;
        }
        let mut file = disk::open(&path, File::options().read(true)).ok()?;
        file.seek(SeekFrom::Start(taken)).ok()?;
        let mut lines = disk::read_all(&file, FILE_LIMIT).ok()?;
        // The writer may be in the middle of a line.
        lines.truncate(lines.iter().rposition(|&byte| byte == b'\n')? + 1);
        let next_name = format!("{time}-{}", taken + lines.len() as u64);
        Some(Self {
            path,
            lines,
            next_name,
        })
    }
}
