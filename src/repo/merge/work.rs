//! One side of a trial merge: a commit, and what a checkout holds on top of it.

use std::collections::BTreeMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::OnceLock;

use gix::bstr::{BString, ByteSlice};
use gix::index::State;
use gix::index::entry::{Flags, Stat};
use gix::objs::Kind;
use gix::objs::tree::{EntryKind, EntryMode};

use crate::model::{OrUnread, Reading};
use crate::repo::objects::{Change, Version};
use crate::repo::status::{Index, Toolbox, os_path};
use crate::repo::{Id, Repo, Status};

/// An uncommitted file above this size is not read. It is merged as a binary file would be.
const MERGE_LIMIT: u64 = 16 << 20;

/// It is cheap to take, and borrows nothing from its [`Status`]. A file is read when a merge first
/// needs it.
pub struct Work {
    pub(super) repo: Repo,
    pub(super) head: Id,
    pub(super) uncommitted: BTreeMap<BString, Uncommitted>,
    /// The index's entries for the uncommitted files, which the filters consult.
    index: Index,
    /// They can say how a file is merged.
    attribute_files: Vec<PathBuf>,
    attributes: OnceLock<u64>,
}

pub(super) struct Uncommitted {
    pub in_head: Option<Version>,
    is_there: OnceLock<bool>,
    /// `None` within, for a file that is deleted.
    file: OnceLock<Reading<Option<File>>>,
}

pub(super) struct File {
    pub version: Version,
    /// `None` if git holds them already.
    pub bytes: Option<Vec<u8>>,
}

/// `None` for a file that is deleted.
pub(super) type Edit<'a> = (&'a BString, Option<&'a File>);

impl Status {
    /// `None` before the first commit.
    pub fn work(&self) -> Option<Work> {
        let mut work = Work::of_commit(self.repo(), self.head()?);
        for path in self.changed_paths().filter(|path| !self.is_worktree(path)) {
            let stored = match self.nested(path) {
                Some(nested) => Some(nested.head().map(|id| Version {
                    kind: EntryKind::Commit,
                    id,
                })),
                None if self.is_edited(path) => None,
                None => Some(self.version_if_unedited(path)),
            };
            let file = stored.map(|version| {
                let bytes = None;
                Ok(version.map(|version| File { version, bytes }))
            });
            let uncommitted = Uncommitted {
                in_head: self.version_in_head(path),
                is_there: OnceLock::new(),
                file: file.map_or_else(OnceLock::new, OnceLock::from),
            };
            work.uncommitted.insert(path.clone(), uncommitted);
        }
        let mut index = State::new(work.head.kind());
        for path in work.uncommitted.keys() {
            if let Some(Version { kind, id }) = self.version_in_index(path) {
                let (stat, flags) = (Stat::default(), Flags::empty());
                let mode = EntryMode::from(kind).into();
                index.dangerously_push_entry(stat, id, flags, mode, path.as_bstr());
            }
        }
        work.index = index.into();
        let rule_files = self
            .tracked_rule_files()
            .chain(self.changed_paths().map(AsRef::as_ref));
        let attribute_files = rule_files.filter(|path| path.ends_with(b".gitattributes"));
        work.attribute_files = attribute_files
            .map(|path| os_path(path).to_owned())
            .collect();
        Some(work)
    }
}

impl Work {
    pub(super) fn of_commit(repo: &Repo, commit: Id) -> Self {
        Self {
            repo: repo.clone(),
            head: commit,
            uncommitted: BTreeMap::new(),
            index: State::new(commit.kind()).into(),
            attribute_files: Vec::new(),
            attributes: OnceLock::new(),
        }
    }

    pub fn head(&self) -> Id {
        self.head
    }

    pub fn is_committed(&self) -> bool {
        self.uncommitted.is_empty()
    }

    /// Whether it is this commit with nothing on top.
    pub(super) fn is_just(&self, commit: Id) -> bool {
        self.head == commit && self.is_committed()
    }

    /// The same for two checkouts whose attributes are.
    pub(super) fn attributes(&self) -> u64 {
        *self.attributes.get_or_init(|| {
            let mut hasher = DefaultHasher::new();
            let private = self.repo.common().join("info/attributes");
            for path in self.attribute_files.iter().chain([&private]) {
                let file = self.repo.root.join(path);
                let bytes = file.is_file().then(|| fs::read(file).ok());
                (path, bytes).hash(&mut hasher);
            }
            hasher.finish()
        })
    }

    pub(super) fn has_file(&self, path: &BString) -> bool {
        let uncommitted = &self.uncommitted[path];
        match uncommitted.file.get() {
            Some(Ok(file)) => file.is_some(),
            _ => *uncommitted.is_there.get_or_init(|| {
                let found = self.repo.root.join(os_path(path)).symlink_metadata();
                found.is_ok_and(|it| !it.is_dir())
            }),
        }
    }

    /// All the uncommitted files, in the order of their paths.
    pub(super) fn edits(&self) -> Reading<Vec<Edit<'_>>> {
        self.edits_of(self.uncommitted.keys())
    }

    /// Those among these files that are uncommitted.
    pub(super) fn edits_of<'p>(
        &self,
        paths: impl IntoIterator<Item = &'p BString>,
    ) -> Reading<Vec<Edit<'_>>> {
        let tools = Toolbox::new(&self.repo, &self.index);
        let mut edits = Vec::new();
        for path in paths {
            if let Some((path, uncommitted)) = self.uncommitted.get_key_value(path) {
                let file = uncommitted.file.get_or_init(|| self.read(path, &tools));
                edits.push((path, file.as_ref()?.as_ref()));
            }
        }
        Ok(edits)
    }

    /// What a changed file was before the `committed` changes, and what it is now. If it is
    /// uncommitted, it has to be among the edits that were read.
    pub(super) fn versions(&self, path: &BString, committed: &[Change]) -> [Option<Version>; 2] {
        let place = committed.binary_search_by(|change| change.path.cmp(path));
        let change = place.ok().map(|place| &committed[place]);
        let Some(uncommitted) = self.uncommitted.get(path) else {
            return change.map_or([None; 2], |change| [change.before, change.after]);
        };
        let now = uncommitted
            .file
            .get()
            .into_iter()
            .flatten()
            .flatten()
            .next();
        let before = change.map_or(uncommitted.in_head, |change| change.before);
        [before, now.map(|file| file.version)]
    }

    fn read(&self, path: &BString, tools: &Toolbox) -> Reading<Option<File>> {
        if !self.has_file(path) {
            return Ok(None);
        }
        let (kind, bytes) = match tools.read(path, MERGE_LIMIT)? {
            Some(bytes) => {
                let indexed = self.index.entry_by_path(path.as_bstr());
                let Some(version) = tools.hash(path, indexed.map(|entry| entry.mode))? else {
                    return Ok(None);
                };
                (version.kind, bytes)
            }
            // In its place goes a binary file that no other checkout has.
            None => {
                let place = self.repo.root.join(os_path(path));
                let stand_in = [b"\0", place.as_os_str().as_bytes()].concat();
                (EntryKind::Blob, stand_in)
            }
        };
        let id = gix::objs::compute_hash(self.head.kind(), Kind::Blob, &bytes).reading(path)?;
        Ok(Some(File {
            version: Version { kind, id },
            bytes: Some(bytes),
        }))
    }
}
