//! The selected row in full: beside the panes as far as it fits, and whole in a dialog.

use std::rc::Rc;

use donedeck_widgets::{Pane, Role, print};
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};

use super::pane::SelectedRow;
use super::row::{Detail, Row, RowId, offered};
use crate::config::Action;
use crate::tui::input::Key;
use crate::tui::render::Renderer;
use crate::tui::screen::{Canvas, Screen, Sheet, Step, WIDE};
use crate::tui::shared::Context;

/// Draws a row's detail in a frame of its own.
pub fn draw(r: &Renderer, row: &dyn Row, area: Rect, boxed: bool, buffer: &mut Buffer) {
    let width = usize::from(area.width) - if boxed { 4 } else { 2 };
    let height = usize::from(area.height).saturating_sub(1 + usize::from(boxed));
    let Detail { title, lines } = row.detail(r, width, height);
    let mut pane = Pane::new(title, boxed, r.theme);
    if lines.len() > height {
        pane.aside = r.advice(Action::Detail, "more");
    }
    print(
        lines,
        pane.draw(area, buffer).inner(Margin::new(1, 0)),
        buffer,
    );
}

pub struct DetailDialog {
    id: RowId,
    selected: SelectedRow,
}

impl DetailDialog {
    pub fn new(id: RowId, selected: SelectedRow) -> Self {
        Self { id, selected }
    }

    /// `None` once it has gone.
    fn row(&self) -> Option<Rc<dyn Row>> {
        let selected = self.selected.borrow().clone();
        selected.filter(|row| row.id() == self.id)
    }
}

impl Screen for DetailDialog {
    fn draw(&self, r: &Renderer, canvas: &mut Canvas) {
        let width = canvas.text_width(WIDE);
        let Some(row) = self.row() else {
            let body = r.paragraph(Role::Text, "This row is not there any more.", width);
            return canvas.dialog(r, Sheet::page(r, r.strong("Gone"), body), width);
        };
        let Detail { title, lines } = row.detail(r, width, usize::MAX);
        let mut sheet = Sheet::page(r, title, lines);
        let hints = offered(&*row, r).into_iter();
        let hints = hints.map(|(action, does)| r.hint_as(action, does));
        sheet.hints.splice(..0, hints);
        canvas.dialog(r, sheet, width);
    }

    fn key(&mut self, key: Key, cx: &mut Context) -> Step {
        let row_action = match (self.row(), key.pane_action) {
            (Some(row), Some(action)) => row.action(action, cx),
            _ => None,
        };
        match row_action.map(|action| action.perform(cx)) {
            Some(Step::Open(screen)) => Step::Replace(screen),
            Some(_) => Step::Close,
            None if key.action == Some(Action::Detail) => Step::Close,
            None => Step::of_page(key),
        }
    }
}
