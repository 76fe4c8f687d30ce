//! Joins a deleted file and an added one into a rename, when at least half of their bytes are shared.
//!
//! gix has a tracker for this, but it starts afresh each time. Here a saved file is scored alone.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use foldhash::{HashMap, HashMapExt};
use gix::bstr::ByteSlice;
use gix::objs::tree::EntryKind;
use rayon::prelude::*;

use super::files::{Pair, Side, Source};
use super::read::{LINES_LIMIT, Reader};
use crate::model::Reading;
use crate::repo::Id;
use crate::repo::objects::is_binary;

/// With more pairs of a deleted and an added file than this, only equal files are renames, as in git.
const MOST_PAIRS: usize = 1000 * 1000;
/// A longer line is compared in pieces of this many bytes.
const PIECE: usize = 64;

/// Makes a reader for each thread.
type NewReader<'a> = dyn Fn() -> Reader<'a> + Sync + 'a;

/// What was learned about the files of the last search.
#[derive(Default)]
pub(super) struct Renames {
    deleted: Deleted,
    /// For each added file, the deleted ones that it resembles.
    matches: HashMap<Id, Vec<Match>>,
}

#[derive(Default)]
struct Deleted {
    ids: Vec<Id>,
    sizes: Vec<usize>,
    /// For the hash of each piece: which files have it, and how many of their bytes it makes up.
    holders: HashMap<u64, Vec<(usize, usize)>>,
}

#[derive(Clone, Copy)]
struct Match {
    deleted: usize,
    /// The shared part of the larger file, in millionths.
    score: u64,
}

/// A file's size, and how many bytes of it each distinct piece makes up.
#[derive(Default)]
struct Pieces {
    size: usize,
    bytes: HashMap<u64, usize>,
}

impl Renames {
    /// Returns the same changes with the renames joined, sorted by path.
    pub fn join(&mut self, pairs: Vec<Pair>, reader: &NewReader) -> Reading<Vec<Pair>> {
        let (mut joined, mut deleted, mut added) = (Vec::new(), Vec::new(), Vec::new());
        for pair in pairs {
            match (pair.old, pair.new) {
                (Some(old), None) if old.version.kind != EntryKind::Commit => deleted.push(old),
                (None, Some(new)) if new.version.kind != EntryKind::Commit => added.push(new),
                (old, new) => joined.push(Pair { old, new }),
            }
        }
        let equal = equal_files(&deleted, &added);
        joined.extend(take_renames(equal, &mut deleted, &mut added));
        if (1..=MOST_PAIRS).contains(&(deleted.len() * added.len())) {
            let similar = self.similar_files(&deleted, &added, reader)?;
            joined.extend(take_renames(similar, &mut deleted, &mut added));
        } else {
            *self = Self::default();
        }
        for old in deleted {
            joined.extend(Pair::differing(Some(old), None));
        }
        for new in added {
            joined.extend(Pair::differing(None, Some(new)));
        }
        joined.sort_by(|a, b| a.path().cmp(b.path()));
        Ok(joined)
    }

    /// The places of a deleted and an added file that are alike, the most alike first.
    fn similar_files(
        &mut self,
        deleted: &[Side],
        added: &[Side],
        reader: &NewReader,
    ) -> Reading<Vec<(usize, usize)>> {
        let ids: Vec<_> = deleted.iter().map(|side| side.version.id).collect();
        if ids != self.deleted.ids {
            let read = deleted.par_iter().map_init(reader, Pieces::read);
            let pieces = read.collect::<Reading<_>>()?;
            self.deleted = Deleted::new(ids, pieces);
            self.matches.clear();
        }
        let score = |reader: &mut Reader, side: &Side| {
            let matches = match self.matches.get(&side.version.id) {
                Some(known) => known.clone(),
                None => self.deleted.matches(&Pieces::read(reader, side)?),
            };
            Ok((side.version.id, matches))
        };
        let files = added.par_iter().filter(|side| side.version.is_file());
        self.matches = files.map_init(reader, score).collect::<Reading<_>>()?;

        let mut found = Vec::new();
        for (to, new) in added.iter().enumerate() {
            let matches = self.matches.get(&new.version.id);
            for candidate in matches.into_iter().flatten() {
                let same_name = file_name(&deleted[candidate.deleted]) == file_name(new);
                // As in git, a file that kept its name and three quarters of its bytes has moved.
                let moved = same_name && candidate.score >= 750_000;
                let rank = Reverse((moved, candidate.score, same_name));
                found.extend(
                    new.version
                        .is_file()
                        .then_some((rank, candidate.deleted, to)),
                );
            }
        }
        found.sort_unstable();
        Ok(found.into_iter().map(|(_, from, to)| (from, to)).collect())
    }
}

