//! Whether some commit of the trunk held all of a branch's changes: merged, rebased or squashed.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use fixedbitset::FixedBitSet;
use gix::bstr::{BString, ByteSlice};

use super::graph::{Graph, Painted, newest_shared};
use super::objects::{Change, Objects, Version, merge_text};
use super::{Id, Repo, Trunk};
use crate::model::{Reading, TrunkRelation};

/// The trunk's colour in a walk. Each tip has one of the following.
const TRUNK: usize = 0;

/// How many tips share one walk. More would only make each commit's set of colours longer.
const TIPS_PER_WALK: usize = 1023;

impl Repo {
    /// How each tip relates to the trunk, in order.
    pub fn relations(&self, trunk: &Trunk, tips: &[Id]) -> Vec<Reading<TrunkRelation>> {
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
        self.relations(trunk, &[tip]).remove(0)
    }
}

/// Halves a walk that failed, so that one tip's missing history leaves the others their answers.
fn each_fails_alone(graph: &mut Graph, trunk: &[Id], tips: &[Id]) -> Vec<Reading<TrunkRelation>> {
    match relations(graph, trunk, tips) {
        Ok(relations) => relations.into_iter().map(Ok).collect(),
        Err(why) if tips.len() == 1 => vec![Err(why)],
        Err(_) => tips
            .chunks(tips.len().div_ceil(2))
            .flat_map(|half| each_fails_alone(graph, trunk, half))
            .collect(),
    }
}

fn relations(graph: &mut Graph, trunk: &[Id], tips: &[Id]) -> Reading<Vec<TrunkRelation>> {
    let groups: Vec<&[Id]> = std::iter::once(trunk).chain(tips.chunks(1)).collect();
    let painted = graph.paint(&groups, FixedBitSet::is_full)?;

    let (mut ahead, mut shared) = (vec![0; groups.len()], vec![0; groups.len()]);
    for commit in &painted {
        let counts = if commit.colours[TRUNK] {
            &mut shared
        } else {
            &mut ahead
        };
        commit.colours.ones().for_each(|colour| counts[colour] += 1);
    }
    let relation = |colour| TrunkRelation {
        landed: ahead[colour] == 0,
        ahead: ahead[colour],
        behind: shared[TRUNK] - shared[colour],
    };
    let mut relations: Vec<_> = (1..groups.len()).map(relation).collect();

    let mut sides = Vec::new();
    for (colour, (relation, &tip)) in (1..).zip(relations.iter().zip(tips)) {
        if relation.ahead > 0 && relation.behind > 0 {
            let base = newest_shared(&painted, colour)
                .map_or(graph.objects.empty_tree(), |base| base.commit.tree);
            let tree = graph.commit(tip)?.tree;
            sides.push(Side {
                colour,
                tip,
                tree,
                base,
                changes: graph.objects.diff(base, tree)?,
            });
        }
    }
    let edits = trunk_edits(graph, &painted, &sides)?;
    for side in &sides {
        relations[side.colour - 1].landed = side.was_held(graph, trunk, &painted, &edits)?;
    }
    Ok(relations)
}

/// A branch that has commits of its own, beside a trunk that has too.
struct Side {
    colour: usize,
    tip: Id,
    tree: Id,
    /// The tree of its merge base.
    base: Id,
    /// From there to its tip.
    changes: Vec<Change>,
}

/// For each path that a side changed, the trunk's commits that changed it too.
type Edits<'a> = HashMap<BString, Vec<&'a Painted>>;

fn trunk_edits<'a>(
    graph: &mut Graph,
    painted: &'a [Painted],
    sides: &[Side],
) -> Reading<Edits<'a>> {
    let mut wanted = HashSet::<&[u8]>::new();
    for path in sides
        .iter()
        .flat_map(|side| &side.changes)
        .map(|change| change.path.as_slice())
    {
        wanted.extend(
            path.find_iter("/")
                .map(|slash| &path[..=slash])
                .chain([path]),
        );
    }
    let mut edits = Edits::new();
    let unshared = |commit: &&Painted| {
        commit.colours[TRUNK] && sides.iter().any(|side| !commit.colours[side.colour])
    };
    for commit in painted.iter().filter(unshared) {
        let before = graph.tree_before(&commit.commit)?;
        for change in graph
            .objects
            .diff_where(before, commit.commit.tree, &|path| wanted.contains(path))?
        {
            edits.entry(change.path).or_default().push(commit);
        }
    }
    Ok(edits)
}

/// Every version that a path had on a branch.
struct Lineage {
    earlier: BTreeSet<Option<Version>>,
    last: Option<Version>,
    /// Its version at the merge base, and the other ones of the trunk that the branch was once based on.
    base: Option<Version>,
    older_bases: BTreeSet<Version>,
}

