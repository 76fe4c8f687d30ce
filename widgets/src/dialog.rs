//! A box over the middle of the screen.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Margin, Rect};
use ratatui::style::Modifier;
use ratatui::text::Line;

use crate::{Hint, Pane, Role, Scroll, Theme, hints, print};

/// Its lines must already be wrapped to [`Dialog::text_width`].
pub struct Dialog<'a> {
    pub title: Line<'a>,
    /// Scrolls when it is too long.
    pub body: Vec<Line<'a>>,
    /// Stays in sight below the body.
    pub pinned: Vec<Line<'a>>,
    pub hints: Vec<Hint>,
    /// Shown while the body does not fit, and the first to give way.
    pub scroll_hint: Option<Hint>,
    pub text_width: usize,
    pub scroll: &'a Scroll,
    pub theme: &'a Theme,
}

impl Dialog<'_> {
    /// The width for text on this screen, which is `wanted` if there is room.
    pub fn text_width(screen: Rect, wanted: usize) -> usize {
        let room = usize::from(screen.width.saturating_sub(4));
        // A sliver of the screen on either side would only be noise.
        if wanted + 6 > room { room } else { wanted }
    }

    /// Fades the screen, draws the dialog and returns the area of the pinned lines.
    pub fn draw(self, screen: Rect, buffer: &mut Buffer) -> Rect {
        let faded = self
            .theme
            .style(Role::Text)
            .patch(self.theme.style(Role::Border));
        buffer.set_style(
            screen,
            faded.remove_modifier(Modifier::BOLD | Modifier::REVERSED),
        );

        let lines = self.body.len() + self.pinned.len();
        let padding = u16::from(lines + 4 <= screen.height.into() || screen.height >= 20);
        let height = lines.min(screen.height.into()) as u16 + 2 + 2 * padding;
        let area = screen.centered(
            Constraint::Length(self.text_width as u16 + 4),
            Constraint::Length(height),
        );
        // One more cell on each side, so that no wide character behind reaches into the frame.
        self.theme
            .clear(area.outer(Margin::new(1, 0)).intersection(screen), buffer);
        let mut offered = self.hints;
        if let Some(hint) = self.scroll_hint.filter(|_| height > area.height) {
            offered.insert(offered.len().saturating_sub(1), hint);
        }
        let foot = hints(offered, 1, self.text_width, self.theme);
        let pane = Pane {
            foot,
            focused: true,
            ..Pane::new(self.title, true, self.theme)
        };
        let inner = pane.draw(area, buffer).inner(Margin::new(1, padding));

        let body = Rect {
            height: inner.height.saturating_sub(self.pinned.len() as u16),
            ..inner
        };
        let window = self.scroll.window(body, self.body.len(), None);
        print(self.body.into_iter().skip(window.start), body, buffer);
        self.scroll.thumb(area.right() - 1, self.theme, buffer);
        let pinned = Rect {
            y: body.bottom(),
            height: inner.height - body.height,
            ..inner
        };
        print(self.pinned, pinned, buffer);
        pinned
    }
}
