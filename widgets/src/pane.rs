//! The frame around one part of the screen.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use ratatui::text::Line;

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
        let boxed = self.boxed && area.height > 1 && area.width > 1;
        let inner = if boxed {
            draw_box(area, style, buffer);
            area.inner(Margin::new(1, 1))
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

/// ratatui's own box also visits every cell inside, which is a fifth of the time of a frame.
fn draw_box(area: Rect, style: Style, buffer: &mut Buffer) {
    let mut set = |x, y, symbol| {
        if let Some(cell) = buffer.cell_mut((x, y)) {
            cell.set_symbol(symbol).set_style(style);
        }
    };
    let (left, right) = (area.left(), area.right() - 1);
    let (top, bottom) = (area.top(), area.bottom() - 1);
    for x in left..right {
        set(x, top, "─");
        set(x, bottom, "─");
    }
    for y in top..bottom {
        set(left, y, "│");
        set(right, y, "│");
    }
    set(left, top, "╭");
    set(right, top, "╮");
    set(left, bottom, "╰");
    set(right, bottom, "╯");
}
