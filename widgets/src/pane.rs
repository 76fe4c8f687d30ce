//! The frame around one part of the screen.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::{Block, BorderType, Widget};

use crate::{Role, Theme, cut, print};

/// A rounded box or, where room is short, only a rule above the content.
pub struct Pane<'a> {
    pub title: Line<'a>,
    /// At the right end of the top line. The title gives way to it.
    pub aside: Line<'a>,
    /// At the right end of a box's bottom line.
    pub foot: Line<'a>,
    pub boxed: bool,
    pub focused: bool,
    pub theme: &'a Theme,
}

impl<'a> Pane<'a> {
    pub fn new(title: Line<'a>, boxed: bool, theme: &'a Theme) -> Self {
        Self {
            title,
            aside: Line::default(),
            foot: Line::default(),
            boxed,
            focused: false,
            theme,
        }
    }

    /// Draws the frame and returns the area inside it.
    pub fn draw(self, area: Rect, buffer: &mut Buffer) -> Rect {
        let style = self.theme.style(if self.focused {
            Role::Accent
        } else {
            Role::Border
        });
        let boxed = self.boxed && area.height > 1;
        let inner = if boxed {
            let block = Block::bordered()
                .border_type(BorderType::Rounded)
                .border_style(style);
            (&block).render(area, buffer);
            block.inner(area)
        } else {
            let rule = if self.focused { "━" } else { "─" };
            buffer.set_string(area.x, area.y, rule.repeat(area.width.into()), style);
            Rect {
                y: area.y + 1,
                height: area.height.saturating_sub(1),
                ..area
            }
        };
        let top = Rect {
            x: area.x + 1,
            width: area.width.saturating_sub(2),
            height: 1,
            ..area
        };
        let taken = self.label(&self.aside, top, true, buffer);
        self.label(
            &self.title,
            Rect {
                width: top.width - taken,
                ..top
            },
            false,
            buffer,
        );
        if boxed {
            self.label(
                &self.foot,
                Rect {
                    y: area.bottom() - 1,
                    ..top
                },
                true,
                buffer,
            );
        }
        inner
    }

    /// Sets a line into the frame with a blank on either side, and returns the width that it took.
    fn label(&self, line: &Line, place: Rect, right: bool, buffer: &mut Buffer) -> u16 {
        let line = cut(line.clone(), place.width.saturating_sub(2).into());
        if line.width() == 0 {
            return 0;
        }
        let width = line.width() as u16 + 2;
        let place = Rect {
            x: if right {
                place.right() - width
            } else {
                place.x
            },
            width,
            ..place
        };
        self.theme.clear(place, buffer);
        print(
            [line],
            Rect {
                x: place.x + 1,
                width: width - 2,
                ..place
            },
            buffer,
        );
        width
    }
}
