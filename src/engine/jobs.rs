//! The jobs of a reading. Each fills one part of a slot, and posts the jobs that depend on it.

use std::mem;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use chrono::Utc;

use super::core::Site;
use super::merges::{MergeBasis, Offer};
use super::queue::Urgency;
use super::read::{self, CheckContext, FileReader, FilesPart, ForgePart, Frame, RefsPart};
use super::slots::{CheckoutSlot, Stale};
use super::{Others, Query};
use crate::model::{CheckoutId, Questions, Reading, Unread};
use crate::store::Protection;
use crate::sync::locked;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Job {
    /// The repository's place among the sources.
    pub repo: usize,
    pub task: Task,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Task {
    /// Tries again to open a repository that was broken.
    Open,
    WatchGit,
    /// Finds the checkouts.
    List,
    /// Finds who runs in each of them.
    Agents,
    Branches,
    OlderBranches,
    TrunkMerges,
    SiblingMerges,
    Checkout(CheckoutId, Part),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// HEAD, the task and the questions. It is quick, so the inbox never waits.
    Records,
    /// What the next three start from.
    Context,
    Files,
    Refs,
    Forge,
    /// Only whether a checkout that is not judged has changes.
    Dirty,
}

impl Site<'_> {
    pub fn begin(&self) {
        if self.core.coverage.is_some() {
            self.read_first_records();
            return self.post(Task::WatchGit, Urgency::Now);
        }
        let opened = &self.repo.opened;
        if let Some(context) = opened.context() {
            self.adopt(opened, context, Stale::Everything, Urgency::Now);
        }
        self.post_part(opened, Part::Records, Urgency::Now);
        if self.core.query.others != Others::Skip {
            self.post(Task::List, Urgency::Now);
        } else {
            self.post_agents();
        }
    }

    /// For the first frame, which does not wait for the watches.
    pub fn read_first_records(&self) {
        let opened = &self.repo.opened;
        self.fill_records(opened, || opened.store.questions());
    }

    /// Says whether there is anything new to show.
    pub fn run(&self, task: &Task, urgency: Urgency) -> bool {
        match task {
            Task::Open => false,
            Task::WatchGit => self.watch_git_folders(),
            Task::List => self.list(),
            Task::Agents => self.agents(),
            Task::Branches => self.branches(),
            Task::OlderBranches => self.older_branches(),
            Task::TrunkMerges => self.trunk_merges(),
            Task::SiblingMerges => self.sibling_merges(),
            Task::Checkout(id, part) => match self.repo.checkout(id) {
                Some(checkout) => self.run_part(&checkout, *part, urgency),
                None => false,
            },
        }
    }

    fn run_part(&self, checkout: &Arc<CheckoutSlot>, part: Part, urgency: Urgency) -> bool {
        match part {
            Part::Records => self.records(checkout, urgency),
            Part::Context => self.context(checkout, urgency),
            Part::Files => self.files(checkout),
            Part::Refs => checkout.context().is_some_and(|context| {
                let part = RefsPart::read(&context, &self.core.query);
                checkout.fill(|parts| &mut parts.refs, part)
            }),
            Part::Forge => checkout.context().is_some_and(|context| {
                let shown = self.repo.reference().id == checkout.id;
                let part = ForgePart::read(&context, &self.core.query, shown);
                checkout.fill(|parts| &mut parts.forge, part)
            }),
            Part::Dirty => {
                let repo = read::open(&self.repo.facts(), &checkout.id, &checkout.place());
                let dirty = repo.and_then(|repo| repo.is_dirty());
                checkout.fill(|parts| &mut parts.dirty, dirty)
            }
        }
    }

    pub fn is_judged(&self, checkout: &CheckoutSlot) -> bool {
        self.core.query.others == Others::Judge || self.repo.is_opened(checkout)
    }

    pub fn watch_git_folders(&self) -> bool {
        // Whatever was written into a folder before its watch began is read now.
        if let Some(coverage) = &self.core.coverage
            && (coverage.cover_repository(self.repo) || self.repo.opened.context().is_none())
        {
            self.all_changed(Stale::Refs);
        }
        false
    }

    fn branches(&self) -> bool {
        let Some(context) = self.repo.reference().context() else {
            return false;
        };
        let context = context.as_deref().map_err(Unread::from);
        let branches = context.clone().and_then(read::branches_with_relations);
        let worktrees = context.and_then(CheckContext::worktrees);
        if self.core.wants_older_branches.load(Ordering::Relaxed) {
            self.post(Task::OlderBranches, Urgency::Later);
        }
        let mut parts = locked(&self.repo.parts);
        replace(&mut parts.branches, branches.map(Arc::new).into())
            | replace(&mut parts.worktrees, worktrees.map(Arc::new).into())
    }

    fn older_branches(&self) -> bool {
        if let Some(Ok(context)) = self.repo.reference().context()
            && read::learn_all_relations(&context)
        {
            self.post(Task::Branches, Urgency::Soon);
        }
        false
    }

    fn records(&self, checkout: &CheckoutSlot, urgency: Urgency) -> bool {
        let coverage = self.core.coverage.as_ref();
        let newly_watched = coverage.is_some_and(|it| it.cover_records(checkout));
        let changed = match coverage {
            Some(_) => self.show_and_protect_records(checkout),
            None => self.fill_records(checkout, || checkout.store.questions()),
        };
        if !self.is_judged(checkout) {
            return changed;
        }
        if newly_watched || checkout.context().is_none() {
            checkout.note_stale(Stale::Index);
        }
        if *locked(&checkout.stale) > Stale::Refs {
            let urgency = match urgency {
                Urgency::Now => Urgency::Now,
                Urgency::Soon | Urgency::Later => self.usual_urgency(checkout),
            };
            self.post_part(checkout, Part::Context, urgency);
        }
        changed
    }

    /// Whatever a person sees has to outlast `git clean`, but showing it need not wait for the disk.
    /// Says whether something new is still to be shown.
    fn show_and_protect_records(&self, checkout: &CheckoutSlot) -> bool {
        let mut protection = Protection::default();
        let mut changed = self.fill_records(checkout, || {
            let questions;
            (questions, protection) = checkout.store.protected_questions();
            questions
        });
        if protection.has_to_flush() && mem::take(&mut changed) {
            self.core.publish();
        }
        if let Err(error) = protection.complete() {
            tracing::debug!(%error, "the records have no safety copy");
        }
        changed
    }

    fn fill_records(
        &self,
        checkout: &CheckoutSlot,
        questions: impl FnOnce() -> Reading<Questions>,
    ) -> bool {
        let (facts, place, query) = (self.repo.facts(), checkout.place(), &self.core.query);
        let records = read::records(&facts, &checkout.store, &place, query, questions);
        checkout.fill(|parts| &mut parts.records, records)
    }

    fn context(&self, checkout: &CheckoutSlot, urgency: Urgency) -> bool {
        let stale = mem::take(&mut *locked(&checkout.stale));
        let facts = self.repo.facts();
        let mut query = self.core.query.clone();
        if !self.repo.is_opened(checkout) {
            (query.since, query.overlook) = (None, Vec::new());
        }
        let repo = read::open(&facts, &checkout.id, &checkout.place());
        let context = repo.map(|repo| {
            let store = checkout.store.clone();
            Arc::new(CheckContext::new(repo, store, query, facts))
        });
        self.adopt(checkout, context, stale, urgency)
    }

    /// Makes a context the checkout's own, and posts the jobs that start from it.
    fn adopt(
        &self,
        checkout: &CheckoutSlot,
        context: Reading<Arc<CheckContext>>,
        stale: Stale,
        urgency: Urgency,
    ) -> bool {
        let before = locked(&checkout.context).replace(context.clone());
        let same_work = match (&before, &context) {
            (Some(Ok(before)), Ok(now)) => before.is_same_work_as(now),
            _ => false,
        };
        if let Ok(context) = &context {
            checkout.fill(|parts| &mut parts.merge_basis, MergeBasis::of(context));
        }
        if stale > Stale::Refs || !same_work {
            let mut to_read = locked(&checkout.files_to_read);
            to_read.stale = stale.max(to_read.stale);
            to_read.context = Some(context.clone());
            self.post_part(checkout, Part::Files, urgency);
        }
        if self.core.query.panes && (context.is_err() || self.repo.reference().id == checkout.id) {
            self.post(Task::Branches, urgency.min(Urgency::Soon));
        }
        self.post_part(checkout, Part::Refs, urgency);
        self.post_part(checkout, Part::Forge, urgency);
        checkout.fill(|parts| &mut parts.frame, Frame::read(&context))
    }

    fn files(&self, checkout: &Arc<CheckoutSlot>) -> bool {
        let mut kept = locked(&checkout.file_reader);
        let to_read = mem::take(&mut *locked(&checkout.files_to_read));
        let mut matters = to_read.context.is_some() || to_read.stale == Stale::Everything;
        let context = match (to_read.context, &*kept) {
            (Some(Ok(context)), _) => context,
            (None, Some(reader)) => reader.context(),
            (None, None) => return false,
            (Some(Err(why)), _) => {
                *kept = None;
                self.offer(checkout, None);
                return fill_unanswered_files(checkout, &why, &self.core.query);
            }
        };

        let reader = match kept.take().filter(|_| to_read.stale < Stale::Everything) {
            Some(mut reader) => {
                matters |= reader.read_again(&to_read.paths);
                reader.in_context(context, to_read.stale)
            }
            None => {
                let coverage = self.core.coverage.as_ref();
                locked(&checkout.parts).settings = coverage.map(|_| context.repo.settings_digest());
                FileReader::new(context, coverage.map(|it| it.watch_for(checkout)))
            }
        };
        let reader = kept.insert(reader);
        if !matters {
            return false;
        }
        let part = reader.part();
        if self.core.query.panes {
            self.offer(checkout, Some(Offer::of(reader)));
        }
        let mut changed = false;
        if let Some(coverage) = &self.core.coverage {
            coverage.note_activity(&checkout.id, part.active_at);
            if to_read.stale == Stale::Everything {
                changed = checkout.fill(|parts| &mut parts.swept_at, Utc::now());
            }
        }
        changed | checkout.fill(|parts| &mut parts.files, part)
    }
}

fn fill_unanswered_files(checkout: &CheckoutSlot, why: &Unread, query: &Query) -> bool {
    checkout.fill(|parts| &mut parts.files, FilesPart::unanswered(why, query))
}

/// Says whether the value differs from the one that it replaces.
pub fn replace<T: PartialEq>(place: &mut T, value: T) -> bool {
    let differs = *place != value;
    if differs {
        *place = value;
    }
    differs
}
