//! Tries one branch against commits of the trunk, and remembers what each version of a file showed.

use std::collections::{BTreeMap, HashMap};

use gix::bstr::BString;

use super::Side;
use super::lineage::{Lineage, lineages};
use super::traces::{Found, Traces};
use crate::model::Reading;
use crate::repo::Id;
use crate::repo::graph::Graph;
use crate::repo::objects::{Change, Objects, Version};

pub struct Trial<'a> {
    pub side: &'a Side<'a>,
    trunk: &'a [Id],
    /// Edits come first, since a new file is often moved or deleted soon, as a release note is.
    changes: Vec<&'a Change>,
    traces: HashMap<BString, Traces>,
    /// Read when a commit first passes the cheap test.
    lineages: Option<BTreeMap<BString, Lineage>>,
    replayed: HashMap<(BString, Option<Version>), bool>,
}

pub enum Outcome {
    Passed,
    /// This version of this path does not hold the branch's work.
    Lacks(BString, Option<Version>),
    /// It holds the changes, but is older than what the branch has of the trunk.
    TooEarly,
}

impl<'a> Trial<'a> {
    pub fn new(side: &'a Side<'a>, trunk: &'a [Id]) -> Self {
        let mut changes = Vec::from_iter(&side.changes);
        changes.sort_by_key(|change| (change.after.is_none(), change.before.is_none()));
        Self {
            side,
            trunk,
            changes,
            traces: HashMap::new(),
            lineages: None,
            replayed: HashMap::new(),
        }
    }

    pub fn passes_at_any(
        &mut self,
        graph: &mut Graph,
        commits: impl IntoIterator<Item = Id>,
    ) -> Reading<bool> {
        for commit in commits {
            if let Outcome::Passed = self.at(graph, commit)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn at(&mut self, graph: &mut Graph, commit: Id) -> Reading<Outcome> {
        let tree = graph.commit(commit)?.tree;
        if let Some((path, version)) = self.plainly_lacking(&graph.objects, tree)? {
            return Ok(Outcome::Lacks(path, version));
        }
        if let Some((path, version)) = self.not_replayed(graph, commit)? {
            return Ok(Outcome::Lacks(path, version));
        }
        if self.is_late_enough(graph, commit)? {
            Ok(Outcome::Passed)
        } else {
            Ok(Outcome::TooEarly)
        }
    }

    /// `None` for a path that the branch has put back as it was.
    pub fn traces_in(
        &mut self,
        objects: &Objects,
        path: &BString,
        version: Option<Version>,
    ) -> Reading<Option<Found>> {
        if !self.traces.contains_key(path)
            && let Some(change) = self.changes.iter().find(|change| change.path == *path)
        {
            let traces = Traces::of(objects, change);
            self.traces.insert(path.clone(), traces);
        }
        let traces = self.traces.get_mut(path);
        traces.map(|it| it.in_version(objects, version)).transpose()
    }

    fn plainly_lacking(
        &mut self,
        objects: &Objects,
        tree: Id,
    ) -> Reading<Option<(BString, Option<Version>)>> {
        for place in 0..self.changes.len() {
            let change = self.changes[place];
            let version = objects.version(tree, &change.path)?;
            if version == change.after {
                continue;
            }
            let lacks_lines = |found: Found| found.lacking_lines > 0;
            if version == change.before
                || (self.traces_in(objects, &change.path, version)?).is_some_and(lacks_lines)
            {
                return Ok(Some((change.path.clone(), version)));
            }
        }
        Ok(None)
    }

    fn not_replayed(
        &mut self,
        graph: &mut Graph,
        commit: Id,
    ) -> Reading<Option<(BString, Option<Version>)>> {
        let commit = graph.node(commit);
        let (tree_before, tree) = (graph.tree_before(commit)?, graph.tree(commit)?);
        let lineages = match &self.lineages {
            Some(lineages) => lineages,
            None => self.lineages.insert(lineages(graph, self.side)?),
        };
        for (path, lineage) in lineages {
            let version = graph.objects.version(tree, path)?;
            let file = (path.clone(), version);
            let is_held = match self.replayed.get(&file) {
                Some(&known) => known,
                None => lineage.is_held_by(&graph.objects, version)?,
            };
            self.replayed.insert(file.clone(), is_held);
            if is_held {
                continue;
            }
            let edit = [graph.objects.version(tree_before, path)?, version];
            if !lineage.is_squashed_past_conflict(&graph.objects, edit) {
                return Ok(Some(file));
            }
        }
        Ok(None)
    }

    /// A commit from before the trunk merged the branch would seem to hold a later commit that undoes
    /// part of it.
    fn is_late_enough(&self, graph: &mut Graph, commit: Id) -> Reading<bool> {
        let lacking = graph.range(self.side.tip, &[commit])?.len();
        if lacking == self.side.own.len() {
            return Ok(true);
        }
        if self.trunk.iter().all(|&tip| tip == self.trunk[0]) {
            return Ok(false);
        }
        // The trunk's local branch may have commits of the branch that its remote lacks.
        for &tip in self.trunk {
            if graph.range(commit, &[tip])?.is_empty()
                && graph.range(self.side.tip, &[tip])?.len() == lacking
            {
                return self.has_changed_every_file(graph, commit);
            }
        }
        Ok(false)
    }

    /// A remote that never had a commit would seem to hold the branch that undoes it.
    fn has_changed_every_file(&self, graph: &mut Graph, commit: Id) -> Reading<bool> {
        let fork = graph.merge_base(self.side.tip, &[commit])?;
        let (before, after) = (graph.objects.tree_of(fork)?, graph.commit(commit)?.tree);
        for Change { path, .. } in &self.changes {
            if graph.objects.version(before, path)? == graph.objects.version(after, path)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
