//! What all forms share: fields whose text is a draft, a list to choose from, and the sending.

mod draw;

use std::cell::Cell;

use donedeck_widgets::Role;

use crate::config::Action;
use crate::error::{Error, Result};
use crate::tui::input::{self, Key};
use crate::tui::programs;
use crate::tui::render::{Renderer, Text};
use crate::tui::screen::{Canvas, Intake, NARROW, Screen, Step};
use crate::tui::shared::{Context, Pending, Subject};

/// What one form is about. Its fields are those of its subject's purpose.
pub trait FormKind {
    const TITLE: &'static str;
    /// What Enter does, in a word.
    const VERB: &'static str;
    /// With `Choices`, one of them is always chosen; else only while they have the focus.
    const FIRST_FOCUS: Focus = Focus::Field(0);

    /// The text above the fields.
    fn body(&self, entry: &Entry, r: &Renderer, width: usize) -> Vec<Text>;

    /// Each with its name and an explanation.
    fn choices(&self) -> Vec<(String, &str)> {
        Vec::new()
    }

    /// Where several choices can be taken, the first field's text after Space on this one.
    fn toggled(&self, _choice: usize, _text: &str) -> Option<String> {
        None
    }

    /// What an empty field says in place of its usual placeholder.
    fn placeholder(&self, _entry: &Entry, _field: usize, _r: &Renderer) -> Option<Text> {
        None
    }

    /// Shown below the fields.
    fn warning(&self, _entry: &Entry, _cx: &Context) -> Option<String> {
        None
    }

    fn submit(&self, entry: Entry, cx: &mut Context) -> Submitted;

    /// What follows once [`save`] has recorded the draft.
    fn after_saving(&self, _cx: &mut Context) -> Step {
        Step::Close
    }
}

/// What a form holds.
pub struct Entry {
    pub subject: Subject,
    /// Trimmed.
    pub fields: Vec<String>,
    pub choice: Option<usize>,
}

pub enum Submitted {
    Done,
    /// Another screen goes on from here.
    Then(Step),
    /// The form stays until this ends, and after a failure.
    Saving(Pending<Result<()>>),
    Refused(Error),
    /// This field has to be filled in first.
    Lacks(usize, Error),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Focus {
    Choices,
    Field(usize),
}

pub struct Form<K> {
    kind: K,
    subject: Subject,
    focus: Focus,
    choice: usize,
    saving: Option<Pending<Result<()>>>,
    error: Option<Error>,
    /// The width at which the fields were last drawn.
    field_width: Cell<usize>,
}

impl Entry {
    /// The text of a field, unless it is empty.
    pub fn given(&self, field: usize) -> Option<String> {
        Some(self.fields[field].clone()).filter(|text| !text.is_empty())
    }
}

/// Records a draft in the background. Only if `write` succeeds does the draft go and `then` run.
pub fn save<T: Send + 'static>(
    cx: &mut Context,
    entry: Entry,
    write: impl FnOnce(Entry) -> Result<T> + Send + 'static,
    then: impl FnOnce(&mut Context, Subject, T) + Send + 'static,
) -> Submitted {
    let subject = entry.subject.clone();
    cx.drafts.sending = true;
    Submitted::Saving(cx.spawn_then(
        move || write(entry),
        move |cx, written| {
            cx.drafts.sending = false;
            let written = written?;
            cx.drafts.discard(&subject);
            then(cx, subject, written);
            Ok(())
        },
    ))
}

impl<K: FormKind> Form<K> {
    pub fn new(cx: &mut Context, subject: Subject, kind: K) -> Self {
        let place = cx.find(&subject.checkout);
        let repo = place.as_ref().unwrap_or(cx.current()).repo.common.clone();
        cx.drafts.open(&repo, &subject);
        Self {
            kind,
            subject,
            focus: K::FIRST_FOCUS,
            choice: 0,
            saving: None,
            error: None,
            field_width: Cell::new(NARROW),
        }
    }

    /// `None` once its draft is gone.
    fn entry(&self, cx: &Context) -> Option<Entry> {
        Some(Entry {
            subject: self.subject.clone(),
            fields: cx.drafts.get(&self.subject)?.texts(),
            choice: self.chosen(),
        })
    }

    fn chosen(&self) -> Option<usize> {
        let counts = self.focus == Focus::Choices || K::FIRST_FOCUS == Focus::Choices;
        counts.then_some(self.choice)
    }

    fn stops(&self) -> Vec<Focus> {
        let mut stops = Vec::new();
        if !self.kind.choices().is_empty() {
            stops.push(Focus::Choices);
        }
        stops.extend((0..self.subject.purpose.fields().len()).map(Focus::Field));
        stops
    }

    fn move_focus(&mut self, by: isize) {
        let stops = self.stops();
        let at = stops.iter().position(|&stop| stop == self.focus);
        let next = (at.unwrap_or(0) + stops.len()).saturating_add_signed(by);
        self.focus = stops[next % stops.len()];
    }

    /// Where the choices are optional, text that is typed among them goes into the field.
    fn focus_typing(&mut self) {
        if self.focus == Focus::Choices {
            self.focus = K::FIRST_FOCUS;
        }
    }

