//! All the files of a review as one long page, and the person's place in it.

use std::cell::Cell;
use std::collections::HashMap;
use std::mem;
use std::path::PathBuf;

use super::comments::Comment;
use super::file::File;
use super::notes::Note;
use crate::model::diff::{ChangedFile, Context, DiffLine, FileDiff, TextDiff};
use crate::ops::Review;

/// A row of a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spot {
    pub file: usize,
    pub row: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Back,
}

/// Every file has at least its header, so the spots are valid unless there are no files.
#[derive(Default)]
pub struct Document {
    pub files: Vec<File>,
    pub cursor: Spot,
    /// Drawing moves it to keep the cursor in sight, since only drawing knows how rows wrap.
    pub top: Cell<Spot>,
    notes: Vec<Note>,
    comments: Vec<Comment>,
}

/// A file whose lines are to be read: its place in the review, and how much of it.
pub struct Wanted {
    pub place: usize,
    pub context: Context,
}

/// A place that can be found again after the lines have changed.
struct Bookmark {
    path: PathBuf,
    /// The nearest line at or above the cursor, with its code and the code before it.
    line: Option<(DiffLine, [Vec<u8>; 2])>,
    /// How many rows below that line, or below the header, the cursor is.
    below: usize,
    rows_from_top: usize,
}

impl Document {
    pub fn file(&self) -> Option<&File> {
        self.files.get(self.cursor.file)
    }

    pub fn comments(&self) -> &[Comment] {
        &self.comments
    }

    /// Whether a spot that was noted earlier is still there.
    pub fn holds(&self, spot: Spot) -> bool {
        let file = self.files.get(spot.file);
        file.is_some_and(|file| spot.row < file.rows.len())
    }

    pub fn next(&self, spot: Spot, direction: Direction) -> Option<Spot> {
        let Spot { file, row } = spot;
        let (file, row) = match direction {
            Direction::Forward if row + 1 < self.files.get(file)?.rows.len() => (file, row + 1),
            Direction::Forward => (file + 1, 0),
            Direction::Back if row > 0 => (file, row - 1),
            Direction::Back => (file.checked_sub(1)?, self.files[file - 1].rows.len() - 1),
        };
        (file < self.files.len()).then_some(Spot { file, row })
    }

    /// The spots after `from`, or before it, the nearest first.
    pub fn walk(&self, from: Spot, direction: Direction) -> impl Iterator<Item = Spot> {
        let step = move |spot: &Spot| self.next(*spot, direction);
        std::iter::successors(Some(from), step).skip(1)
    }

    /// So many rows further down, or up if negative, but not past either end.
    pub fn moved(&self, from: Spot, rows: isize) -> Spot {
        let direction = if rows < 0 {
            Direction::Back
        } else {
            Direction::Forward
        };
        let steps = self.walk(from, direction).take(rows.unsigned_abs());
        steps.last().unwrap_or(from)
    }

    /// Moves the page and the cursor together.
    pub fn scroll(&mut self, rows: isize) {
        let cursor = self.moved(self.cursor, rows);
        let is_at_the_end = self.next(cursor, Direction::Forward).is_none();
        if !is_at_the_end {
            self.top.set(self.moved(self.top.get(), rows));
        }
        self.cursor = cursor;
    }

    /// Goes to a spot, and shows `lead` rows above it.
    pub fn jump(&mut self, spot: Spot, lead: usize) {
        self.cursor = spot;
        self.top.set(self.moved(spot, -(lead as isize)));
    }

    /// Takes the files of a newer review. Those that it shares with the older keep their lines.
    pub fn set_files(&mut self, review: &Review) {
        self.keeping_place(|document| {
            let older = mem::take(&mut document.files).into_iter();
            let mut older: HashMap<_, _> =
                older.map(|it| (it.info.exact_path.clone(), it)).collect();
            let mut carry_over =
                |(place, info): (usize, &ChangedFile)| match older.remove(&info.exact_path) {
                    Some(mut file) => {
                        file.follow(info.clone(), place);
                        file
                    }
                    None => File::new(info.clone(), place, review.is_test(&info.path)),
                };
            document.files = review
                .files
                .iter()
                .enumerate()
                .map(&mut carry_over)
                .collect();
            document.arrange();
        });
    }

    /// Tells whether they differ from those that it had.
    pub fn annotate(&mut self, notes: &[Note], comments: Vec<Comment>) -> bool {
        if notes == self.notes && comments == self.comments {
            return false;
        }
        (self.notes, self.comments) = (notes.to_vec(), comments);
        self.keeping_place(Self::arrange);
        true
    }

