//! What arrives from the background: snapshots, the end of a run, the forge.

use std::collections::HashSet;

use donedeck_widgets::Role;

use crate::error::{Error, Result};
use crate::model::{Snapshot, Status, Time};
use crate::ops::Finished;
use crate::text::one_line;
use crate::tui::dialog::Dialog;
use crate::tui::drafts::{Purpose, Subject};
use crate::tui::event::Effect;
use crate::tui::job::Job;
use crate::tui::list::{Identity, Pane, checkout_name};
use crate::tui::state::{State, read};

impl State {
    pub(super) fn refresh(&mut self, snapshot: Snapshot) {
        self.announce(&snapshot);
        let just_gone = snapshot.here.gone
            && self
                .snapshot
                .as_ref()
                .is_some_and(|before| !before.here.gone);
        if just_gone && !self.filtering {
            self.focus = Pane::Branches;
        }
        if std::mem::take(&mut self.switching) {
            (self.surveyed, self.visited) = (false, None);
            self.lists[Pane::Done as usize] = Default::default();
            self.say(
                Role::Good,
                format!("Switched to {}", checkout_name(&snapshot.here)),
            );
        }
        let first = self.snapshot.replace(snapshot).is_none();
        if first {
            self.observe_at_launch();
        }
        // A snapshot can show our own answer before the write returns. The selection must not follow its draft then.
        if !self.writing {
            self.settle();
        }
        self.release();
    }

    pub(super) fn not_switched(&mut self, error: Error) {
        self.switching = false;
        self.held.clear();
        self.complain(error);
    }

    /// Rings for the questions that no snapshot has had before.
    fn announce(&mut self, snapshot: &Snapshot) {
        let mut open = HashSet::new();
        let mut news = Vec::new();
        for checkout in snapshot.checkouts() {
            for question in checkout
                .questions
                .iter()
                .flat_map(|questions| questions.open())
            {
                let identity = Identity::question(&checkout.path, &question.id);
                open.insert(identity);
                let new = self.seen.as_mut().is_some_and(|seen| seen.insert(identity));
                if new && question.text == one_line(&self.own_question) {
                    self.own_question.clear();
                    self.lists[Pane::Questions as usize].chosen = Some(identity);
                } else if new {
                    news.push((checkout, question));
                }
            }
        }
        if let Some((checkout, question)) = news.first() {
            let more = if news.len() > 1 {
                format!(" (and {} more)", news.len() - 1)
            } else {
                String::new()
            };
            self.effects.push(Effect::Notify(format!(
                "{} asks: {}{more}",
                checkout_name(checkout),
                question.text
            )));
        }
        if read(&snapshot.others).is_some() {
            self.answered.retain(|identity| open.contains(identity));
        }
        if snapshot.others.is_some() {
            self.seen.get_or_insert(open);
        }
    }

    pub(super) fn job_ended<T>(
        &mut self,
        result: Result<T>,
        ended: impl FnOnce(&mut Job, T, Time),
    ) {
        let Some(job) = &mut self.job else { return };
        match result {
            Ok(result) => ended(job, result, self.now),
            Err(error) => job.failed(error, self.now),
        }
        // Whoever was asked about quitting has nothing left to decide, unless there is a failure to see.
        let passed = job
            .ending
            .as_ref()
            .is_some_and(|ending| ending.status == Status::Pass);
        if passed
            && matches!(self.dialog, Some(Dialog::Quit))
            && self.drafts.unsent().next().is_none()
        {
            self.effects.push(Effect::Quit);
        }
    }

    pub(super) fn finished(&mut self, finished: Result<Finished>) {
        if let (Some(job), Ok(Finished::Accepted { .. } | Finished::Delegated { exit: 0 })) =
            (&self.job, &finished)
        {
            self.drafts.discard(&Subject {
                checkout: job.checkout.clone(),
                purpose: Purpose::Finish,
            });
        }
        self.job_ended(finished, |job, finished, now| job.finished(&finished, now));
    }

    fn observe_at_launch(&mut self) {
        if std::mem::take(&mut self.forge.due) {
            self.observe(false);
        }
    }

    pub(super) fn observe(&mut self, asked: bool) {
        if asked {
            self.say(Role::Text, "Fetching, and asking the forge");
        }
        if self.snapshot.is_none() {
            self.forge.due = true;
        } else if self.forge.busy.is_some() {
            self.forge.asked_next |= asked && !self.forge.asked;
        } else {
            (self.forge.busy, self.forge.asked) = (Some(String::new()), asked);
            self.effects.push(Effect::Observe {
                from: self.foothold(),
                asked,
            });
        }
    }

    pub(super) fn observed(&mut self, result: Result<Vec<String>>) {
        match &result {
            Ok(warnings) if self.forge.asked => self.confirm("Refreshed", warnings),
            Err(error) if self.forge.asked => self.complain(error.clone()),
            _ => {}
        }
        (self.forge.busy, self.forge.failure) = (None, result.err());
        if std::mem::take(&mut self.forge.asked_next) {
            self.observe(true);
        }
    }
}