    fn takes_lines(&self, field: usize) -> bool {
        self.subject.purpose.fields()[field].takes_lines()
    }

    fn submit(&mut self, cx: &mut Context) -> Step {
        let Some(entry) = self.entry(cx) else {
            return Step::Close;
        };
        self.error = None;
        match self.kind.submit(entry, cx) {
            Submitted::Done => return Step::Close,
            Submitted::Then(step) => return step,
            Submitted::Saving(pending) => self.saving = Some(pending),
            Submitted::Refused(error) => self.error = Some(error),
            Submitted::Lacks(field, error) => {
                self.focus = Focus::Field(field);
                self.error = Some(error);
            }
        }
        Step::Stay
    }

    fn close(&self, cx: &mut Context) -> Step {
        if cx.drafts.text(&self.subject).is_some() {
            cx.say(Role::Text, "Kept the draft");
        }
        Step::Close
    }

    fn key_in_choices(&mut self, key: Key, cx: &mut Context) -> Step {
        let last = self.kind.choices().len().saturating_sub(1);
        match key.action {
            Some(Action::Quit) => return self.close(cx),
            Some(Action::Up) => self.choice = self.choice.saturating_sub(1),
            Some(Action::Down) if self.choice < last => self.choice += 1,
            // A held `j` must not run on into the field.
            Some(Action::Down) if key.types() => {}
            Some(Action::Down) => self.move_focus(1),
            _ => return Step::Unhandled,
        }
        Step::Stay
    }

    /// False where only one choice can be taken.
    fn toggle(&self, cx: &mut Context) -> bool {
        let Some(field) = cx.drafts.field(&self.subject, 0) else {
            return false;
        };
        let toggled = self.kind.toggled(self.choice, field.value());
        toggled.map(|text| *field = text.into()).is_some()
    }

    fn key_in_field(&mut self, key: Key, at: usize, cx: &mut Context) -> Step {
        let Some(field) = cx.drafts.field(&self.subject, at) else {
            return Step::Close;
        };
        match key.action {
            Some(Action::NewLine) if self.takes_lines(at) => input::insert(field, "\n"),
            Some(Action::Compose) => {
                let text = field.value().to_owned();
                compose(cx, self.subject.clone(), at, text);
            }
            Some(action @ (Action::Up | Action::Down)) => {
                let by = if action == Action::Up { -1 } else { 1 };
                if !input::move_by_rows(field, by, self.field_width.get()) {
                    self.move_focus(by);
                }
            }
            _ if input::edit(field, key) => self.error = None,
            _ => return Step::Unhandled,
        }
        Step::Stay
    }
}

impl<K: FormKind> Screen for Form<K> {
    fn draw(&self, r: &Renderer, canvas: &mut Canvas) {
        self.draw_sheet(r, canvas);
    }

    fn key(&mut self, key: Key, cx: &mut Context) -> Step {
        if self.focus == Focus::Choices && key.event.code.is_char(' ') && self.toggle(cx) {
            return Step::Stay;
        }
        if key.types() {
            self.focus_typing();
        }
        match (key.action, self.focus) {
            (Some(Action::Confirm), _) => return self.submit(cx),
            (Some(Action::Cancel), _) => return self.close(cx),
            (Some(Action::NextField), _) => self.move_focus(1),
            (Some(Action::PreviousField), _) => self.move_focus(-1),
            (_, Focus::Choices) => return self.key_in_choices(key, cx),
            (_, Focus::Field(at)) => return self.key_in_field(key, at, cx),
        }
        Step::Stay
    }

    fn update(&mut self, cx: &mut Context) -> Step {
        if let Some(Err(error)) = self.saving.as_ref().and_then(Pending::take) {
            self.saving = None;
            self.error = Some(error);
            // What was typed ahead counted on this write.
            cx.refuse_typed_ahead();
        }
        match cx.drafts.get(&self.subject) {
            Some(_) => Step::Stay,
            None => self.kind.after_saving(cx),
        }
    }

    fn paste(&mut self, text: &str, cx: &mut Context) -> bool {
        self.focus_typing();
        let Focus::Field(at) = self.focus else {
            return false;
        };
        let Some(field) = cx.drafts.field(&self.subject, at) else {
            return false;
        };
        input::insert(field, text);
        true
    }

    fn is_typing(&self) -> bool {
        self.focus != Focus::Choices || K::FIRST_FOCUS != Focus::Choices
    }

    fn intake(&self, _: Option<Key>, _: &Context) -> Intake {
        match self.saving {
            Some(_) => Intake::Later,
            None => Intake::InTurn,
        }
    }
}

/// Lets the person rewrite a field in their editor.
fn compose(cx: &mut Context, subject: Subject, field: usize, text: String) {
    cx.lend_terminal(
        move || programs::compose(&text),
        move |cx, composed| match (composed, cx.drafts.field(&subject, field)) {
            (Ok(text), Some(field)) => *field = text.trim().replace("\r\n", "\n").into(),
            (Ok(_), None) => {}
            (Err(error), _) => cx.complain(error),
        },
    );
}
