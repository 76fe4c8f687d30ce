//! Text that is being typed, wrapped, with the place of its cursor.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::text::rows;

pub struct Field<'a> {
    text: &'a str,
    rows: Vec<Range<usize>>,
    row: usize,
    column: usize,
}

impl<'a> Field<'a> {
    /// `cursor` counts characters. The last of the `width` cells is left for the cursor.
    pub fn new(text: &'a str, cursor: usize, width: usize) -> Self {
        let width = width.saturating_sub(1);
        let rows = rows(text, width);
        let byte = text
            .char_indices()
            .nth(cursor)
            .map_or(text.len(), |(byte, _)| byte);
        let row = rows.iter().rposition(|row| row.start <= byte).unwrap_or(0);
        let column = text[rows[row].start..byte].width().min(width);
        Self {
            text,
            rows,
            row,
            column,
        }
    }

    /// At most `height` rows that include the cursor's, and the cursor's column and row among them.
    pub fn visible(&self, height: usize) -> (Vec<&'a str>, (usize, usize)) {
        let top = (self.row + 1).saturating_sub(height.max(1));
        let rows = self.rows[top..]
            .iter()
            .take(height)
            .map(|row| self.text[row.clone()].trim_end());
        (rows.collect(), (self.column, self.row - top))
    }

    /// The cursor after going up or down by `rows`, in characters; `None` if there is no such row.
    pub fn cursor_after(&self, rows: isize) -> Option<usize> {
        let at = self.row.checked_add_signed(rows)?;
        let row = self.rows.get(at)?;
        // The end of any row but the last is the start of the next.
        let end = (at + 1 == self.rows.len()).then_some(row.len());
        let text = &self.text[row.clone()];
        let stops = text.grapheme_indices(true).map(|(byte, _)| byte).chain(end);
        let byte = stops
            .take_while(|&byte| text[..byte].width() <= self.column)
            .last()?;
        Some(self.text[..row.start + byte].chars().count())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cursor_stays_in_sight_and_moves_by_rows_on_screen() {
        let field = Field::new("keep the 旧的 URL for now", 23, 10);
        assert_eq!(field.visible(2), (vec!["旧的 URL", "for now"], (7, 1)));
        assert_eq!(field.cursor_after(-1), Some(14));
        assert_eq!(field.cursor_after(1), None);
    }

    #[test]
    fn a_line_break_ends_its_row() {
        let field = Field::new("yes\n\nbut later", 13, 20);
        assert_eq!(field.visible(5), (vec!["yes", "", "but later"], (8, 2)));
        assert_eq!(field.cursor_after(-1), Some(4));
        assert_eq!(field.cursor_after(-2), Some(3));
    }
}
