//! Draws a state. Only the rows that are on screen are built.

mod detail;
mod dialogs;
mod footer;
mod header;
mod job;
mod layout;
mod panes;
mod pen;

use donedeck_widgets::{Role, Theme, print, to_ascii, wrap};
use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Position, Rect};

use self::layout::{LEAST, Layout};
use self::pen::Pen;
use super::list::Pane;
use super::state::State;
use crate::model::Time;

pub struct Look {
    pub theme: Theme,
    pub ascii: bool,
}

/// Returns the next moment at which the same state would look different, if there is one.
pub fn view(state: &State, look: &Look, frame: &mut Frame) -> Option<Time> {
    let pen = Pen::new(state, &look.theme);
    let area = frame.area();
    let buffer = frame.buffer_mut();
    buffer.set_style(area, look.theme.style(Role::Text));
    for list in &state.lists {
        list.frame.take();
    }
    let fits = area.width >= LEAST.width && area.height >= LEAST.height;
    let cursor = if fits {
        pen.screen(area, buffer)
    } else {
        pen.too_small(area, buffer)
    };
    if look.ascii {
        to_ascii(buffer);
    }
    if let Some(cursor) = cursor {
        frame.set_cursor_position(cursor);
    }
    pen.next_change()
}

impl Pen<'_> {
    /// Returns the place of the cursor, if something is being typed.
    fn screen(&self, area: Rect, buffer: &mut Buffer) -> Option<Position> {
        let state = self.state;
        let items = Pane::ALL.map(|pane| state.items(pane));
        let focused = &items[state.focus as usize];
        let index = state.list(state.focus).locate(focused);
        let selected = index.map(|index| focused[index]);
        let banner = self.banner();
        let needs = Pane::ALL.map(|pane| self.rows_wanted(pane, &items[pane as usize]));
        let layout = Layout::new(area, state, needs, banner.is_some());

        print(
            [self.header(layout.header.width.into())],
            layout.header,
            buffer,
        );
        print(banner, layout.banner, buffer);
        for (pane, place) in Pane::ALL
            .into_iter()
            .zip(layout.panes)
            .filter(|(_, place)| !place.is_empty())
        {
            let selection = index.filter(|_| pane == state.focus);
            self.pane(
                pane,
                &items[pane as usize],
                selection,
                place,
                layout.boxed,
                buffer,
            );
        }
        if !layout.detail.is_empty() {
            self.detail_pane(selected, layout.detail, layout.boxed, buffer);
        }
        if let Some(job) = state.job.as_ref().filter(|job| job.shown) {
            self.job_pane(job, layout.job, layout.boxed, buffer);
        }
        let cursor = match &state.dialog {
            Some(dialog) => self.dialog(dialog, focused, area, buffer),
            None => self.footer(selected, layout.footer, buffer),
        };
        self.toast(layout.footer, buffer);
        cursor
    }

    fn too_small(&self, area: Rect, buffer: &mut Buffer) -> Option<Position> {
        let waiting = self
            .state
            .snapshot
            .as_ref()
            .map(|snapshot| format!("{} waiting", snapshot.waiting()));
        let needs = format!(
            "Too small: needs {}x{}, has {}x{}",
            LEAST.width, LEAST.height, area.width, area.height
        );
        let mut lines =
            Vec::from_iter(waiting.map(|waiting| self.ink(Role::Strong, waiting).into()));
        lines.extend(wrap(self.ink(Role::Muted, needs).into(), area.width.into()));
        let middle = area.centered_vertically(Constraint::Length(lines.len() as u16));
        for (line, row) in lines.into_iter().zip(middle.rows()) {
            let place = row.centered_horizontally(Constraint::Length(line.width() as u16));
            print([line], place, buffer);
        }
        None
    }
}
