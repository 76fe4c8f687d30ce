//! How the working tree differs from HEAD: the one pass that every reading of files shares.
//!
//! It differs from `git status -uall` on purpose in two ways. Nothing can hide a change, neither an index flag nor a
//! setting, and a worktree nested in the checkout is not one of its files.

mod content;
mod convert;
mod events;
mod filter;
mod index;
mod lfs;
mod listing;
mod names;
mod scratch;
mod sweep;
mod tools;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use gix::bstr::{BStr, BString, ByteSlice};
use gix::objs::tree::EntryKind;

pub use content::{Content, Drift};
pub(super) use index::Index;
use sweep::{Found, Sweep, Until};
pub(super) use tools::Toolbox;

use super::objects::Version;
use super::{Id, Repo};
use crate::model::{Census, Reading, Unread};

/// A file above this size is hashed as a stream, and only if its size does not tell enough.
const LARGE: u64 = 1 << 20;

/// Told of folders as a pass meets them, so that whoever watches them misses nothing in between.
pub trait Watch: Send + Sync {
    /// Called before the folder is listed.
    fn enter(&self, folder: &Path);
    /// These are about to be entered, if they are folders. It only serves speed.
    fn prepare(&self, _folders: Vec<PathBuf>) {}
    fn ignored(&self, folder: &Path);
}

#[derive(Clone)]
pub struct Status {
    repo: Repo,
    /// Shared, so that a copy of a status costs only its changes.
    index: Arc<Index>,
    head: Option<Id>,
    head_tree: Id,
    /// Where the index differs from HEAD, with HEAD's version.
    staged: BTreeMap<BString, Option<Version>>,
    found: Found,
}

/// What the paths that were read again held, before or after.
#[derive(Default)]
pub struct Refreshed {
    /// They are spelled as a whole pass spells them, and may be folders above those that were named.
    paths: BTreeSet<PathBuf>,
    /// Anything that git would not ignore, and that is not as committed.
    pub has_content: bool,
    pub ignored: Vec<String>,
}

impl Refreshed {
    pub fn takes_in(&self, file: &str) -> bool {
        Path::new(file)
            .ancestors()
            .any(|it| self.paths.contains(it))
    }

    fn note(&mut self, found: &Found) {
        self.has_content |= !found.edits.is_empty()
            || !found.nested.is_empty()
            || !found.added_worktrees.is_empty();
        let ignored = found.ignored.keys().map(ToString::to_string);
        self.ignored.extend(ignored);
    }
}

/// A path whose working file differs from the index. It may be huge, so it is hashed on demand.
type Edit = OnceLock<Reading<Option<Version>>>;

pub(super) fn os_path(path: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(path))
}

/// The files that have a conflict in the index.
pub(super) fn conflicts(repo: &Repo) -> Reading<Vec<String>> {
    Ok(index::load(repo, &repo.objects())?.conflicts)
}

impl Repo {
    pub fn status(&self, watch: Option<&dyn Watch>) -> Reading<Status> {
        Status::take(self, Until::TheEnd, watch)
    }

    /// Stops at the first change.
    pub fn is_dirty(&self) -> Reading<bool> {
        let status = Status::take(self, Until::AChange, None)?;
        match status.found.unread.values().next() {
            Some(why) if !status.has_known_change() => Err(why.clone()),
            _ => Ok(status.is_dirty()),
        }
    }

    /// The working files, for a record of what they hold. That can do without the index, at the
    /// price of hashing every file, so a damaged one does not stop work. Nor does a damaged branch.
    pub fn status_for_record(&self) -> Reading<Status> {
        self.status(None).or_else(|_| {
            let (objects, head) = (self.objects(), self.last_checked_out()?);
            let index = index::load(self, &objects)
                .or_else(|_| index::of_tree(&objects, objects.tree_of(head)?))?;
            let mut status = Status::with_index(self, index.into(), head)?;
            status.sweep(Until::TheEnd, None)?;
            Ok(status)
        })
    }
}

