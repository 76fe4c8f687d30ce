//! How tips stand to the trunk, and whether some commit of the trunk held all of a branch's changes:
//! merged, rebased or squashed.
//!
//! `near` and `far` only choose the commits to try. What calls a branch landed is always `trial`.

mod far;
mod lineage;
mod near;
mod traces;
mod trial;

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;
use rayon::prelude::*;

use super::graph::{Graph, Painted};
use super::objects::Change;
use super::{Id, Repo, Trunk};
use crate::model::{Reading, TrunkRelation};
use far::Mainlines;
use near::Edits;
use trial::Trial;

/// The trunk's colour in a walk. Each tip has one of the following.
const TRUNK: usize = 0;

/// How many tips share one walk. More would only make each commit's set of colours longer.
const TIPS_PER_WALK: usize = 1023;

/// Up to this many commits behind, a branch is compared with every commit that it lacks.
const NEAR: usize = 128;

/// What one walk tells of a tip.
#[derive(Clone, Debug)]
pub struct Standing {
    pub relation: TrunkRelation,
    /// The newest commits that it shares with the trunk, newest first.
    pub bases: Vec<Id>,
}

impl Repo {
    /// The standing of each tip, in order.
    pub fn standings(&self, trunk: &Trunk, tips: &[Id]) -> Vec<Reading<Standing>> {
        let mut graph = match self.graph() {
            Ok(graph) => graph,
            Err(why) => return vec![Err(why); tips.len()],
        };
        let trunk = trunk.tips();
        tips.chunks(TIPS_PER_WALK)
            .flat_map(|tips| each_fails_alone(&mut graph, &trunk, tips))
            .collect()
    }

    pub fn relation(&self, trunk: &Trunk, tip: Id) -> Reading<TrunkRelation> {
        Ok(self.standings(trunk, &[tip]).remove(0)?.relation)
    }
}

/// Halves a walk that failed, so that one tip's missing history leaves the others their answers.
fn each_fails_alone(graph: &mut Graph, trunk: &[Id], tips: &[Id]) -> Vec<Reading<Standing>> {
    match standings(graph, trunk, tips) {
        Ok(standings) => standings.into_iter().map(Ok).collect(),
        Err(why) if tips.len() == 1 => vec![Err(why)],
        Err(_) => tips
            .chunks(tips.len().div_ceil(2))
            .flat_map(|half| each_fails_alone(graph, trunk, half))
            .collect(),
    }
}

fn standings(graph: &mut Graph, trunk: &[Id], tips: &[Id]) -> Reading<Vec<Standing>> {
    let groups: Vec<&[Id]> = std::iter::once(trunk).chain(tips.chunks(1)).collect();
    let painted = graph.paint(&groups, FixedBitSet::is_full)?;

    let (mut own, mut shared) = (vec![Vec::new(); groups.len()], vec![0; groups.len()]);
    for commit in &painted {
        for colour in commit.colours.ones() {
            if commit.colours[TRUNK] {
                shared[colour] += 1;
            } else {
                own[colour].push(commit);
            }
        }
    }

    let (mut standings, mut sides) = (Vec::new(), Vec::new());
    for ((colour, own), &tip) in own.into_iter().enumerate().skip(1).zip(tips) {
        let (ahead, behind) = (own.len(), shared[TRUNK] - shared[colour]);
        let mut bases = forks(graph, &own)?;
        if ahead == 0 {
            bases = vec![tip];
        } else if bases.len() > 1 {
            bases = graph.merge_bases(&painted, colour)?;
        }
        if ahead > 0 && behind > 0 {
            let base = match bases.first() {
                Some(&base) => graph.commit(base)?.tree,
                None => graph.objects.empty_tree(),
            };
            let tree = graph.commit(tip)?.tree;
            sides.push(Side {
                colour,
                tip,
                own,
                behind,
                tree,
                base,
                changes: graph.objects.diff(base, tree)?,
            });
        }
        let relation = TrunkRelation {
            landed: ahead == 0,
            ahead,
            behind,
        };
        standings.push(Standing { relation, bases });
    }

    for colour in landed_sides(graph, trunk, &painted, &sides)? {
        standings[colour - 1].relation.landed = true;
    }
    Ok(standings)
}

/// A branch that has commits of its own, beside a trunk that has too.
pub struct Side<'a> {
    colour: usize,
    tip: Id,
    own: Vec<&'a Painted>,
    behind: usize,
    tree: Id,
    /// The tree of its merge base.
    base: Id,
    /// From there to its tip.
    changes: Vec<Change>,
}

impl Side<'_> {
    fn is_near(&self) -> bool {
        self.behind <= NEAR
    }

    fn lacks(&self, commit: &Painted) -> bool {
        commit.colours[TRUNK] && !commit.colours[self.colour]
    }

    fn returns_to_an_earlier_state(&self, graph: &mut Graph) -> Reading<bool> {
        let tip = graph.node(self.tip);
        for earlier in self.own.iter().filter(|it| it.node != tip) {
            if graph.tree(earlier.node)? == self.tree {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The commits of the trunk that a branch's own commits are built on.
fn forks(graph: &mut Graph, own: &[&Painted]) -> Reading<Vec<Id>> {
    let mut parents = Vec::new();
    for commit in own {
        graph.parents(commit.node, &mut parents)?;
    }
    let mut forks = BTreeSet::from_iter(parents);
    for commit in own {
        forks.remove(&commit.node);
    }
    Ok(forks.into_iter().map(|fork| graph.id(fork)).collect())
}

/// The colours of those whose changes the trunk has held.
fn landed_sides(
    graph: &mut Graph,
    trunk: &[Id],
    painted: &[Painted],
    sides: &[Side],
) -> Reading<Vec<usize>> {
    let edits = Edits::read(graph, painted, sides)?;
    let mainlines = Mainlines::of(graph, painted, trunk);
    let try_side = |graph: &mut Graph, side: &Side| {
        let mut trial = Trial::new(side, trunk);
        let was_held = if side.returns_to_an_earlier_state(graph)? {
            is_held_now(graph, &mut trial, painted)?
        } else if side.is_near() {
            trial.passes_at_any(graph, edits.candidates(side))?
        } else {
            mainlines.search(graph, &mut trial)?
        };
        Ok(was_held.then_some(side.colour))
    };
    // Only a search far back takes long enough to be worth another thread.
    let (near, far): (Vec<_>, Vec<_>) = sides.iter().partition(|side| side.is_near());
    let history = graph.history();
    let far = far.into_par_iter().map_init(|| history.graph(), try_side);
    let mut landed: Vec<Reading<_>> = far.collect();
    landed.extend(near.into_iter().map(|side| try_side(graph, side)));
    landed.into_iter().filter_map(Result::transpose).collect()
}

/// A tip that returns to an earlier state would match the trunk's copy of that state, from before it
/// was left. So only the trunk's newest commit counts.
fn is_held_now(graph: &mut Graph, trial: &mut Trial, painted: &[Painted]) -> Reading<bool> {
    if graph.tree_before(graph.node(trial.side.tip))? == trial.side.tree {
        return Ok(false);
    }
    let newest = graph.merge_bases(painted, TRUNK)?.into_iter().take(1);
    trial.passes_at_any(graph, newest)
}
