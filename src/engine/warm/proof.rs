//! The proof that what a live engine has read is what a cold reading would find.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use chrono::{TimeDelta, Utc};

use super::{PATIENCE, Refusal, Request};
use crate::engine::core::Site;
use crate::engine::jobs::{Part, Task};
use crate::engine::queue::Urgency;
use crate::engine::read::Place;
use crate::engine::slots::CheckoutSlot;
use crate::engine::{Others, Query};
use crate::repo::Repo;
use crate::sync::locked;
use crate::watch::tells_of_every_writer;

/// Some evidence gives an age in hours, which changes with no event.
const OLDEST_AGES: TimeDelta = TimeDelta::minutes(1);

impl Site<'_> {
    /// Waits until every change made before the request has been read, and gives the checkout that
    /// it asks about. The watcher is put to the test in `folder`.
    pub(super) fn prove_current(
        &self,
        request: &Request,
        folder: &Path,
    ) -> Result<Arc<CheckoutSlot>, Refusal> {
        let deadline = Instant::now() + PATIENCE;
        let coverage = self.core.coverage.as_ref().ok_or(Refusal::NotWatched)?;
        // A first reading takes as long here as in the command, which need not wait for both.
        self.find_read(request)?;

        self.renew_ages();
        if !coverage.has_told_all(folder, deadline) {
            return Err(Refusal::NotWatched);
        }
        if !self.finish(|task| is_needed(task, request), deadline) {
            return Err(Refusal::Behind);
        }

        let asked = self.find_read(request)?;
        let needs_files = request.query.panes || request.query.others == Others::Judge;
        for checkout in self.checkouts_for(&asked, &request.query)? {
            let is_watched =
                !(needs_files || checkout.id == asked.id) || coverage.watches_files(&checkout.id);
            let is_covered = is_watched
                && tells_of_every_writer(&checkout.id)
                && !checkout.store.has_linked_record();
            if !is_covered && !checkout.place().is_gone() {
                return Err(Refusal::NotWatched);
            }
        }
        if coverage.is_blind() || !tells_of_every_writer(&self.repo.common) {
            return Err(Refusal::NotWatched);
        }
        self.compare_settings(&asked, request)?;
        Ok(asked)
    }

    /// The checkouts that a cold reading would list.
    pub(super) fn checkouts_for(
        &self,
        asked: &Arc<CheckoutSlot>,
        query: &Query,
    ) -> Result<Vec<Arc<CheckoutSlot>>, Refusal> {
        if query.others == Others::Skip {
            return Ok(vec![Arc::clone(asked)]);
        }
        // The opened checkout stays on this engine's list when git has dropped it.
        match self.repo.opened.place() {
            Place::Registered(_) => Ok(self.repo.checkouts()),
            Place::Unlisted | Place::Forgotten => Err(Refusal::NotRead),
        }
    }

    fn find_read(&self, request: &Request) -> Result<Arc<CheckoutSlot>, Refusal> {
        let is_read = |checkout: &Arc<CheckoutSlot>| {
            let parts = locked(&checkout.parts);
            let files = parts.files.as_ref();
            files.is_some_and(|files| files.dirty.ready().is_some())
        };
        let checkout = self.repo.checkout(&request.checkout);
        checkout.filter(is_read).ok_or(Refusal::NotRead)
    }

    fn renew_ages(&self) {
        let mut aged_at = locked(&self.repo.aged_at);
        if (Utc::now() - *aged_at).abs() > OLDEST_AGES {
            *aged_at = Utc::now();
            for checkout in self.repo.checkouts() {
                self.post_part(&checkout, Part::Refs, Urgency::Later);
                self.post_part(&checkout, Part::Forge, Urgency::Later);
            }
        }
    }

    fn compare_settings(&self, asked: &CheckoutSlot, request: &Request) -> Result<(), Refusal> {
        let read_under = locked(&asked.parts).settings;
        if read_under == Some(request.settings) {
            return Ok(());
        }
        // Either the command has other settings, or they have changed where nothing watches.
        if Repo::at(&asked.id).is_ok_and(|repo| Some(repo.settings_digest()) != read_under) {
            self.reread();
        }
        Err(Refusal::OtherSettings)
    }
}

/// Whether a job can change the answer to a request.
fn is_needed(task: &Task, request: &Request) -> bool {
    let query = &request.query;
    match task {
        Task::WatchGit | Task::List => true,
        // Agents are read afresh for each answer, as no event tells that a process has ended.
        Task::Open | Task::OlderBranches | Task::Agents => false,
        Task::Branches | Task::TrunkMerges => query.panes,
        Task::SiblingMerges => query.merges_siblings(),
        Task::Checkout(id, _) if **id == *request.checkout => true,
        Task::Checkout(_, part) => match query.others {
            Others::Skip => false,
            Others::Inbox => *part == Part::Records || query.panes,
            Others::Judge => true,
        },
    }
}
