//! All that is kept of the output of a checkout's last run.

use donedeck_widgets::Role;

use crate::config::Action;
use crate::model::CheckoutId;
use crate::tui::input::Key;
use crate::tui::render::{Renderer, output};
use crate::tui::screen::{Canvas, Screen, Shape, Sheet, Step};
use crate::tui::shared::Context;

/// Compilers and test runners print long lines.
const WIDTH: usize = 160;

pub struct Output(pub CheckoutId);

impl Screen for Output {
    fn draw(&self, r: &Renderer, canvas: &mut Canvas) {
        let width = canvas.text_width(WIDTH);
        let sheet = match r.cx.runs.get(&self.0) {
            Some(log) => {
                let title = output::title(r, &self.0, log);
                Sheet::page(r, title, output::all_lines(r, log, width))
            }
            None => {
                let title = r.dotted([r.strong("Output"), r.muted(r.cx.name_of(&self.0))]);
                Sheet::page(r, title, r.paragraph(Role::Muted, "… reading", width))
            }
        };
        canvas.dialog(r, sheet, width);
    }

    fn key(&mut self, key: Key, _: &mut Context) -> Step {
        match key.action {
            Some(Action::Output) => Step::Close,
            _ => Step::of_page(key),
        }
    }

    fn shape(&self) -> Shape {
        Shape::Log
    }
}