    /// Hands each file its notes and comments, and puts the files in order.
    fn arrange(&mut self) {
        let mut by_path: HashMap<&str, (Vec<Note>, Vec<Comment>)> = HashMap::new();
        for note in &self.notes {
            by_path.entry(&note.path).or_default().0.push(note.clone());
        }
        for comment in &self.comments {
            by_path
                .entry(&comment.at.path)
                .or_default()
                .1
                .push(comment.clone());
        }
        for file in &mut self.files {
            let (notes, comments) = by_path.remove(&*file.info.path).unwrap_or_default();
            if notes != file.notes || comments != file.comments {
                (file.notes, file.comments) = (notes, comments);
                file.lay_out();
            }
        }
        self.files
            .sort_by_cached_key(|file| (file.group(), file.place));
    }

    /// At most `most` files whose lines are not read yet, from the top of the screen on.
    pub fn unread(&self, most: usize) -> Vec<Wanted> {
        let (above, below) = self.files.split_at(self.top.get().file);
        let wanted = |file: &File| {
            Some(Wanted {
                context: file.to_read()?,
                place: file.place,
            })
        };
        let files = below.iter().chain(above.iter().rev());
        files.filter_map(wanted).take(most).collect()
    }

    pub fn set_diffs(&mut self, diffs: Vec<(Wanted, FileDiff)>) {
        let by_place = |(wanted, diff): (Wanted, _)| (wanted.place, (wanted.context, diff));
        let mut diffs: HashMap<_, _> = diffs.into_iter().map(by_place).collect();
        self.keeping_place(|document| {
            for file in &mut document.files {
                if let Some((context, diff)) = diffs.remove(&file.place) {
                    file.set_diff(diff, context);
                }
            }
        });
    }

    pub fn change_file(&mut self, change: impl FnOnce(&mut File)) {
        self.keeping_place(|document| {
            if let Some(file) = document.files.get_mut(document.cursor.file) {
                change(file);
            }
        });
    }

    /// Afterwards the cursor is on the same line of code, at the same height of the screen.
    fn keeping_place(&mut self, change: impl FnOnce(&mut Self)) {
        let bookmark = self.bookmark();
        change(self);
        let found = bookmark.as_ref().and_then(|bookmark| self.find(bookmark));
        let last_file = self.files.len().saturating_sub(1);
        let neighbour = Spot {
            file: self.cursor.file.min(last_file),
            row: 0,
        };
        let lead = bookmark.map_or(0, |bookmark| bookmark.rows_from_top);
        self.jump(found.unwrap_or(neighbour), lead);
    }

    fn bookmark(&self) -> Option<Bookmark> {
        let file = self.file()?;
        let mut upwards = (0..=self.cursor.row).rev();
        let nearest = upwards.find_map(|row| Some((row, file.line_at(row)?)));
        let line = nearest.zip(file.text()).map(|((_, line), text)| {
            let code = surroundings(text, line).map(<[u8]>::to_vec);
            (text.lines[line].clone(), code)
        });
        let above = self.walk(self.cursor, Direction::Back);
        Some(Bookmark {
            path: file.info.exact_path.clone(),
            line,
            below: self.cursor.row - nearest.map_or(0, |(row, _)| row),
            rows_from_top: above.take_while(|spot| *spot >= self.top.get()).count(),
        })
    }

    fn find(&self, bookmark: &Bookmark) -> Option<Spot> {
        /// A line with the same code wins unless it is this much further away.
        const WORTH_OF_SAME_CODE: u32 = 40;

        let place = self
            .files
            .iter()
            .position(|it| it.info.exact_path == bookmark.path)?;
        let file = &self.files[place];
        let row = match (&bookmark.line, file.text()) {
            (Some((then, [before, code])), Some(text)) => {
                // The old version does not change as the agent types, so its numbers come first.
                let distance = |line: usize| {
                    let (now, [now_before, now_code]) =
                        (&text.lines[line], surroundings(text, line));
                    let penalty = if now_code == code {
                        0
                    } else {
                        WORTH_OF_SAME_CODE
                    };
                    let apart = now.old.abs_diff(then.old) + penalty;
                    (
                        apart,
                        now.kind != then.kind,
                        now_before != before,
                        now.new.abs_diff(then.new),
                    )
                };
                let lines = (0..file.rows.len()).filter_map(|row| Some((row, file.line_at(row)?)));
                lines
                    .min_by_key(|(_, line)| distance(*line))
                    .map_or(0, |(row, _)| row)
            }
            _ => 0,
        };
        let row = (row + bookmark.below).min(file.rows.len() - 1);
        Some(Spot { file: place, row })
    }
}

/// The start of the line before a line, and of the line itself.
fn surroundings(text: &TextDiff, line: usize) -> [&[u8]; 2] {
    [line.saturating_sub(1), line].map(|line| {
        let code = text.code(line);
        &code[..code.len().min(200)]
    })
}
