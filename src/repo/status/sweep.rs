//! Compares the working tree with the index, each folder listed and statted in one visit, on all cores.

use std::collections::BTreeMap;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};

use gix::bstr::{BString, ByteSlice};
use gix::index::Entry;
use gix::index::entry::{Flags, Mode, stat};
use rayon::prelude::*;
use rustix::fs::{CWD, FileType, Stat};

use super::index::{self, Child, Index};
use super::names::{Folding, Stranger};
use super::{Edit, LARGE, Status, Toolbox, Watch, listing, os_path};
use crate::model::{LOCAL_DIR, OrUnread, Reading, Unread};
use crate::repo::Repo;
use crate::sync::locked;

/// Everything counts, whatever `core.trustCtime` and `core.checkStat` say. A false alarm only costs a hash.
const STRICT: stat::Options = stat::Options {
    trust_ctime: true,
    check_stat: true,
    use_nsec: true,
    use_stdev: false,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Until {
    AChange,
    TheEnd,
}

#[derive(Clone, Default)]
pub struct Found {
    pub edits: BTreeMap<BString, Edit>,
    /// Submodules and other repositories inside the checkout, changed or not.
    pub nested: BTreeMap<BString, Status>,
    pub ignored: BTreeMap<BString, ()>,
    /// Nested worktrees that `git add -A` has taken for submodules. They are no files of this checkout all the same.
    pub added_worktrees: BTreeMap<BString, ()>,
    /// Files and folders that could not be read. They are among the edits, as they may be changed.
    pub unread: BTreeMap<BString, Unread>,
}

impl Found {
    /// What is known of a path and all below it.
    pub fn take_out(&mut self, path: &BString) -> Self {
        Self {
            edits: take_out(&mut self.edits, path),
            nested: take_out(&mut self.nested, path),
            ignored: take_out(&mut self.ignored, path),
            added_worktrees: take_out(&mut self.added_worktrees, path),
            unread: take_out(&mut self.unread, path),
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.edits.extend(other.edits);
        self.nested.extend(other.nested);
        self.ignored.extend(other.ignored);
        self.added_worktrees.extend(other.added_worktrees);
        self.unread.extend(other.unread);
    }

    /// Every path that something is known of.
    pub fn paths(&self) -> impl Iterator<Item = &BString> {
        let content = self.edits.keys().chain(self.nested.keys());
        content
            .chain(self.ignored.keys())
            .chain(self.added_worktrees.keys())
    }
}

fn take_out<T>(map: &mut BTreeMap<BString, T>, path: &BString) -> BTreeMap<BString, T> {
    if path.is_empty() {
        return std::mem::take(map);
    }
    // `0` is the byte after `/`.
    let [from, to] = [b"/", b"0"].map(|end| BString::from([&path[..], end].concat()));
    let mut taken: BTreeMap<_, _> = map.extract_if(from..to, |_, _| true).collect();
    taken.extend(map.remove_entry(path));
    taken
}

pub struct Sweep<'a> {
    repo: &'a Repo,
    index: &'a Index,
    until: Until,
    watch: Option<&'a dyn Watch>,
    executable_bit: bool,
    folding: Folding,
    sparse: bool,
    pub tools: Toolbox<'a>,
    worktrees: OnceLock<Reading<Vec<PathBuf>>>,
    found: Mutex<Found>,
    finished: AtomicBool,
}

/// Something on disk: an open folder, a name in it, and the path that this has from the root.
#[derive(Clone, Copy)]
struct Place<'a> {
    folder: BorrowedFd<'a>,
    name: &'a [u8],
    path: &'a [u8],
}

impl<'a> Sweep<'a> {
    pub fn new(
        repo: &'a Repo,
        index: &'a Index,
        until: Until,
        watch: Option<&'a dyn Watch>,
    ) -> Reading<Self> {
        Ok(Self {
            repo,
            index,
            until,
            watch,
            executable_bit: repo.layout.disk.as_ref()?.executable_bit,
            folding: Folding::of(repo)?,
            sparse: repo.layout.sparse_checkout,
            tools: Toolbox::new(repo, index),
            worktrees: OnceLock::new(),
            found: Mutex::default(),
            finished: AtomicBool::new(false),
        })
    }

    /// Sweeps each path and all below it. The empty path is the whole checkout.
    pub fn over(self, paths: &[BString]) -> Reading<Found> {
        let root = &self.repo.root;
        let folder =
            listing::open_folder(CWD, root.as_os_str().as_bytes()).reading(root.display())?;
        let folder = folder.ok_or_else(|| Unread::new(format!("{} is gone", root.display())))?;
        for path in paths {
            if path.is_empty() {
                self.inside(folder.as_fd(), b"", self.index.entries())?;
            } else {
                let place = Place {
                    folder: folder.as_fd(),
                    name: path,
                    path,
                };
                self.note_failure(place, self.anything(place));
            }
        }
        Ok(std::mem::take(&mut locked(&self.found)))
    }

