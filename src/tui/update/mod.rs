//! How each event changes the state, and what it asks for.

mod dialog;
mod form;
mod input;
mod news;
mod panes;
mod row;

use std::path::PathBuf;

use chrono::TimeDelta;
use donedeck_widgets::{Role, Scroll};

use super::dialog::Dialog;
use super::event::{Effect, Event};
use super::state::{State, Toast};
use crate::error::Error;

const TOAST_LIFE: TimeDelta = TimeDelta::seconds(5);

pub fn update(state: &mut State, event: Event) -> Vec<Effect> {
    match event {
        Event::Clock(now) => state.now = now,
        Event::Input(input) => state.input(input),
        Event::Snapshot(snapshot) => state.refresh(*snapshot),
        Event::NotSwitched(error) => state.not_switched(error),
        Event::Written(subject, result) => state.written(&subject, result),
        Event::Composed(text) => state.composed(text),
        Event::Progress(progress) => {
            if let Some(job) = &mut state.job {
                job.note(progress);
            }
        }
        Event::Verified(runs) => state.job_ended(runs, |job, runs, now| job.verified(&runs, now)),
        Event::Finished(finished) => state.finished(finished),
        Event::Planned(name, removal) => state.planned(&name, removal),
        Event::Removed(removed) => state.removed(removed),
        Event::History(read) => {
            if let Some(Dialog::History(history)) = &mut state.dialog {
                *history = Some(read);
            }
        }
        Event::ForgeDue => state.observe(false),
        Event::ForgeProgress(doing) => state.forge.busy = Some(doing),
        Event::ForgeDone(result) => state.observed(result),
        Event::Browsed(result) => {
            // An opener may have written to /dev/tty.
            state.effects.push(Effect::Redraw);
            result.unwrap_or_else(|error| state.complain(error));
        }
        Event::Failed(error) => state.complain(error),
    }
    std::mem::take(&mut state.effects)
}

impl State {
    fn say(&mut self, role: Role, text: impl Into<String>) {
        self.toast = Some(Toast::Passing {
            role,
            text: text.into(),
            until: self.now + TOAST_LIFE,
        });
    }

    /// Says that something went well, or what to know although it did.
    fn confirm(&mut self, done: &str, warnings: &[String]) {
        match warnings {
            [] => self.say(Role::Good, done),
            _ => self.say(
                Role::Caution,
                format!("{done}, but {}", warnings.join("; ")),
            ),
        }
    }

    fn complain(&mut self, error: Error) {
        self.toast = Some(Toast::Error(error));
    }

    fn show(&mut self, dialog: Dialog) {
        let newest_last = matches!(dialog, Dialog::History(_) | Dialog::Output);
        self.dialog_scroll = if newest_last {
            Scroll::at_end()
        } else {
            Scroll::default()
        };
        self.dialog = Some(dialog);
    }

    fn here(&self) -> PathBuf {
        self.snapshot
            .as_ref()
            .map(|snapshot| snapshot.here.path.clone())
            .unwrap_or_default()
    }

    /// A checkout to reach the repository through: this one, unless it is gone.
    fn foothold(&self) -> PathBuf {
        let relation = self
            .snapshot
            .iter()
            .flat_map(|snapshot| snapshot.checkouts())
            .find(|checkout| !checkout.gone);
        relation.map_or_else(|| self.here(), |checkout| checkout.path.clone())
    }
}
