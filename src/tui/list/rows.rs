//! Which rows each pane has, and in which order.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use chrono::NaiveTime;

use super::{Gone, Identity, Item, Work, folder_name};
use crate::model::{Age, Backlog, Part, Snapshot, Status};
use crate::tui::drafts::Drafts;
use crate::tui::state::read;

/// This checkout's first, then the longest wait, then the drafts that belong to none of them.
pub fn questions<'a>(
    snapshot: &'a Snapshot,
    drafts: &'a Drafts,
    answered: &HashSet<Identity>,
) -> Vec<Item<'a>> {
    let mut items = Vec::from_iter(unread(&snapshot.others));
    for checkout in snapshot.checkouts() {
        match &checkout.questions {
            Ok(questions) => {
                items.extend(
                    questions
                        .open()
                        .map(|question| Item::Question(checkout, question)),
                );
                items.extend(
                    questions
                        .malformed
                        .iter()
                        .map(|malformed| Item::Malformed(checkout, malformed)),
                );
            }
            Err(unread) => items.push(Item::Unread(unread)),
        }
    }
    items.retain(|item| answered.is_empty() || !answered.contains(&item.identity()));
    items.sort_by_cached_key(|item| {
        let elsewhere = item
            .checkout()
            .is_some_and(|path| path != snapshot.here.path);
        let Item::Question(_, question) = item else {
            return (elsewhere, true, None);
        };
        let day = || {
            question
                .asked_on
                .map(|day| day.and_time(NaiveTime::MIN).and_utc())
        };
        (elsewhere, false, question.asked_at.or_else(day))
    });
    let mut loose: Vec<_> = drafts
        .unsent()
        .map(|(subject, prose)| Item::Draft(subject, prose))
        .collect();
    loose.retain(|draft| !items.iter().any(|item| item.identity() == draft.identity()));
    items.extend(loose);
    items
}

/// What blocks a finish, then by need of attention. What is still being read comes before the passes.
pub fn done(snapshot: &Snapshot) -> Vec<Item<'_>> {
    let mut answers: Vec<_> = snapshot.done.iter().collect();
    answers.sort_by_key(|done| {
        (
            !snapshot.blocking.contains(&done.id),
            done.status,
            !done.gate,
        )
    });
    let (open, passed) =
        answers.split_at(answers.partition_point(|done| done.status != Status::Pass));
    let pending = snapshot.pending.iter().map(|id| Item::Pending(id));
    let warnings = snapshot
        .warnings
        .iter()
        .map(|warning| Item::Warning(warning));
    let [open, passed] = [open, passed].map(|answers| answers.iter().copied().map(Item::Done));
    open.chain(pending).chain(passed).chain(warnings).collect()
}

/// What is new, what is gone, the older worktrees, and last the older branches.
pub fn branches(snapshot: &Snapshot, open: bool) -> Vec<Item<'_>> {
    if snapshot.here.gone {
        return snapshot
            .checkouts()
            .filter(|checkout| !checkout.gone)
            .map(Item::Checkout)
            .collect();
    }
    let (branches, worktrees) = (read(&snapshot.branches), read(&snapshot.worktrees));
    let trees = worktrees.map_or(&[][..], |worktrees| &worktrees.all);
    let mut checked_out: HashMap<_, _> = trees
        .iter()
        .filter_map(|tree| Some((tree.branch.as_deref()?, None)))
        .collect();
    let (mut new, mut older) = (Vec::new(), Vec::new());
    for branch in branches.iter().flat_map(|branches| &branches.all) {
        let work = Work::new(snapshot, Some(branch), None);
        match checked_out.get_mut(branch.name.as_str()) {
            Some(place) => *place = Some(branch),
            None if branch.age == Age::New => new.push(work),
            None => older.push(work),
        }
    }
    let with_branch = trees.iter().map(|tree| {
        let branch = tree.branch.as_deref().and_then(|name| checked_out[name]);
        Work::new(snapshot, branch, Some(tree))
    });
    let (mut new_trees, mut older_trees): (Vec<_>, Vec<_>) =
        with_branch.partition(|work| work.is_new());
    for trees in [&mut new_trees, &mut older_trees] {
        trees.sort_by_key(|work| work.tree.is_none_or(|tree| tree.path != snapshot.here.path));
    }

    let mut items = Vec::from_iter(
        unread(&snapshot.branches)
            .into_iter()
            .chain(unread(&snapshot.worktrees)),
    );
    items.extend(new_trees.into_iter().chain(new).map(Item::Work));
    items.extend(gone(snapshot).into_iter().map(Item::Gone));
    items.extend(older_trees.into_iter().map(Item::Work));
    if !older.is_empty() {
        let removable = older
            .iter()
            .map(|work| work.relation().map(|_| usize::from(work.removable)))
            .sum();
        items.push(Item::Older {
            count: older.len(),
            removable,
            open,
        });
    }
    if open {
        items.extend(older.into_iter().map(Item::Work));
    }
    items
}

/// The census does not say which branch a worktree had, so the two share a row only where they share a name.
fn gone(snapshot: &Snapshot) -> Vec<Gone<'_>> {
    let mut trees = Vec::from_iter(
        read(&snapshot.worktrees)
            .iter()
            .flat_map(|trees| &trees.gone)
            .flatten(),
    );
    let mut gone = Vec::new();
    for branch in read(&snapshot.branches)
        .iter()
        .flat_map(|branches| &branches.gone)
        .flatten()
    {
        let namesake = trees
            .iter()
            .position(|tree| branch.rsplit('/').next() == Some(&folder_name(tree)));
        gone.push(Gone {
            branch: Some(branch),
            tree: namesake.map(|at| trees.remove(at).as_path()),
        });
    }
    gone.extend(trees.into_iter().map(|tree| Gone {
        branch: None,
        tree: Some(tree),
    }));
    gone
}

/// The youngest first, which puts those opened since the start on top.
pub fn backlog(snapshot: &Snapshot) -> Vec<Item<'_>> {
    let Some(Backlog::Observed(observation)) = read(&snapshot.backlog) else {
        return Vec::from_iter(unread(&snapshot.backlog));
    };
    let mut pulls: Vec<_> = observation.pulls.iter().collect();
    pulls.sort_by_key(|pull| Reverse((pull.created_at, pull.number)));
    pulls.into_iter().map(Item::Pull).collect()
}

fn unread<T>(part: &Part<T>) -> Option<Item<'_>> {
    part.as_ref()?.as_ref().err().map(Item::Unread)
}
