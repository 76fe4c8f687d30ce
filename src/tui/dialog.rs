//! What can lie over the panes.

use std::cell::Cell;

use super::drafts::{Purpose, Subject};
use super::list::Identity;
use crate::error::{Error, Result};
use crate::model::{HistoryEntry, Outcome, Removal, Removed};

/// How much of the history is shown.
pub const MOST_HAPPENINGS: usize = 500;

#[derive(Debug)]
pub enum Dialog {
    Form(Form),
    Remove(Removing),
    Discard(Subject),
    Quit,
    Detail(Identity),
    Help,
    /// `None` while it is read.
    History(Option<Result<Vec<HistoryEntry>>>),
    Output,
    /// Shown for an answer that has no question. It swallows what is typed next, which must not run as keys.
    NobodyWaits,
}

/// The text is not here but in the subject's draft.
#[derive(Debug)]
pub struct Form {
    pub subject: Subject,
    /// `None` is the list of outcomes.
    pub field: Option<usize>,
    pub outcome: usize,
    pub error: Option<Error>,
    /// The width at which the fields were last drawn.
    pub width: Cell<usize>,
}

impl Form {
    pub fn new(subject: Subject) -> Self {
        let field = (subject.purpose != Purpose::Finish).then_some(0);
        Self {
            subject,
            field,
            outcome: 0,
            error: None,
            width: Cell::default(),
        }
    }

    pub fn outcome(&self) -> Outcome {
        Outcome::ALL[self.outcome]
    }

    /// Moves round the fields and, where there are any, the outcomes.
    pub fn step(&mut self, by: isize) {
        let outcomes = (self.subject.purpose == Purpose::Finish).then_some(None);
        let stops: Vec<_> = outcomes
            .into_iter()
            .chain((0..self.subject.purpose.labels().len()).map(Some))
            .collect();
        let at = stops
            .iter()
            .position(|&stop| stop == self.field)
            .unwrap_or(0);
        self.field = stops[(at + stops.len()).saturating_add_signed(by) % stops.len()];
    }
}

#[derive(Debug)]
pub enum Removing {
    /// For this branch or path, fixed at the moment of the key.
    Planning(String),
    Asking(Removal),
    AskingAboutIgnored(Removal),
    Working(Removal),
    Done(Removed),
    Failed(Error),
}
