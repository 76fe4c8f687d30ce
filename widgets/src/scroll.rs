//! Which part of a long list is on screen.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Modifier;

use crate::{Role, Theme};

/// Drawing settles the offset and records the place, so that keys and clicks refer to what was seen.
#[derive(Clone, Debug, Default)]
pub struct Scroll {
    top: Cell<usize>,
    area: Cell<Rect>,
    len: Cell<usize>,
    heights: RefCell<Vec<usize>>,
    /// Stays at the end while the list grows.
    following: bool,
}

impl Scroll {
    pub fn at_end() -> Self {
        Self {
            following: true,
            ..Self::default()
        }
    }

    /// Where it was last drawn.
    pub fn area(&self) -> Rect {
        self.area.get()
    }

    /// Whether the last row was in the last window.
    pub fn shows_the_end(&self) -> bool {
        self.top.get() >= self.last_top()
    }

    pub fn by(&mut self, rows: isize) {
        let top = self.top.get().saturating_add_signed(rows);
        self.following = rows > 0 && top >= self.last_top() && self.last_top() > 0;
        self.top.set(top);
    }

    /// The rows to draw in `area` out of `len`, moved just enough to include `keep`.
    pub fn window(&self, area: Rect, len: usize, keep: Option<usize>) -> Range<usize> {
        self.area.set(area);
        self.len.set(len);
        let height = usize::from(area.height);
        let wanted = if self.following { len } else { self.top.get() };
        let wanted = keep.map_or(wanted, |row| {
            wanted.max((row + 1).saturating_sub(height)).min(row)
        });
        let top = wanted.min(self.last_top());
        self.top.set(top);
        top..len.min(top + height)
    }

    /// Records how many lines each row of the last window took.
    pub fn drew(&self, heights: Vec<usize>) {
        self.heights.replace(heights);
    }

    /// The row that was drawn at a position.
    pub fn row_at(&self, position: Position) -> Option<usize> {
        let line = self
            .area()
            .contains(position)
            .then(|| position.y - self.area().y)?;
        let heights = self.heights.borrow();
        let mut rows = (self.top.get()..)
            .zip(&*heights)
            .flat_map(|(row, &lines)| std::iter::repeat_n(row, lines));
        rows.nth(line.into())
    }

    /// Draws a thumb in column `x`, beside the last window, if there is more than it showed.
    pub fn thumb(&self, x: u16, theme: &Theme, buffer: &mut Buffer) {
        let (area, len) = (self.area(), self.len.get());
        let height = usize::from(area.height);
        if height == 0 || len <= height {
            return;
        }
        let size = (height * height / len).max(1);
        let start = (self.top.get() * (height - size)).div_ceil(self.last_top());
        for row in area.rows().skip(start).take(size) {
            buffer[(x, row.y)]
                .set_symbol("┃")
                .set_style(theme.style(Role::Muted).remove_modifier(Modifier::DIM));
        }
    }

    fn last_top(&self) -> usize {
        self.len.get().saturating_sub(self.area().height.into())
    }
}
