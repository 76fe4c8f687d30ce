//! Draws the rows of the diff. Only those on the screen are ever made.

use donedeck_widgets::{Role, cut, hang, spread};
use ratatui::text::Span;

use super::code::{bytes, code, line_style, visible};
use super::comments::Comment;
use super::document::{Document, Spot};
use super::file::{File, Row};
use super::notes::Note;
use super::stops::Search;
use crate::config::Action;
use crate::model::ChangeSize;
use crate::model::diff::{FileChange, FileDiff, FileKind, LineKind, Progress, TextDiff};
use crate::text;
use crate::tui::render::{Renderer, Text, look_of, marks, spaced};

/// Marks a line, and a file, that no commit has.
pub const UNCOMMITTED: &str = "*";

pub struct Rows<'a> {
    pub r: &'a Renderer<'a>,
    pub document: &'a Document,
    pub search: Option<&'a Search>,
    pub width: usize,
}

impl Rows<'_> {
    /// The lines of the screen for one row, with the cursor's bar or a blank at their left.
    pub fn draw(&self, spot: Spot) -> Vec<Text> {
        let (r, file) = (self.r, &self.document.files[spot.file]);
        let (selected, width) = (spot == self.document.cursor, self.width - 1);
        let indent = " ".repeat(number_width(file) + 1);
        let mut lines = match (file.rows[spot.row], file.text()) {
            (Row::Header, _) => self.header(file, width),
            (Row::Hunk(hunk), Some(text)) => {
                let heading = visible(text.hunks[hunk].heading.as_bytes());
                let line = format!("{:>1$}   {heading}", "…", number_width(file));
                vec![ruled(r, r.muted(line.trim_end()).into(), width)]
            }
            (Row::Line(line), Some(text)) => self.line(file, text, line, selected),
            (Row::Note(note), _) => self.note(&file.notes[note], &indent, width),
            (Row::Comment(comment), _) => {
                let is_at_its_line = file.rows[..spot.row]
                    .iter()
                    .any(|it| matches!(it, Row::Line(_)));
                self.comment(&file.comments[comment], is_at_its_line, &indent, width)
            }
            _ => hang("  ".into(), remark(r, file).into(), width),
        };
        let bar = r.styled(Role::Accent, if selected { "▌" } else { " " });
        for line in &mut lines {
            line.spans.insert(0, bar.clone());
        }
        lines
    }

    fn header(&self, file: &File, width: usize) -> Vec<Text> {
        let r = self.r;
        let mark = r.styled(Role::Accent, if file.is_folded() { "▸ " } else { "▾ " });
        let mut title = Text::from(r.strong(visible(file.info.path.as_bytes())));
        let tags = r.dotted(tags(r, file));
        if tags.width() > 0 {
            title.push_span("  ");
            title.extend(tags);
        }
        let size = size(r, file);
        let mut lines = hang(mark, title, width.saturating_sub(size.width() + 3));
        let first = &mut lines[0];
        let rule = width.saturating_sub(first.width() + size.width() + 2);
        first.push_span(r.styled(Role::Border, format!(" {}", "━".repeat(rule))));
        match size.width() {
            0 => first.push_span(r.styled(Role::Border, "━")),
            _ => first.extend([Span::raw(" ")].into_iter().chain(size)),
        }
        lines
    }

    fn line(&self, file: &File, text: &TextDiff, place: usize, selected: bool) -> Vec<Text> {
        let (r, line) = (self.r, &text.lines[place]);
        let (digits, style) = (number_width(file), line_style(r, line.kind));
        let number_role = match line.kind {
            _ if selected => Role::Key,
            // Its number is of the old version, and would look out of order among the others.
            LineKind::Removed => Role::Bad,
            LineKind::Added | LineKind::Unchanged => Role::Muted,
        };
        let sign_role = match line.kind {
            LineKind::Added => Role::Good,
            _ => Role::Bad,
        };
        let sign = r.styled(sign_role, format!("{} ", line.sign()));
        let room = self.width.saturating_sub(digits + 4).max(2);
        let mut gutter = vec![
            r.styled(number_role, format!("{:>digits$}", line.number())),
            r.styled(
                Role::Caution,
                if line.uncommitted { UNCOMMITTED } else { " " },
            ),
            Span::styled(sign.content, style.patch(sign.style)),
        ];
        let mut rows = code(r, text, place, self.search, room);
        for row in &mut rows {
            row.spans.splice(0..0, gutter);
            gutter = vec![" ".repeat(digits + 1).into(), Span::styled("  ", style)];
        }
        rows
    }

    fn note(&self, note: &Note, indent: &str, width: usize) -> Vec<Text> {
        let (r, (role, glyph)) = (self.r, look_of(note.status));
        let text = r.dotted([r.styled(role, &note.text), r.muted(note.check.as_str())]);
        hang(r.styled(role, format!("{indent}{glyph} ")), text, width)
    }

    /// One whose line is not on the page says which line it was about.
    fn comment(
        &self,
        comment: &Comment,
        is_at_its_line: bool,
        indent: &str,
        width: usize,
    ) -> Vec<Text> {
        let r = self.r;
        let bar = r.styled(Role::Accent, format!("{indent}┃ "));
        let room = width.saturating_sub(bar.width());
        let mut lines = Vec::new();
        if let Some(number) = comment.at.line.filter(|_| !is_at_its_line) {
            let code = visible(comment.at.code.trim().as_bytes());
            lines.push(cut(
                r.muted(format!("on what was line {number}: {code}")).into(),
                room,
            ));
        }
        for line in comment.text.lines() {
            lines.extend(r.paragraph(Role::Accent, line, room));
        }
        if let Some(last) = lines.last_mut().filter(|last| last.width() + 8 <= room) {
            *last = spread(last.clone(), r.muted("draft").into(), room);
        }
        for line in &mut lines {
            line.spans.insert(0, bar.clone());
        }
        lines
    }
}

