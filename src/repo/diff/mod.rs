//! How a checkout or a branch differs from a commit. Nothing here writes to the repository.
//!
//! Listing the files is cheap, since it compares ids. Their bytes are read only when asked for.

mod commits;
mod files;
mod lines;
mod look;
mod patch;
mod read;
mod renames;
mod size;
mod words;

use std::hash::BuildHasher;
use std::path::PathBuf;

use gix::objs::tree::EntryKind;
use rayon::prelude::*;

use self::files::{Pair, Side, by_path};
pub use self::patch::BinaryFiles;
use self::read::{LINES_LIMIT, Reader};
use self::renames::Renames;
pub use self::size::SizeCache;
pub use self::words::{ChangedWords, changed_words};
use super::objects::is_binary;
use super::status::{Toolbox, os_path};
use super::{Id, Repo, Status};
use crate::model::Reading;
use crate::model::diff::{
    ChangedFile, Context, FileChange, FileDiff, FileKind, Progress, TextDiff,
};

/// The files that differ, in the order of their paths.
pub struct Diff {
    repo: Repo,
    /// The working tree, if that is the newer end.
    status: Option<Status>,
    base_tree: Id,
    /// The id of the newer end's tree, were it all committed.
    content: String,
    pairs: Vec<Pair>,
    /// The folder with the copies that the older end is read from, if it is a look.
    copies: PathBuf,
}

impl Status {
    /// From `base`, or from nothing, to the working tree.
    pub fn into_diff(self, base: Option<Id>) -> Reading<Diff> {
        let objects = self.repo().objects();
        let base_tree = objects.tree_of(base)?;
        let committed = by_path(objects.diff(base_tree, self.head_tree())?);
        let tools = self.tools();
        let pairs = self.pairs(&self.candidates(&committed), &committed, &tools);
        let pairs = Renames::default().join(pairs, &|| Reader::new(self.repo(), &tools))?;
        drop(tools);
        Ok(Diff {
            repo: self.repo().clone(),
            content: self.content_for_record()?.fingerprint(),
            status: Some(self),
            base_tree,
            pairs,
            copies: PathBuf::new(),
        })
    }
}

impl Repo {
    /// From `base`, or from nothing, to a commit.
    pub fn diff(&self, base: Option<Id>, tip: Id) -> Reading<Diff> {
        let objects = self.objects();
        let (base_tree, tree) = (objects.tree_of(base)?, objects.tree_of(Some(tip))?);
        let changes = objects.diff(base_tree, tree)?;
        let diff = Diff {
            repo: self.clone(),
            status: None,
            base_tree,
            content: tree.to_string(),
            pairs: Vec::new(),
            copies: PathBuf::new(),
        };
        diff.with_pairs(changes.iter().map(Pair::from).collect())
    }
}

impl Diff {
    /// The same fingerprint as a run or an acceptance of this content has.
    pub fn content(&self) -> &str {
        &self.content
    }

    pub fn files(&self) -> Reading<Vec<ChangedFile>> {
        let tools = self.tools();
        // A change must not be able to fold itself away.
        let trust_attributes = !self.pairs.iter().any(Pair::is_attributes);
        let describe = |pair: &Pair| {
            let marked = trust_attributes && {
                let attributes = tools.attributes(pair.path())?;
                attributes.generated || attributes.no_diff
            };
            Ok(self.describe(pair, marked))
        };
        let pairs = self.pairs.par_iter().with_min_len(256);
        pairs.map(describe).collect()
    }

    /// The lines of some files, each named by its place in [`files`](Self::files).
    pub fn read(&self, wanted: &[(usize, Context)]) -> Vec<FileDiff> {
        let tools = self.tools();
        let read = |reader: &mut Reader, (file, context): &(usize, Context)| {
            let diff = self.read_file(reader, &self.pairs[*file], context);
            diff.unwrap_or_else(FileDiff::Failed)
        };
        let wanted = wanted.par_iter();
        wanted.map_init(|| self.reader(&tools), read).collect()
    }

