//! Charts that fit inside a line of text.

use ratatui::text::Span;

use crate::{Role, Theme};

/// One square for each part: filled in its role, or hollow.
pub fn meter(parts: impl IntoIterator<Item = Option<Role>>, theme: &Theme) -> impl Iterator<Item = Span<'static>> {
    parts.into_iter().map(|part| match part {
        Some(role) => Span::styled("■", theme.style(role)),
        None => Span::styled("□", theme.style(Role::Muted)),
    })
}

/// A bar as tall as `value` is against `largest`. Only zero gets the lowest.
pub fn bar(value: usize, largest: usize) -> &'static str {
    const BARS: [&str; 7] = ["▁", "▂", "▃", "▄", "▅", "▆", "▇"];
    BARS[(value * (BARS.len() - 1)).div_ceil(largest.max(value).max(1))]
}
