//! One walk over the history that answers for many tips at once.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use foldhash::{HashMap, HashSet};

use super::{Graph, Node};
use crate::model::{Reading, Unread};
use crate::repo::Id;

/// Commits that are walked on after all seems settled, in case a wrong clock dated a child before its parent.
const SLOP: u32 = 16;

/// A commit, and which of the colours reach it.
pub struct Painted {
    pub node: Node,
    pub seconds: i64,
    /// Shared with its neighbours, since long stretches of history have the same.
    pub colours: Arc<FixedBitSet>,
    /// Its place in the same walk, if the walk got that far.
    pub first_parent: Option<usize>,
}

impl Graph {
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
            let colours = Arc::new(colours);
            for &tip in *tips {
                walk.spread(self, self.node(tip), &colours)?;
            }
        }
        let (mut slop, mut parents) = (SLOP, Vec::new());
        while let (Some(oldest), Some((seconds, place))) =
            (walk.oldest_unsettled(), walk.queue.pop())
        {
            slop = if seconds >= oldest { SLOP } else { slop - 1 };
            if slop == 0 {
                break;
            }
            parents.clear();
            self.parents(walk.painted[place].node, &mut parents)?;
            walk.spread_to_parents(self, place, &parents)?;
        }
        let is_cut_short = |it: &Painted| self.is_cut(it.node) && !(walk.settled)(&it.colours);
        if walk.painted.iter().any(is_cut_short) {
            return Err(Unread::new(
                "this shallow clone lacks the history that it takes (git fetch --unshallow)",
            ));
        }
        Ok(walk.painted)
    }

    /// The commits that `tip` has and none of `hidden` has.
    pub fn range(&mut self, tip: Id, hidden: &[Id]) -> Reading<Vec<Id>> {
        let painted = self.paint(&[hidden, &[tip]], |colours| colours[0])?;
        let own = painted.iter().filter(|commit| !commit.colours[0]);
        Ok(own.map(|commit| self.id(commit.node)).collect())
    }

    pub fn merge_base(&mut self, tip: Id, others: &[Id]) -> Reading<Option<Id>> {
        let painted = self.paint(&[others, &[tip]], |colours| colours[0])?;
        Ok(self.merge_bases(&painted, 1)?.first().copied())
    }

    /// The newest commits that have both the first colour and the given one, newest first.
    pub fn merge_bases(&mut self, painted: &[Painted], colour: usize) -> Reading<Vec<Id>> {
        let is_shared = |commit: &&Painted| commit.colours[0] && commit.colours[colour];
        let mut shared: Vec<_> = painted.iter().filter(is_shared).collect();
        let mut parents = Vec::new();
        for commit in &shared {
            self.parents(commit.node, &mut parents)?;
        }
        let parents = HashSet::from_iter(parents);
        shared.retain(|it| !parents.contains(&it.node));
        shared.sort_by_key(|it| it.seconds);
        Ok(shared.iter().rev().map(|it| self.id(it.node)).collect())
    }
}

struct Walk<Settled> {
    settled: Settled,
    painted: Vec<Painted>,
    /// Each commit's place in `painted`. Those in the table have a map of their own, whose small
    /// keys keep a long walk in the processor's cache.
    places_of_rows: HashMap<u32, usize>,
    places_of_ids: HashMap<Id, usize>,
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
            places_of_rows: HashMap::default(),
            places_of_ids: HashMap::default(),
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

    fn spread_to_parents(
        &mut self,
        graph: &mut Graph,
        place: usize,
        parents: &[Node],
    ) -> Reading<()> {
        self.queued.remove(place);
        let colours = Arc::clone(&self.painted[place].colours);
        for &parent in parents {
            let parent = self.spread(graph, parent, &colours)?;
            self.painted[place].first_parent.get_or_insert(parent);
        }
        Ok(())
    }

    /// Adds colours to a commit, and gives its place.
    fn spread(
        &mut self,
        graph: &mut Graph,
        node: Node,
        colours: &Arc<FixedBitSet>,
    ) -> Reading<usize> {
        let next = self.painted.len();
        let place = match node {
            Node::Row(row) => *self.places_of_rows.entry(row).or_insert(next),
            Node::Untabled(id) => *self.places_of_ids.entry(id).or_insert(next),
        };
        match self.painted.get_mut(place) {
            Some(known) if colours.is_subset(&known.colours) => return Ok(place),
            Some(known) if known.colours.is_subset(colours) => known.colours = Arc::clone(colours),
            Some(known) => Arc::make_mut(&mut known.colours).union_with(colours),
            None => {
                let seconds = graph.seconds(node)?;
                if !(self.settled)(colours) {
                    self.unsettled.push(Reverse((seconds, place)));
                }
                self.painted.push(Painted {
                    node,
                    seconds,
                    colours: Arc::clone(colours),
                    first_parent: None,
                });
            }
        }
        if !self.queued.contains(place) {
            self.queued.grow_and_insert(place);
            self.queue.push((self.painted[place].seconds, place));
        }
        Ok(place)
    }
}
