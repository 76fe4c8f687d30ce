//! The dialogs that have text fields.

mod accept;
mod answer;
mod ask;
mod command;
mod comment;
mod finish;
mod form;
mod reply;
mod start;
mod tell;
mod verify;

pub use self::accept::{accept, accept_check};
use self::form::Form;
pub use self::tell::Tell;
use crate::tui::screen::Step;
use crate::tui::shared::{Context, Purpose, Subject};

/// Opens the form for a subject, with its draft if there is one.
pub fn open(cx: &mut Context, subject: Subject) -> Step {
    match subject.purpose.clone() {
        Purpose::Reply(prompt, _) => reply::Answer::open(cx, subject, prompt),
        Purpose::Deny(prompt) => reply::Deny::open(cx, subject, prompt),
        Purpose::Tell => Tell::open(cx, subject, None),
        Purpose::Answer(_) => {
            let answer = answer::Answer::new(cx, &subject);
            Step::open(Form::new(cx, subject, answer))
        }
        Purpose::Comment(_) => Step::open(Form::new(cx, subject, comment::Comment)),
        Purpose::Ask => Step::open(Form::new(cx, subject, ask::Ask)),
        Purpose::Start => Step::open(Form::new(cx, subject, start::Start)),
        Purpose::Finish => Step::open(Form::new(cx, subject, finish::Finish)),
        Purpose::Command => {
            let command = command::Command::new(cx, &subject);
            Step::open(Form::new(cx, subject, command))
        }
        Purpose::Accept => match cx.find(&subject.checkout) {
            Some(place) => accept(cx, &place.checkout, None),
            None => Step::Stay,
        },
        Purpose::Verify => Step::open(Form::new(cx, subject, verify::Verify)),
    }
}
