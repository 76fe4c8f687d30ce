//! The safety copy of a checkout's records, in the git directory, where nothing that cleans a
//! checkout reaches. The questions have a copy of their own, which is merged line by line.
//!
//! A record is named by its path in the checkout. Write it through [`Locked`], and read it with
//! [`Store::read_record`], [`Store::read_json`] or [`Store::list_records`]. That is all it takes
//! for a new file under `own_dir` to be copied, read from the copy and put back.

mod file;
mod log;
mod protect;
mod stash;

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::de::DeserializeOwned;

pub(super) use self::log::LogPart;
pub use self::protect::Protection;
use super::disk::{self, Writing};
use super::{Locked, Store, json, majordomus, name_part, read_limited, shared_dir};
use crate::error::Result;
use crate::model::{Reading, Time};

const COPY: &str = "copy";
const PENDING: &str = "pending";
const EARLIER: &str = "earlier";

/// Files in our own folder that are about this very folder, and would be wrong if put back.
const NOT_COPIED: [&str; 4] = ["lock", "home.json", "questions.json", "replaced"];

/// Where one record may be.
pub(super) struct Places {
    /// In the checkout.
    live: PathBuf,
    /// What the checkout had when it was last seen.
    copy: PathBuf,
    /// What was written while the checkout's records were in a stash.
    pending: PathBuf,
    /// What the copy had and another program's version has displaced.
    earlier: PathBuf,
}

/// The two folders of a checkout's records. A record has the same relative name in each.
struct Mirror {
    state_dir: PathBuf,
    dir: PathBuf,
}

impl Mirror {
    fn places(&self, name: &Path) -> Places {
        Places {
            live: self.state_dir.join(name),
            copy: self.dir.join(COPY).join(name),
            pending: self.dir.join(PENDING).join(name),
            earlier: self.dir.join(EARLIER).join(name),
        }
    }

    /// The records of the checkout whose copy is missing or behind.
    fn uncopied(&self) -> impl Iterator<Item = Places> {
        let names = record_names(&self.state_dir).into_iter();
        names
            .map(|name| self.places(&name))
            .filter(Places::needs_copy)
    }
}

impl Places {
    fn is_log(&self) -> bool {
        self.live.extension() == Some(OsStr::new("jsonl"))
    }

    /// An archived task is never written again, so a hard link is as good as a copy.
    fn is_archived(&self) -> bool {
        disk::parent(&self.live).ends_with("state/archive")
    }

    fn needs_copy(&self) -> bool {
        if self.is_log() {
            log::needs_copy(self)
        } else {
            file::needs_copy(self)
        }
    }

    fn take_copy(&self) -> Result<()> {
        let taken = if self.is_log() {
            log::take_copy(self)
        } else {
            file::take_copy(self)
        };
        taken.writing(&self.copy)
    }
}

impl Store {
    /// Where the record with this path in the checkout is to be read now.
    pub fn locate(&self, path: &Path) -> PathBuf {
        match self.places(path) {
            Some(places) => file::current(places),
            None => path.to_owned(),
        }
    }

    /// A record's bytes, or `None` if neither the checkout nor the safety copy has it.
    pub(super) fn read_record(&self, path: &Path, limit: u64) -> Reading<Option<Vec<u8>>> {
        self.read_located(path, |found| read_limited(found, limit))
    }

    pub(super) fn read_json<T: DeserializeOwned>(&self, path: &Path) -> Reading<Option<T>> {
        self.read_located(path, json::read)
    }

    fn read_located<T>(
        &self,
        path: &Path,
        read: impl Fn(&Path) -> Reading<Option<T>>,
    ) -> Reading<Option<T>> {
        match read(&self.locate(path))? {
            // It may have been erased or put back between the finding and the reading.
            None => read(&self.locate(path)),
            found => Ok(found),
        }
    }

    /// Where each record in a folder of the checkout is to be read now.
    pub(super) fn list_records(&self, dir: &Path) -> Reading<Vec<PathBuf>> {
        let Some(places) = self.places(dir) else {
            return disk::list(dir);
        };
        let mut paths = BTreeSet::from_iter(disk::list(dir)?);
        for kept in [places.copy, places.pending] {
            for path in disk::list(&kept).unwrap_or_default() {
                paths.extend(path.file_name().map(|name| dir.join(name)));
            }
        }
        Ok(paths.iter().map(|path| self.locate(path)).collect())
    }

    /// When a record was written. `git stash pop` gives the file a new time, but not its copy.
    pub(super) fn written_at(&self, path: &Path) -> Option<SystemTime> {
        let modified = |path: &Path| path.metadata().ok()?.modified().ok();
        let copied = self.places(path).and_then(|it| modified(&it.copy));
        copied.or_else(|| modified(path))
    }

    /// All that is known of a log, oldest first.
    pub(super) fn log_parts(&self, path: &Path) -> Reading<Vec<LogPart>> {
        match self.places(path) {
            Some(places) => log::parts(&places),
            None => Ok(LogPart::open(path)?.into_iter().collect()),
        }
    }

    pub(super) fn log_length(&self, path: &Path) -> u64 {
        match self.places(path) {
            Some(places) => log::end(&places),
            None => path.metadata().map_or(0, |file| file.len()),
        }
    }

    /// Follows a write. Where a sandbox forbids the copy, the next who may write it makes it.
    pub(super) fn copy_record(&self, path: &Path) {
        if let Some(places) = self.places(path).filter(|places| places.live.is_file())
            && let Err(error) = places.take_copy()
        {
            tracing::debug!("a record has no safety copy: {error}");
        }
    }

