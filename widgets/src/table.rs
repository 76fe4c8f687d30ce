//! Rows in columns that shrink, and then drop out, as the width goes down.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Modifier;
use ratatui::text::Line;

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

    #[must_use]
    pub const fn right(self) -> Self {
        Self {
            right: true,
            ..self
        }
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
    /// Returns how many lines each row took.
    pub fn draw(mut self, area: Rect, buffer: &mut Buffer) -> Vec<usize> {
        let room = area.width.saturating_sub(2);
        let gap = if usize::from(room) >= ROOMY { 2 } else { 1 };
        let widths = self.widths(room.into(), gap);
        let mut spare = usize::from(area.height).saturating_sub(self.rows.len());
        let mut places = area.rows();
        let mut heights = Vec::new();
        for (at, row) in std::mem::take(&mut self.rows).into_iter().enumerate() {
            let lines = match row {
                Row::Cells(cells) => {
                    let lines = self.run_on(cells, &widths, MOST_LINES_OF_A_ROW.min(spare + 1));
                    lines
                        .into_iter()
                        .map(|cells| self.join(cells, &widths, gap))
                        .collect()
                }
                Row::Across(line) => vec![line],
            };
            spare -= lines.len() - 1;
            heights.push(lines.len());
            for (line, place) in lines.into_iter().zip(&mut places) {
                print(
                    [line],
                    Rect {
                        x: place.x + 1,
                        width: room,
                        ..place
                    },
                    buffer,
                );
                if self.selected == Some(at) {
                    buffer.set_style(
                        place,
                        self.theme
                            .style(Role::Selection)
                            .remove_modifier(Modifier::DIM),
                    );
                    buffer[place.as_position()]
                        .set_symbol("▌")
                        .set_style(self.theme.style(Role::Accent));
                }
            }
        }
        heights
    }

    fn widths(&self, room: usize, gap: usize) -> Vec<usize> {
        let mut wanted = vec![0; self.columns.len()];
        for row in &self.rows {
            let Row::Cells(cells) = row else { continue };
            for ((wanted, cell), column) in wanted.iter_mut().zip(cells).zip(self.columns) {
                *wanted = cell.width().min(column.most).max(*wanted);
            }
        }
        let mut widths: Vec<_> = wanted
            .iter()
            .zip(self.columns)
            .map(|(&all, column)| all.min(column.least))
            .collect();
        let used = |widths: &[usize]| {
            widths
                .iter()
                .filter(|&&width| width > 0)
                .map(|width| width + gap)
                .sum::<usize>()
        };
        while used(&widths) > room + gap {
            let droppable =
                (0..widths.len()).filter(|&at| widths[at] > 0 && self.columns[at].worth < u8::MAX);
            let Some(at) = droppable.min_by_key(|&at| self.columns[at].worth) else {
                break;
            };
            widths[at] = 0;
        }
        for _ in used(&widths)..room + gap {
            let short = (0..widths.len()).filter(|&at| (1..wanted[at]).contains(&widths[at]));
            let filling =
                || (0..widths.len()).rfind(|&at| self.columns[at].fills && widths[at] > 0);
            let Some(at) = short.min_by_key(|&at| widths[at]).or_else(filling) else {
                break;
            };
            widths[at] += 1;
        }
        widths
    }

    /// The cells of each line of a row, which has `most` lines or fewer.
    fn run_on<'a>(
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

    fn join<'a>(&self, cells: Vec<Line<'a>>, widths: &[usize], gap: usize) -> Line<'a> {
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
        let rows = vec![Row::Cells(
            ["#41", "Bill by the seat", "ann", "3d"]
                .map(Line::from)
                .into(),
        )];
        let mut buffer = Buffer::empty(Rect::new(0, 0, width, 1));
        Table {
            columns: &columns,
            rows,
            selected: Some(0),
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
