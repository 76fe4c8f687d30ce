//! Which of the changes since the start came from the trunk, and which are the task's. HEAD's reflog tells.

use std::collections::{BTreeMap, BTreeSet};

use gix::bstr::BString;

use super::arrival::{Arrival, Difference};
use super::graph::Graph;
use super::objects::{Change, Objects, Version};
use super::{Id, Repo, Step, Trunk};
use crate::model::{Reading, Time};

/// The committed history between the start and HEAD.
pub struct Provenance {
    /// From the start commit to HEAD.
    pub(super) committed: BTreeMap<BString, Change>,
    arrivals: Vec<Arrival>,
    own: OwnChanges,
}

/// What the task's commits did to each path. It stays the task's own after they land.
type OwnChanges = BTreeMap<BString, Vec<Change>>;

/// A place in HEAD's reflog. Its dates are whole seconds, and much can happen in one.
#[derive(Clone, Copy)]
pub struct Moment {
    pub at: Time,
    /// How many steps that are dated `at` or later came before.
    pub steps_before: usize,
}

impl Repo {
    /// How many steps of HEAD are dated `at` or later.
    pub fn steps_from(&self, at: Time) -> Reading<usize> {
        Ok(self
            .reflog("HEAD")?
            .iter()
            .filter(|step| step.seconds >= at.timestamp())
            .count())
    }

    pub fn provenance(
        &self,
        start: Option<Id>,
        at: Option<Moment>,
        head: Option<Id>,
        trunk: Option<&Trunk>,
    ) -> Reading<Provenance> {
        // In a stopped rebase, the files are based on another commit than the branch's tip.
        let head = self.checked_out()?.or(head);
        let mut graph = self.graph()?;
        let objects = &graph.objects;
        let committed = objects.diff(objects.tree_of(start)?, objects.tree_of(head)?)?;
        let committed = committed
            .into_iter()
            .map(|change| (change.path.clone(), change))
            .collect();
        let mut provenance = Provenance {
            committed,
            arrivals: Vec::new(),
            own: OwnChanges::new(),
        };
        if let (Some(start), Some(at), Some(head), Some(trunk)) = (start, at, head, trunk) {
            // Where history cannot be traced, nothing is put down to the trunk and every change counts.
            (provenance.arrivals, provenance.own) = self
                .trace(&mut graph, start, at, head, trunk)
                .unwrap_or_default();
        }
        Ok(provenance)
    }

    fn trace(
        &self,
        graph: &mut Graph,
        start: Id,
        at: Moment,
        head: Id,
        trunk: &Trunk,
    ) -> Reading<(Vec<Arrival>, OwnChanges)> {
        let merging = self.tip("MERGE_HEAD")?;
        if head == start && merging.is_none() {
            return Ok(Default::default());
        }
        let log = self.reflog("HEAD")?;
        let steps = steps_since(&log, start, at, head);
        // A merge that had a conflict is logged only as the commit that ends it.
        let brings_nothing = |step: &Step| step.is_commit() && step.action() != "commit (merge)";
        if steps.iter().all(brings_nothing) && merging.is_none() {
            return Ok(Default::default());
        }

        let timeline = Timeline::read(self, trunk, steps)?;
        // The trees before and after each of the task's commits, oldest first.
        let (mut own, mut seen) = (Vec::new(), BTreeSet::new());
        let mut received = Vec::new();
        for step in steps.iter().filter(|step| !is_rebased_copy(step)) {
            let held = timeline.held_at(graph, step, merges_other_branch(self, step, trunk))?;
            match (step.action(), step.old) {
                // To look at another branch is not to merge it.
                ("checkout", _) => {}
                ("commit (amend)", Some(old)) => {
                    seen.insert(step.new);
                    own.push((graph.commit(old)?.tree, graph.commit(step.new)?.tree));
                }
                _ => {
                    let hidden: Vec<Id> = held
                        .iter()
                        .copied()
                        .chain(step.old)
                        .chain([start])
                        .collect();
                    for id in graph.range(step.new, &hidden)?.into_iter().rev() {
                        let commit = graph.commit(id)?;
                        if commit.parents.len() <= 1 && seen.insert(id) {
                            own.push((graph.tree_before(graph.node(id))?, commit.tree));
                        }
                    }
                }
            }
            if !step.is_commit() || graph.commit(step.new)?.parents.len() > 1 {
                received.extend(graph.merge_base(step.new, &held)?);
            }
        }

        let mut arrived = vec![graph.merge_base(head, &received)?];
        if let Some(merging) = merging {
            arrived.push(graph.merge_base(merging, &trunk.tips())?);
        }
        let mut arrivals = Vec::new();
        for commit in arrived.into_iter().flatten() {
            let base = graph.merge_base(start, &[commit])?;
            let (objects, tree) = (&graph.objects, graph.objects.tree_of(Some(commit))?);
            let (base, start) = (objects.tree_of(base)?, objects.tree_of(Some(start))?);
            arrivals.push(Arrival::new(objects, base, start, tree)?);
        }
        let mut changes = OwnChanges::new();
        for (before, after) in own {
            for change in graph.objects.diff(before, after)? {
                changes.entry(change.path.clone()).or_default().push(change);
            }
        }
        Ok((arrivals, changes))
    }
}

