//! One file of a review: why it needs a look, whether it is folded, and the rows that show it.

use super::comments::Comment;
use super::notes::{Concern, Note};
use crate::model::diff::{ChangedFile, Context, FileChange, FileDiff, LineKind, TextDiff};

const LOCK_FILES: [&str; 7] = [
    "go.sum",
    "go.work.sum",
    "npm-shrinkwrap.json",
    "bun.lockb",
    "gradle.lockfile",
    "Package.resolved",
    ".terraform.lock.hcl",
];
const LOCK_ENDINGS: [&str; 4] = [".lock", "-lock.json", "-lock.yaml", ".lock.json"];
const GENERATED_ENDINGS: [&str; 7] = [
    ".min.js", ".min.css", ".js.map", ".css.map", ".pb.go", "_pb2.py", ".g.dart",
];

/// Files are shown in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Findings,
    ChangedTests,
    OutOfScope,
    Others,
    Folded,
}

/// What a line of the screen is for. It takes more than one where it has to wrap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Row {
    Header,
    /// Stands for the lines where there are none to show, and says why.
    Remark,
    Hunk(usize),
    Line(usize),
    Note(usize),
    Comment(usize),
}

pub struct File {
    pub info: ChangedFile,
    /// Its place in the review's own list, by which its lines are asked for.
    pub place: usize,
    is_test: bool,
    pub notes: Vec<Note>,
    pub comments: Vec<Comment>,
    /// After an edit these stay until the new lines have been read.
    pub diff: Option<FileDiff>,
    /// The stamp and the context that `diff` was read for.
    read_as: Option<(u64, Context)>,
    was_rewritten: bool,
    /// What the person chose, which outranks the usual.
    folded: Option<bool>,
    pub shows_whole: bool,
    pub rows: Vec<Row>,
}

impl File {
    pub fn new(info: ChangedFile, place: usize, is_test: bool) -> Self {
        Self {
            info,
            place,
            is_test,
            notes: Vec::new(),
            comments: Vec::new(),
            diff: None,
            read_as: None,
            was_rewritten: false,
            folded: None,
            shows_whole: false,
            rows: vec![Row::Header, Row::Remark],
        }
    }

    pub fn text(&self) -> Option<&TextDiff> {
        match &self.diff {
            Some(FileDiff::Text(text)) => Some(text),
            _ => None,
        }
    }

    /// The place in its diff of the line that a row shows.
    pub fn line_at(&self, row: usize) -> Option<usize> {
        match self.rows[row] {
            Row::Line(line) => Some(line),
            _ => None,
        }
    }

    /// Whether it is a test that was there before.
    pub fn is_changed_test(&self) -> bool {
        self.is_test && self.info.change != FileChange::Added
    }

    /// It depends on nothing that is read later, so files keep their order while lines arrive.
    pub fn group(&self) -> Group {
        let has = |concern| self.notes.iter().any(|note| note.concern == concern);
        if has(Concern::Content) {
            Group::Findings
        } else if self.is_changed_test() {
            Group::ChangedTests
        } else if has(Concern::Scope) {
            Group::OutOfScope
        } else if self.kind_by_name().is_some() {
            Group::Folded
        } else {
            Group::Others
        }
    }

    /// What it is, if it is a kind that people seldom read.
    pub fn dull_kind(&self) -> Option<&'static str> {
        let says_generated = self.text().is_some_and(|text| text.says_generated);
        self.kind_by_name()
            .or(says_generated.then_some("generated"))
    }

    fn kind_by_name(&self) -> Option<&'static str> {
        let name = self.info.path.rsplit('/').next().unwrap_or_default();
        let ends_with_one = |endings: &[&str]| endings.iter().any(|end| name.ends_with(end));
        if LOCK_FILES.contains(&name) || ends_with_one(&LOCK_ENDINGS) {
            Some("lock file")
        } else if self.info.marked_generated || ends_with_one(&GENERATED_ENDINGS) {
            Some("generated")
        } else {
            None
        }
    }

    pub fn is_folded(&self) -> bool {
        let needs_reading = self.group() <= Group::ChangedTests || !self.comments.is_empty();
        self.folded
            .unwrap_or(!needs_reading && self.dull_kind().is_some())
    }

    pub fn toggle_fold(&mut self) {
        self.folded = Some(!self.is_folded());
        self.lay_out();
    }

    pub fn toggle_whole(&mut self) {
        self.shows_whole = !self.shows_whole;
        self.folded = Some(false);
        self.lay_out();
    }

    /// What its lines have to be read with, unless they have been.
    pub fn to_read(&self) -> Option<Context> {
        let noted = self.notes.iter().filter_map(|note| note.line);
        let commented = self.comments.iter().filter(|comment| !comment.at.removed);
        let context = if self.shows_whole {
            Context::WholeFile
        } else {
            Context::Around(noted.chain(commented.filter_map(|it| it.at.line)).collect())
        };
        let wanted = (self.info.stamp, context);
        (self.read_as.as_ref() != Some(&wanted)).then_some(wanted.1)
    }

    pub fn set_diff(&mut self, diff: FileDiff, context: Context) {
        self.read_as = Some((self.info.stamp, context));
        self.was_rewritten = diff == FileDiff::Rewritten;
        if !self.was_rewritten || self.diff.is_none() {
            self.diff = Some(diff);
            self.lay_out();
        }
    }

    /// Takes the file's place in a newer review.
    pub fn follow(&mut self, info: ChangedFile, place: usize) {
        // A file that was caught being written may be back to the bytes that were listed.
        self.read_as.take_if(|_| self.was_rewritten);
        let was_folded = self.is_folded();
        (self.info, self.place) = (info, place);
        if self.is_folded() != was_folded {
            self.lay_out();
        }
    }

    /// Puts each note and comment below its line, or below the header if that line is not shown.
    pub fn lay_out(&mut self) {
        let text = self.text().filter(|_| !self.is_folded());
        let mut attached = Vec::new();
        for (place, note) in self.notes.iter().enumerate() {
            let line = text
                .zip(note.line)
                .and_then(|(text, number)| find_new_line(text, number));
            attached.push((line, Row::Note(place)));
        }
        for (place, comment) in self.comments.iter().enumerate() {
            attached.push((
                text.and_then(|text| comment.at.find(text)),
                Row::Comment(place),
            ));
        }
        attached.sort_by_key(|(line, _)| *line);
        let mut attached = attached.into_iter().peekable();
        let mut attach = |rows: &mut Vec<Row>, line| {
            while let Some((_, row)) = attached.next_if(|(below, _)| *below == line) {
                rows.push(row);
            }
        };

        let mut rows = vec![Row::Header];
        attach(&mut rows, None);
        for (place, hunk) in text.iter().flat_map(|text| &text.hunks).enumerate() {
            if place > 0 || !hunk.heading.is_empty() {
                rows.push(Row::Hunk(place));
            }
            for line in hunk.lines.clone() {
                rows.push(Row::Line(line));
                attach(&mut rows, Some(line));
            }
        }
        if self.text().is_none() {
            rows.push(Row::Remark);
        }
        self.rows = rows;
    }
}

fn find_new_line(text: &TextDiff, number: u32) -> Option<usize> {
    let mut lines = text.lines.iter();
    lines.position(|line| line.new == number && line.kind != LineKind::Removed)
}
