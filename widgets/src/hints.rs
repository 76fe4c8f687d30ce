//! A line of keys and what they do.

use ratatui::text::{Line, Span};

use crate::{Role, Theme};

pub struct Hint {
    pub key: String,
    pub does: String,
}

/// As many hints as fit in `width`. The last `kept` of them are the last to be left out.
pub fn hints(mut hints: Vec<Hint>, kept: usize, width: usize, theme: &Theme) -> Line<'static> {
    const GAP: &str = "  ";
    loop {
        let spans = hints.iter().flat_map(|hint| {
            let does = Span::styled(format!(" {}", hint.does), theme.style(Role::Muted));
            [
                Span::raw(GAP),
                Span::styled(hint.key.clone(), theme.style(Role::Key)),
                does,
            ]
        });
        let line: Line = spans.skip(1).collect();
        if line.width() <= width {
            return line;
        }
        hints.remove(hints.len().saturating_sub(kept + 1));
    }
}