/// The places of a deleted and an added file with the same bytes. One of the same name is preferred.
fn equal_files(deleted: &[Side], added: &[Side]) -> Vec<(usize, usize)> {
    let content = |side: &Side| (side.version.id, side.version.is_file());
    let mut unused: HashMap<_, Vec<usize>> = HashMap::new();
    for (from, old) in deleted.iter().enumerate().rev() {
        unused.entry(content(old)).or_default().push(from);
    }
    let mut found = Vec::new();
    for (to, new) in added.iter().enumerate() {
        let Some(sources) = unused.get_mut(&content(new)) else {
            continue;
        };
        let has_its_name = |from: &usize| file_name(&deleted[*from]) == file_name(new);
        let from = match sources.iter().rposition(has_its_name) {
            Some(place) => Some(sources.remove(place)),
            None => sources.pop(),
        };
        found.extend(from.map(|from| (from, to)));
    }
    found
}

/// Takes each of `found` out of the two lists, unless an earlier one has used either of its files.
fn take_renames(
    found: Vec<(usize, usize)>,
    deleted: &mut Vec<Side>,
    added: &mut Vec<Side>,
) -> Vec<Pair> {
    let mut olds: Vec<_> = deleted.drain(..).map(Some).collect();
    let mut news: Vec<_> = added.drain(..).map(Some).collect();
    let mut renames = Vec::new();
    for (from, to) in found {
        if olds[from].is_some() && news[to].is_some() {
            let (old, new) = (olds[from].take(), news[to].take());
            renames.push(Pair { old, new });
        }
    }
    deleted.extend(olds.into_iter().flatten());
    added.extend(news.into_iter().flatten());
    renames
}

fn file_name(side: &Side) -> &[u8] {
    side.path.rsplit_str("/").next().unwrap_or_default()
}

impl Deleted {
    fn new(ids: Vec<Id>, files: Vec<Pieces>) -> Self {
        let sizes = files.iter().map(|file| file.size).collect();
        let mut holders: HashMap<_, Vec<_>> = HashMap::new();
        for (place, file) in files.into_iter().enumerate() {
            for (hash, bytes) in file.bytes {
                holders.entry(hash).or_default().push((place, bytes));
            }
        }
        Self {
            ids,
            sizes,
            holders,
        }
    }

    fn matches(&self, added: &Pieces) -> Vec<Match> {
        let mut shared = vec![0; self.ids.len()];
        for (hash, bytes) in &added.bytes {
            for (place, held) in self.holders.get(hash).into_iter().flatten() {
                shared[*place] += held.min(bytes);
            }
        }
        let mut matches = Vec::new();
        for (deleted, shared) in shared.into_iter().enumerate() {
            let larger = self.sizes[deleted].max(added.size).max(1);
            let score = shared as u64 * 1_000_000 / larger as u64;
            if score >= 500_000 {
                matches.push(Match { deleted, score });
            }
        }
        matches
    }
}

impl Pieces {
    /// A link, or a file that is oversized or unreadable, has none, and so resembles nothing.
    fn read(reader: &mut Reader, side: &Side) -> Reading<Self> {
        if !side.version.is_file() || side.source == Source::Unreadable {
            return Ok(Self::default());
        }
        let blob = reader.read(Some(side), LINES_LIMIT)?;
        Ok(blob.map_or_else(Self::default, |blob| Self::of(&blob.bytes)))
    }

    fn of(file: &[u8]) -> Self {
        let size = file.len();
        let unix_text = (!is_binary(file)).then(|| file.replace("\r\n", "\n"));
        let (hasher, mut bytes) = (foldhash::quality::FixedState::default(), HashMap::new());
        for line in unix_text.as_deref().unwrap_or(file).lines_with_terminator() {
            for piece in line.chunks(PIECE) {
                *bytes.entry(hasher.hash_one(piece)).or_default() += piece.len();
            }
        }
        Self { size, bytes }
    }
}
