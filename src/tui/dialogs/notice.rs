//! Says why a form does not open, and swallows the text that was typed for that form.

use donedeck_widgets::Role;

use crate::config::Action;
use crate::tui::input::Key;
use crate::tui::render::Renderer;
use crate::tui::screen::{Canvas, NARROW, Screen, Sheet, Step};
use crate::tui::shared::Context;

pub struct Notice {
    title: &'static str,
    text: String,
}

impl Notice {
    pub fn new(title: &'static str, text: impl Into<String>) -> Self {
        let text = text.into();
        Self { title, text }
    }
}

impl Screen for Notice {
    fn draw(&self, r: &Renderer, canvas: &mut Canvas) {
        let width = canvas.text_width(NARROW);
        let body = r.paragraph(Role::Text, &self.text, width);
        canvas.dialog(r, Sheet::page(r, r.strong(self.title), body), width);
    }

    fn key(&mut self, key: Key, _: &mut Context) -> Step {
        match key.action {
            Some(Action::Confirm) => Step::Close,
            _ => Step::Unhandled,
        }
    }
}