    /// Sweeps a path without a listing of its folder to say what it is.
    fn anything(&self, place: Place) -> Reading<()> {
        let file = self
            .index
            .entry_range(place.path.as_bstr())
            .map(|stages| self.index.entry(stages.start));
        let below = self
            .index
            .prefixed_entries([place.path, b"/"].concat().as_bstr());
        file.map_or(Ok(()), |entry| self.tracked_file(place, entry))?;
        below.map_or(Ok(()), |entries| self.folder(place, entries))?;
        let Some(stat) = listing::stat(place.folder, place.name).reading(place.path.as_bstr())?
        else {
            return Ok(());
        };
        let tracked = match listing::kind(&stat) {
            FileType::Directory => {
                below.is_some() || file.is_some_and(|entry| entry.mode.is_submodule())
            }
            _ => file.is_some(),
        };
        if tracked {
            Ok(())
        } else {
            self.untracked(place, listing::kind(&stat))
        }
    }

    fn folder(&self, place: Place, entries: &[Entry]) -> Reading<()> {
        if self.finished.load(Ordering::Relaxed) {
            return Ok(());
        }
        match listing::open_folder(place.folder, place.name).reading(place.path.as_bstr())? {
            Some(folder) => self.inside(folder.as_fd(), &[place.path, b"/"].concat(), entries),
            None => {
                entries.iter().for_each(|entry| self.absent(entry));
                Ok(())
            }
        }
    }

    fn inside(&self, folder: BorrowedFd, prefix: &[u8], entries: &[Entry]) -> Reading<()> {
        if let Some(watch) = self.watch {
            watch.enter(&self.repo.root.join(os_path(prefix)));
        }
        let children: Vec<_> = index::children(self.index, entries, prefix.len()).collect();
        let strangers = self.folding.strangers(folder, &children);
        let strangers = strangers.reading(format_args!("the folder ./{}", prefix.as_bstr()))?;

        if let Some(watch) = self.watch {
            let folders = children.iter().filter(|child| child.is_folder);
            watch.prepare(
                folders
                    .map(|it| self.repo.root.join(os_path(it.path)))
                    .collect(),
            );
        }

        let tracked = |child: &Child| {
            let place = Place {
                folder,
                name: child.name,
                path: child.path,
            };
            let swept = if child.is_folder {
                self.folder(place, child.entries)
            } else {
                self.tracked_file(place, &child.entries[0])
            };
            self.note_failure(place, swept);
        };
        let untracked = |Stranger { name, kind }: &Stranger| {
            let path = &[prefix, name].concat();
            let place = Place { folder, name, path };
            self.note_failure(place, self.untracked(place, *kind));
        };
        // Sharing out a handful of files costs more than statting them.
        let share = if children.iter().any(|child| child.is_folder) {
            1
        } else {
            256
        };
        children.par_iter().with_min_len(share).for_each(tracked);
        strangers.par_iter().for_each(untracked);
        Ok(())
    }

    /// What cannot be read spoils only what depends on it.
    fn note_failure(&self, place: Place, swept: Reading<()>) {
        if let Err(why) = swept {
            let mut found = locked(&self.found);
            found.unread.insert(place.path.into(), why.clone());
            found.edits.insert(place.path.into(), Edit::from(Err(why)));
        }
    }

    fn tracked_file(&self, place: Place, entry: &Entry) -> Reading<()> {
        let stat = listing::stat(place.folder, place.name).reading(place.path.as_bstr())?;
        let Some(stat) =
            stat.filter(|stat| !listing::kind(stat).is_dir() || entry.mode.is_submodule())
        else {
            self.absent(entry);
            return Ok(());
        };
        let mode = match listing::kind(&stat) {
            _ if is_masked(place, &stat) => return Ok(()),
            FileType::Directory if self.is_worktree(place.path)? => {
                locked(&self.found)
                    .added_worktrees
                    .insert(place.path.into(), ());
                return Ok(());
            }
            FileType::Directory if self.repository(place, Some(entry))? => return Ok(()),
            FileType::Directory => return self.folder(place, &[]),
            FileType::Symlink => Mode::SYMLINK,
            _ if !self.executable_bit => entry.mode,
            _ if stat.st_mode & 0o100 != 0 => Mode::FILE_EXECUTABLE,
            _ => Mode::FILE,
        };
        let indexed = index::version(entry);
        // git marks an entry that it could not vouch for with a size of 0.
        let vouched = entry.stat.size != 0 || entry.id.is_empty_blob();
        let untouched = mode == entry.mode
            && entry.stat.matches(&listing::as_indexed(&stat), STRICT)
            && !entry.stat.is_racy(self.index.timestamp(), STRICT);
        if untouched && vouched && indexed.is_some() {
            return Ok(());
        }
        if stat.st_size as u64 > LARGE && self.tools.differs_in_size(place.path, indexed) {
            self.edited(place.path, Edit::new());
            return Ok(());
        }
        let now = self.tools.hash(place.path, Some(entry.mode))?;
        if now != indexed || indexed.is_none() {
            self.edited(place.path, Edit::from(Ok(now)));
        }
        Ok(())
    }

