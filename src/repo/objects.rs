//! Commits, trees and blobs: looking up a path, comparing two trees, merging three versions.

use std::cmp::Ordering;
use std::fmt;

use gix::bstr::{BString, ByteSlice};
use gix::merge::blob::{Resolution, builtin_driver};
use gix::objs::tree::{EntryKind, EntryRef, name_order};
use gix::objs::{FindExt, FindHeader, TreeRef, TreeRefIter};

use super::open::chain;
use super::packs::Reader;
use super::{Id, Repo};
use crate::model::{FILE_LIMIT, OrUnread, Reading, Time, Unread};
use crate::text::too_large;

/// What a path holds: its mode and its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Version {
    pub kind: EntryKind,
    pub id: Id,
}

impl Version {
    /// Reads what `Display` wrote.
    pub fn parse(written: &str) -> Option<Self> {
        let (mode, hash) = written.split_once(' ')?;
        let mode = gix::objs::tree::EntryMode::try_from(u32::from_str_radix(mode, 8).ok()?).ok()?;
        Some(Self {
            kind: mode.kind(),
            id: Repo::id(hash).ok()?,
        })
    }

    pub fn is_file(self) -> bool {
        matches!(self.kind, EntryKind::Blob | EntryKind::BlobExecutable)
    }
}

