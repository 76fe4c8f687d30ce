//! What has changed since a person last looked.

use std::collections::BTreeMap;
use std::path::Path;

use gix::bstr::BString;
use gix::objs::tree::{EntryKind, EntryMode};

use super::Diff;
use super::files::{Pair, Side, Source};
use super::read::LINES_LIMIT;
use crate::model::{Reading, SeenFile};
use crate::repo::Id;
use crate::repo::objects::Version;

/// What the trunk had at a path, and what the person saw there.
struct Seen {
    base: Option<Version>,
    seen: Option<Version>,
}

impl Diff {
    /// This change, as a look records it.
    pub fn seen_files(&self) -> Vec<SeenFile> {
        let written = |side: Option<Side>| side.map(|side| side.version.to_string());
        let record = |pair: Pair| SeenFile {
            path: pair.path().to_string(),
            base: written(pair.old),
            seen: written(pair.new),
        };
        self.by_path().map(record).collect()
    }

    /// Gives `keep` the hash and bytes of each file that only the working tree has.
    pub fn copy_uncommitted<E>(
        &self,
        mut keep: impl FnMut(&str, &[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        /// Past this, the rest goes uncopied, and shows in full if it changes again.
        const COPY_LIMIT: u64 = 4 * LINES_LIMIT;

        let tools = self.tools();
        let (reader, mut room) = (self.reader(&tools), COPY_LIMIT);
        for side in self.pairs.iter().filter_map(|pair| pair.new.as_ref()) {
            if side.source == Source::WorkingTree
                && side.version.kind != EntryKind::Commit
                && let Ok(Some(blob)) = reader.read(Some(side), room.min(LINES_LIMIT))
                && blob.rewritten.is_none()
            {
                room = room.saturating_sub(blob.bytes.len() as u64);
                keep(&side.version.id.to_string(), &blob.bytes)?;
            }
        }
        Ok(())
    }

    /// The paths of this change that are not as they were seen.
    pub fn paths_changed_since(&self, look: &[SeenFile]) -> Vec<String> {
        let look = parse(look);
        let is_as_seen = |pair: &Pair| {
            let now = pair.new.as_ref().map(|new| new.version);
            look.get(pair.path()).is_some_and(|then| then.seen == now)
        };
        let changed = self.by_path().filter(|pair| !is_as_seen(pair));
        changed.map(|pair| pair.path().to_string()).collect()
    }

    /// Narrows this change to what differs from the look, whose copies are in the folder `copies`.
    /// A file that only the trunk has changed since stays out.
    pub fn since(mut self, look: &[SeenFile], copies: &Path) -> Reading<Self> {
        let (objects, mut look) = (self.repo.objects(), parse(look));
        let seen_side = |path: &BString, version: Version| {
            let source = if copies.join(version.id.to_string()).is_file() {
                Source::Copy
            } else if version.kind == EntryKind::Commit || objects.size(version.id).is_ok() {
                Source::Objects
            } else {
                return None;
            };
            let path = path.clone();
            Some(Side {
                path,
                version,
                source,
            })
        };
        let mut pairs = Vec::new();
        for pair in self.by_path() {
            let old = match look.remove(pair.path()).map(|then| then.seen) {
                Some(seen) if seen == pair.new.as_ref().map(|new| new.version) => continue,
                // Where the bytes that were seen are gone, the whole change is shown again.
                Some(Some(seen)) => seen_side(pair.path(), seen).or(pair.old),
                Some(None) => None,
                None => pair.old,
            };
            pairs.extend(Pair::differing(old, pair.new));
        }
        for (path, then) in look {
            let was_undone = objects.version(self.base_tree, &path)? == then.base;
            if was_undone {
                let old = then.seen.and_then(|seen| seen_side(&path, seen));
                pairs.extend(Pair::differing(old, Side::stored(&path, then.base)));
            }
        }
        self.copies = copies.to_owned();
        self.with_pairs(pairs)
    }

    /// The pairs, with each rename split in two.
    fn by_path(&self) -> impl Iterator<Item = Pair> {
        self.pairs.iter().flat_map(|pair| match &pair.old {
            Some(old) if old.path != *pair.path() => pair.halves().collect(),
            _ => vec![pair.clone()],
        })
    }
}

/// An entry that makes no sense, or whose path was not UTF-8, is left out. Its file counts as not seen.
fn parse(look: &[SeenFile]) -> BTreeMap<BString, Seen> {
    let optional = |written: &Option<String>| match written {
        Some(written) => parse_version(written).map(Some),
        None => Some(None),
    };
    let entry = |file: &SeenFile| {
        if file.path.contains(char::REPLACEMENT_CHARACTER) {
            return None;
        }
        let (base, seen) = (optional(&file.base)?, optional(&file.seen)?);
        Some((file.path.as_str().into(), Seen { base, seen }))
    };
    look.iter().filter_map(entry).collect()
}

fn parse_version(written: &str) -> Option<Version> {
    let (mode, hash) = written.split_once(' ')?;
    let mode = EntryMode::try_from(u32::from_str_radix(mode, 8).ok()?).ok()?;
    let id = Id::from_hex(hash.as_bytes()).ok()?;
    Some(Version {
        kind: mode.kind(),
        id,
    })
}
