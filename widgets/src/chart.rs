//! Charts that fit inside a line of text.

use ratatui::text::Span;

use crate::{Role, Theme};

/// A square for each of `all`, of which the first `good` are filled.
pub fn meter(good: usize, all: usize, theme: &Theme) -> [Span<'static>; 2] {
    [
        ("■", good, Role::Good),
        ("□", all.saturating_sub(good), Role::Muted),
    ]
    .map(|(square, count, role)| Span::styled(square.repeat(count), theme.style(role)))
}

/// A bar as tall as `value` is against `largest`. Only zero gets the lowest.
pub fn bar(value: usize, largest: usize) -> &'static str {
    const BARS: [&str; 7] = ["▁", "▂", "▃", "▄", "▅", "▆", "▇"];
    BARS[(value * (BARS.len() - 1)).div_ceil(largest.max(value).max(1))]
}
