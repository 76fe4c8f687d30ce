//! One line of code as it is shown: as plain text, with its changed words and matches marked.

use std::ops::Range;

use donedeck_widgets::{Role, wrap};
use ratatui::style::{Modifier, Style};
use ratatui::text::Span;
use unicode_width::UnicodeWidthChar;

use super::stops::Search;
use crate::model::diff::{LineKind, TextDiff};
use crate::repo::changed_words;
use crate::text::is_obeyed;
use crate::tui::render::{Renderer, Text};

const TAB_WIDTH: usize = 4;
/// How much further in the rest of a wrapped line stands.
const OVERHANG: usize = 2;
/// Of a line with more bytes than this, only an excerpt is shown.
const LONGEST_LINE: usize = 8000;
const EXCERPT: usize = 320;
/// How many lines of an edit are tried as the other version of a line.
const CANDIDATES: usize = 12;

pub fn line_style(r: &Renderer, kind: LineKind) -> Style {
    match kind {
        LineKind::Unchanged => Style::new(),
        LineKind::Added => r.theme.style(Role::Added),
        LineKind::Removed => r.theme.style(Role::Removed),
    }
}

/// The line in rows of `width` cells. Those after the first keep its indentation.
pub fn code(
    r: &Renderer,
    text: &TextDiff,
    line: usize,
    search: Option<&Search>,
    width: usize,
) -> Vec<Text> {
    let kind = text.lines[line].kind;
    let partner = partner(text, line);
    let shown = excerpt(text, line, partner, search);
    let own = visible_part(text, line, &shown, partner);
    let words = partner.map_or_else(Vec::new, |partner| {
        let other = visible_part(text, partner, &shown, Some(line));
        match kind {
            LineKind::Removed => changed_words(&own, &other).removed,
            _ => changed_words(&other, &own).added,
        }
    });
    let word_role = match kind {
        LineKind::Removed => Role::RemovedWord,
        _ => Role::AddedWord,
    };
    let matches = search.map_or_else(Vec::new, |search| search.matches(&own));
    let match_style = r
        .theme
        .style(Role::Caution)
        .add_modifier(Modifier::REVERSED);
    let marks = [
        (&words[..], r.theme.style(word_role)),
        (&matches[..], match_style),
    ];

    let (style, depth) = (
        line_style(r, kind),
        own.len() - own.trim_start_matches(' ').len(),
    );
    let depth = depth.min(width / 2);
    let indent = marked(&own, 0..depth, style, marks);
    let mut spans = marked(&own, depth..own.len(), style, marks);
    if shown.start > 0 {
        spans.insert(0, r.muted(format!("{} before … ", bytes(shown.start))));
    }
    if let rest @ 1.. = text.code(line).len().saturating_sub(shown.end) {
        spans.push(r.muted(format!(" … {} more", bytes(rest))));
    }
    if kind != LineKind::Unchanged && !text.raw(line).ends_with(b"\n") {
        spans.push(r.muted("  (no newline at the end)"));
    }
    wrapped(indent.into(), spans.into(), style, width)
}

fn wrapped(mut indent: Text, rest: Text, style: Style, width: usize) -> Vec<Text> {
    let fits = indent.width() + rest.width() <= width;
    let depth = indent.width() + if fits { 0 } else { OVERHANG };
    let blanks = |count| Span::styled(" ".repeat(count), style);
    let mut rows = wrap(rest, width.saturating_sub(depth).max(2));
    for row in &mut rows {
        row.spans.splice(0..0, indent);
        row.push_span(blanks(width.saturating_sub(row.width())));
        indent = blanks(depth).into();
    }
    rows
}

/// Splits part of a text wherever a mark starts or ends. The second list of marks is on top.
fn marked(
    text: &str,
    part: Range<usize>,
    plain: Style,
    marks: [(&[Range<usize>], Style); 2],
) -> Vec<Span<'static>> {
    let ranges = marks.iter().flat_map(|(ranges, _)| *ranges);
    let mut cuts: Vec<_> = ranges.flat_map(|range| [range.start, range.end]).collect();
    cuts.retain(|cut| part.contains(cut));
    cuts.extend([part.start, part.end]);
    cuts.sort_unstable();
    cuts.dedup();
    let span = |piece: &[usize]| {
        let mut style = plain;
        for (ranges, mark) in marks {
            let next = ranges.partition_point(|range| range.end <= piece[0]);
            if ranges
                .get(next)
                .is_some_and(|range| range.start <= piece[0])
            {
                style = style.patch(mark);
            }
        }
        Span::styled(text[piece[0]..piece[1]].to_owned(), style)
    };
    cuts.windows(2).map(span).collect()
}