impl From<&EntryRef<'_>> for Version {
    fn from(entry: &EntryRef) -> Self {
        Self {
            kind: entry.mode.kind(),
            id: entry.oid.to_owned(),
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind.as_octal_str(), self.id)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Change {
    pub path: BString,
    pub before: Option<Version>,
    pub after: Option<Version>,
}

/// One thread's access to the object database.
pub(super) struct Objects {
    pub gix: Reader,
}

impl Repo {
    pub(super) fn objects(&self) -> Objects {
        let gix = self.borrow_reader();
        Objects { gix }
    }

    pub fn commit_time(&self, commit: Id) -> Reading<Time> {
        let seconds = self.objects().commit(commit)?.seconds;
        Time::from_timestamp(seconds, 0)
            .ok_or_else(|| Unread::new(format!("commit {commit} has an impossible date")))
    }

    /// The bytes of a file in a commit.
    pub fn file_at(&self, commit: Id, path: &str) -> Reading<Option<Vec<u8>>> {
        let objects = self.objects();
        let version = objects.version(objects.tree_of(Some(commit))?, path.as_bytes())?;
        version
            .map(|version| objects.blob(version.id, path))
            .transpose()
    }
}

#[derive(Clone)]
pub(super) struct Commit {
    pub tree: Id,
    pub parents: Vec<Id>,
    pub seconds: i64,
}

impl Objects {
    pub fn commit(&self, id: Id) -> Reading<Commit> {
        let what = format_args!("commit {}", id.to_hex_with_len(7));
        if id.kind() != self.gix.object_hash() {
            return Err("its hash is of another kind than this repository's").reading(what);
        }
        let mut buffer = Vec::new();
        let commit = self
            .gix
            .objects
            .find_commit(&id, &mut buffer)
            .map_err(chain)
            .reading(what)?;
        let seconds = commit.committer().reading(what)?.seconds();
        Ok(Commit {
            tree: commit.tree(),
            parents: commit.parents().collect(),
            seconds,
        })
    }

    /// The tree of a commit, or the empty tree before the first one.
    pub fn tree_of(&self, commit: Option<Id>) -> Reading<Id> {
        commit.map_or(Ok(self.empty_tree()), |commit| {
            Ok(self.commit(commit)?.tree)
        })
    }

    pub fn empty_tree(&self) -> Id {
        Id::empty_tree(self.gix.object_hash())
    }

    pub fn tree<'a>(&self, id: Id, buffer: &'a mut Vec<u8>) -> Reading<TreeRef<'a>> {
        TreeRef::from_bytes(self.raw_tree(id, buffer)?, id.kind())
            .map_err(chain)
            .reading("a tree")
    }

    fn raw_tree<'a>(&self, id: Id, buffer: &'a mut Vec<u8>) -> Reading<&'a [u8]> {
        if id.is_empty_tree() {
            return Ok(&[]);
        }
        let entries = self.gix.objects.find_tree_iter(&id, buffer).map_err(chain);
        Ok(entries
            .reading(format_args!("tree {}", id.to_hex_with_len(7)))?
            .remaining_bytes())
    }

    pub fn blob(&self, id: Id, path: impl fmt::Display) -> Reading<Vec<u8>> {
        let what = format_args!("{path} as committed");
        if self.size(id).reading(what)? > FILE_LIMIT {
            return Err(too_large(FILE_LIMIT)).reading(what);
        }
        let mut buffer = Vec::new();
        Ok(self
            .gix
            .objects
            .find_blob(&id, &mut buffer)
            .map_err(chain)
            .reading(what)?
            .data
            .to_owned())
    }

    pub fn size(&self, id: Id) -> Result<u64, String> {
        let header = self.gix.objects.try_header(&id).map_err(chain)?;
        header
            .map(|header| header.size)
            .ok_or_else(|| format!("object {} is missing", id.to_hex_with_len(7)))
    }

    /// What a tree holds at a path. A folder is not a version.
    pub fn version(&self, tree: Id, path: &[u8]) -> Reading<Option<Version>> {
        let (folders, name) = path.rsplit_once_str("/").unwrap_or((b"", path));
        let Some(folder) = self.folder(tree, folders)? else {
            return Ok(None);
        };
        let found = self.entry(folder, name)?;
        Ok(found.filter(|found| found.kind != EntryKind::Tree))
    }

    /// The tree of a folder.
    pub fn folder(&self, mut tree: Id, path: &[u8]) -> Reading<Option<Id>> {
        for name in path.split_str("/").filter(|name| !name.is_empty()) {
            match self.entry(tree, name)? {
                Some(found) if found.kind == EntryKind::Tree => tree = found.id,
                _ => return Ok(None),
            }
        }
        Ok(Some(tree))
    }

    fn entry(&self, tree: Id, name: &[u8]) -> Reading<Option<Version>> {
        let mut buffer = Vec::new();
        for entry in TreeRefIter::from_bytes(self.raw_tree(tree, &mut buffer)?, tree.kind()) {
            let entry = entry.map_err(chain).reading("a tree")?;
            if entry.filename == name {
                return Ok(Some(Version::from(&entry)));
            }
        }
        Ok(None)
    }

    /// Every file that differs between two trees.
    pub fn diff(&self, before: Id, after: Id) -> Reading<Vec<Change>> {
        self.diff_where(before, after, &|_| true)
    }

    /// Like [`diff`](Self::diff), but it opens only the folders, and names only the files, that are `wanted`.
    /// A folder is offered with its trailing `/`.
    pub fn diff_where(
        &self,
        before: Id,
        after: Id,
        wanted: &dyn Fn(&[u8]) -> bool,
    ) -> Reading<Vec<Change>> {
        let mut changes = Vec::new();
        self.diff_below(&mut Vec::new(), before, after, wanted, &mut changes)?;
        Ok(changes)
    }

    fn diff_below(
        &self,
        path: &mut Vec<u8>,
        before: Id,
        after: Id,
        wanted: &dyn Fn(&[u8]) -> bool,
        changes: &mut Vec<Change>,
    ) -> Reading<()> {
        if before == after {
            return Ok(());
        }
        let (hash, folder, mut buffers) =
            (self.gix.object_hash(), path.len(), (Vec::new(), Vec::new()));
        let (mut olds, mut news) = (
            self.raw_tree(before, &mut buffers.0)?,
            self.raw_tree(after, &mut buffers.1)?,
        );
        loop {
            let same = same_entries(olds, news, hash.len_in_bytes());
            (olds, news) = (&olds[same..], &news[same..]);
            let (old, new) = (first_entry(olds, hash)?, first_entry(news, hash)?);
            let order = match (&old, &new) {
                (Some((a, _)), Some((b, _))) => {
                    name_order(a.filename, a.mode.is_tree(), b.filename, b.mode.is_tree())
                }
                (Some(_), None) => Ordering::Less,
                (None, _) => Ordering::Greater,
            };
            let old = old
                .filter(|_| order.is_le())
                .inspect(|(_, rest)| olds = rest)
                .map(|(entry, _)| entry);
            let new = new
                .filter(|_| order.is_ge())
                .inspect(|(_, rest)| news = rest)
                .map(|(entry, _)| entry);
            let Some(entry) = old.or(new) else {
                return Ok(());
            };
            let (before, after) = (
                old.as_ref().map(Version::from),
                new.as_ref().map(Version::from),
            );
            if before == after {
                continue;
            }
            path.extend_from_slice(entry.filename);
            path.extend(entry.mode.is_tree().then_some(b'/'));
            if wanted(path) {
                if entry.mode.is_tree() {
                    let [before, after] =
                        [before, after].map(|side| side.map_or(self.empty_tree(), |side| side.id));
                    self.diff_below(path, before, after, wanted, changes)?;
                } else {
                    changes.push(Change {
                        path: path.as_slice().into(),
                        before,
                        after,
                    });
                }
            }
            path.truncate(folder);
        }
    }

    /// Whether making the edit `from` → `to` in `onto` gives exactly `result`, without a conflict.
    pub fn replays(
        &self,
        [from, to]: [Option<Version>; 2],
        onto: Option<Version>,
        result: Option<Version>,
    ) -> Reading<bool> {
        if let Some(merged) = trivial_merge(from, to, onto) {
            return Ok(merged == result);
        }
        let (Some(from), Some(to), Some(onto), Some(result)) = (from, to, onto, result) else {
            return Ok(false);
        };
        if ![from, to, onto].into_iter().all(Version::is_file)
            || trivial_merge(from.kind, to.kind, onto.kind) != Some(result.kind)
        {
            return Ok(false);
        }
        if let Some(merged) = trivial_merge(from.id, to.id, onto.id) {
            return Ok(merged == result.id);
        }
        let [from, to, onto] = [from, to, onto].map(|version| self.blob(version.id, "a file"));
        let Some(merged) = merge_text([&from?, &to?], &onto?) else {
            return Ok(false);
        };
        let id = gix::objs::compute_hash(self.gix.object_hash(), gix::objs::Kind::Blob, &merged)
            .reading("a merge")?;
        Ok(id == result.id)
    }
}

