//! Offers to paste a message into the pane of an idle agent, which would otherwise get it only
//! with its next prompt.

use donedeck_widgets::Role;

use crate::config::Action;
use crate::model::Pane;
use crate::ops;
use crate::tui::input::Key;
use crate::tui::render::{Renderer, Text, as_written};
use crate::tui::screen::{Canvas, NARROW, Screen, Sheet, Step};
use crate::tui::shared::Context;

pub struct Paste {
    pane: Pane,
    text: String,
}

impl Paste {
    pub fn new(cx: &mut Context, pane: Pane, text: String) -> Self {
        cx.refuse_typed_ahead();
        Self { pane, text }
    }
}

impl Screen for Paste {
    fn draw(&self, r: &Renderer, canvas: &mut Canvas) {
        let width = canvas.text_width(NARROW);
        let why = "The agent is idle, so the message waits for its next prompt. \
                   Pasted into its pane, it needs only your Enter there.";
        let mut body = r.paragraph(Role::Muted, why, width);
        body.push(Text::default());
        body.extend(as_written(r, Role::Text, &self.text, width));
        let sheet = Sheet {
            hints: vec![
                r.hint_as(Action::Yes, "paste and go there"),
                r.hint_as(Action::Cancel, "let it wait"),
            ],
            ..Sheet::page(r, r.strong("Paste it into its pane?"), body)
        };
        canvas.dialog(r, sheet, width);
    }

    fn key(&mut self, key: Key, cx: &mut Context) -> Step {
        match key.action {
            Some(Action::Yes) => {
                let (pane, text) = (self.pane.clone(), self.text.clone());
                let paste = move || ops::paste(&pane, &text).and_then(|()| ops::go_to_pane(&pane));
                cx.spawn_then(paste, |cx, pasted| match pasted {
                    Ok(_) => cx.say(Role::Good, "Pasted; press Enter in its pane to send it"),
                    Err(error) => cx.complain(error),
                });
                Step::Close
            }
            Some(Action::No) => Step::Close,
            _ => Step::of_page(key),
        }
    }
}
