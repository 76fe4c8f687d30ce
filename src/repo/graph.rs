//! One walk over the commit graph that answers for many tips at once.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use fixedbitset::FixedBitSet;
use gix::commitgraph::Position;
use gix::hashtable::{HashMap, HashSet};

use super::objects::{Commit, Objects};
use super::{Id, Repo};
use crate::model::{OrUnread, Reading, Unread};

/// Commits that are walked on after all seems settled, in case a wrong clock dated a child before its parent.
const SLOP: u32 = 16;

/// Reads commits, and walks over them.
pub(super) struct Graph {
    pub objects: Objects,
    /// git's `commit-graph` file, which spares inflating each commit.
    table: Option<gix::commitgraph::Graph>,
    /// Commits whose parents a shallow clone left out.
    cut: HashSet<Id>,
    /// Those read so far that the table lacks.
    inflated: HashMap<Id, Commit>,
}

/// A commit, and which of the colours reach it.
pub(super) struct Painted {
    pub id: Id,
    pub commit: Commit,
    /// Shared with its neighbours, since long stretches of history have the same.
    pub colours: Rc<FixedBitSet>,
    /// Its place in the same walk, if the walk got that far.
    pub first_parent: Option<usize>,
    /// Its row in the table, which names its parents' rows and so spares searching for them.
    row: Option<Position>,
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
        let table = table.filter(|table| table.object_hash() == objects.gix.object_hash());
        Ok(Graph {
            objects,
            table,
            cut,
            inflated: HashMap::default(),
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
    pub fn commit(&mut self, id: Id) -> Reading<Commit> {
        self.commit_in_row(id, self.row(id))
    }

    fn commit_in_row(&mut self, id: Id, row: Option<Position>) -> Reading<Commit> {
        let known = row.and_then(|row| self.tabled(row));
        let mut commit = match known.or_else(|| self.inflated.get(&id).cloned()) {
            Some(commit) => commit,
            None => {
                let commit = self.objects.commit(id)?;
                self.inflated.insert(id, commit.clone());
                commit
            }
        };
        if self.cut.contains(&id) {
            commit.parents.clear();
        }
        Ok(commit)
    }

    fn row(&self, id: Id) -> Option<Position> {
        let table = self.table.as_ref();
        table.filter(|it| it.object_hash() == id.kind())?.lookup(id)
    }

    fn row_of_parent(&self, child: &Painted, number: usize) -> Option<Position> {
        let Some(row) = child.row else {
            return self.row(child.commit.parents[number]);
        };
        let mut parents = self.table.as_ref()?.commit_at(row).iter_parents();
        parents.nth(number)?.ok()
    }

    fn tabled(&self, row: Position) -> Option<Commit> {
        let table = self.table.as_ref()?;
        let commit = table.commit_at(row);
        let mut parents = Vec::with_capacity(1);
        for parent in commit.iter_parents() {
            parents.push(table.id_at(parent.ok()?).to_owned());
        }
        Some(Commit {
            tree: commit.root_tree_id().to_owned(),
            parents,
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
        let mut walk = Walk::new(settled);
        for (colour, tips) in groups.iter().enumerate() {
            let mut colours = FixedBitSet::with_capacity(groups.len());
            colours.insert(colour);
            let colours = Rc::new(colours);
            for &tip in *tips {
                walk.spread(self, tip, self.row(tip), &colours)?;
            }
        }
        let mut slop = SLOP;
        while let (Some(oldest), Some((seconds, place))) =
            (walk.oldest_unsettled(), walk.queue.pop())
        {
            slop = if seconds >= oldest { SLOP } else { slop - 1 };
            if slop == 0 {
                break;
            }
            walk.spread_to_parents(self, place)?;
        }
        let is_cut_short = |it: &Painted| self.cut.contains(&it.id) && !(walk.settled)(&it.colours);
        if !self.cut.is_empty() && walk.painted.iter().any(is_cut_short) {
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
    shared.sort_by_key(|it| it.commit.seconds);
    shared.iter().rev().map(|it| it.id).collect()
}

struct Walk<Settled> {
    settled: Settled,
    painted: Vec<Painted>,
    places: HashMap<Id, usize>,
    /// Commits whose colours have yet to reach their parents, by date.
    queue: BinaryHeap<(i64, usize)>,
    queued: FixedBitSet,
    /// Oldest first. One that has been settled since is taken out when it comes to the top.
    unsettled: BinaryHeap<Reverse<(i64, usize)>>,
}

impl<Settled: Fn(&FixedBitSet) -> bool> Walk<Settled> {
    fn new(settled: Settled) -> Self {
        Self {
            settled,
            painted: Vec::new(),
            places: HashMap::default(),
            queue: BinaryHeap::new(),
            queued: FixedBitSet::new(),
            unsettled: BinaryHeap::new(),
        }
    }

    fn oldest_unsettled(&mut self) -> Option<i64> {
        loop {
            let &Reverse((seconds, place)) = self.unsettled.peek()?;
            if !(self.settled)(&self.painted[place].colours) {
                return Some(seconds);
            }
            self.unsettled.pop();
        }
    }

    fn spread_to_parents(&mut self, graph: &mut Graph, place: usize) -> Reading<()> {
        self.queued.remove(place);
        let colours = Rc::clone(&self.painted[place].colours);
        for number in 0..self.painted[place].commit.parents.len() {
            let child = &self.painted[place];
            let row = graph.row_of_parent(child, number);
            let parent = self.spread(graph, child.commit.parents[number], row, &colours)?;
            self.painted[place].first_parent.get_or_insert(parent);
        }
        Ok(())
    }

    /// Adds colours to a commit, and gives its place.
    fn spread(
        &mut self,
        graph: &mut Graph,
        id: Id,
        row: Option<Position>,
        colours: &Rc<FixedBitSet>,
    ) -> Reading<usize> {
        let place = *self.places.entry(id).or_insert(self.painted.len());
        match self.painted.get_mut(place) {
            Some(known) if colours.is_subset(&known.colours) => return Ok(place),
            Some(known) if known.colours.is_subset(colours) => known.colours = Rc::clone(colours),
            Some(known) => Rc::make_mut(&mut known.colours).union_with(colours),
            None => {
                let commit = graph.commit_in_row(id, row)?;
                if !(self.settled)(colours) {
                    self.unsettled.push(Reverse((commit.seconds, place)));
                }
                self.painted.push(Painted {
                    id,
                    commit,
                    colours: Rc::clone(colours),
                    first_parent: None,
                    row,
                });
            }
        }
        if !self.queued.contains(place) {
            self.queued.grow_and_insert(place);
            self.queue.push((self.painted[place].commit.seconds, place));
        }
        Ok(place)
    }
}
