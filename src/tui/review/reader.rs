//! Reads a review in the background: first its list of files, then their lines, nearest first.

use std::sync::Arc;

use chrono::TimeDelta;

use super::document::{Document, Wanted};
use crate::error::Result;
use crate::model::Time;
use crate::model::diff::FileDiff;
use crate::ops::{self, Part, Review, Work};
use crate::tui::shared::{Context, Pending};

/// The first batch is about one screen, so that it comes soon. Each later one is four times larger.
const FIRST_BATCH: usize = 4;
const LARGEST_BATCH: usize = 256;
/// However fast an agent writes, the list is not read more often than this.
const LEAST_PAUSE: TimeDelta = TimeDelta::milliseconds(150);

pub struct Reader {
    pub work: Work,
    pub part: Part,
    listing: Option<Pending<Result<Review>>>,
    /// Whether the list has to be read, or read once more after the reading that is under way.
    outdated: bool,
    listed_at: Option<Time>,
    batch: Option<Pending<Vec<(Wanted, FileDiff)>>>,
    batch_size: usize,
    /// Whether the document may have files whose lines are not read.
    lacks_lines: bool,
    has_first_lines: bool,
}

impl Reader {
    pub fn new(work: Work, part: Part) -> Self {
        Self {
            work,
            part,
            listing: None,
            outdated: true,
            listed_at: None,
            batch: None,
            batch_size: FIRST_BATCH,
            lacks_lines: false,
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

    pub fn read_lines_again(&mut self) {
        self.lacks_lines = true;
    }

    /// Starts to list the files if that is due, and gives a list that has arrived.
    pub fn take_review(&mut self, cx: &mut Context) -> Option<Result<Review>> {
        let arrived = self.listing.as_ref().and_then(Pending::take);
        if arrived.is_some() {
            // A batch that is under way names files by their places in the older list.
            (self.listing, self.batch) = (None, None);
            (self.lacks_lines, self.batch_size) = (true, FIRST_BATCH);
            self.listed_at = Some(cx.now);
            self.has_first_lines |= matches!(arrived, Some(Err(_)));
        }
        if self.outdated && self.listing.is_none() {
            match self.listed_at.map(|at| at + LEAST_PAUSE) {
                Some(due) if cx.now < due && due - cx.now <= LEAST_PAUSE => cx.wake_at(due),
                _ => {
                    let (work, part) = (self.work.clone(), self.part.clone());
                    self.listing = Some(cx.spawn(move || ops::review(&work, part)));
                    self.outdated = false;
                }
            }
        }
        arrived
    }

    /// Puts the lines that have arrived into the document.
    pub fn take_lines(&mut self, document: &mut Document) {
        let Some(diffs) = self.batch.as_ref().and_then(Pending::take) else {
            return;
        };
        self.outdated |= diffs.iter().any(|(_, diff)| *diff == FileDiff::Rewritten);
        document.set_diffs(diffs);
        (self.batch, self.has_first_lines) = (None, true);
        self.batch_size = (self.batch_size * 4).min(LARGEST_BATCH);
    }

    pub fn ask_for_lines(&mut self, review: &Arc<Review>, document: &Document, cx: &mut Context) {
        if self.batch.is_some() || !self.lacks_lines || review.part != self.part {
            return;
        }
        let wanted = document.unread(self.batch_size);
        if wanted.is_empty() {
            self.lacks_lines = false;
            self.has_first_lines = true;
            return;
        }
        let review = review.clone();
        self.batch = Some(cx.spawn(move || {
            let files: Vec<_> = wanted
                .iter()
                .map(|it| (it.place, it.context.clone()))
                .collect();
            wanted.into_iter().zip(review.diff.read(&files)).collect()
        }));
    }

    /// Whether the first screen of this part's lines is still to come.
    pub fn awaits_first_lines(&self) -> bool {
        !self.has_first_lines
    }
}
