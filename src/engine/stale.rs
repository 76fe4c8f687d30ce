//! The ways to say that something has gone stale.

use std::path::Path;
use std::sync::Arc;

use super::core::Site;
use super::coverage::Coverage;
use super::jobs::{Part, Task};
use super::queue::Urgency;
use super::read::SharedFacts;
use super::slots::{CheckoutSlot, Stale};
use crate::sync::locked;

/// Past this many changed paths, one whole pass is cheaper, and memory stays flat.
const MOST_PATHS: usize = 2048;

impl Site<'_> {
    pub fn post_part(&self, checkout: &CheckoutSlot, part: Part, urgency: Urgency) {
        self.post(Task::Checkout(checkout.id.clone(), part), urgency);
    }

    /// Has a checkout's records read, and then all that `stale` takes in.
    pub fn invalidate(&self, checkout: &CheckoutSlot, stale: Stale, urgency: Urgency) {
        checkout.note_stale(stale);
        self.post_part(checkout, Part::Records, urgency.min(Urgency::Soon));
        // Before the first reading, the records come first: their job asks for the watches.
        if checkout.context().is_some() {
            self.post_part(checkout, Part::Context, urgency);
        }
    }

    /// The inbox goes first: the job for the records has the rest read when it is through.
    pub fn questions_changed(&self, checkout: &CheckoutSlot) {
        checkout.note_stale(Stale::Records);
        self.post_part(checkout, Part::Records, Urgency::Now);
    }

    /// `logged` is the branch whose reflog it was, if it was one.
    ///
    /// It is mostly nothing to a checkout, so each gives way to the one in which it happened.
    pub fn ref_changed(&self, logged: Option<&str>) {
        self.renew_facts(|facts| facts.successor_with_log_of(logged));
        self.post(Task::List, Urgency::Soon);
        for checkout in self.repo.checkouts() {
            let urgency = self.usual_urgency(&checkout).max(Urgency::Soon);
            self.post_part(&checkout, Part::Records, urgency);
            if checkout.context().is_some() {
                self.post_part(&checkout, Part::Context, urgency);
            }
        }
    }

    pub fn all_changed(&self, stale: Stale) {
        self.renew_facts(SharedFacts::successor);
        self.post(Task::List, Urgency::Now);
        for checkout in self.repo.checkouts() {
            self.invalidate(&checkout, stale, self.usual_urgency(&checkout));
        }
    }

    fn renew_facts(&self, successor: impl FnOnce(&SharedFacts) -> SharedFacts) {
        let mut facts = locked(&self.repo.facts);
        *facts = Arc::new(successor(&facts));
    }

    /// The branches are measured from the opened checkout, so that one goes first.
    pub fn usual_urgency(&self, checkout: &CheckoutSlot) -> Urgency {
        if self.repo.is_opened(checkout) {
            Urgency::Now
        } else if locked(&self.core.in_view).as_ref() == Some(&checkout.id) {
            Urgency::Soon
        } else {
            Urgency::Later
        }
    }

    /// `path` starts at the checkout's root.
    pub fn file_changed(&self, checkout: &CheckoutSlot, path: &Path) {
        {
            let mut to_read = locked(&checkout.files_to_read);
            if to_read.paths.len() < MOST_PATHS {
                to_read.paths.insert(path.to_owned());
            } else {
                to_read.stale = Stale::Everything;
            }
        }
        self.post_part(checkout, Part::Files, Urgency::Now);
    }

    pub fn reread(&self) {
        self.post(Task::WatchGit, Urgency::Now);
        self.all_changed(Stale::Everything);
    }

    pub fn poll(&self, coverage: &Coverage) {
        for checkout in self.repo.checkouts() {
            if coverage.is_polled(&checkout.id) {
                coverage.try_again_if_due(&checkout.id);
                self.invalidate(&checkout, Stale::Everything, Urgency::Later);
            }
        }
    }
}