    fn with_pairs(mut self, pairs: Vec<Pair>) -> Reading<Self> {
        let tools = self.tools();
        let pairs = Renames::default().join(pairs, &|| self.reader(&tools))?;
        drop(tools);
        self.pairs = pairs;
        Ok(self)
    }

    fn tools(&self) -> Toolbox<'_> {
        match &self.status {
            Some(status) => status.tools(),
            None => Toolbox::without_index(&self.repo),
        }
    }

    fn reader<'a>(&'a self, tools: &'a Toolbox<'a>) -> Reader<'a> {
        Reader::new(&self.repo, tools).with_copies(&self.copies)
    }

    fn describe(&self, pair: &Pair, marked_generated: bool) -> ChangedFile {
        let change = match (&pair.old, &pair.new) {
            (None, _) => FileChange::Added,
            (_, None) => FileChange::Deleted,
            (Some(old), Some(new)) if old.path == new.path => FileChange::Modified,
            (Some(old), _) => FileChange::Renamed {
                from: old.path.to_string(),
            },
        };
        let progress = self.progress(pair);
        let in_head = (progress != Progress::Committed).then(|| self.side_in_head(pair));
        ChangedFile {
            path: pair.path().to_string(),
            exact_path: os_path(pair.path()).to_owned(),
            change,
            old_kind: pair.old.as_ref().map(kind),
            new_kind: pair.new.as_ref().map(kind),
            progress,
            marked_generated,
            stamp: foldhash::quality::FixedState::default().hash_one((pair, in_head)),
        }
    }

    fn progress(&self, pair: &Pair) -> Progress {
        let Some(status) = &self.status else {
            return Progress::Committed;
        };
        let (path, now) = (pair.path(), pair.new.as_ref());
        let as_in_head = status.version_in_head(path) == now.map(|now| now.version);
        if status.is_untracked(path) {
            Progress::Untracked
        } else if as_in_head && !now.is_some_and(Side::is_dirty_submodule) {
            Progress::Committed
        } else {
            Progress::Uncommitted
        }
    }

    /// What HEAD has of a file, under its new name or else its old one.
    fn side_in_head(&self, pair: &Pair) -> Option<Side> {
        let status = self.status.as_ref()?;
        let mut sides = pair.new.iter().chain(&pair.old);
        sides.find_map(|side| Side::stored(&side.path, status.version_in_head(&side.path)))
    }

    fn read_file(&self, reader: &Reader, pair: &Pair, context: &Context) -> Reading<FileDiff> {
        let [before, after] = pair.ids();
        if before == after && *context == Context::Around(Vec::new()) && pair.is_of_files() {
            return Ok(FileDiff::Text(TextDiff::default()));
        }
        let Some([old, new]) = reader.read_both(pair, LINES_LIMIT)? else {
            return Ok(FileDiff::TooLarge { limit: LINES_LIMIT });
        };
        if new.rewritten.is_some() {
            return Ok(FileDiff::Rewritten);
        }
        if is_binary(&old.bytes) || is_binary(&new.bytes) {
            return Ok(FileDiff::Binary {
                old_size: old.bytes.len(),
                new_size: new.bytes.len(),
            });
        }
        let mut diff = lines::diff(&old.bytes, &new.bytes, context);
        if self.progress(pair) != Progress::Committed {
            let in_head = reader.read(self.side_in_head(pair).as_ref(), LINES_LIMIT)?;
            let in_head = in_head.unwrap_or_default().bytes;
            lines::mark_uncommitted(&mut diff, [&old.bytes, &in_head, &new.bytes]);
        }
        let first_version = if pair.old.is_some() { &old } else { &new };
        diff.says_generated = lines::says_generated(&first_version.bytes);
        Ok(FileDiff::Text(diff))
    }
}

fn kind(side: &Side) -> FileKind {
    match side.version.kind {
        EntryKind::BlobExecutable => FileKind::Executable,
        EntryKind::Link => FileKind::Link,
        EntryKind::Commit => FileKind::Submodule,
        EntryKind::Blob | EntryKind::Tree => FileKind::File,
    }
}
