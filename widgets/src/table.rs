//! Rows in columns that shrink, and then drop out, as the width goes down.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::style::Modifier;
use ratatui::text::{Line, Span};

use crate::{Role, Theme, cut, print, wrap};

/// From this width on, two blanks part the columns.
const ROOMY: usize = 72;
const MOST_LINES_OF_A_ROW: usize = 3;

/// A column is as wide as its widest cell, and takes no room when all are empty.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    least: usize,
    most: usize,
    /// Columns drop out in rising order of this.
    worth: u8,
    right: bool,
    fills: bool,
    wraps: bool,
    spare: bool,
}

impl Column {
    /// Never cut and never dropped.
    pub const WHOLE: Self = Self {
        least: usize::MAX,
        most: usize::MAX,
        worth: u8::MAX,
        right: false,
        fills: false,
        wraps: false,
        spare: false,
    };

    /// Shown only while it and all the other columns fit whole.
    pub const SPARE: Self = Self {
        spare: true,
        ..Self::WHOLE
    };

    /// May be cut down to `least` cells, and is never wider than `most`.
    pub const fn between(least: usize, most: usize) -> Self {
        Self {
            least,
            most,
            ..Self::WHOLE
        }
    }

    /// May be cut down to `least` cells. The last such column takes whatever the others leave.
    pub const fn filling(least: usize) -> Self {
        Self {
            least,
            fills: true,
            ..Self::WHOLE
        }
    }

    #[must_use]
    pub const fn worth(self, worth: u8) -> Self {
        Self { worth, ..self }
    }

    /// Runs on over further lines while the table has some to spare.
    #[must_use]
    pub const fn wrapping(self) -> Self {
        Self {
            wraps: true,
            ..self
        }
    }

    pub fn wraps(&self) -> bool {
        self.wraps
    }

    #[must_use]
    pub const fn right(self) -> Self {
        Self {
            right: true,
            ..self
        }
    }
}

