//! Asks before a draft is thrown away.

use donedeck_widgets::Role;

use crate::config::Action;
use crate::tui::input::Key;
use crate::tui::render::{Renderer, as_written};
use crate::tui::screen::{Canvas, NARROW, Screen, Sheet, Step};
use crate::tui::shared::{Context, Subject};

pub struct Discard(pub Subject);

impl Screen for Discard {
    fn draw(&self, r: &Renderer, canvas: &mut Canvas) {
        let width = canvas.text_width(NARROW);
        let name = r.cx.name_of(&self.0.checkout);
        let title = r.dotted([r.strong("Discard this draft?"), r.muted(name)]);
        let text = r.cx.drafts.text(&self.0).unwrap_or_default();
        let body = as_written(r, Role::Text, text, width);
        canvas.dialog(r, Sheet::yes_or_no(r, title, body, "discard"), width);
    }

    fn key(&mut self, key: Key, cx: &mut Context) -> Step {
        match key.action {
            Some(Action::Yes) => {
                cx.drafts.discard(&self.0);
                cx.say(Role::Text, "Discarded the draft");
                Step::Close
            }
            Some(Action::No | Action::Confirm) => Step::Close,
            _ => Step::Unhandled,
        }
    }
}
