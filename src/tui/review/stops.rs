//! The places that a key jumps between.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;

use super::document::{Direction, Document, Spot};
use super::file::{File, Row};

/// Changed lines with no more than this between them are one hunk, also where a whole file shows.
const HUNK_GAP: usize = 6;

#[derive(Clone, Copy)]
pub enum Stop<'a> {
    Hunk,
    File,
    /// A finding, a comment, or the header of a changed test.
    Finding,
    Match(&'a Search),
}

/// Text to look for. Case counts only if it has a capital letter.
pub struct Search {
    text: String,
    exact_case: bool,
}

impl Search {
    pub fn new(text: &str) -> Option<Self> {
        (!text.is_empty()).then(|| Self {
            text: text.to_owned(),
            exact_case: text.contains(char::is_uppercase),
        })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where it is in a line, in bytes.
    pub fn matches(&self, line: &str) -> Vec<Range<usize>> {
        self.as_compared(line)
            .match_indices(&self.text)
            .map(|(at, text)| at..at + text.len())
            .take(1000)
            .collect()
    }

    fn is_in(&self, text: &str) -> bool {
        self.as_compared(text).contains(&self.text)
    }

    fn as_compared<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.exact_case {
            text.into()
        } else {
            text.to_ascii_lowercase().into()
        }
    }
}

impl Stop<'_> {
    pub fn is_at(self, file: &File, row: usize) -> bool {
        match (self, file.rows[row]) {
            (Self::File, Row::Header) => true,
            // A file with no lines to show is a change too, and must not be stepped over.
            (Self::Hunk, Row::Header) => {
                file.is_folded() || file.text().is_none_or(|text| text.edits.is_empty())
            }
            (Self::Hunk, Row::Line(line)) => starts_hunk(file, line),
            (Self::Finding, Row::Note(_) | Row::Comment(_)) => true,
            (Self::Finding, Row::Header) => file.is_changed_test() && file.notes.is_empty(),
            (Self::Match(search), Row::Header) => search.is_in(&file.info.path),
            (Self::Match(search), Row::Line(line)) => file
                .text()
                .is_some_and(|text| search.is_in(&String::from_utf8_lossy(text.code(line)))),
            _ => false,
        }
    }

    /// One search through all of a file's lines is much quicker than one through each.
    fn may_be_in(self, file: &File) -> bool {
        let (Self::Match(search), Some(text)) = (self, file.text()) else {
            return true;
        };
        search.is_in(&file.info.path) || search.is_in(&String::from_utf8_lossy(&text.bytes))
    }

    /// What to say when there is none to go to.
    pub fn lack(self, direction: Direction) -> String {
        let end = match direction {
            Direction::Forward => "last",
            Direction::Back => "first",
        };
        match self {
            Self::Hunk => format!("This is the {end} change"),
            Self::File => format!("This is the {end} file"),
            Self::Finding => "There is no finding, changed test or comment".to_owned(),
            Self::Match(search) => format!("No line that is shown has \"{}\"", search.text),
        }
    }

    /// Whether the way leads on from the other end after the last one.
    fn goes_round(self) -> bool {
        matches!(self, Self::Finding | Self::Match(_))
    }
}

fn starts_hunk(file: &File, line: usize) -> bool {
    let Some(text) = file.text() else {
        return false;
    };
    match text
        .edits
        .binary_search_by_key(&line, |edit| edit.removed.start)
    {
        Ok(0) => true,
        Ok(edit) => {
            let since_last = line - text.edits[edit - 1].added.end;
            let hunk = text.hunks.partition_point(|hunk| hunk.lines.end <= line);
            since_last > HUNK_GAP || line - since_last <= text.hunks[hunk].lines.start
        }
        Err(_) => false,
    }
}

impl Document {
    pub fn find_stop(&self, stop: Stop, from: Spot, direction: Direction) -> Option<Spot> {
        let last_file = self.files.len().checked_sub(1)?;
        let may_hold = vec![OnceCell::new(); self.files.len()];
        let is_stop = |spot: &Spot| {
            let file = &self.files[spot.file];
            *may_hold[spot.file].get_or_init(|| stop.may_be_in(file)) && stop.is_at(file, spot.row)
        };
        let onward = self.walk(from, direction).find(is_stop);
        if onward.is_some() || !stop.goes_round() {
            return onward;
        }
        let other_end = match direction {
            Direction::Forward => Spot::default(),
            Direction::Back => Spot {
                file: last_file,
                row: self.files[last_file].rows.len() - 1,
            },
        };
        let mut round = std::iter::once(other_end).chain(self.walk(other_end, direction));
        round.find(is_stop)
    }

    pub fn first_finding(&self) -> Option<Spot> {
        let file = self.files.iter().position(|file| !file.notes.is_empty())?;
        let mut rows = self.files[file].rows.iter();
        let row = rows.position(|row| matches!(row, Row::Note(_)))?;
        Some(Spot { file, row })
    }
}