/// A heading with a rule from its end to the edge.
pub fn ruled(r: &Renderer, heading: Text, width: usize) -> Text {
    let mut line = cut(heading, width);
    if let Some(rest) = width.checked_sub(line.width() + 1) {
        line.push_span(r.styled(Role::Border, format!(" {}", "─".repeat(rest))));
    }
    line
}

fn number_width(file: &File) -> usize {
    let last = file.text().and_then(|text| text.lines.last());
    let largest = last.map_or(1, |line| line.old.max(line.new));
    (largest.ilog10() as usize + 1).max(3)
}

pub fn size(r: &Renderer, file: &File) -> Text {
    match &file.diff {
        Some(FileDiff::Text(text)) if !text.edits.is_empty() => {
            let size = ChangeSize {
                added: text.added(),
                removed: text.removed(),
                ..ChangeSize::default()
            };
            marks::size(r, &size)
        }
        Some(FileDiff::Binary { .. }) => r.muted("binary").into(),
        Some(FileDiff::TooLarge { .. }) => r.muted("large").into(),
        Some(FileDiff::Failed(_)) => r.styled(Role::Doubt, "?").into(),
        _ => Text::default(),
    }
}

/// What there is to know of a file apart from its lines.
fn tags(r: &Renderer, file: &File) -> Vec<Text> {
    let (info, mut tags) = (&file.info, Vec::new());
    match &info.change {
        FileChange::Added => tags.push(r.styled(Role::Good, "new")),
        FileChange::Deleted => tags.push(r.styled(Role::Bad, "deleted")),
        FileChange::Renamed { from } => tags.push(r.styled(Role::Accent, format!("was {from}"))),
        FileChange::Modified => {}
    }
    match (info.old_kind, info.new_kind) {
        (Some(old), Some(new)) if old != new => {
            tags.push(r.styled(Role::Caution, format!("{old} → {new}")));
        }
        (old, new) => {
            let unusual = new.or(old).filter(|kind| *kind != FileKind::File);
            tags.extend(unusual.map(|kind| r.muted(kind.to_string())));
        }
    }
    if file.is_changed_test() {
        tags.push(r.styled(Role::Caution, "test"));
    }
    if info.progress != Progress::Committed {
        tags.push(r.styled(Role::Caution, format!("{UNCOMMITTED}{}", info.progress)));
    }
    tags.extend(file.dull_kind().map(|kind| r.muted(kind)));
    let mut tags: Vec<Text> = tags.into_iter().map(Text::from).collect();
    if file.shows_whole {
        let key = r.styled(Role::Key, r.cx.config.keys.label(Action::WholeFile));
        tags.push(spaced([r.muted("whole file"), key]));
    }
    tags
}

fn remark(r: &Renderer, file: &File) -> Span<'static> {
    match (&file.diff, &file.info.change) {
        (Some(FileDiff::Binary { new_size, .. }), FileChange::Added) => r.muted(bytes(*new_size)),
        (Some(FileDiff::Binary { old_size, .. }), FileChange::Deleted) => r.muted(bytes(*old_size)),
        (Some(FileDiff::Binary { old_size, new_size }), _) => {
            r.muted(format!("{} → {}", bytes(*old_size), bytes(*new_size)))
        }
        (Some(FileDiff::TooLarge { limit }), _) => r.muted(format!(
            "larger than {}, so its lines are not compared",
            text::size(*limit)
        )),
        (Some(FileDiff::Rewritten), _) => r.muted("… being written"),
        (Some(FileDiff::Failed(why)), _) => r.styled(Role::Doubt, why.to_string()),
        (Some(FileDiff::Text(_)) | None, _) => r.reading(),
    }
}
