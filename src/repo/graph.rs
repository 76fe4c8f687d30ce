//! One walk over the commit graph that answers for many tips at once.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::rc::Rc;

use fixedbitset::FixedBitSet;
use gix::hashtable::{HashMap, HashSet};

use super::objects::{Commit, Objects};
use super::{Id, Repo};
use crate::model::{OrUnread, Reading, Unread};

/// Commits that are walked on after all seems settled, in case a wrong clock dated a child before its parent.
const SLOP: u32 = 16;

/// The commits read so far.
pub(super) struct Graph {
    pub objects: Objects,
    /// git's `commit-graph` file, which spares inflating each commit.
    table: Option<gix::commitgraph::Graph>,
    /// Commits whose parents a shallow clone left out.
    cut: HashSet<Id>,
    commits: HashMap<Id, Rc<Commit>>,
}

/// A commit, and which of the colours reach it.
pub(super) struct Painted {
    pub id: Id,
    pub commit: Rc<Commit>,
    pub colours: FixedBitSet,
}

impl Repo {
    pub(super) fn graph(&self) -> Reading<Graph> {
        let objects = self.objects();
        let shallow = objects
            .gix
            .shallow_commits()
            .reading("the list of shallow commits")?;
        let cut = shallow
            .map(|commits| commits.iter().copied().collect())
            .unwrap_or_default();
        // It is only a cache, so a broken one is done without.
        let table = objects.gix.commit_graph_if_enabled().ok().flatten();
        Ok(Graph {
            objects,
            table,
            cut,
            commits: HashMap::default(),
        })
    }

    /// The newest commit that `tip` shares with any of `others`.
    pub fn merge_base(&self, tip: Id, others: &[Id]) -> Reading<Option<Id>> {
        self.graph()?.merge_base(tip, others)
    }

    /// How many of the commits of `tip` none of `others` has.
    pub fn commits_beyond(&self, tip: Id, others: &[Id]) -> Reading<usize> {
        if others.contains(&tip) {
            return Ok(0);
        }
        Ok(self.graph()?.range(tip, others)?.len())
    }
}

impl Graph {
    pub fn commit(&mut self, id: Id) -> Reading<Rc<Commit>> {
        if let Some(commit) = self.commits.get(&id) {
            return Ok(Rc::clone(commit));
        }
        let mut commit = self
            .tabled(id)
            .map_or_else(|| self.objects.commit(id), Ok)?;
        if self.cut.contains(&id) {
            commit.parents.clear();
        }
        Ok(Rc::clone(self.commits.entry(id).or_insert(Rc::new(commit))))
    }

    fn tabled(&self, id: Id) -> Option<Commit> {
        let table = self
            .table
            .as_ref()
            .filter(|table| table.object_hash() == id.kind())?;
        let commit = table.commit_by_id(id)?;
        let parents = commit
            .iter_parents()
            .map(|parent| Some(table.id_at(parent.ok()?).to_owned()));
        Some(Commit {
            tree: commit.root_tree_id().to_owned(),
            parents: parents.collect::<Option<_>>()?,
            seconds: commit.committer_timestamp().try_into().ok()?,
        })
    }

    /// The tree of a commit's first parent, or the empty tree.
    pub fn tree_before(&mut self, commit: &Commit) -> Reading<Id> {
        commit
            .parents
            .first()
            .map_or(Ok(self.objects.empty_tree()), |&parent| {
                Ok(self.commit(parent)?.tree)
            })
    }

    /// Spreads a colour from each group of tips down through history, newest commit first, until all that is left is
    /// `settled`. Every commit that is not settled is in the result, with exactly the colours that reach it.
    pub fn paint(
        &mut self,
        groups: &[&[Id]],
        settled: impl Fn(&FixedBitSet) -> bool,
    ) -> Reading<Vec<Painted>> {
        let mut walk = Walk::default();
        for (colour, tips) in groups.iter().enumerate() {
            let mut colours = FixedBitSet::with_capacity(groups.len());
            colours.insert(colour);
            for &tip in *tips {
                walk.spread(self, tip, &colours, &settled)?;
            }
        }
        let mut slop = SLOP;
        while let (Some(&(oldest, _)), Some((seconds, place))) =
            (walk.unsettled.first(), walk.queue.pop())
        {
            slop = if seconds >= oldest { SLOP } else { slop - 1 };
            if slop == 0 {
                break;
            }
            walk.queued.remove(place);
            let (commit, colours) = (
                Rc::clone(&walk.painted[place].commit),
                walk.painted[place].colours.clone(),
            );
            for &parent in &commit.parents {
                walk.spread(self, parent, &colours, &settled)?;
            }
        }
        if walk
            .unsettled
            .iter()
            .any(|&(_, place)| self.cut.contains(&walk.painted[place].id))
        {
            return Err(Unread::new(
                "this shallow clone lacks the history that it takes (git fetch --unshallow)",
            ));
        }
        Ok(walk.painted)
    }

    /// The commits that `tip` has and none of `hidden` has.
    pub fn range(&mut self, tip: Id, hidden: &[Id]) -> Reading<Vec<Id>> {
        let painted = self.paint(&[hidden, &[tip]], |colours| colours[0])?;
        Ok(painted
            .iter()
            .filter(|commit| !commit.colours[0])
            .map(|commit| commit.id)
            .collect())
    }

    pub fn merge_base(&mut self, tip: Id, others: &[Id]) -> Reading<Option<Id>> {
        let painted = self.paint(&[others, &[tip]], |colours| colours[0])?;
        Ok(merge_bases(&painted, 1).first().copied())
    }
}

/// The newest commits that have both the first colour and the given one, newest first.
pub(super) fn merge_bases(painted: &[Painted], colour: usize) -> Vec<Id> {
    let is_shared = |commit: &&Painted| commit.colours[0] && commit.colours[colour];
    let mut shared: Vec<_> = painted.iter().filter(is_shared).collect();
    let parents = shared.iter().flat_map(|it| &it.commit.parents);
    let parents: HashSet<Id> = parents.copied().collect();
    shared.retain(|it| !parents.contains(&it.id));
    shared.sort_by_key(|it| Reverse(it.commit.seconds));
    shared.iter().map(|it| it.id).collect()
}

#[derive(Default)]
struct Walk {
    painted: Vec<Painted>,
    places: HashMap<Id, usize>,
    /// Commits whose colours have yet to reach their parents, by date.
    queue: BinaryHeap<(i64, usize)>,
    queued: FixedBitSet,
    unsettled: BTreeSet<(i64, usize)>,
}

impl Walk {
    fn spread(
        &mut self,
        graph: &mut Graph,
        id: Id,
        colours: &FixedBitSet,
        settled: impl Fn(&FixedBitSet) -> bool,
    ) -> Reading<()> {
        let place = *self.places.entry(id).or_insert(self.painted.len());
        match self.painted.get_mut(place) {
            Some(known) if colours.is_subset(&known.colours) => return Ok(()),
            Some(known) => known.colours.union_with(colours),
            None => self.painted.push(Painted {
                id,
                commit: graph.commit(id)?,
                colours: colours.clone(),
            }),
        }
        let key = (self.painted[place].commit.seconds, place);
        if settled(&self.painted[place].colours) {
            self.unsettled.remove(&key);
        } else {
            self.unsettled.insert(key);
        }
        if !self.queued.contains(place) {
            self.queued.grow_and_insert(place);
            self.queue.push(key);
        }
        Ok(())
    }
}
