//! How many files and lines a checkout has changed, as `git diff --numstat` would add them up.

use foldhash::HashMap;
use gix::bstr::BString;
use rayon::prelude::*;

use super::files::{Committed, Pair, by_path};
use super::lines;
use super::read::{LINES_LIMIT, Reader};
use super::renames::Renames;
use crate::model::{ChangeSize, Reading};
use crate::repo::objects::is_binary;
use crate::repo::status::{Toolbox, os_path};
use crate::repo::{Id, Status};

/// What one checkout's last size was made of, so that the next reads only the files that changed.
#[derive(Default)]
pub struct SizeCache {
    /// The base commit and HEAD's tree, between which `committed` lies.
    ends: Option<(Option<Id>, Id)>,
    committed: Committed,
    renames: Renames,
    /// The changed `.gitattributes` files, under which `counts` were made.
    attributes: Vec<Pair>,
    counts: HashMap<Pair, Count>,
}

#[derive(Clone, Copy, Default)]
struct Count {
    added: usize,
    removed: usize,
    /// The file was written while it was counted.
    rewritten: bool,
}

impl Status {
    /// The change from `base`, or from nothing, to the working tree. It leaves `commits` at 0.
    pub fn size(&self, base: Option<Id>, cache: &mut SizeCache) -> Reading<ChangeSize> {
        if base == self.head() && !self.is_dirty() {
            *cache = SizeCache::default();
            return Ok(ChangeSize::default());
        }
        let ends = Some((base, self.head_tree()));
        if cache.ends != ends {
            let objects = self.repo().objects();
            cache.committed = by_path(objects.diff(objects.tree_of(base)?, self.head_tree())?);
            cache.ends = ends;
        }
        let tools = self.tools();
        let reader = || Reader::new(self.repo(), &tools);
        let (pairs, unread) = self.pairs_but_huge_files(&cache.committed, &tools);
        let pairs = cache.renames.join(pairs, &reader)?;

        let attributes = pairs.iter().filter(|pair| pair.is_attributes());
        let attributes: Vec<_> = attributes.cloned().collect();
        if attributes != cache.attributes {
            cache.attributes = attributes;
            cache.counts.clear();
        }
        let (mut counts, mut uncounted) = (HashMap::default(), Vec::new());
        for pair in pairs {
            match cache.counts.get(&pair).filter(|count| !count.rewritten) {
                Some(count) => _ = counts.insert(pair, *count),
                None => uncounted.push(pair),
            }
        }
        let counted = uncounted.into_par_iter().map_init(reader, |reader, pair| {
            count(reader, &pair).map(|count| (pair, count))
        });
        counts.extend(counted.collect::<Reading<Vec<_>>>()?);
        cache.counts = counts;
        Ok(ChangeSize {
            commits: 0,
            files: cache.counts.len() + unread,
            added: cache.counts.values().map(|count| count.added).sum(),
            removed: cache.counts.values().map(|count| count.removed).sum(),
        })
    }

    /// The changed files, and how many more there are that were too large to be worth hashing: a
    /// database or a log that is new or has grown counts as one file whatever it holds.
    fn pairs_but_huge_files(&self, committed: &Committed, tools: &Toolbox) -> (Vec<Pair>, usize) {
        let is_huge_and_changed = |path: &&BString| {
            self.is_edited(path)
                && self.size_on_disk(path) > LINES_LIMIT
                && tools.differs_in_size(path, self.version_in_base(path, committed))
        };
        let candidates = self.candidates(committed).into_iter();
        let (mut huge, others): (Vec<_>, Vec<_>) = candidates.partition(is_huge_and_changed);
        let mut pairs = self.pairs(&others, committed, tools);
        if !huge.is_empty() {
            let reader = Reader::new(self.repo(), tools);
            let deleted = pairs.iter().filter(|pair| pair.new.is_none());
            let sizes: Vec<_> = deleted
                .filter_map(|pair| reader.stored_size(pair.old.as_ref()?).ok())
                .collect();
            let may_be_renamed = |path: &mut &BString| sizes.contains(&self.size_on_disk(path));
            let renamed: Vec<_> = huge.extract_if(.., may_be_renamed).collect();
            pairs.extend(self.pairs(&renamed, committed, tools));
        }
        (pairs, huge.len())
    }

    fn size_on_disk(&self, path: &BString) -> u64 {
        let file = self.repo().root().join(os_path(path));
        file.symlink_metadata().map_or(0, |file| file.len())
    }
}

fn count(reader: &Reader, pair: &Pair) -> Reading<Count> {
    let [before, after] = pair.ids();
    if before == after || reader.tools.attributes(pair.path())?.no_diff {
        return Ok(Count::default());
    }
    let Some([old, new]) = reader.read_both(pair, LINES_LIMIT)? else {
        return Ok(Count::default());
    };
    let (added, removed) = if is_binary(&old.bytes) || is_binary(&new.bytes) {
        (0, 0)
    } else {
        lines::count(&old.bytes, &new.bytes)
    };
    Ok(Count {
        added,
        removed,
        rewritten: new.rewritten.is_some(),
    })
}