impl Side {
    fn was_held(
        &self,
        graph: &mut Graph,
        trunk: &[Id],
        painted: &[Painted],
        edits: &Edits,
    ) -> Reading<bool> {
        // The cheap test: the trunk must have touched every file that the branch did.
        let mut candidates = BTreeMap::new();
        for change in &self.changes {
            let commits = edits.get(&change.path).into_iter().flatten();
            let mut commits = commits
                .filter(|commit| !commit.colours[self.colour])
                .peekable();
            if commits.peek().is_none() {
                return Ok(false);
            }
            candidates.extend(commits.map(|commit| ((commit.commit.seconds, commit.id), *commit)));
        }

        let own: Vec<_> = painted
            .iter()
            .filter(|commit| commit.colours[self.colour] && !commit.colours[TRUNK])
            .collect();
        let mut candidates: Vec<_> = candidates.into_values().collect();
        // A tip that returns to an earlier state would match the trunk's copy of that state, from before it was left.
        if own
            .iter()
            .any(|commit| commit.id != self.tip && commit.commit.tree == self.tree)
        {
            let tip = graph.commit(self.tip)?;
            if graph.tree_before(&tip)? == self.tree {
                return Ok(false);
            }
            candidates = newest_shared(painted, TRUNK).into_iter().collect();
        }
        let lineages = self.lineages(graph, &own)?;
        for candidate in candidates {
            let trees = [graph.tree_before(&candidate.commit)?, candidate.commit.tree];
            if holds(&graph.objects, trees, &lineages)?
                && self.is_late_enough(graph, candidate.id, trunk)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A commit from before the trunk merged the branch would seem to hold a later commit that undoes part of it.
    fn is_late_enough(&self, graph: &mut Graph, commit: Id, trunk: &[Id]) -> Reading<bool> {
        let lacking = graph.range(self.tip, &[commit])?.len();
        for &tip in trunk {
            if graph.range(commit, &[tip])?.is_empty()
                && graph.range(self.tip, &[tip])?.len() == lacking
            {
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
            versions
                .entry(change.path)
                .or_default()
                .extend([change.before, change.after]);
        }
        let ids: HashSet<_> = own.iter().map(|commit| commit.id).collect();
        let forks = own
            .iter()
            .flat_map(|commit| &commit.commit.parents)
            .filter(|parent| !ids.contains(*parent));
        let forks = forks
            .map(|&fork| Ok(graph.commit(fork)?.tree))
            .collect::<Reading<BTreeSet<_>>>()?;
        let lineage = |(path, earlier): (BString, _)| {
            let version = |tree| graph.objects.version(tree, &path);
            let (last, base) = (version(self.tree)?, version(self.base)?);
            let older = forks
                .iter()
                .map(|&fork| Ok(version(fork)?.filter(|&older| Some(older) != base)));
            let older_bases = older
                .filter_map(Result::transpose)
                .collect::<Reading<_>>()?;
            Ok((
                path,
                Lineage {
                    earlier,
                    last,
                    base,
                    older_bases,
                },
            ))
        };
        versions.into_iter().map(lineage).collect()
    }
}

/// A tree holds a branch if replaying the branch onto it, from any of its commits, changes nothing. From the merge
/// base alone, a line or a file that was added and later deleted would not show.
/// It takes the trees before and after one commit of the trunk.
fn holds(
    objects: &Objects,
    [parent, tree]: [Id; 2],
    lineages: &BTreeMap<BString, Lineage>,
) -> Reading<bool> {
    for (path, lineage) in lineages {
        let held = objects.version(tree, path)?;
        for &from in &lineage.earlier {
            if !objects.replays([from, lineage.last], held, held)?
                && !lineage.is_held_if_updated(objects, from, held)?
            {
                let squash = [objects.version(parent, path)?, held];
                if objects.is_same_edit_past_conflict([lineage.base, lineage.last], squash) {
                    break;
                }
                return Ok(false);
            }
        }
    }
    Ok(true)
}

impl Lineage {
    /// A version from before the branch merged the trunk also differs by the trunk's edits, which the trunk may have
    /// rewritten since. This brings it up to the merge base first.
    fn is_held_if_updated(
        &self,
        objects: &Objects,
        from: Option<Version>,
        held: Option<Version>,
    ) -> Reading<bool> {
        let (Some(from), Some(base), Some(last), Some(held)) = (from, self.base, self.last, held)
        else {
            return Ok(false);
        };
        let same_kind = |older: &&Version| {
            [from, base, last, held]
                .iter()
                .all(|it| it.kind == older.kind)
        };
        for &older in self
            .older_bases
            .iter()
            .filter(|older| older.is_file())
            .filter(same_kind)
        {
            let [older, from, base, last, held] =
                [older, from, base, last, held].map(|it| objects.blob(it.id, "a file"));
            let (last, held) = (last?, held?);
            let replayed = merge_text([&older?, &base?], &from?)
                .and_then(|from| merge_text([&from, &last], &held));
            if replayed == Some(held) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
