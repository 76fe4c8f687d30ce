//! Typing into a form, and sending it.

use crossterm::event::KeyEvent;
use donedeck_widgets::{Field, Role};
use tui_input::{Input, InputRequest};

use super::input::edit;
use super::panes::distance;
use crate::config::Action;
use crate::error::{Error, Result};
use crate::model::Outcome;
use crate::text::harmless;
use crate::tui::dialog::{Dialog, Form};
use crate::tui::drafts::{Purpose, Subject};
use crate::tui::event::Effect;
use crate::tui::job::{Job, Order};
use crate::tui::list::Identity;
use crate::tui::state::{State, active_task};

impl State {
    pub(super) fn open_form_here(&mut self, purpose: Purpose) {
        self.open_form(
            Subject {
                checkout: self.here(),
                purpose,
            },
            None,
        );
    }

    pub(super) fn open_form(&mut self, subject: Subject, about: Option<String>) {
        let draft = self.drafts.open(&subject);
        if let Some(about) = about {
            draft.about = about;
        }
        self.show(Dialog::Form(Form::new(subject)));
    }

    /// The field that has the keyboard.
    pub(super) fn field(&mut self) -> Option<&mut Input> {
        let Some(Dialog::Form(form)) = &self.dialog else {
            return None;
        };
        self.drafts.open(&form.subject).fields.get_mut(form.field?)
    }

    /// True only once the readings are in.
    pub(super) fn lacks_verify_command(&self) -> bool {
        self.snapshot.as_ref().is_some_and(|snapshot| {
            snapshot.verify_command.is_none() && snapshot.pending.is_empty()
        })
    }

    pub(super) fn form_key(&mut self, key: KeyEvent, action: Option<Action>) {
        let Some(Dialog::Form(form)) = &mut self.dialog else {
            return;
        };
        let field = form
            .field
            .map(|field| &mut self.drafts.open(&form.subject).fields[field]);
        match (action, field) {
            (Some(Action::Confirm), _) => self.submit(),
            (Some(Action::Cancel), _) | (Some(Action::Quit), None) => self.close_form(),
            (Some(Action::NextField), _) => form.step(1),
            (Some(Action::PreviousField), _) => form.step(-1),
            (Some(Action::Compose), Some(field)) => {
                self.composing = form.field.map(|at| (form.subject.clone(), at));
                self.effects.push(Effect::Compose(field.value().into()));
            }
            (Some(action @ (Action::Up | Action::Down)), field) => {
                let by = if action == Action::Up { -1 } else { 1 };
                let Some(field) = field else {
                    form.outcome = form
                        .outcome
                        .saturating_add_signed(by)
                        .min(Outcome::ALL.len() - 1);
                    return;
                };
                match Field::new(&harmless(field.value()), field.cursor(), form.width.get())
                    .cursor_after(by)
                {
                    Some(cursor) => drop(field.handle(InputRequest::SetCursor(cursor))),
                    None => form.step(by),
                }
            }
            (action, field) => {
                if field.is_some_and(|field| edit(field, key)) {
                    form.error = None;
                } else if let Some(action @ (Action::PageUp | Action::PageDown)) = action {
                    self.dialog_scroll
                        .by(distance(action, &self.dialog_scroll).unwrap_or_default());
                }
            }
        }
    }

    fn close_form(&mut self) {
        let Some(Dialog::Form(form)) = self.dialog.take() else {
            return;
        };
        if self
            .drafts
            .unsent()
            .any(|(subject, _)| *subject == form.subject)
        {
            self.say(Role::Text, "Kept the draft");
        }
    }

    fn submit(&mut self) {
        let (from, lacks_command, busy) = (
            self.foothold(),
            self.lacks_verify_command(),
            self.running().is_some(),
        );
        // Such a finish is refused before anything runs, so no command would help it.
        let barred = self
            .snapshot
            .iter()
            .any(|it| !it.blocking.is_empty() || active_task(&it.here).is_none());
        let Some(Dialog::Form(form)) = &mut self.dialog else {
            return;
        };
        let subject = form.subject.clone();
        let fields = self.drafts.open(&subject).texts();
        let given = |field: usize| Some(fields[field].clone()).filter(|text| !text.is_empty());
        let order = match subject.purpose {
            Purpose::Verify => Order::Verify { command: given(0) },
            Purpose::Finish => Order::Finish {
                outcome: form.outcome(),
                command: given(0),
                note: given(1),
            },
            Purpose::Answer(_) | Purpose::Ask | Purpose::Start => {
                if subject.purpose == Purpose::Ask {
                    self.own_question.clone_from(&fields[0]);
                }
                self.writing = true;
                return self.effects.push(Effect::Write {
                    from,
                    subject,
                    fields,
                });
            }
        };
        let needs_command = match &order {
            Order::Verify { command } => command.is_none(),
            Order::Finish {
                outcome, command, ..
            } => command.is_none() && *outcome == Outcome::Completed && !barred,
        };
        if busy {
            form.error = Some(Error::conflict("another run is under way"));
        } else if lacks_command && needs_command {
            form.error = Some(Error::usage(
                "give the command that proves the work, such as make test",
            ));
            form.field = Some(0);
        } else {
            self.dialog = None;
            self.run(order);
        }
    }

    pub(super) fn run(&mut self, order: Order) {
        self.job = Some(Job::new(order.clone(), self.here(), self.now));
        self.effects.push(Effect::Run(self.here(), order));
    }

    pub(super) fn written(&mut self, subject: &Subject, result: Result<Vec<String>>) {
        self.writing = false;
        let warnings = match result {
            Ok(warnings) => warnings,
            Err(error) => {
                // What was typed ahead counted on this write.
                self.held.clear();
                return self.form_failed(error);
            }
        };
        self.drafts.discard(subject);
        self.dialog
            .take_if(|dialog| matches!(dialog, Dialog::Form(_)));
        let done = match &subject.purpose {
            Purpose::Answer(id) => {
                self.answered
                    .insert(Identity::question(&subject.checkout, id));
                "Answered"
            }
            Purpose::Ask => "Asked",
            _ => "Started the task",
        };
        self.confirm(done, &warnings);
        self.settle();
        self.release();
    }

    pub(super) fn composed(&mut self, text: Result<String>) {
        // Keys that were already on their way may have closed the form.
        let Some((subject, field)) = self.composing.take() else {
            return;
        };
        match text {
            Ok(text) => self.drafts.open(&subject).fields[field] = text.trim().into(),
            Err(error) => self.form_failed(error),
        }
    }

    fn form_failed(&mut self, error: Error) {
        match &mut self.dialog {
            Some(Dialog::Form(form)) => form.error = Some(error),
            _ => self.complain(error),
        }
    }
}
