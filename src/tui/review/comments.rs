//! Comments on lines. Each is a draft until they are all sent as one message.

use std::path::Path;

use super::file::{File, Row};
use crate::model::diff::{LineKind, TextDiff};
use crate::tui::shared::{CodePlace, Drafts, Purpose, Subject};

/// A comment keeps so many bytes of its line.
const QUOTED_BYTES: usize = 240;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comment {
    pub at: CodePlace,
    pub text: String,
}

impl Comment {
    pub fn subject(&self, checkout: &Path) -> Subject {
        Subject::new(checkout, Purpose::Comment(self.at.clone()))
    }
}

pub fn drafted(drafts: &Drafts, checkout: &Path) -> Vec<Comment> {
    let comment = |(subject, text): (&Subject, &str)| match &subject.purpose {
        Purpose::Comment(at) if subject.checkout == checkout => Some(Comment {
            at: at.clone(),
            text: text.to_owned(),
        }),
        _ => None,
    };
    drafts.unsent().filter_map(comment).collect()
}

impl CodePlace {
    /// What a comment on a row is about. If there is a comment on that already, it is its place.
    pub(super) fn of_row(file: &File, row: usize) -> Self {
        let line = match (file.rows[row], file.text()) {
            (Row::Comment(comment), _) => return file.comments[comment].at.clone(),
            (Row::Hunk(hunk), Some(text)) => Some(text.hunks[hunk].lines.start),
            _ => (0..=row).rev().find_map(|row| file.line_at(row)),
        };
        let path = file.info.path.clone();
        let Some((text, line)) = file.text().zip(line) else {
            return Self {
                path,
                ..Self::default()
            };
        };
        let mut drafted = file.comments.iter().map(|comment| &comment.at);
        let earlier = drafted.find(|at| at.find(text) == Some(line));
        earlier.cloned().unwrap_or_else(|| Self {
            path,
            line: Some(text.lines[line].number()),
            removed: text.lines[line].kind == LineKind::Removed,
            code: String::from_utf8_lossy(quoted(text, line)).into_owned(),
        })
    }

    /// The nearest line that still has this code.
    pub(super) fn find(&self, text: &TextDiff) -> Option<usize> {
        let number = self.line?;
        let has_the_code = |line: &usize| {
            (text.lines[*line].kind == LineKind::Removed) == self.removed
                && String::from_utf8_lossy(quoted(text, *line)) == self.code
        };
        let candidates = (0..text.lines.len()).filter(has_the_code);
        candidates.min_by_key(|line| text.lines[*line].number().abs_diff(number))
    }

    /// The same place under the number that its line has now.
    pub(super) fn renumbered(&self, files: &[File]) -> Self {
        let file = files.iter().find(|file| file.info.path == self.path);
        let text = file.and_then(File::text);
        let now = text.and_then(|text| Some(text.lines[self.find(text)?].number()));
        Self {
            line: now.or(self.line),
            ..self.clone()
        }
    }
}

fn quoted(text: &TextDiff, line: usize) -> &[u8] {
    let code = text.code(line);
    &code[..code.len().min(QUOTED_BYTES)]
}

/// What the agent gets. The code is quoted, so that nothing in it passes for the person's words.
pub fn message<'a>(comments: impl IntoIterator<Item = &'a Comment>) -> String {
    let mut message =
        String::from("I have reviewed your changes. Please deal with each comment.\n");
    for Comment { at, text } in comments {
        message += &format!("\n{}\n", crate::text::harmless(&at.to_string()));
        if at.line.is_some() {
            message += &format!("> {}\n", super::code::visible(at.code.trim().as_bytes()));
        }
        message += &format!("{text}\n");
    }
    message
}