impl Status {
    fn take(repo: &Repo, until: Until, watch: Option<&dyn Watch>) -> Reading<Self> {
        let mut status = Self::staged_only(repo)?;
        if until == Until::TheEnd || status.staged.is_empty() {
            status.sweep(until, watch)?;
        }
        Ok(status)
    }

    fn sweep(&mut self, until: Until, watch: Option<&dyn Watch>) -> Reading<()> {
        let everything = [BString::default()];
        self.found = Sweep::new(&self.repo, &self.index, until, watch)?.over(&everything)?;
        Ok(())
    }

    fn staged_only(repo: &Repo) -> Reading<Self> {
        let head = repo.checked_out()?;
        Self::with_index(repo, index::load(repo, &repo.objects())?.into(), head)
    }

    fn with_index(repo: &Repo, index: Arc<Index>, head: Option<Id>) -> Reading<Self> {
        let objects = repo.objects();
        let head_tree = objects.tree_of(head)?;
        let staged = index::staged(&objects, &index, head_tree)?;
        Ok(Self {
            repo: repo.clone(),
            index,
            head,
            head_tree,
            staged,
            found: Found::default(),
        })
    }

    /// Takes up a new HEAD, while the index is the same.
    pub fn follow_head(self, repo: &Repo) -> Reading<Self> {
        Ok(Self {
            found: self.found,
            ..Self::with_index(repo, self.index, repo.checked_out()?)?
        })
    }

    /// Takes up a new index, perhaps with a new HEAD, and reads again only the files whose entries differ.
    pub fn follow_index(self, repo: &Repo, watch: Option<&dyn Watch>) -> Reading<Self> {
        let mut next = Self {
            found: self.found,
            ..Self::staged_only(repo)?
        };
        let paths = index::differences(&self.index, &next.index);
        drop(self.index);
        next.refresh(&paths, watch)?;
        Ok(next)
    }

    /// Reads only these paths again, each with all that lies below it.
    pub fn refresh(
        &mut self,
        paths: &BTreeSet<PathBuf>,
        watch: Option<&dyn Watch>,
    ) -> Reading<Refreshed> {
        let sweep = Sweep::new(&self.repo, &self.index, Until::TheEnd, watch)?;
        let roots = events::paths_to_read(self, &sweep.tools, paths)?;
        let found = sweep.over(&roots)?;
        let mut refreshed = Refreshed::default();
        for root in &roots {
            refreshed.note(&self.found.take_out(root));
            refreshed.paths.insert(os_path(root).to_owned());
        }
        refreshed.note(&found);
        self.found.absorb(found);
        Ok(refreshed)
    }

    /// Whether this was taken against `head`, and no rebase has moved away from it since.
    pub fn is_against(&self, head: Option<Id>) -> bool {
        self.head == head && self.repo.checked_out() == Ok(head)
    }

    /// What could not be read counts as changed.
    pub fn is_dirty(&self) -> bool {
        self.changed_paths().next().is_some()
    }

    fn has_known_change(&self) -> bool {
        !self.staged.is_empty() || self.found.edits.len() > self.found.unread.len()
    }

    /// The files and folders that could not be read, each with the reason.
    pub fn unread(&self) -> BTreeMap<String, Unread> {
        let unread = self.found.unread.iter();
        unread
            .map(|(path, why)| (path.to_string(), why.clone()))
            .collect()
    }

    /// Every staged, unstaged or untracked path, and those that could not be read.
    pub fn changed(&self) -> Vec<String> {
        self.changed_paths()
            .collect::<BTreeSet<_>>()
            .into_iter()
            .map(ToString::to_string)
            .collect()
    }

    /// The files with an unresolved conflict. `git stash pop` can leave one, with no operation.
    pub fn conflicts(&self) -> Vec<String> {
        self.index.conflicts.clone()
    }

