//! Whether some commit of the trunk held all of a branch's changes: merged, rebased or squashed.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use fixedbitset::FixedBitSet;
use gix::bstr::{BString, ByteSlice};

use super::graph::{Graph, Painted, newest_shared};
use super::objects::{Change, Version};
use super::{Id, Repo, Trunk};
use crate::model::{Reading, Standing};

/// The trunk's colour in a walk. Each tip has one of the following.
const TRUNK: usize = 0;

/// How many tips share one walk. More would only make each commit's set of colours longer.
const TIPS_PER_WALK: usize = 1023;

impl Repo {
    /// The standing of each tip, in order.
    pub fn standings(&self, trunk: &Trunk, tips: &[Id]) -> Vec<Reading<Standing>> {
        let mut graph = match self.graph() {
            Ok(graph) => graph,
            Err(why) => return vec![Err(why); tips.len()],
        };
        let trunk = trunk.tips();
        tips.chunks(TIPS_PER_WALK).flat_map(|tips| each_fails_alone(&mut graph, &trunk, tips)).collect()
    }

    pub fn standing(&self, trunk: &Trunk, tip: Id) -> Reading<Standing> {
        self.standings(trunk, &[tip]).remove(0)
    }
}

/// Halves a walk that failed, so that one tip's missing history leaves the others their answers.
fn each_fails_alone(graph: &mut Graph, trunk: &[Id], tips: &[Id]) -> Vec<Reading<Standing>> {
    match standings(graph, trunk, tips) {
        Ok(standings) => standings.into_iter().map(Ok).collect(),
        Err(why) if tips.len() == 1 => vec![Err(why)],
        Err(_) => tips.chunks(tips.len().div_ceil(2)).flat_map(|half| each_fails_alone(graph, trunk, half)).collect(),
    }
}

fn standings(graph: &mut Graph, trunk: &[Id], tips: &[Id]) -> Reading<Vec<Standing>> {
    let groups: Vec<&[Id]> = std::iter::once(trunk).chain(tips.chunks(1)).collect();
    let painted = graph.paint(&groups, FixedBitSet::is_full)?;

    let (mut ahead, mut shared) = (vec![0; groups.len()], vec![0; groups.len()]);
    for commit in &painted {
        let counts = if commit.colours[TRUNK] { &mut shared } else { &mut ahead };
        commit.colours.ones().for_each(|colour| counts[colour] += 1);
    }
    let standing =
        |colour| Standing { landed: ahead[colour] == 0, ahead: ahead[colour], behind: shared[TRUNK] - shared[colour] };
    let mut standings: Vec<_> = (1..groups.len()).map(standing).collect();

    let mut sides = Vec::new();
    for (colour, (standing, &tip)) in (1..).zip(standings.iter().zip(tips)) {
        if standing.ahead > 0 && standing.behind > 0 {
            let base = newest_shared(&painted, colour).map_or(graph.objects.empty_tree(), |base| base.commit.tree);
            let tree = graph.commit(tip)?.tree;
            sides.push(Side { colour, tip, tree, changes: graph.objects.diff(base, tree)? });
        }
    }
    let edits = trunk_edits(graph, &painted, &sides)?;
    for side in &sides {
        standings[side.colour - 1].landed = side.was_held(graph, &painted, &edits)?;
    }
    Ok(standings)
}

/// A branch that has commits of its own, beside a trunk that has too.
struct Side {
    colour: usize,
    tip: Id,
    tree: Id,
    /// From its merge base to its tip.
    changes: Vec<Change>,
}

/// For each path that a side changed, the trunk's commits that changed it too.
type Edits<'a> = HashMap<BString, Vec<&'a Painted>>;

fn trunk_edits<'a>(graph: &mut Graph, painted: &'a [Painted], sides: &[Side]) -> Reading<Edits<'a>> {
    let mut wanted = HashSet::<&[u8]>::new();
    for path in sides.iter().flat_map(|side| &side.changes).map(|change| change.path.as_slice()) {
        wanted.extend(path.find_iter("/").map(|slash| &path[..=slash]).chain([path]));
    }
    let mut edits = Edits::new();
    let unshared = |commit: &&Painted| commit.colours[TRUNK] && sides.iter().any(|side| !commit.colours[side.colour]);
    for commit in painted.iter().filter(unshared) {
        let before = graph.tree_before(&commit.commit)?;
        for change in graph.objects.diff_where(before, commit.commit.tree, &|path| wanted.contains(path))? {
            edits.entry(change.path).or_default().push(commit);
        }
    }
    Ok(edits)
}

/// Every version that a path had on a branch.
struct Lineage {
    earlier: BTreeSet<Option<Version>>,
    last: Option<Version>,
}

impl Side {
    fn was_held(&self, graph: &mut Graph, painted: &[Painted], edits: &Edits) -> Reading<bool> {
        // The cheap test: the trunk must have touched every file that the branch did.
        let mut candidates = BTreeMap::new();
        for change in &self.changes {
            let commits = edits.get(&change.path).into_iter().flatten();
            let mut commits = commits.filter(|commit| !commit.colours[self.colour]).peekable();
            if commits.peek().is_none() {
                return Ok(false);
            }
            candidates.extend(commits.map(|commit| ((commit.commit.seconds, commit.id), commit.commit.tree)));
        }

        let own: Vec<_> =
            painted.iter().filter(|commit| commit.colours[self.colour] && !commit.colours[TRUNK]).collect();
        let mut trees: Vec<Id> = candidates.into_values().collect();
        // A tip that returns to an earlier state would match the trunk's copy of that state, from before it was left.
        if own.iter().any(|commit| commit.id != self.tip && commit.commit.tree == self.tree) {
            let tip = graph.commit(self.tip)?;
            if graph.tree_before(&tip)? == self.tree {
                return Ok(false);
            }
            trees = newest_of_trunk(painted);
        }
        let lineages = self.lineages(graph, &own)?;
        for tree in trees {
            if holds(graph, tree, &lineages)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn lineages(&self, graph: &mut Graph, own: &[&Painted]) -> Reading<BTreeMap<BString, Lineage>> {
        let mut changes = self.changes.clone();
        for commit in own.iter().filter(|commit| commit.commit.parents.len() <= 1) {
            let before = graph.tree_before(&commit.commit)?;
            changes.extend(graph.objects.diff(before, commit.commit.tree)?);
        }
        let mut versions = BTreeMap::<BString, BTreeSet<_>>::new();
        for change in changes {
            versions.entry(change.path).or_default().extend([change.before, change.after]);
        }
        let lineage = |(path, earlier): (BString, _)| {
            let last = graph.objects.version(self.tree, &path)?;
            Ok((path, Lineage { earlier, last }))
        };
        versions.into_iter().map(lineage).collect()
    }
}

/// The trees of the trunk's own tips.
fn newest_of_trunk(painted: &[Painted]) -> Vec<Id> {
    newest_shared(painted, TRUNK).map(|tip| tip.commit.tree).into_iter().collect()
}

/// A tree holds a branch if replaying the branch onto it, from any of its commits, changes nothing. From the merge
/// base alone, a line or a file that was added and later deleted would not show.
fn holds(graph: &Graph, tree: Id, lineages: &BTreeMap<BString, Lineage>) -> Reading<bool> {
    for (path, Lineage { earlier, last }) in lineages {
        let held = graph.objects.version(tree, path)?;
        for &from in earlier {
            if !graph.objects.replays([from, *last], held, held)? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
