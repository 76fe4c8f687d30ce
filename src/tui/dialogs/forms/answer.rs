//! Answers a question, in the store of the checkout that asked it.

use donedeck_widgets::Role;

use super::form::{Entry, FormKind, Submitted, save};
use crate::error::Error;
use crate::model::Question;
use crate::ops::{self, Checkout};
use crate::tui::render::{Renderer, Text, as_written, marks};
use crate::tui::shared::{Context, Place, Purpose, Subject, foothold};

pub struct Answer {
    /// Those that the question had when the form opened.
    options: Vec<String>,
}

impl Answer {
    pub fn new(cx: &mut Context, subject: &Subject) -> Self {
        let Some((place, question)) = find_question(cx, subject) else {
            let options = Vec::new();
            return Self { options };
        };
        cx.drafts.open(&place.repo.common, subject).about = question.text;
        let options = question.options;
        Self { options }
    }

    /// What was typed beside a chosen option is not lost, but follows it.
    fn text(&self, entry: &Entry) -> String {
        let option = entry.choice.map(|choice| self.options[choice].clone());
        Vec::from_iter(option.into_iter().chain(entry.given(0))).join("\n")
    }
}

impl FormKind for Answer {
    const TITLE: &'static str = "Answer";
    const VERB: &'static str = "save";

    fn body(&self, entry: &Entry, r: &Renderer, width: usize) -> Vec<Text> {
        let draft = r.cx.drafts.get(&entry.subject);
        let asked = draft.map_or("", |draft| &draft.about);
        let mut lines = as_written(r, Role::Strong, asked, width);
        if let Some((place, question)) = find_question(r.cx, &entry.subject) {
            let provenance = marks::provenance(r, &place, &question);
            lines.extend(r.paragraph(Role::Muted, provenance, width));
        }
        lines
    }

    fn choices(&self) -> Vec<(String, &'static str)> {
        self.options.iter().map(|it| (it.clone(), "")).collect()
    }

    fn placeholder(&self, _: &Entry, _: usize, r: &Renderer) -> Option<Text> {
        let has_options = !self.options.is_empty();
        has_options.then(|| r.muted("or an answer of your own").into())
    }

    fn warning(&self, entry: &Entry, cx: &Context) -> Option<String> {
        let kept = "Your text is kept, but this was resolved elsewhere";
        match find_question(cx, &entry.subject) {
            Some((_, question)) => Some(format!("{kept}: {}", question.answer?.text)),
            None => Some(format!("{kept} or cannot be read.")),
        }
    }

    fn submit(&self, entry: Entry, cx: &mut Context) -> Submitted {
        let (Some(place), Purpose::Answer(id)) =
            (cx.find(&entry.subject.checkout), &entry.subject.purpose)
        else {
            return Submitted::Refused(Error::missing("the checkout that asked is gone"));
        };
        let (from, id, text) = (foothold(&place.repo), id.clone(), self.text(&entry));
        let write = move |entry: Entry| {
            ops::resolve(&Checkout::open(&from)?, &entry.subject.checkout, &id, &text)
        };
        save(cx, entry, write, |cx, subject, resolved| {
            cx.drafts.answered.insert(subject);
            cx.confirm("Answered", &resolved.warnings);
        })
    }
}

/// The question that a subject answers, open or not, if its store still has it.
fn find_question(cx: &Context, subject: &Subject) -> Option<(Place, Question)> {
    let Purpose::Answer(id) = &subject.purpose else {
        return None;
    };
    let place = cx.find(&subject.checkout)?;
    let questions = place.checkout.questions.as_ref().ok()?;
    let question = questions.entries.iter().find(|it| it.id == *id)?.clone();
    Some((place, question))
}
