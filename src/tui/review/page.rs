//! Fits the rows of the diff to the screen, with the cursor in sight.

use std::cell::{Cell, RefCell};

use donedeck_widgets::print;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::document::{Direction, Document, Spot};
use super::rows::Rows;
use crate::tui::render::Text;

/// So many lines stay in sight on each side of the cursor, where there is room.
const MARGIN: usize = 3;

/// A line of the screen: a row, and which of its lines, since it may have wrapped.
type ScreenLine = (Spot, usize);

/// What the last frame showed.
#[derive(Default)]
pub struct Page {
    area: Cell<Rect>,
    lines: RefCell<Vec<ScreenLine>>,
    /// The line to begin with, for as long as its row is the document's top.
    first: Cell<ScreenLine>,
    /// Whether the cursor's row goes on below the screen.
    is_cut_off: Cell<bool>,
}

impl Page {
    pub fn height(&self) -> u16 {
        self.area.get().height
    }

    pub fn spot_at(&self, position: Position) -> Option<Spot> {
        let area = self.area.get();
        let line = area.contains(position).then(|| position.y - area.y)?;
        Some(self.lines.borrow().get(usize::from(line))?.0)
    }

    /// Whether a row is on the screen with some room below it.
    pub fn shows(&self, spot: Spot) -> bool {
        let lines = self.lines.borrow();
        let upper = &lines[..lines.len() * 2 / 3];
        upper.iter().any(|(shown, _)| *shown == spot)
    }

    /// Moves the cursor by a row, or by a line within a row that is taller than the screen.
    pub fn step(&self, document: &mut Document, by: isize) {
        let (top, hidden_above) = self.first.get();
        let stays_inside = if by > 0 {
            self.is_cut_off.get()
        } else {
            hidden_above > 0
        };
        if stays_inside && top == document.cursor {
            self.first
                .set((top, hidden_above.saturating_add_signed(by)));
        } else {
            document.cursor = document.moved(document.cursor, by);
        }
    }

    /// Moves the page and the cursor by so many lines. Downwards, no line is passed unseen.
    pub fn scroll(&self, document: &mut Document, by: isize) {
        let lines = self.lines.borrow();
        let cursor = lines.iter().rposition(|(spot, _)| *spot == document.cursor);
        let is_current = lines.first() == Some(&self.first.get())
            && self.first.get().0 == document.top.get()
            && lines.iter().all(|(spot, _)| document.holds(*spot));
        match (usize::try_from(by), cursor, self.first.get()) {
            (Ok(down), Some(cursor), _) if is_current => {
                let last = lines.len() - 1;
                self.first.set(lines[down.min(last)]);
                document.top.set(self.first.get().0);
                document.cursor = lines[(cursor + down).min(last)].0;
            }
            (Err(_), _, (top, hidden_above @ 1..)) if top == document.cursor => {
                self.first
                    .set((top, hidden_above.saturating_add_signed(by)));
            }
            // How the rows wrap is not known before they are drawn.
            _ => document.scroll(by),
        }
    }

    pub fn draw(&self, rows: &Rows, area: Rect, buffer: &mut Buffer) {
        let (document, height) = (rows.document, usize::from(area.height));
        let (cursor, margin) = (document.cursor, MARGIN.min(height / 4));
        let first = Some(self.first.get()).filter(|(row, _)| *row == document.top.get());
        let first = first.unwrap_or((document.top.get(), 0));
        let lines_of = |spot: Spot| {
            let mut lines = rows.draw(spot);
            let next = document.next(spot, Direction::Forward);
            lines.extend(next.is_some_and(|next| next.row == 0).then(Text::default));
            let numbered = lines.into_iter().enumerate();
            numbered.map(move |(line, text)| ((spot, line), text))
        };

        let mut shown: Vec<_> = lines_of(cursor).collect();
        let excess = shown.len().saturating_sub(height);
        let scrolled = if first.0 == cursor {
            first.1.min(excess)
        } else {
            0
        };
        shown.drain(..scrolled);
        shown.truncate(height);
        self.is_cut_off.set(scrolled < excess);

        // Up as far as the page began before, then down, then up again if the end leaves room.
        let mut following = document.walk(cursor, Direction::Forward).flat_map(lines_of);
        let preceding = document.walk(cursor, Direction::Back);
        let mut preceding = preceding.flat_map(|spot| lines_of(spot).rev()).peekable();
        shown.extend(following.by_ref().take(margin.min(height - shown.len())));
        let (mut above, at_least) = (Vec::new(), if cursor.row == 0 { 0 } else { margin });
        while above.len() + shown.len() < height
            && let Some(line) = preceding.next_if(|it| above.len() < at_least || it.0 >= first)
        {
            above.push(line);
        }
        shown.extend(following.take(height - above.len() - shown.len()));
        above.extend(preceding.take(height - above.len() - shown.len()));

        let (lines, texts): (Vec<_>, Vec<_>) = above.into_iter().rev().chain(shown).unzip();
        print(texts, area, buffer);
        if let Some(&first) = lines.first() {
            self.first.set(first);
            document.top.set(first.0);
        }
        self.area.set(area);
        self.lines.replace(lines);
    }
}
