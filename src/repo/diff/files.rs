//! Which files differ, and what each held before and holds now.

use std::collections::{BTreeMap, BTreeSet};

use gix::bstr::BString;
use gix::objs::tree::EntryKind;
use rayon::prelude::*;

use crate::repo::objects::{Change, Version};
use crate::repo::status::Toolbox;
use crate::repo::{Id, Status};

/// A file before or after a change.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Side {
    pub path: BString,
    pub version: Version,
    pub source: Source,
}

/// Where the bytes of a [`Side`] are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Source {
    Objects,
    /// For a submodule: it has uncommitted work on top of its commit.
    WorkingTree,
    /// A copy that was made when a person looked at it.
    Copy,
    /// Nowhere: the working file cannot be read, and its version stands for nothing.
    Unreadable,
}

/// One file that was added, deleted, changed or renamed. It has at least one side.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pair {
    pub old: Option<Side>,
    pub new: Option<Side>,
}

impl Side {
    pub fn stored(path: &BString, version: Option<Version>) -> Option<Self> {
        Some(Self {
            path: path.clone(),
            version: version?,
            source: Source::Objects,
        })
    }

    pub fn is_dirty_submodule(&self) -> bool {
        self.version.kind == EntryKind::Commit && self.source == Source::WorkingTree
    }
}

impl Pair {
    /// `None` if the two sides are alike.
    pub fn differing(old: Option<Side>, new: Option<Side>) -> Option<Self> {
        let [before, after] = [&old, &new].map(|side| side.as_ref().map(|side| side.version));
        let differs = before != after || new.as_ref().is_some_and(Side::is_dirty_submodule);
        differs.then_some(Self { old, new })
    }

    /// Its path now, or the one that it had when it was deleted.
    pub fn path(&self) -> &BString {
        let side = self.new.as_ref().or(self.old.as_ref());
        &side.expect("a pair has a side").path
    }

    pub fn ids(&self) -> [Option<Id>; 2] {
        [&self.old, &self.new].map(|side| side.as_ref().map(|side| side.version.id))
    }

    /// Whether neither side is a link or a submodule.
    pub fn is_of_files(&self) -> bool {
        let mut sides = self.old.iter().chain(&self.new);
        sides.all(|side| side.version.is_file())
    }

    pub fn is_attributes(&self) -> bool {
        let mut sides = self.old.iter().chain(&self.new);
        sides.any(|side| side.path.ends_with(b".gitattributes"))
    }

    /// The same change as a deletion and an addition.
    pub fn halves(&self) -> impl Iterator<Item = Self> {
        let deletion = Self::differing(self.old.clone(), None);
        deletion
            .into_iter()
            .chain(Self::differing(None, self.new.clone()))
    }
}

impl From<&Change> for Pair {
    fn from(change: &Change) -> Self {
        Self {
            old: Side::stored(&change.path, change.before),
            new: Side::stored(&change.path, change.after),
        }
    }
}

/// What differs between the base and HEAD, by path.
pub(super) type Committed = BTreeMap<BString, Change>;

pub(super) fn by_path(changes: Vec<Change>) -> Committed {
    let changes = changes.into_iter();
    changes.map(|it| (it.path.clone(), it)).collect()
}

impl Status {
    /// Every path that may differ between the base and the working tree.
    pub(super) fn candidates<'a>(&'a self, committed: &'a Committed) -> Vec<&'a BString> {
        let paths: BTreeSet<_> = committed.keys().chain(self.changed_paths()).collect();
        let paths = paths.into_iter();
        paths.filter(|path| !self.is_worktree(path)).collect()
    }

    /// Those of `paths` that do differ, before any renames are looked for.
    pub(super) fn pairs(
        &self,
        paths: &[&BString],
        committed: &Committed,
        tools: &Toolbox,
    ) -> Vec<Pair> {
        let pair_at = |path: &&BString| {
            let old = Side::stored(path, self.version_in_base(path, committed));
            Pair::differing(old, self.side_now(path, tools))
        };
        let paths = paths.par_iter().with_min_len(32);
        paths.filter_map(pair_at).collect()
    }

    pub(super) fn version_in_base(&self, path: &BString, committed: &Committed) -> Option<Version> {
        match committed.get(path) {
            Some(change) => change.before,
            None => self.version_in_head(path),
        }
    }

    fn side_now(&self, path: &BString, tools: &Toolbox) -> Option<Side> {
        if let Some(version) = self.version_if_unedited(path) {
            return Side::stored(path, Some(version));
        }
        let (version, source) = match self.nested(path) {
            Some(nested) => {
                let kind = EntryKind::Commit;
                let source = if nested.is_dirty() {
                    Source::WorkingTree
                } else {
                    Source::Objects
                };
                let unborn = nested.head_tree().kind().null();
                let id = nested.head().unwrap_or(unborn);
                (Some(Version { kind, id }), source)
            }
            None => match self.version(path, tools) {
                Ok(version) => (version, Source::WorkingTree),
                Err(_) => {
                    let (kind, id) = (EntryKind::Blob, self.head_tree().kind().null());
                    (Some(Version { kind, id }), Source::Unreadable)
                }
            },
        };
        Some(Side {
            path: path.clone(),
            version: version?,
            source,
        })
    }
}
