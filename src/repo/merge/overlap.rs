//! The cheap test before a merge: whether two changes can meet at all, by their paths alone.

use std::collections::BTreeSet;

use gix::bstr::{BString, ByteSlice};

use super::Work;
use crate::repo::objects::Change;

/// The paths that one side has changed since a base.
#[derive(Default)]
pub struct Footprint {
    all: BTreeSet<BString>,
    added: BTreeSet<BString>,
    /// Each may be the old name of a renamed file.
    removed: BTreeSet<BString>,
}

pub(super) enum Overlap {
    /// Both wrote to these files, and no other file plays a part.
    Files(BTreeSet<BString>),
    /// A rename, or a file in a folder's place, may bring any two paths together.
    Tangled,
}

impl Footprint {
    pub(super) fn of(committed: &[Change], work: &Work) -> Self {
        let mut footprint = Self::default();
        for change in committed {
            footprint.note(
                &change.path,
                change.before.is_some(),
                change.after.is_some(),
            );
        }
        for (path, file) in &work.uncommitted {
            footprint.note(path, file.in_head.is_some(), work.has_file(path));
        }
        footprint
    }

    fn note(&mut self, path: &BString, was_there: bool, is_there: bool) {
        self.all.insert(path.clone());
        if !was_there {
            self.added.insert(path.clone());
        }
        if !is_there {
            self.removed.insert(path.clone());
        }
    }

    /// Whether both changed one file, or one has a file where the other has a folder.
    pub fn meets(&self, other: &Self) -> bool {
        !self.all.is_disjoint(&other.all) || self.blocks(other) || other.blocks(self)
    }

    pub(super) fn overlap(&self, other: &Self) -> Overlap {
        if self.disturbs(other) || other.disturbs(self) {
            return Overlap::Tangled;
        }
        Overlap::Files(self.all.intersection(&other.all).cloned().collect())
    }

    fn disturbs(&self, other: &Self) -> bool {
        // If a whole folder was renamed, git asks where the other side's new files in it belong.
        let may_have_moved_a_folder = |path: &BString| {
            let top = path.split_once_str("/");
            top.is_some_and(|(top, _)| has_any_below(&other.added, top))
        };
        !self.removed.is_disjoint(&other.all)
            || self.removed.iter().any(may_have_moved_a_folder)
            || self.blocks(other)
    }

    /// Whether it has added a file in the place of a folder that the other has written in.
    fn blocks(&self, other: &Self) -> bool {
        let mut added = self.added.iter();
        added.any(|path| has_any_below(&other.all, path))
    }
}

pub(super) fn has_any_below(paths: &BTreeSet<BString>, folder: &[u8]) -> bool {
    let prefix = BString::from([folder, b"/"].concat());
    let first = paths.range::<BString, _>(&prefix..).next();
    first.is_some_and(|path| path.starts_with(&prefix))
}
