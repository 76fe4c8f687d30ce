//! Rows in columns that shrink, and then drop out, as the width goes down.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Modifier;
use ratatui::text::Line;
use ratatui::widgets::Widget;

use crate::{Role, Theme, cut, print};

/// A column is as wide as its widest cell, and takes no room when all are empty.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    least: usize,
    most: usize,
    /// Columns drop out in rising order of this.
    worth: u8,
    right: bool,
    fills: bool,
}

impl Column {
    /// Never cut and never dropped.
    pub const WHOLE: Self = Self { least: usize::MAX, most: usize::MAX, worth: u8::MAX, right: false, fills: false };

    /// May be cut down to `least` cells, and is never wider than `most`.
    pub const fn between(least: usize, most: usize) -> Self {
        Self { least, most, ..Self::WHOLE }
    }

    /// Takes whatever the others leave, which is `least` cells or more.
    pub const fn filling(least: usize) -> Self {
        Self { least, fills: true, ..Self::WHOLE }
    }

    #[must_use]
    pub const fn worth(self, worth: u8) -> Self {
        Self { worth, ..self }
    }

    #[must_use]
    pub const fn right(self) -> Self {
        Self { right: true, ..self }
    }
}

pub enum Row<'a> {
    Cells(Vec<Line<'a>>),
    /// One line over all the columns.
    Across(Line<'a>),
}

/// The rows that are on screen. The first cell of each holds the selection's bar.
pub struct Table<'a> {
    pub columns: &'a [Column],
    pub rows: Vec<Row<'a>>,
    pub selected: Option<usize>,
    pub theme: &'a Theme,
}

impl Table<'_> {
    fn widths(&self, room: usize) -> Vec<usize> {
        let mut wanted = vec![0; self.columns.len()];
        for row in &self.rows {
            let Row::Cells(cells) = row else { continue };
            for ((wanted, cell), column) in wanted.iter_mut().zip(cells).zip(self.columns) {
                *wanted = cell.width().min(column.most).max(*wanted);
            }
        }
        let mut widths: Vec<_> = wanted.iter().zip(self.columns).map(|(&all, column)| all.min(column.least)).collect();
        let used = |widths: &[usize]| widths.iter().filter(|&&width| width > 0).map(|width| width + 1).sum::<usize>();
        while used(&widths) > room + 1 {
            let droppable = (0..widths.len()).filter(|&at| widths[at] > 0 && self.columns[at].worth < u8::MAX);
            let Some(at) = droppable.min_by_key(|&at| self.columns[at].worth) else { break };
            widths[at] = 0;
        }
        for _ in used(&widths)..=room {
            let short = (0..widths.len()).filter(|&at| (1..wanted[at]).contains(&widths[at]));
            let filling = || self.columns.iter().position(|column| column.fills);
            let Some(at) = short.min_by_key(|&at| widths[at]).or_else(filling) else { break };
            widths[at] += 1;
        }
        widths
    }

    fn join<'a>(&self, cells: Vec<Line<'a>>, widths: &[usize]) -> Line<'a> {
        let mut line = Line::default();
        for ((cell, &width), column) in cells.into_iter().zip(widths).zip(self.columns) {
            if width == 0 {
                continue;
            }
            let cell = cut(cell, width);
            let slack = width - cell.width();
            let (before, after) = if column.right { (slack, 0) } else { (0, slack) };
            line.push_span(" ".repeat(before + usize::from(!line.spans.is_empty())));
            line.extend(cell);
            line.push_span(" ".repeat(after));
        }
        line
    }
}

impl Widget for Table<'_> {
    fn render(mut self, area: Rect, buffer: &mut Buffer) {
        let room = area.width.saturating_sub(2);
        let widths = self.widths(room.into());
        for (at, (row, place)) in std::mem::take(&mut self.rows).into_iter().zip(area.rows()).enumerate() {
            let line = match row {
                Row::Cells(cells) => self.join(cells, &widths),
                Row::Across(line) => line,
            };
            print([line], Rect { x: place.x + 1, width: room, ..place }, buffer);
            if self.selected == Some(at) {
                buffer.set_style(place, self.theme.style(Role::Selection).remove_modifier(Modifier::DIM));
                buffer[place.as_position()].set_symbol("▌").set_style(self.theme.style(Role::Accent));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(width: u16) -> String {
        let columns = [Column::WHOLE, Column::filling(8), Column::WHOLE.worth(1), Column::WHOLE.worth(2).right()];
        let rows = vec![Row::Cells(["#41", "Bill by the seat", "ann", "3d"].map(Line::from).into())];
        let mut buffer = Buffer::empty(Rect::new(0, 0, width, 1));
        Table { columns: &columns, rows, selected: Some(0), theme: &Theme::default() }.render(buffer.area, &mut buffer);
        buffer.content.iter().map(|cell| cell.symbol()).collect()
    }

    #[test]
    fn the_long_column_is_cut_first_and_then_the_least_useful_one_goes() {
        assert_eq!(drawn(32), "▌#41 Bill by the seat    ann 3d ");
        assert_eq!(drawn(22), "▌#41 Bill by … ann 3d ");
        assert_eq!(drawn(19), "▌#41 Bill by t… 3d ");
    }
}