/// The content of one row.
pub enum Cells<'a> {
    Columns(Vec<Line<'a>>),
    /// One line over all the columns.
    Across(Line<'a>),
    /// The same, with a rule to its right.
    Heading(Line<'a>),
}

/// The rows that are on screen. The first cell of each holds the selection's bar or a mark.
pub struct Table<'a> {
    pub columns: &'a [Column],
    pub rows: Vec<Cells<'a>>,
    pub selected: Option<usize>,
    pub marked: Option<usize>,
    pub theme: &'a Theme,
}

impl<'a> Table<'a> {
    /// How many lines it would take at that width, if it had them all.
    pub fn lines_wanted(mut self, width: u16) -> usize {
        let rows = self.lay_out(width, usize::MAX);
        rows.iter().map(Vec::len).sum()
    }

    /// Returns how many lines each row took.
    pub fn draw(mut self, area: Rect, buffer: &mut Buffer) -> Vec<usize> {
        let rows = self.lay_out(area.width, area.height.into());
        let heights = rows.iter().map(Vec::len).collect();
        let mut places = area.rows();
        for (at, lines) in rows.into_iter().enumerate() {
            for (line, place) in lines.into_iter().zip(&mut places) {
                print([line], place.inner(Margin::new(1, 0)), buffer);
                let mark = if self.selected == Some(at) {
                    let selection = self.theme.style(Role::Selection);
                    buffer.set_style(place, selection.remove_modifier(Modifier::DIM));
                    "▌"
                } else if self.marked == Some(at) {
                    "›"
                } else {
                    continue;
                };
                buffer[place.as_position()]
                    .set_symbol(mark)
                    .set_style(self.theme.style(Role::Accent));
            }
        }
        heights
    }

    /// The lines of each row.
    fn lay_out(&mut self, width: u16, height: usize) -> Vec<Vec<Line<'a>>> {
        let room = usize::from(width.saturating_sub(2));
        let gap = if room >= ROOMY { 2 } else { 1 };
        let widths = self.widths(room, gap);
        let mut spare_lines = height.saturating_sub(self.rows.len());
        let mut rows = Vec::new();
        for row in std::mem::take(&mut self.rows) {
            let mut lines = Vec::new();
            match row {
                Cells::Columns(cells) => {
                    let most = spare_lines.min(MOST_LINES_OF_A_ROW - 1) + 1;
                    for cells in self.run_on(cells, &widths, most) {
                        lines.push(self.join(cells, &widths, gap));
                    }
                }
                Cells::Across(line) => lines.push(line),
                Cells::Heading(mut line) => {
                    if let Some(rest) = room.checked_sub(line.width() + 1) {
                        let rule = format!(" {}", "─".repeat(rest));
                        line.push_span(Span::styled(rule, self.theme.style(Role::Border)));
                    }
                    lines.push(line);
                }
            }
            spare_lines -= lines.len() - 1;
            rows.push(lines);
        }
        rows
    }

    fn widths(&self, room: usize, gap: usize) -> Vec<usize> {
        let used = |widths: &[usize]| -> usize {
            let shown = widths.iter().filter(|&&width| width > 0);
            shown.map(|width| width + gap).sum()
        };
        let mut wanted = self.widest_cells();
        let is_tight = used(&wanted) > room + gap;
        let mut widths = Vec::new();
        for (wanted, column) in wanted.iter_mut().zip(self.columns) {
            if column.spare && is_tight {
                *wanted = 0;
            }
            widths.push(column.least.min(*wanted));
        }
        let all = 0..widths.len();
        let mut dropped = Vec::new();
        while used(&widths) > room + gap {
            let shown = all.clone().filter(|&at| widths[at] > 0);
            match shown.min_by_key(|&at| self.columns[at].worth) {
                Some(at) if self.columns[at].worth < u8::MAX => {
                    dropped.push((at, std::mem::take(&mut widths[at])))
                }
                _ => break,
            }
        }
        // A wide column that went may have left room for a narrow one that went before it.
        for (at, width) in dropped.into_iter().rev() {
            if used(&widths) + width <= room {
                widths[at] = width;
            }
        }
        for _ in used(&widths)..room + gap {
            let short = all
                .clone()
                .filter(|&at| (1..wanted[at]).contains(&widths[at]));
            let filling = all
                .clone()
                .rfind(|&at| self.columns[at].fills && widths[at] > 0);
            let Some(at) = short.min_by_key(|&at| widths[at]).or(filling) else {
                break;
            };
            widths[at] += 1;
        }
        widths
    }

    fn widest_cells(&self) -> Vec<usize> {
        let mut widest = vec![0; self.columns.len()];
        for row in &self.rows {
            let Cells::Columns(cells) = row else { continue };
            for ((widest, cell), column) in widest.iter_mut().zip(cells).zip(self.columns) {
                *widest = cell.width().min(column.most).max(*widest);
            }
        }
        widest
    }

    /// The cells of each line of a row, which has `most` lines or fewer.
    fn run_on(
        &self,
        mut cells: Vec<Line<'a>>,
        widths: &[usize],
        most: usize,
    ) -> Vec<Vec<Line<'a>>> {
        let wrapping = self
            .columns
            .iter()
            .position(|column| column.wraps)
            .filter(|&at| most > 1 && at < cells.len());
        let Some(at) = wrapping else {
            return vec![cells];
        };
        let mut pieces = wrap(
            cut(std::mem::take(&mut cells[at]), widths[at] * (most + 1)),
            widths[at],
        );
        // What has no line left goes onto the last, to be cut there.
        let rest = pieces.split_off(pieces.len().min(most));
        if let Some(last) = pieces.last_mut() {
            last.extend(
                rest.into_iter()
                    .flat_map(|piece| std::iter::once(" ".into()).chain(piece)),
            );
        }
        let mut lines = vec![cells];
        lines.resize(pieces.len(), vec![Line::default(); at + 1]);
        lines
            .iter_mut()
            .zip(pieces)
            .for_each(|(cells, piece)| cells[at] = piece);
        lines
    }

    fn join(&self, cells: Vec<Line<'a>>, widths: &[usize], gap: usize) -> Line<'a> {
        let mut line = Line::default();
        for ((cell, &width), column) in cells.into_iter().zip(widths).zip(self.columns) {
            if width == 0 {
                continue;
            }
            let cell = cut(cell, width);
            let slack = width - cell.width();
            let (before, after) = if column.right { (slack, 0) } else { (0, slack) };
            line.push_span(" ".repeat(before + if line.spans.is_empty() { 0 } else { gap }));
            line.extend(cell);
            line.push_span(" ".repeat(after));
        }
        line
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(width: u16) -> String {
        let columns = [
            Column::WHOLE,
            Column::filling(8),
            Column::WHOLE.worth(1),
            Column::WHOLE.worth(2).right(),
        ];
        let rows = vec![Cells::Columns(
            ["#41", "Bill by the seat", "ann", "3d"]
                .map(Line::from)
                .into(),
        )];
        let mut buffer = Buffer::empty(Rect::new(0, 0, width, 1));
        Table {
            columns: &columns,
            rows,
            selected: Some(0),
            marked: None,
            theme: &Theme::default(),
        }
        .draw(buffer.area, &mut buffer);
        buffer.content.iter().map(|cell| cell.symbol()).collect()
    }

    #[test]
    fn the_long_column_is_cut_first_and_then_the_least_useful_one_goes() {
        assert_eq!(drawn(32), "▌#41 Bill by the seat    ann 3d ");
        assert_eq!(drawn(22), "▌#41 Bill by … ann 3d ");
        assert_eq!(drawn(19), "▌#41 Bill by t… 3d ");
    }
}
