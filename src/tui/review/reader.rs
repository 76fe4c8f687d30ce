//! Reads a review in the background: first its list of files, then their lines, nearest first.
//!
//! One job runs at a time, so lines always belong to the list that is shown. While an agent keeps
//! writing, lists and lines take turns.

use std::sync::Arc;

use chrono::TimeDelta;

use super::document::{Document, Wanted};
use crate::engine::Statuses;
use crate::error::Result;
use crate::model::Time;
use crate::model::diff::FileDiff;
use crate::ops::{self, Part, Review, Work};
use crate::tui::shared::{Context, Pending};

/// The first batch is about one screen, so that it comes soon. Each later one is four times larger.
const FIRST_BATCH: usize = 4;
const LARGEST_BATCH: usize = 256;
/// How long a file that was caught being written gets to come to rest.
const PAUSE: TimeDelta = TimeDelta::milliseconds(500);

pub struct Reader {
    pub work: Work,
    pub part: Part,
    job: Option<Pending<Read>>,
    /// Whether something has happened since the last list was asked for.
    outdated: bool,
    /// When to list the files from the disk, because the engine's status may be behind.
    sweep_at: Option<Time>,
    /// Whether the document may have files whose lines are not read.
    lacks_lines: bool,
    is_turn_of_lines: bool,
    batch_size: usize,
    has_first_lines: bool,
}

enum Read {
    List(Box<Result<Review>>),
    Lines(Vec<(Wanted, FileDiff)>),
}

impl Reader {
    pub fn new(work: Work, part: Part) -> Self {
        Self {
            work,
            part,
            job: None,
            outdated: true,
            sweep_at: None,
            lacks_lines: false,
            is_turn_of_lines: false,
            batch_size: FIRST_BATCH,
            has_first_lines: false,
        }
    }

    /// Drops whatever is under way, and starts on another part.
    pub fn turn_to(&mut self, part: Part) {
        *self = Self::new(self.work.clone(), part);
    }

    pub fn list_again(&mut self) {
        self.outdated = true;
    }

    pub fn list_from_disk(&mut self, when: Time) {
        self.sweep_at.get_or_insert(when);
    }

    pub fn read_lines_again(&mut self) {
        self.lacks_lines = true;
    }

    /// Whether the first screen of this part's lines is still to come.
    pub fn awaits_first_lines(&self) -> bool {
        !self.has_first_lines
    }

    /// Puts lines that have arrived into the document, or gives a list that has.
    pub fn take(&mut self, document: &mut Document, cx: &Context) -> Option<Result<Review>> {
        let read = self.job.as_ref()?.take()?;
        self.job = None;
        match read {
            Read::List(review) => {
                (self.lacks_lines, self.is_turn_of_lines) = (true, true);
                self.has_first_lines |= review.is_err();
                Some(*review)
            }
            Read::Lines(diffs) => {
                if diffs.iter().any(|(_, diff)| *diff == FileDiff::Rewritten) {
                    self.list_from_disk(cx.now + PAUSE);
                }
                document.set_diffs(diffs);
                (self.has_first_lines, self.is_turn_of_lines) = (true, false);
                self.batch_size = (self.batch_size * 4).min(LARGEST_BATCH);
                None
            }
        }
    }

    /// Starts the next job, if none runs and there is one.
    pub fn ask(&mut self, shown: Option<&Arc<Review>>, document: &Document, cx: &mut Context) {
        if self.job.is_some() {
            return;
        }
        let sweeps = self.sweep_at.is_some_and(|at| at <= cx.now);
        let wants_list = self.outdated || sweeps;
        if let Some(review) = shown.filter(|review| review.part == self.part)
            && self.lacks_lines
            && (self.is_turn_of_lines || !wants_list)
        {
            let wanted = document.unread(self.batch_size);
            if !wanted.is_empty() {
                let review = review.clone();
                self.job = Some(cx.spawn(move || read_lines(&review, wanted)));
                return;
            }
            (self.lacks_lines, self.has_first_lines) = (false, true);
        }
        if wants_list {
            let statuses = match self.sweep_at.take_if(|_| sweeps) {
                Some(_) => Statuses::default(),
                None => cx.statuses.clone(),
            };
            let (work, part) = (self.work.clone(), self.part.clone());
            let list = move || Read::List(ops::review(&work, part, &statuses).into());
            (self.job, self.outdated) = (Some(cx.spawn(list)), false);
        } else if let Some(at) = self.sweep_at {
            cx.wake_at(at);
        }
    }
}

fn read_lines(review: &Review, wanted: Vec<Wanted>) -> Read {
    let files = Vec::from_iter(wanted.iter().map(|it| (it.place, it.context.clone())));
    Read::Lines(wanted.into_iter().zip(review.diff.read(&files)).collect())
}
