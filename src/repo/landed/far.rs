//! Where a branch that is far behind may have landed, found without reading every commit since.
//!
//! The search goes up the trunk's first parents. At each stop some file lacks the branch's work, and
//! it leaps to the next commit in which that file comes nearer. It probes in ever longer strides and
//! then bisects, so it can miss work of which nothing was left a stride later.

use gix::bstr::BString;

use super::trial::{Outcome, Trial};
use super::{NEAR, Side};
use crate::model::Reading;
use crate::repo::Id;
use crate::repo::graph::{Graph, Painted};
use crate::repo::objects::{Objects, Version};

/// A branch may arrive one commit at a time. So many more stops are made for other people's edits.
const SPARE_STOPS: usize = 16;

pub struct Mainlines<'a> {
    /// The first parents of each of the trunk's tips, oldest first.
    lines: Vec<Vec<&'a Painted>>,
    painted: &'a [Painted],
}

impl<'a> Mainlines<'a> {
    pub fn of(graph: &Graph, painted: &'a [Painted], trunk: &[Id]) -> Self {
        let first_parent = |child: &&Painted| Some(&painted[child.first_parent?]);
        let mut lines: Vec<Vec<&Painted>> = Vec::new();
        for tip in trunk.iter().map(|&tip| graph.node(tip)) {
            if !lines.iter().flatten().any(|commit| commit.node == tip) {
                let newest = painted.iter().find(|commit| commit.node == tip);
                let mut line = Vec::from_iter(std::iter::successors(newest, first_parent));
                line.reverse();
                lines.push(line);
            }
        }
        Self { lines, painted }
    }

    /// Whether it finds a commit at which the trial passes.
    pub fn search(&self, graph: &mut Graph, trial: &mut Trial) -> Reading<bool> {
        // Any commit would hold a branch that changes nothing.
        if trial.side.changes.is_empty() {
            return Ok(false);
        }
        let finished = graph.commit(trial.side.tip)?.seconds;
        for line in &self.lines {
            let commits = &line[line.partition_point(|commit| !trial.side.lacks(commit))..];
            let likeliest = commits.partition_point(|it| it.seconds < finished);
            if (Line { commits, likeliest }).search(graph, trial)? {
                return Ok(true);
            }
        }
        // A topic that edits a file which the mainline had moved leaves no trace under the old name.
        if !self.has_lost_a_file(graph, trial.side)? {
            return Ok(false);
        }
        let is_later = |it: &&Painted| trial.side.lacks(it) && it.seconds >= finished;
        let mut later: Vec<_> = self.painted.iter().filter(is_later).collect();
        later.sort_by_key(|it| it.seconds);
        let soonest = Vec::from_iter(later.iter().take(NEAR).map(|it| graph.id(it.node)));
        trial.passes_at_any(graph, soonest)
    }

    /// Whether a file that the branch edits is no longer on the trunk.
    fn has_lost_a_file(&self, graph: &mut Graph, side: &Side) -> Reading<bool> {
        let edits = side.changes.iter();
        for edit in edits.filter(|it| it.before.is_some() && it.after.is_some()) {
            for newest in self.lines.iter().filter_map(|line| line.last()) {
                let tree = graph.tree(newest.node)?;
                if graph.objects.version(tree, &edit.path)?.is_none() {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}

/// The part of a mainline that the branch lacks.
struct Line<'a> {
    commits: &'a [&'a Painted],
    /// The first place after the branch's last commit. A wrong clock only makes strides longer.
    likeliest: usize,
}

impl Line<'_> {
    fn search(&self, graph: &mut Graph, trial: &mut Trial) -> Reading<bool> {
        let mut place = 0;
        for _ in 0..trial.side.own.len() + SPARE_STOPS {
            let Some(stop) = self.commits.get(place) else {
                break;
            };
            let stop = graph.id(stop.node);
            place = match trial.at(graph, stop)? {
                Outcome::Passed => return Ok(true),
                Outcome::TooEarly => place + 1,
                Outcome::Lacks(path, version) => {
                    let topic = merged_by(graph, stop)?;
                    if trial.passes_at_any(graph, topic)? {
                        return Ok(true);
                    }
                    let lack = Lack::of(&graph.objects, trial, path, version)?;
                    self.next_stop(place, |commit| {
                        let tree = graph.tree(commit.node)?;
                        lack.is_eased(&graph.objects, trial, tree)
                    })?
                }
            };
        }
        let newest = self.commits.last().map(|newest| graph.id(newest.node));
        trial.passes_at_any(graph, newest)
    }

    /// The first place after `from` whose commit fits, or else the length of the line.
    fn next_stop(
        &self,
        from: usize,
        mut fits: impl FnMut(&Painted) -> Reading<bool>,
    ) -> Reading<usize> {
        let last = self.commits.len() - 1;
        let (mut before, mut after) = (from, from);
        while after == from || !fits(self.commits[after])? {
            if after == last {
                return Ok(self.commits.len());
            }
            let distance = (after - from).min(after.abs_diff(self.likeliest));
            (before, after) = (after, last.min(after + (distance / 2).max(1)));
        }
        while after - before > 1 {
            let middle = before.midpoint(after);
            if fits(self.commits[middle])? {
                after = middle;
            } else {
                before = middle;
            }
        }
        Ok(after)
    }
}

/// What a merge brought in. Its topic may have held the work and then changed it.
fn merged_by(graph: &mut Graph, commit: Id) -> Reading<Vec<Id>> {
    let mut topic = Vec::new();
    if let [first, others @ ..] = &graph.commit(commit)?.parents[..] {
        for &other in others {
            topic.extend(graph.range(other, &[*first])?);
        }
    }
    Ok(topic)
}

/// A file that does not hold the branch's work.
struct Lack {
    path: BString,
    version: Option<Version>,
    /// How many of the branch's traces it does not show.
    distance: usize,
}

impl Lack {
    fn of(
        objects: &Objects,
        trial: &mut Trial,
        path: BString,
        version: Option<Version>,
    ) -> Reading<Self> {
        let found = trial.traces_in(objects, &path, version)?;
        Ok(Self {
            path,
            version,
            distance: found.map_or(0, |found| found.distance),
        })
    }

    /// Whether the file shows more traces in this tree. If it showed them all, any change will do.
    fn is_eased(&self, objects: &Objects, trial: &mut Trial, tree: Id) -> Reading<bool> {
        let version = objects.version(tree, &self.path)?;
        if version == self.version || self.distance == 0 {
            return Ok(version != self.version);
        }
        let found = trial.traces_in(objects, &self.path, version)?;
        Ok(found.is_some_and(|found| found.distance < self.distance))
    }
}