/// The bytes to show. For a very long line they are those around its first match or change.
fn excerpt(
    text: &TextDiff,
    line: usize,
    partner: Option<usize>,
    search: Option<&Search>,
) -> Range<usize> {
    let code = text.code(line);
    if code.len() <= LONGEST_LINE {
        return 0..LONGEST_LINE;
    }
    let first_match = search.and_then(|search| {
        let matches = search.matches(&String::from_utf8_lossy(code));
        Some(matches.first()?.start)
    });
    let first_change = || partner.map(|partner| shared_start(code, text.code(partner)));
    let of_interest = first_match.or_else(first_change).unwrap_or(0);
    let start = of_interest.min(code.len()).saturating_sub(EXCERPT / 4);
    start..start + EXCERPT
}

/// A carriage return shows only where the other version of the line has none.
fn visible_part(
    text: &TextDiff,
    line: usize,
    shown: &Range<usize>,
    other: Option<usize>,
) -> String {
    let code = text.code(line);
    let mut part = visible(&code[shown.start.min(code.len())..shown.end.min(code.len())]);
    let is_crlf = |line| text.raw(line).ends_with(b"\r\n");
    if is_crlf(line) && other.is_some_and(|other| !is_crlf(other)) {
        part += "^M";
    }
    part
}

/// Spells out whatever a terminal would obey or would not show, since code can hide there.
pub fn visible(code: &[u8]) -> String {
    let (mut shown, mut column) = (String::with_capacity(code.len()), 0);
    for c in String::from_utf8_lossy(code).chars() {
        let spelled = match c {
            '\t' => " ".repeat(TAB_WIDTH - column % TAB_WIDTH),
            '\0'..='\x1f' | '\x7f' => format!("^{}", char::from(c as u8 ^ 0x40)),
            _ if is_obeyed(c) || is_invisible(c) => format!("<U+{:04X}>", u32::from(c)),
            _ => {
                shown.push(c);
                column += c.width().unwrap_or(0);
                continue;
            }
        };
        column += spelled.len();
        shown += &spelled;
    }
    shown
}

/// The joiners are not among them, since emoji and many scripts need those.
fn is_invisible(c: char) -> bool {
    matches!(
        c,
        '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}' | '\u{2029}'
            | '\u{2060}'..='\u{2064}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}'
    )
}

/// The line that this one became, or came from: each is the other's best match within the edit.
fn partner(text: &TextDiff, line: usize) -> Option<usize> {
    best_match(text, line).filter(|other| best_match(text, *other) == Some(line))
}

fn best_match(text: &TextDiff, line: usize) -> Option<usize> {
    let edit = text.edit_at(line)?;
    let (own, others) = match text.lines[line].kind {
        LineKind::Removed => (&edit.removed, &edit.added),
        _ => (&edit.added, &edit.removed),
    };
    let opposite = others.start + (line - own.start) * others.len() / own.len();
    let first = opposite.saturating_sub(CANDIDATES / 2).max(others.start);
    let likeness = |other: &usize| {
        let shared = shared_ends(text.code(line), text.code(*other));
        (shared, std::cmp::Reverse(other.abs_diff(opposite)))
    };
    (first..others.end).take(CANDIDATES).max_by_key(likeness)
}

/// How many bytes two lines share at their starts and ends, apart from their indentation.
fn shared_ends(a: &[u8], b: &[u8]) -> usize {
    const ENOUGH: usize = 200;
    let (a, b) = (a.trim_ascii(), b.trim_ascii());
    let alike = |(a, b): &(&u8, &u8)| a == b;
    let start = a.iter().zip(b).take(ENOUGH).take_while(alike).count();
    let from_the_end = a[start..].iter().rev().zip(b[start..].iter().rev());
    start + from_the_end.take(ENOUGH).take_while(alike).count()
}

fn shared_start(a: &[u8], b: &[u8]) -> usize {
    const BLOCK: usize = 4096;
    let blocks = a.chunks_exact(BLOCK).zip(b.chunks_exact(BLOCK));
    let skipped = blocks.take_while(|(a, b)| a == b).count() * BLOCK;
    let rest = a[skipped..].iter().zip(&b[skipped..]);
    skipped + rest.take_while(|(a, b)| a == b).count()
}

/// `12 bytes`, `3.4 kB`, `5.0 MB`
pub fn bytes(count: usize) -> String {
    match count {
        0..1000 => crate::text::count(count, "byte"),
        1000..1_000_000 => format!("{:.1} kB", count as f64 / 1e3),
        _ => format!("{:.1} MB", count as f64 / 1e6),
    }
}
