//! The exact test: whether a version of a file holds all that a branch did to it.

use std::collections::{BTreeMap, BTreeSet};

use gix::bstr::BString;

use super::Side;
use crate::model::Reading;
use crate::repo::graph::Graph;
use crate::repo::objects::{Objects, Version, merge_text};

/// Every version that a path had on a branch.
pub struct Lineage {
    earlier: BTreeSet<Option<Version>>,
    last: Option<Version>,
    /// Its version at the merge base.
    base: Option<Version>,
    /// The trunk's other versions that the branch was once based on.
    older_bases: BTreeSet<Version>,
}

/// One for each path that any commit of the branch changed.
pub fn lineages(graph: &mut Graph, side: &Side) -> Reading<BTreeMap<BString, Lineage>> {
    let mut changes = side.changes.clone();
    for own in &side.own {
        let commit = graph.commit(graph.id(own.node))?;
        if commit.parents.len() <= 1 {
            let before = graph.tree_before(own.node)?;
            changes.extend(graph.objects.diff(before, commit.tree)?);
        }
    }
    let mut versions = BTreeMap::<BString, BTreeSet<_>>::new();
    for change in changes {
        let of_path = versions.entry(change.path).or_default();
        of_path.extend([change.before, change.after]);
    }
    let mut older_trees = BTreeSet::new();
    for fork in super::forks(graph, &side.own)? {
        older_trees.insert(graph.commit(fork)?.tree);
    }
    older_trees.remove(&side.base);

    let mut lineages = BTreeMap::new();
    for (path, earlier) in versions {
        let version = |tree| graph.objects.version(tree, &path);
        let (last, base) = (version(side.tree)?, version(side.base)?);
        let mut older_bases = BTreeSet::new();
        for &tree in &older_trees {
            older_bases.extend(version(tree)?.filter(|&older| Some(older) != base));
        }
        let lineage = Lineage {
            earlier,
            last,
            base,
            older_bases,
        };
        lineages.insert(path, lineage);
    }
    Ok(lineages)
}

impl Lineage {
    /// A version holds the branch's work if replaying the branch onto it, from any of its commits,
    /// changes nothing. From the merge base alone, a line or a file that was added and later deleted
    /// would not show.
    pub fn is_held_by(&self, objects: &Objects, held: Option<Version>) -> Reading<bool> {
        for &from in &self.earlier {
            if !objects.replays([from, self.last], held, held)?
                && !self.is_held_if_updated(objects, from, held)?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether a commit's edit of the file is the branch's, made where that had a conflict.
    pub fn is_squashed_past_conflict(&self, objects: &Objects, edit: [Option<Version>; 2]) -> bool {
        objects.is_same_edit_past_conflict([self.base, self.last], edit)
    }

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