    /// Ignored files, and ignored folders with a trailing `/`.
    pub fn ignored(&self) -> Vec<PathBuf> {
        let paths = self.found.ignored.keys();
        paths.map(|path| os_path(path).to_owned()).collect()
    }

    /// The part of a census that tells of files.
    pub fn census_of_files(&self) -> Census {
        let mut census = Census::default();
        for (path, version) in self.changed_versions() {
            let name = path.to_string();
            let Ok(version) = version else {
                census.unread.push(name);
                continue;
            };
            if let Ok(file) = self.repo.root.join(os_path(&path)).symlink_metadata() {
                census.sizes.insert(name.clone(), file.len());
            }
            census.dirty.insert(name, version.map(|it| it.to_string()));
        }
        census
    }

    /// Drops untracked files, as if they were not there.
    pub fn overlook(&mut self, paths: &[String]) {
        for path in paths.iter().map(|path| BString::from(path.as_str())) {
            if self.is_untracked(&path) {
                self.found.take_out(&path);
            }
        }
    }

    pub(super) fn repo(&self) -> &Repo {
        &self.repo
    }

    pub(super) fn tools(&self) -> Toolbox<'_> {
        Toolbox::new(&self.repo, &self.index)
    }

    pub(super) fn changed_paths(&self) -> impl Iterator<Item = &BString> {
        self.staged.keys().chain(self.found.edits.keys())
    }

    /// The `.gitignore` and `.gitattributes` files of the index.
    pub(super) fn tracked_rule_files(&self) -> impl Iterator<Item = &BStr> {
        let files = &self.index.rule_files;
        files.entries().iter().map(|entry| entry.path(files))
    }

    pub(super) fn is_worktree(&self, path: &BString) -> bool {
        self.found.added_worktrees.contains_key(path)
    }

    pub(super) fn is_edited(&self, path: &BString) -> bool {
        self.found.edits.contains_key(path)
    }

    /// Whether its version would have to be worked out from its bytes.
    pub(super) fn is_unhashed(&self, path: &BString) -> bool {
        let edit = self.found.edits.get(path);
        edit.is_some_and(|edit| edit.get().is_none())
    }

    pub(super) fn why_unread(&self, path: &BString) -> Option<&Unread> {
        self.found.unread.get(path)
    }

    pub(super) fn is_untracked(&self, path: &BString) -> bool {
        self.found.edits.contains_key(path) && self.index.entry_range(path.as_bstr()).is_none()
    }

    pub(super) fn version_in_head(&self, path: &BString) -> Option<Version> {
        self.staged
            .get(path)
            .copied()
            .unwrap_or_else(|| self.version_in_index(path))
    }

    /// The index's version, unless the working tree has another.
    pub(super) fn version_if_unedited(&self, path: &BString) -> Option<Version> {
        self.version_in_index(path)
            .filter(|_| !self.found.edits.contains_key(path))
    }

    pub(super) fn version_in_index(&self, path: &BString) -> Option<Version> {
        self.index
            .entry_by_path(path.as_bstr())
            .and_then(index::version)
    }

    /// What the working tree holds at a path.
    pub(super) fn version(&self, path: &BString, tools: &Toolbox) -> Reading<Option<Version>> {
        let Some(edit) = self.found.edits.get(path) else {
            return Ok(self.version_in_index(path));
        };
        let hash = || match self.found.nested.get(path) {
            Some(nested) => {
                let clean_head = nested.head.filter(|_| !nested.is_dirty());
                let id =
                    clean_head.map_or_else(|| nested.content().map(|content| content.id), Ok)?;
                Ok(Some(Version {
                    kind: EntryKind::Commit,
                    id,
                }))
            }
            None => {
                let indexed = self.index.entry_by_path(path.as_bstr());
                tools.hash(path, indexed.map(|entry| entry.mode))
            }
        };
        edit.get_or_init(hash).clone()
    }
}