    fn absent(&self, entry: &Entry) {
        if !(self.sparse && entry.flags.contains(Flags::SKIP_WORKTREE)) {
            self.edited(entry.path(self.index), Edit::from(Ok(None)));
        }
    }

    fn untracked(&self, place: Place, kind: FileType) -> Reading<()> {
        // Our own records are never content, even before their `.gitignore` is written.
        if os_path(place.path).starts_with(LOCAL_DIR)
            || !(kind.is_dir() || kind.is_file() || kind.is_symlink())
        {
            return Ok(());
        }
        if self.tools.is_ignored(place.path, kind.is_dir())? {
            let slash: &[u8] = if kind.is_dir() { b"/" } else { b"" };
            locked(&self.found)
                .ignored
                .insert([place.path, slash].concat().into(), ());
            if let Some(watch) = self.watch.filter(|_| kind.is_dir()) {
                watch.ignored(&self.repo.root.join(os_path(place.path)));
            }
        } else if !kind.is_dir() {
            // A listing tells of the file beneath a mount, and only a stat of what covers it.
            let stat = listing::stat(place.folder, place.name).reading(place.path.as_bstr())?;
            if stat.is_some_and(|stat| !is_masked(place, &stat)) {
                self.edited(place.path, Edit::new());
            }
        } else if !self.is_worktree(place.path)? && !self.repository(place, None)? {
            self.folder(place, &[])?;
        }
        Ok(())
    }

    fn is_worktree(&self, path: &[u8]) -> Reading<bool> {
        let all = self.worktrees.get_or_init(|| {
            Ok(self
                .repo
                .worktrees()?
                .into_iter()
                .map(|tree| tree.path)
                .collect())
        });
        Ok(all.as_ref()?.contains(&self.repo.root.join(os_path(path))))
    }

    /// Takes the status of a folder that is a repository of its own, and says whether it is one.
    fn repository(&self, place: Place, submodule: Option<&Entry>) -> Reading<bool> {
        let root = self.repo.root.join(os_path(place.path));
        if gix::discover::is_git(&root.join(".git")).is_err() {
            return Ok(false);
        }
        let repo = Repo::at(&root)?;
        if repo.git_dir == self.repo.git_dir {
            // It holds our own `.git`, below the working tree that `core.worktree` names.
            return Ok(false);
        } else if repo.root != root {
            let why = format!("its core.worktree names {}", repo.root.display());
            return Err(why).reading(place.path.as_bstr());
        }
        if let Some(watch) = self.watch {
            watch.enter(&repo.git_dir);
            watch.enter(&repo.git_dir.join("reftable"));
        }
        let status = Status::take(&repo, self.until, self.watch)?;
        let recorded = submodule.and_then(index::version).map(|version| version.id);
        if status.has_known_change() || recorded.is_none() || status.head != recorded {
            self.edited(place.path, Edit::new());
        } else if let Some(why) = status.found.unread.values().next() {
            return Err(why).reading(place.path.as_bstr());
        }
        locked(&self.found).nested.insert(place.path.into(), status);
        Ok(true)
    }

    fn edited(&self, path: &[u8], edit: Edit) {
        locked(&self.found).edits.insert(path.into(), edit);
        self.finished
            .store(self.until == Until::AChange, Ordering::Relaxed);
    }
}

/// Whether a device is mounted over a file, as sandboxes mount `/dev/null` over those that they
/// protect. Nothing in the sandbox can have changed what lies beneath.
fn is_masked(place: Place, stat: &Stat) -> bool {
    let kind = listing::kind(stat);
    (kind.is_char_device() || kind.is_block_device())
        && rustix::fs::fstat(place.folder).is_ok_and(|folder| folder.st_dev != stat.st_dev)
}
