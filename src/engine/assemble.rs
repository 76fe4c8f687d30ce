//! Adds up the parts that have been read to the state that front ends show.

use std::path::Path;
use std::sync::Arc;

use super::core::Site;
use super::coverage::Coverage;
use super::read::{Place, Records, part_of};
use super::slots::{CheckoutParts, CheckoutSlot};
use super::{Agents, Others, merges};
use crate::engine::jobs::Part;
use crate::judge::{self, CHECKS, Checklist};
use crate::model::{
    ChangeSize, CheckId, CheckResult, CheckoutState, Load, RepoState, Rules, TaskRecord, Time,
};
use crate::sync::locked;

impl Site<'_> {
    pub fn assemble(&self) -> Arc<RepoState> {
        let (repo, query) = (self.repo, &self.core.query);
        let (mut listed, mut branches, mut worktrees) = {
            let parts = locked(&repo.parts);
            (
                parts.listed.clone(),
                parts.branches.clone(),
                parts.worktrees.clone(),
            )
        };
        let slots = repo.checkouts();
        let polling = self
            .core
            .coverage
            .as_deref()
            .filter(|it| it.polls_anything());
        let checkouts: Vec<_> = slots
            .iter()
            .filter_map(|it| self.state_of(it, polling))
            .collect();
        let opened = checkouts.iter().find(|it| it.id == repo.opened.id);
        let opened = Arc::clone(opened.expect("the opened checkout's records are read first"));

        if query.others == Others::Skip {
            listed = Load::NotAsked;
        } else if checkouts.len() < slots.len() {
            listed = Load::Pending;
        }
        if !query.panes {
            (branches, worktrees) = (Load::NotAsked, Load::NotAsked);
        }
        let (backlog, new_pulls) = match &locked(&repo.reference().parts).forge {
            _ if !query.panes => (Load::NotAsked, None),
            Some(forge) => (forge.backlog.clone(), forge.new_pulls.clone()),
            None => (Load::Pending, None),
        };
        let warning = polling.and_then(|coverage| coverage.warning(&slots));
        Arc::new(RepoState {
            common: Arc::clone(&repo.common),
            name: self.name(&slots),
            opened,
            checkouts,
            listed,
            branches,
            worktrees,
            backlog,
            new_pulls,
            warnings: warning.into_iter().collect(),
        })
    }

    fn name(&self, slots: &[Arc<CheckoutSlot>]) -> String {
        let common = &*self.repo.common;
        let first = slots.first().map(|slot| slot.place());
        let folder = match &first {
            Some(Place::Registered(worktree)) if !worktree.linked => &worktree.path,
            _ if is_hidden(common) => common.parent().unwrap_or(common),
            _ => common,
        };
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        name.trim_end_matches(".git").to_owned()
    }

    /// `None` until its records are read. `polling` is the coverage, if it leaves anything to polling.
    fn state_of(
        &self,
        slot: &CheckoutSlot,
        polling: Option<&Coverage>,
    ) -> Option<Arc<CheckoutState>> {
        let is_polled = polling.is_some_and(|it| it.is_blind() || it.is_polled(&slot.id));
        let mut parts = locked(&slot.parts);
        let polled_at = parts.swept_at.filter(|_| is_polled);
        let known = parts.state.as_ref().filter(|it| it.polled_at == polled_at);
        if known.is_none() || !parts.state_is_current {
            let state = self.add_up(slot, &parts, parts.records.as_ref()?, polled_at);
            parts.state = Some(Arc::new(state));
            parts.state_is_current = true;
        }
        parts.state.clone()
    }

    fn add_up(
        &self,
        slot: &CheckoutSlot,
        parts: &CheckoutParts,
        records: &Records,
        polled_at: Option<Time>,
    ) -> CheckoutState {
        let (is_judged, query) = (self.is_judged(slot), &self.core.query);
        let (is_shown, is_measured) = (is_judged && query.panes, is_judged && query.sizes());
        let reads_agents = query.agents != Agents::Skip;
        let (frame, files, refs) = (&parts.frame, &parts.files, &parts.refs);
        let checks = if is_judged {
            checks(parts, records)
        } else {
            Vec::new()
        };
        let mut state = CheckoutState {
            id: slot.id.clone(),
            gone: records.gone,
            locked: records.locked,
            head: records.head.clone(),
            task: records.task.clone(),
            questions: records.questions.clone(),
            crew: from_part(reads_agents, &parts.crew, |it| it.clone().into()),
            went_on: records.went_on,
            operation: from_part(is_shown, frame, |it| it.operation.clone()),
            start: from_part(is_judged, frame, |it| it.start.clone()),
            verify_command: from_part(is_shown, frame, |it| it.verify_command.clone()),
            has_own_command: frame.as_ref().is_some_and(|frame| frame.has_own_command),
            last_run: frame.as_ref().and_then(|frame| frame.last_run.clone()),
            blocking: judge::blocking(&checks, &records.task),
            awaited_finish: records.awaited_finish.clone(),
            checks,
            pending: if is_judged {
                self.pending(parts)
            } else {
                Vec::new()
            },
            dirty: match &parts.dirty {
                Some(dirty) => dirty.clone().into(),
                None => from_part(is_shown, files, |it| it.dirty.clone()),
            },
            relation: from_part(is_shown, refs, |it| it.relation.clone()),
            own_work: from_part(is_shown, refs, |it| it.own_work.clone()),
            size: from_part(is_measured, files, |it| it.size.clone()),
            trunk_merge: match is_shown {
                true => merges::trunk_merge(parts),
                false => Load::NotAsked,
            },
            sibling_conflicts: match query.merges_siblings() {
                true => merges::sibling_conflicts(parts),
                false => Load::NotAsked,
            },
            merged_on_forge: parts.forge.as_ref().and_then(|it| it.merged_on_forge),
            summary: None,
            active_at: files
                .as_ref()
                .and_then(|it| it.active_at.filter(|_| is_measured)),
            polled_at,
            warnings: task_warning(records).into_iter().collect(),
        };
        state.size = with_commits(&state);
        // The agent may have mended it since, or gone on to other work.
        if is_judged && state.pending.is_empty() && !judge::waits_only_for_person(&state.checks) {
            state.awaited_finish = None;
        }
        if query.panes {
            judge::advise_on_integrating(&mut state);
            state.summary = judge::state(&state);
        }
        // Just after a commit one part may be newer than the other, and the two add up to nonsense.
        if let (Some(files), Some(refs), Some(before)) = (files, refs, &parts.state)
            && files.head != refs.head
            && state.crew == before.crew
        {
            state.summary.clone_from(&before.summary);
        }
        state
    }

    fn pending(&self, parts: &CheckoutParts) -> Vec<CheckId> {
        let (rules, selection) = (&Rules::default(), &self.core.query.checks);
        let checklist = Checklist::new(rules, selection);
        let unread = checklist.asked().filter(|check| match part_of(check) {
            Part::Files => parts.files.is_none(),
            Part::Refs => parts.refs.is_none(),
            Part::Forge => parts.forge.is_none(),
            _ => false,
        });
        unread.map(|check| check.id.clone()).collect()
    }
}

