//! Cutting and wrapping by display width, never inside a grapheme.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// Shortens a line to `width` cells, ending it with an ellipsis if anything was left out.
pub fn cut(line: Line<'_>, width: usize) -> Line<'_> {
    if line.width() <= width {
        return line;
    }
    let Some(mut room) = width.checked_sub(1) else {
        return Line::default();
    };
    let mut kept = Vec::new();
    for span in line.spans {
        if let Some(left) = room.checked_sub(span.width()) {
            room = left;
            kept.push(span);
            continue;
        }
        let fits = |grapheme: &&str| {
            room.checked_sub(grapheme.width())
                .map(|left| room = left)
                .is_some()
        };
        let start: String = span.content.graphemes(true).take_while(fits).collect();
        kept.push(Span::styled(start + "…", span.style));
        break;
    }
    Line::from(kept)
}

/// The byte range of each row of `text`. Rows end after a line break, else after a blank where
/// there is one, and no byte is left out.
pub(crate) fn rows(text: &str, width: usize) -> Vec<Range<usize>> {
    let mut rows = Vec::new();
    let (mut start, mut used) = (0, 0);
    let mut after_blank = None;
    for (at, grapheme) in text.grapheme_indices(true) {
        if grapheme == "\n" {
            rows.push(start..at + 1);
            (start, used, after_blank) = (at + 1, 0, None);
            continue;
        }
        // A blank may hang over the edge, so that no row starts with one.
        while grapheme != " " && used + grapheme.width() > width && at > start {
            let (end, carried) = after_blank
                .take()
                .map_or((at, 0), |(end, before)| (end, used - before));
            rows.push(start..end);
            (start, used) = (end, carried);
        }
        used += grapheme.width();
        if grapheme == " " {
            after_blank = Some((at + 1, used));
        }
    }
    rows.push(start..text.len());
    rows
}

/// Breaks a line into rows of at most `width` cells, keeping its styles.
pub fn wrap(line: Line<'_>, width: usize) -> Vec<Line<'_>> {
    if line.width() <= width {
        return vec![line];
    }
    let text = line.to_string();
    let styled = |row: Range<usize>| {
        let end = row.start + text[row.clone()].trim_end_matches(' ').len();
        let mut at = 0;
        let pieces = line.spans.iter().filter_map(|span| {
            let piece = at.max(row.start)..(at + span.content.len()).min(end);
            at += span.content.len();
            (!piece.is_empty()).then(|| Span::styled(text[piece].to_owned(), span.style))
        });
        pieces.collect()
    };
    rows(&text, width).into_iter().map(styled).collect()
}

/// Wraps `body` to the right of `label`, which stands on the first row only.
pub fn hang<'a>(label: Span<'a>, body: Line<'a>, width: usize) -> Vec<Line<'a>> {
    let indent = label.width();
    let mut label = Some(label);
    let mut rows = wrap(body, width.saturating_sub(indent));
    for row in &mut rows {
        row.spans
            .insert(0, label.take().unwrap_or_else(|| " ".repeat(indent).into()));
    }
    rows
}

/// One line with `right` at its far end. `left` gives way.
pub fn spread<'a>(left: Line<'a>, right: Line<'a>, width: usize) -> Line<'a> {
    let room = width.saturating_sub(right.width());
    let mut line = cut(left, room.saturating_sub(2));
    line.push_span(" ".repeat(room - line.width()));
    line.extend(right);
    line
}

/// Draws as many of `lines` as `area` has rows for, each cut to its width.
pub fn print<'a>(lines: impl IntoIterator<Item = Line<'a>>, area: Rect, buffer: &mut Buffer) {
    for (row, line) in area.intersection(buffer.area).rows().zip(lines) {
        let (line, mut x) = (cut(line, row.width.into()), row.x);
        for span in &line {
            let (room, style) = (usize::from(row.right() - x), line.style.patch(span.style));
            // Most text is plain, and need not be searched for graphemes.
            if span.content.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
                for character in span.content.chars().take(room) {
                    buffer[(x, row.y)].set_char(character).set_style(style);
                    x += 1;
                }
            } else {
                (x, _) = buffer.set_stringn(x, row.y, &span.content, room, style);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIXED: &str = "旧的 URL 👩‍👩‍👧 cafe\u{301} averyveryverylongword 要保留吗";

    #[test]
    fn a_cut_line_fits_and_says_that_it_was_cut() {
        assert_eq!(cut("旧的 URL".into(), 4).to_string(), "旧…");
        for width in 0..50 {
            assert!(cut(MIXED.into(), width).width() <= width);
        }
    }

    #[test]
    fn wrapping_fits_every_width_and_loses_only_blanks() {
        for width in 2..50 {
            let rows = wrap(MIXED.into(), width);
            assert!(
                rows.iter().all(|row| row.width() <= width),
                "{rows:?} at {width}"
            );
            assert_eq!(
                rows.iter()
                    .map(Line::to_string)
                    .collect::<String>()
                    .replace(' ', ""),
                MIXED.replace(' ', "")
            );
        }
    }

    #[test]
    fn a_label_hangs_beside_its_text() {
        let rows = hang("next ".into(), "run the tests".into(), 12);
        assert_eq!(
            rows.iter().map(Line::to_string).collect::<Vec<_>>(),
            ["next run the", "     tests"]
        );
    }
}
