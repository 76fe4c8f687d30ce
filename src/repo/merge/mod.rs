//! Trial merges: which files would conflict. They happen in memory, write nothing and run nothing.

mod narrow;
mod overlap;
mod remembered;
mod trees;
mod work;

use std::collections::BTreeSet;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use gix::bstr::BString;

pub use overlap::Footprint;
use overlap::Overlap;
use remembered::Remembered;
use work::Edit;
pub use work::Work;

use super::graph::Graph;
use super::objects::{Change, Version, trivial_merge};
use super::{Id, Repo};
use crate::model::{Reading, Unread};

/// Tries any number of merges in one repository, reading each commit once.
pub struct Merger<'a> {
    /// Opened when a commit is first needed.
    graph: Option<Graph>,
    memory: &'a mut MergeMemory,
}

/// What earlier merges found, by content, so none of it can go stale.
#[derive(Default)]
pub struct MergeMemory {
    bases: Remembered<[Id; 2], Vec<Id>, 4096>,
    /// Sorted by path. These are large.
    changes: Remembered<[Id; 2], Arc<[Change]>, 128>,
    /// Whether it conflicts.
    files: Remembered<(Attributes, SharedFile), bool, 4096>,
    tangles: Remembered<(Attributes, [Content; 2]), Vec<String>, 1024>,
}

/// What [`Work::attributes`] gives.
type Attributes = u64;

/// A file that both sides wrote to, with the base's version, ours and theirs.
type SharedFile = (BString, [Option<Version>; 3]);

/// A commit, and the uncommitted edits on top of it.
type Content = (Id, Vec<(BString, Option<Version>)>);

impl<'a> Merger<'a> {
    pub fn new(memory: &'a mut MergeMemory) -> Self {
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
        let base = match *bases {
            [] => return Err(Unread::new("there is no shared history to merge")),
            [base] if ours.is_just(base) || theirs.is_just(base) => return Ok(Vec::new()),
            [base] => base,
            _ => return self.conflicts_of_trees(bases, ours, theirs),
        };
        let (our_changes, their_changes) = (self.since(base, ours)?, self.since(base, theirs)?);
        let sides = [(ours, &*our_changes), (theirs, &*their_changes)];
        let [our_paths, their_paths] = sides.map(|(work, changes)| Footprint::of(changes, work));
        match our_paths.overlap(&their_paths) {
            Overlap::Files(files) => self.conflicts_in_files(&files, sides),
            Overlap::Tangled => self.conflicts_of_trees(bases, ours, theirs),
        }
    }

    /// Each file merges by itself, so only those are tried whose versions have not met before.
    fn conflicts_in_files(
        &mut self,
        paths: &BTreeSet<BString>,
        [(ours, our_changes), (theirs, their_changes)]: [(&Work, &[Change]); 2],
    ) -> Reading<Vec<String>> {
        let (mut conflicts, mut untried) = (BTreeSet::new(), Vec::new());
        let (mut edits, their_edits) = (ours.edits_of(paths)?, theirs.edits_of(paths)?);
        for path in paths {
            let [base, our_version] = ours.versions(path, our_changes);
            let [_, their_version] = theirs.versions(path, their_changes);
            if trivial_merge(base, our_version, their_version).is_some() {
                continue;
            }
            let file = (path.clone(), [base, our_version, their_version]);
            match self.memory.files.known(&(ours.attributes(), file.clone())) {
                Some(true) => _ = conflicts.insert(path.to_string()),
                Some(false) => {}
                None => untried.push(file),
            }
        }
        if !untried.is_empty() {
            edits.extend(their_edits);
            let found = trees::conflicts_in_files(&ours.repo, &untried, &edits)?;
            for file in untried {
                let does_conflict = found.contains(&file.0.to_string());
                self.memory
                    .files
                    .remember((ours.attributes(), file), does_conflict);
            }
            conflicts.extend(found);
        }
        Ok(conflicts.into_iter().collect())
    }

    fn conflicts_of_trees(
        &mut self,
        bases: &[Id],
        ours: &Work,
        theirs: &Work,
    ) -> Reading<Vec<String>> {
        let (our_edits, their_edits) = (ours.edits()?, theirs.edits()?);
        let key = [content(ours, &our_edits), content(theirs, &their_edits)];
        self.memory.tangles.get((ours.attributes(), key), || {
            let sides = [(ours.head, &our_edits[..]), (theirs.head, &their_edits[..])];
            trees::conflicts(&ours.repo, bases, sides)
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
        let committed = self.since(base.unwrap_or(work.head), work)?;
        Ok(Footprint::of(&committed, work))
    }

    /// What the work has committed since `base`, sorted by path.
    fn since(&mut self, base: Id, work: &Work) -> Reading<Arc<[Change]>> {
        self.memory.changes.get([base, work.head], || {
            let graph = opened(&mut self.graph, &work.repo)?;
            let (before, after) = (graph.commit(base)?.tree, graph.commit(work.head)?.tree);
            let mut changes = graph.objects.diff(before, after)?;
            changes.sort_by(|a, b| a.path.cmp(&b.path));
            Ok(changes.into())
        })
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

fn content(work: &Work, edits: &[Edit]) -> Content {
    let versions = edits.iter().map(|(path, file)| {
        let version = file.as_ref().map(|file| file.version);
        ((*path).clone(), version)
    });
    (work.head, versions.collect())
}
