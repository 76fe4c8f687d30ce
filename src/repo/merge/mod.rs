//! Trial merges: which files would conflict. They happen in memory, write nothing and run nothing.

mod narrow;
mod overlap;
mod trees;
mod work;

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use gix::bstr::BString;

pub use overlap::Footprint;
use overlap::Overlap;
use work::Edits;
pub use work::Work;

use super::graph::Graph;
use super::objects::{Change, Version};
use super::{Id, Repo};
use crate::model::{Reading, Unread};

/// How many values of one kind are kept however long ago they were used.
const ALWAYS_KEPT: usize = 128;

/// Tries any number of merges in one repository, reading each commit once.
pub struct Merger<'a> {
    /// Opened when a commit is first needed.
    graph: Option<Graph>,
    memory: &'a mut MergeMemory,
}

/// What earlier merges found, by content, so none of it can go stale.
#[derive(Default)]
pub struct MergeMemory {
    bases: Remembered<[Id; 2], Vec<Id>>,
    changes: Remembered<[Id; 2], Arc<Vec<Change>>>,
    conflicts: Remembered<[Content; 2], Vec<String>>,
}

/// A commit, and the uncommitted edits that bear on one merge.
type Content = (Id, Vec<(BString, Option<Version>)>);

impl<'a> Merger<'a> {
    /// Keeps the memory from growing, by forgetting what has not been asked for lately.
    pub fn new(memory: &'a mut MergeMemory) -> Self {
        memory.bases.forget_unused();
        memory.changes.forget_unused();
        memory.conflicts.forget_unused();
        let graph = None;
        Self { graph, memory }
    }

    /// The files in which `git merge` would report a conflict, once both sides were committed.
    pub fn conflicts(&mut self, ours: &Work, theirs: &Work) -> Reading<Vec<String>> {
        let bases = self.bases(&ours.repo, ours.head, theirs.head)?;
        self.conflicts_since(&bases, ours, theirs)
    }

    fn conflicts_since(
        &mut self,
        bases: &[Id],
        ours: &Work,
        theirs: &Work,
    ) -> Reading<Vec<String>> {
        let overlap = match bases[..] {
            [] => return Err(Unread::new("there is no shared history to merge")),
            [base] if ours.is_just(base) || theirs.is_just(base) => Overlap::Nothing,
            [base] => self.since(base, ours)?.overlap(&self.since(base, theirs)?),
            _ => Overlap::Tangled,
        };
        if overlap == Overlap::Nothing {
            return Ok(Vec::new());
        }

        let our_edits = ours.edits(|path| overlap.bears_on(path))?;
        let their_edits = theirs.edits(|path| overlap.bears_on(path))?;
        let key = [content(ours, &our_edits), content(theirs, &their_edits)];
        self.memory.conflicts.get(key, || {
            tracing::debug!(ours = %ours.head, theirs = %theirs.head, "trial merge");
            let sides = [(ours.head, &our_edits[..]), (theirs.head, &their_edits[..])];
            trees::conflicts(&ours.repo, bases, sides, &overlap)
        })
    }

    /// The trunk's tips are its local branch and its remote-tracking ones. One that another holds
    /// is out of date, and is left out. `bases` are those of the work with all of them together.
    pub fn conflicts_with_trunk(
        &mut self,
        work: &Work,
        tips: &[Id],
        bases: &[Id],
    ) -> Reading<Vec<String>> {
        let tips = BTreeSet::from_iter(tips.iter().copied());
        let mut newest = Vec::new();
        for &tip in &tips {
            let mut is_newest = true;
            for &other in tips.iter().filter(|&&other| other != tip) {
                is_newest &= self.bases(&work.repo, tip, other)? != [tip];
            }
            if is_newest {
                newest.push(Work::of_commit(&work.repo, tip));
            }
        }
        if let [trunk] = &newest[..] {
            return self.conflicts_since(bases, work, trunk);
        }
        let mut files = BTreeSet::new();
        for trunk in &newest {
            files.extend(self.conflicts(work, trunk)?);
        }
        Ok(files.into_iter().collect())
    }

    /// What the work has changed since `base`; without one, only what is uncommitted.
    pub fn footprint(&mut self, work: &Work, base: Option<Id>) -> Reading<Footprint> {
        self.since(base.unwrap_or(work.head), work)
    }

    fn since(&mut self, base: Id, work: &Work) -> Reading<Footprint> {
        let committed = self.memory.changes.get([base, work.head], || {
            let graph = opened(&mut self.graph, &work.repo)?;
            let (before, after) = (graph.commit(base)?.tree, graph.commit(work.head)?.tree);
            graph.objects.diff(before, after).map(Arc::new)
        })?;
        Ok(Footprint::of(&committed, work))
    }

    /// The newest commits that both have, newest first. Branches that merged each other have several.
    fn bases(&mut self, repo: &Repo, one: Id, other: Id) -> Reading<Vec<Id>> {
        self.memory.bases.get([one, other], || {
            let graph = opened(&mut self.graph, repo)?;
            let painted = graph.paint(&[&[one], &[other]], FixedBitSet::is_full)?;
            graph.merge_bases(&painted, 1)
        })
    }
}

fn opened<'g>(graph: &'g mut Option<Graph>, repo: &Repo) -> Reading<&'g mut Graph> {
    match graph {
        Some(graph) => Ok(graph),
        None => Ok(graph.insert(repo.graph()?)),
    }
}

fn content(work: &Work, edits: &Edits) -> Content {
    let versions = edits.iter().map(|(path, file)| {
        let version = file.as_ref().map(|file| file.version);
        ((*path).clone(), version)
    });
    (work.head, versions.collect())
}

/// Values that are kept for as long as they are asked for.
struct Remembered<K, V> {
    /// Each value, and whether it was asked for lately.
    values: HashMap<K, (V, bool)>,
}

impl<K, V> Default for Remembered<K, V> {
    fn default() -> Self {
        let values = HashMap::new();
        Self { values }
    }
}

impl<K: Eq + Hash, V: Clone> Remembered<K, V> {
    fn get(&mut self, key: K, work_out: impl FnOnce() -> Reading<V>) -> Reading<V> {
        if let Some((value, used)) = self.values.get_mut(&key) {
            *used = true;
            return Ok(value.clone());
        }
        let value = work_out()?;
        self.values.insert(key, (value.clone(), true));
        Ok(value)
    }

    fn forget_unused(&mut self) {
        if self.values.len() > ALWAYS_KEPT {
            self.values.retain(|_, (_, used)| std::mem::take(used));
        }
    }
}
