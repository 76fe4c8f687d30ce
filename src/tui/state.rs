//! Everything that the screen is drawn from.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use donedeck_widgets::{Role, Scroll};

use super::dialog::Dialog;
use super::drafts::{Drafts, Subject};
use super::event::Effect;
use super::job::Job;
use super::list::{Identity, List, Pane};
use crate::config::Keymap;
use crate::error::Error;
use crate::model::{Backlog, CheckoutRecords, Observation, Part, Snapshot, Task, Time};

#[derive(Debug, Default)]
pub struct State {
    pub(super) keys: Keymap,
    pub(super) now: Time,
    pub(super) snapshot: Option<Snapshot>,

    pub(super) focus: Pane,
    pub(super) lists: [List; 4],
    pub(super) zoomed: bool,
    pub(super) filtering: bool,
    pub(super) older_open: bool,
    pub(super) dialog: Option<Dialog>,
    pub(super) dialog_scroll: Scroll,
    pub(super) toast: Option<Toast>,

    pub(super) drafts: Drafts,
    /// The draft and the field whose text is in the person's editor.
    pub(super) composing: Option<(Subject, usize)>,
    pub(super) job: Option<Job>,
    pub(super) forge: Forge,
    /// Questions answered from here that a snapshot still lists as open.
    pub(super) answered: HashSet<Identity>,
    /// Every question seen so far; `None` until all checkouts have been listed once.
    pub(super) seen: Option<HashSet<Identity>>,
    /// The last question asked from here, which is selected instead of announced.
    pub(super) own_question: String,
    pub(super) visited: Option<PathBuf>,
    pub(super) surveyed: bool,

    pub(super) switching: bool,
    pub(super) writing: bool,
    /// Input that waits for a first reading, a write or a step of a removal, so that it acts on what the person expects.
    pub(super) held: Vec<crossterm::event::Event>,
    pub(super) effects: Vec<Effect>,
}

/// A message in the footer's place. It goes with the next key.
#[derive(Debug)]
pub enum Toast {
    Passing {
        role: Role,
        text: String,
        until: Time,
    },
    Error(Error),
}

#[derive(Debug, Default)]
pub struct Forge {
    /// Whether an observation fell due before there was a snapshot.
    pub due: bool,
    /// What is being done, while something is. It is empty until there is something to tell.
    pub busy: Option<String>,
    /// Whether the person asked for what is being done.
    pub asked: bool,
    /// Whether they asked while a background observation was under way.
    pub asked_next: bool,
    pub failure: Option<Error>,
}

impl State {
    pub fn new(keys: Keymap) -> Self {
        Self {
            keys,
            ..Self::default()
        }
    }

    pub(super) fn list(&self, pane: Pane) -> &List {
        &self.lists[pane as usize]
    }

    pub(super) fn focused(&mut self) -> &mut List {
        &mut self.lists[self.focus as usize]
    }

    pub(super) fn is_here(&self, checkout: &Path) -> bool {
        self.snapshot
            .as_ref()
            .is_some_and(|snapshot| snapshot.here.path == checkout)
    }

    pub(super) fn running(&self) -> Option<&Job> {
        self.job.as_ref().filter(|job| job.ending.is_none())
    }

    pub(super) fn backlog(&self) -> Option<&Backlog> {
        read(&self.snapshot.as_ref()?.backlog)
    }

    pub(super) fn observation(&self) -> Option<&Observation> {
        match self.backlog()? {
            Backlog::Observed(observation) => Some(observation),
            Backlog::Off | Backlog::NotObserved => None,
        }
    }

    /// For the terminal's window or tab.
    pub(super) fn title(&self) -> String {
        let Some(snapshot) = &self.snapshot else {
            return "donedeck".into();
        };
        let name = format!(
            "{} - donedeck",
            super::list::folder_name(&snapshot.here.path)
        );
        match snapshot.waiting() {
            0 => name,
            waiting => format!("({waiting}) {name}"),
        }
    }
}

/// A part that has been read. Whoever draws it says separately why one has not.
pub fn read<T>(part: &Part<T>) -> Option<&T> {
    part.as_ref()?.as_deref().ok()
}

pub fn active_task(checkout: &CheckoutRecords) -> Option<&Task> {
    checkout.task.as_ref().ok()?.active()
}