impl Provenance {
    /// Whether the trunk's changes alone explain how a file got from `then` to `now`.
    pub(super) fn is_from_trunk(
        &self,
        objects: &Objects,
        path: &BString,
        then: Option<Version>,
        now: Option<Version>,
        read_now: &dyn Fn() -> Option<Vec<u8>>,
    ) -> Reading<bool> {
        let committed = self.committed.get(path);
        let difference = Difference {
            path,
            then,
            now,
            is_committed: committed.is_some_and(|change| change.after == now),
            own_changes: self.own_changes(path),
            read_now,
        };
        for arrival in &self.arrivals {
            if arrival.explains(objects, &difference)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether something that came from the trunk changed a file.
    pub(super) fn trunk_changed(&self, objects: &Objects, path: &BString) -> Reading<bool> {
        for arrival in &self.arrivals {
            let [before, after] = arrival.edit(objects, path)?;
            if before != after {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The trunk's versions of a file that came here. The task's own changes may have landed in them.
    pub(super) fn trunk_versions(
        &self,
        objects: &Objects,
        path: &BString,
    ) -> Reading<Vec<Version>> {
        let mut versions = Vec::new();
        for arrival in &self.arrivals {
            let [_, on_trunk] = arrival.edit(objects, path)?;
            versions.extend(on_trunk);
        }
        Ok(versions)
    }

    pub(super) fn last_arrival(&self) -> Option<&Arrival> {
        self.arrivals.last()
    }

    pub(super) fn own_changes(&self, path: &BString) -> &[Change] {
        self.own.get(path).map_or(&[], Vec::as_slice)
    }
}

/// The steps since HEAD stood at the start commit; none if the log does not reach back that far.
/// A date can be forged, so it only serves to choose among several visits to that commit.
fn steps_since(log: &[Step], start: Id, moment: Moment, head: Id) -> &[Step] {
    let departs = |place: &usize| log[*place].old == Some(start);
    let recent = (0..log.len()).filter(|&place| log[place].seconds >= moment.at.timestamp());
    let backdated = || (0..log.len()).rfind(departs).filter(|_| head != start);
    recent
        .skip(moment.steps_before)
        .find(departs)
        .or_else(backdated)
        .map_or(&[], |place| &log[place..])
}

/// A rebase copies commits, whose originals are in the log already if they are the task's.
fn is_rebased_copy(step: &Step) -> bool {
    [
        "(pick)",
        "(continue)",
        "(reword)",
        "(edit)",
        "(squash)",
        "(fixup)",
        "(finish)",
    ]
    .iter()
    .any(|kind| step.action().ends_with(kind))
}

/// Each value that the trunk's refs have had, oldest first, with the time that it was set.
struct Timeline(Vec<Vec<(i64, Id)>>);

impl Timeline {
    /// With the trunk checked out, each of `steps` moves it too. That does not show that anything came from it.
    fn read(repo: &Repo, trunk: &Trunk, steps: &[Step]) -> Reading<Self> {
        let is_echo = |entry: &Step| {
            let same = |step: &Step| step.new == entry.new && step.action() == entry.action();
            !entry.message.starts_with("pull") && steps.iter().any(same)
        };
        let values = |found: &super::Ref| {
            let (mut values, mut last, mut since) = (Vec::new(), None, i64::MIN);
            // git does not log every move, as in a bare repository. Such a one is dated as early as it can have been.
            for entry in repo.reflog(&found.name)? {
                values.extend(
                    entry
                        .old
                        .filter(|_| entry.old != last)
                        .map(|unlogged| (since, unlogged)),
                );
                values.extend((!is_echo(&entry)).then_some((entry.seconds, entry.new)));
                (last, since) = (Some(entry.new), entry.seconds);
            }
            values.extend((last != Some(found.tip)).then_some((since, found.tip)));
            Ok(values)
        };
        trunk
            .refs
            .iter()
            .map(values)
            .collect::<Reading<_>>()
            .map(Self)
    }

    /// Where the trunk stood when a step was taken. Within one second the dates do not tell whether a commit was made
    /// here and then landed, or landed and then came here, so the kind of step decides.
    fn held_at(&self, graph: &mut Graph, step: &Step, merges_other: bool) -> Reading<Vec<Id>> {
        let own = match graph.commit(step.new)?.parents[..] {
            [_, merged] if merges_other && !step.message.ends_with("Fast-forward") => Some(merged),
            _ if step.is_commit() || step.message.contains(": Merge made by") => Some(step.new),
            _ => merges_other.then_some(step.new),
        };
        let mut held = Vec::new();
        for values in &self.0 {
            for &(_, value) in values
                .iter()
                .rev()
                .filter(|(seconds, _)| *seconds <= step.seconds)
            {
                if own.map_or(Ok(true), |own| {
                    graph.range(own, &[value]).map(|beyond| !beyond.is_empty())
                })? {
                    held.push(value);
                    break;
                }
            }
        }
        Ok(held)
    }
}

/// Whether a step is `merge <branch>`, `pull <remote> <branch>` or `pull <URL>` for something else than the trunk.
fn merges_other_branch(repo: &Repo, step: &Step, trunk: &Trunk) -> bool {
    let words: Vec<_> = step
        .action()
        .split_whitespace()
        .filter(|word| !word.starts_with(['-', '(']))
        .collect();
    let names = match words.as_slice() {
        ["pull", source] => return source.contains(['/', ':']),
        ["merge", names @ ..] | ["pull", _, names @ ..] => names,
        _ => return false,
    };
    // `FETCH_HEAD`, `@{u}`, a bare hash and a tag may be either, and are left to the dates.
    let is_unnamed =
        |name: &str| name == "FETCH_HEAD" || name.contains("@{") || Repo::id(name).is_ok();
    let is_tag = |name: &str| matches!(repo.tip(&format!("refs/tags/{name}")), Ok(Some(_)));
    names
        .iter()
        .any(|name| !(trunk.is_named(name) || is_unnamed(name) || is_tag(name)))
}