/// A part that another engine has read may hold more than this one's query asks for.
fn from_part<P, T>(is_asked: bool, part: &Option<P>, take: fn(&P) -> Load<T>) -> Load<T> {
    match part {
        _ if !is_asked => Load::NotAsked,
        Some(part) => take(part),
        None => Load::Pending,
    }
}

fn checks(parts: &CheckoutParts, records: &Records) -> Vec<CheckResult> {
    let mut checks = records.checks.clone();
    checks.extend(parts.files.iter().flat_map(|part| part.checks.clone()));
    checks.extend(parts.refs.iter().flat_map(|part| part.checks.clone()));
    checks.extend(parts.forge.iter().flat_map(|part| part.checks.clone()));
    checks.extend(parts.frame.iter().flat_map(|part| part.gates.clone()));
    let place_in_table = |check: &CheckResult| CHECKS.iter().position(|row| row.id == check.id);
    checks.sort_by_key(|check| place_in_table(check).unwrap_or(CHECKS.len()));
    checks
}

/// The files tell the lines of a change, and the refs its commits.
fn with_commits(state: &CheckoutState) -> Load<ChangeSize> {
    match &state.size {
        Load::Ready(size) => state.relation.map(|relation| ChangeSize {
            commits: relation.map_or(0, |relation| relation.ahead),
            ..*size
        }),
        unread => unread.clone(),
    }
}

fn task_warning(records: &Records) -> Option<String> {
    match &records.task {
        Ok(TaskRecord::Unusable(why)) => Some(why.clone()),
        Ok(_) => None,
        Err(why) => Some(why.to_string()),
    }
}

fn is_hidden(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default();
    name.as_encoded_bytes().starts_with(b".")
}