/// Makes the edit `from` → `to` in `onto`; `None` on a conflict, or if one of them is binary.
pub(super) fn merge_text([from, to]: [&[u8]; 2], onto: &[u8]) -> Option<Vec<u8>> {
    if [from, to, onto].into_iter().any(is_binary) {
        return None;
    }
    let (mut merged, mut lines) = (Vec::new(), Default::default());
    let outcome = builtin_driver::text(
        &mut merged,
        &mut lines,
        Default::default(),
        onto,
        from,
        to,
        Default::default(),
    );
    (outcome == Resolution::Complete).then_some(merged)
}

/// How many bytes of whole entries two trees begin with alike. Neighbouring commits differ in one entry of hundreds,
/// and decoding the rest would be most of the work of a walk through history.
fn same_entries(a: &[u8], b: &[u8], hash_length: usize) -> usize {
    let blocks = a
        .chunks_exact(64)
        .zip(b.chunks_exact(64))
        .take_while(|(a, b)| a == b)
        .count()
        * 64;
    let alike = &a[..blocks
        + a[blocks..]
            .iter()
            .zip(&b[blocks..])
            .take_while(|(a, b)| a == b)
            .count()];
    // An entry is its mode and name, a NUL, and a hash.
    let next = |&start: &usize| {
        Some(start + alike[start..].find_byte(0)? + 1 + hash_length)
            .filter(|&end| end <= alike.len())
    };
    std::iter::successors(Some(0), next)
        .last()
        .unwrap_or_default()
}

/// The first entry of a tree's bytes, and the bytes after it.
fn first_entry(bytes: &[u8], hash: gix::hash::Kind) -> Reading<Option<(EntryRef<'_>, &[u8])>> {
    let mut entries = TreeRefIter::from_bytes(bytes, hash);
    let entry = entries
        .next()
        .transpose()
        .map_err(chain)
        .reading("a tree")?;
    Ok(entry.map(|entry| (entry, entries.remaining_bytes())))
}

/// The outcome of a merge in which at most one side has something to say.
pub(super) fn trivial_merge<T: PartialEq>(base: T, ours: T, theirs: T) -> Option<T> {
    if base == ours || ours == theirs {
        Some(theirs)
    } else {
        (base == theirs).then_some(ours)
    }
}

/// How much of a file git looks at to call it binary.
pub(super) const SNIFF: usize = 8000;

pub(super) fn is_binary(bytes: &[u8]) -> bool {
    bytes[..bytes.len().min(SNIFF)].contains(&0)
}
