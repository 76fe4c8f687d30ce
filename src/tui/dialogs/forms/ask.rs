//! Asks a new question.

use donedeck_widgets::Role;

use super::form::{Entry, FormKind, Submitted, save};
use crate::ops::{self, Checkout};
use crate::tui::render::{Renderer, Text};
use crate::tui::shared::{Context, Purpose, Subject};

pub struct Ask;

impl FormKind for Ask {
    const TITLE: &'static str = "New question";
    const VERB: &'static str = "ask";

    fn body(&self, _: &Entry, r: &Renderer, width: usize) -> Vec<Text> {
        let note = "It blocks this checkout's finish until it is answered.";
        r.paragraph(Role::Muted, note, width)
    }

    fn submit(&self, entry: Entry, cx: &mut Context) -> Submitted {
        let write =
            |entry: Entry| ops::ask(&Checkout::open(&entry.subject.checkout)?, &entry.fields[0]);
        save(cx, entry, write, |cx, subject, asked| {
            let answer = Purpose::Answer(asked.question.id);
            cx.drafts.asked = Some(Subject::new(&subject.checkout, answer));
            cx.confirm("Asked", &asked.warnings);
        })
    }
}