    fn has_uncopied_records(&self) -> bool {
        let mirror = self.confined_mirror();
        mirror.is_some_and(|mirror| mirror.uncopied().next().is_some())
    }

    /// A record that cannot be copied holds up no other.
    fn copy_records(&self) -> Result<()> {
        let Some(mirror) = self.confined_mirror() else {
            return Ok(());
        };
        disk::make_dirs(&mirror.dir).writing(&mirror.dir)?;
        let mut result = self.shield_safety_copy();
        for places in mirror.uncopied() {
            if places.live == self.task_path() {
                result = result.and(self.archive_displaced_task(&places));
            }
            result = result.and(places.take_copy());
        }
        result
    }

    /// A tool that starts a task in an erased checkout does not know of the one before.
    fn archive_displaced_task(&self, task: &Places) -> Result<()> {
        let Some(displaced) = self.task_at(&task.copy) else {
            return Ok(());
        };
        if self
            .task_at(&task.live)
            .is_some_and(|live| live.id == displaced.id)
        {
            return Ok(());
        }
        match self.places(&self.archive_path(&displaced.id)) {
            Some(archive) if !archive.live.exists() => {
                file::duplicate(&task.copy, &archive.copy).writing(&archive.copy)
            }
            _ => Ok(()),
        }
    }

    fn places(&self, path: &Path) -> Option<Places> {
        let mirror = self.mirror()?;
        Some(mirror.places(path.strip_prefix(&mirror.state_dir).ok()?))
    }

    /// `None` also where a link, which a clone may have brought along, leads to others' files.
    fn confined_mirror(&self) -> Option<Mirror> {
        self.confine(&self.state_dir()).ok()?;
        self.mirror()
    }

    /// `None` for a checkout that is gone.
    fn mirror(&self) -> Option<Mirror> {
        Some(Mirror {
            state_dir: self.state_dir(),
            dir: shared_dir(&self.common)
                .join("records")
                .join(self.identity()?),
        })
    }

    /// A name that follows a worktree when it moves, and that a later one at its path does not
    /// get: git's name for it, and the time of `commondir`, a file that git writes only once.
    fn identity(&self) -> Option<String> {
        const MAIN: &str = "main";
        let dot_git = self.root.join(".git");
        if dot_git.is_dir() {
            return Some(MAIN.to_owned());
        }
        let git_dir: PathBuf = match fs::read(dot_git) {
            Ok(pointer) => OsStr::from_bytes(pointer.trim_ascii_end()).into(),
            Err(_) => self.configured_git_dir()?,
        };
        let name = git_dir.file_name()?;
        let commondir = self.common.join("worktrees").join(name).join("commondir");
        let is_linked = disk::parent(&git_dir).ends_with("worktrees");
        if !is_linked {
            return Some(MAIN.to_owned());
        }
        let born = Time::from(commondir.metadata().ok()?.modified().ok()?);
        let name = name_part(&name.to_string_lossy());
        Some(format!("{name}--{}", born.format("%Y%m%dT%H%M%S%.9fZ")))
    }
}

impl Locked<'_> {
    /// Brings the checkout and its safety copy in line, before any record is changed.
    pub(super) fn reconcile(&self) {
        let Some(mirror) = self.store.mirror() else {
            return;
        };
        if let Err(error) = self.put_back(&mirror) {
            self.warn(format!("erased records were not put back: {error}"));
        }
        if let Err(error) = self.store.copy_records() {
            tracing::debug!("a record has no safety copy: {error}");
        }
        for name in record_names(&mirror.dir.join(PENDING)) {
            if let Err(error) = self.apply_pending(&mirror.places(&name)) {
                tracing::debug!("a record stays pending: {error}");
            }
        }
    }

    /// Fills a folder that was erased whole. From one that is still there, a person may have
    /// pruned files, which stay out.
    fn put_back(&self, mirror: &Mirror) -> Result<()> {
        if self.store.has_home() {
            return Ok(());
        }
        for name in record_names(&mirror.dir.join(COPY)) {
            let places = mirror.places(&name);
            if disk::is_present(&places.live) {
                continue;
            }
            let live = self.place(&places.live)?;
            let restored = if places.is_log() {
                log::share(&places.copy, &live)
            } else {
                file::duplicate(&places.copy, &live)
            };
            restored.writing(&live)?;
        }
        self.mark_home()
    }

    fn apply_pending(&self, places: &Places) -> Result<()> {
        let live = self.place(&places.live)?;
        let applied = if places.is_log() {
            log::apply_pending(places, &live)
        } else {
            file::apply_pending(places, &live)
        };
        applied.writing(&live)
    }
}

/// The records under `dir`, by their relative names. What other tools keep there is theirs.
fn record_names(dir: &Path) -> Vec<PathBuf> {
    let mut names = Vec::new();
    let mut folders = vec![PathBuf::new()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(dir.join(&folder))
            .into_iter()
            .flatten()
            .flatten()
        {
            let name = folder.join(entry.file_name());
            match entry.file_type() {
                _ if !is_record(&name) => {}
                Ok(kind) if kind.is_dir() => folders.push(name),
                Ok(kind) if kind.is_file() => names.push(name),
                _ => {}
            }
        }
    }
    names
}

fn is_record(name: &Path) -> bool {
    let is_temporary = name
        .file_name()
        .is_some_and(|it| it.as_bytes().starts_with(b"."));
    let is_kept = match name.strip_prefix(super::OWN_DIR) {
        Ok(ours) => !NOT_COPIED.iter().any(|it| ours == Path::new(it)),
        Err(_) => majordomus::SHARED_RECORDS
            .iter()
            .any(|it| name.starts_with(it)),
    };
    is_kept && !is_temporary
}
