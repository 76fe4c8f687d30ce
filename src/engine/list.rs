//! The job that finds a repository's checkouts, and gives each a slot.

use std::mem;
use std::sync::Arc;

use super::Others;
use super::core::Site;
use super::jobs::{Part, replace};
use super::queue::Urgency;
use super::read::{self, Place};
use super::slots::{CheckoutSlot, Stale};
use crate::model::{Age, CheckoutId, Load, Unread};
use crate::sync::locked;

impl Site<'_> {
    pub fn list(&self) -> bool {
        let facts = self.repo.facts();
        if let Some(coverage) = &self.core.coverage
            && coverage.cover_settings(self.repo, &facts)
        {
            self.all_changed(Stale::Everything);
        }
        let places = read::places(&facts, &self.repo.opened.id);
        let listed = Load::from(places.as_ref().map(drop).map_err(Unread::from));
        let mut changed = places.is_ok_and(|places| self.take_up(places));
        changed |= replace(&mut locked(&self.repo.parts).listed, listed);
        self.post_agents();

        if self.core.query.panes && self.core.query.others == Others::Inbox {
            self.look_at_new_worktrees();
        }
        changed
    }

    /// Gives each checkout a slot, and drops the slots of those that are no more.
    fn take_up(&self, places: Vec<(CheckoutId, Place)>) -> bool {
        let before = self.repo.checkouts();
        let (mut slots, mut moved) = (Vec::new(), Vec::new());
        for (id, place) in places {
            let known = before.iter().find(|slot| slot.id == id).cloned();
            let is_new = known.is_none();
            let slot =
                known.unwrap_or_else(|| CheckoutSlot::new(&id, &self.repo.common, place.clone()));
            let earlier = mem::replace(&mut *locked(&slot.place), place.clone());
            if is_new || !place.is_as_good_as(&earlier) {
                moved.push(Arc::clone(&slot));
            } else if earlier == Place::Unlisted && place.is_locked() {
                self.post_part(&slot, Part::Records, Urgency::Now);
            }
            slots.push(slot);
        }
        *locked(&self.repo.checkouts) = slots.clone();

        let is_left = |old: &&Arc<CheckoutSlot>| !slots.iter().any(|slot| slot.id == old.id);
        let left: Vec<_> = before.iter().filter(is_left).collect();
        for slot in &moved {
            self.invalidate(slot, Stale::Everything, self.usual_urgency(slot));
        }
        if let Some(coverage) = &self.core.coverage {
            left.iter().for_each(|slot| coverage.forget(&slot.id));
            // A nested worktree is no file of the checkout around it, but a plain folder is.
            for nested in moved.iter().chain(left.iter().copied()) {
                for around in slots.iter().filter(|slot| slot.id != nested.id) {
                    if let Ok(path) = nested.id.strip_prefix(&*around.id) {
                        self.file_changed(around, path);
                    }
                }
            }
        }
        if !left.is_empty() {
            self.post_sibling_merges();
        }
        !moved.is_empty() || !left.is_empty()
    }

    fn look_at_new_worktrees(&self) {
        let Some(Ok(context)) = self.repo.opened.context() else {
            return;
        };
        for (path, age) in context.worktree_ages().unwrap_or_default() {
            if let Some(checkout) = self.repo.checkout(path)
                && age == Age::New
                && !self.is_judged(&checkout)
            {
                self.post_part(&checkout, Part::Dirty, Urgency::Later);
            }
        }
    }
}
