//! Asks for the command to verify with.

use donedeck_widgets::Role;

use super::form::{Entry, FormKind, Submitted};
use crate::error::Error;
use crate::model::Load;
use crate::ops::Checkout;
use crate::tui::jobs::run::{self, RunKind};
use crate::tui::render::{Renderer, Text, spaced};
use crate::tui::shared::Context;

/// The field of the command, here and in the form that finishes.
pub const COMMAND: usize = 0;

pub struct Verify;

impl FormKind for Verify {
    const TITLE: &'static str = "Verify";
    const VERB: &'static str = "run";

    fn body(&self, _: &Entry, r: &Renderer, width: usize) -> Vec<Text> {
        let note = "The command runs in the checkout's root.";
        r.paragraph(Role::Muted, note, width)
    }

    fn choices(&self) -> Vec<(String, &str)> {
        let meaning = "also run it whenever an agent goes idle, outside that agent's sandbox";
        vec![("always".to_owned(), meaning)]
    }

    fn placeholder(&self, entry: &Entry, _: usize, r: &Renderer) -> Option<Text> {
        usual_command(entry, r)
    }

    fn submit(&self, entry: Entry, cx: &mut Context) -> Submitted {
        if let Some(refusal) = demand_command(&entry, cx) {
            return refusal;
        }
        if entry.choice.is_some() {
            let root = entry.subject.checkout.clone();
            let agree = move || {
                Ok(Checkout::open(&root)?
                    .repo
                    .set_verifies_automatically(true)?)
            };
            cx.spawn_then(agree, Context::report);
        }
        let command = entry.given(COMMAND);
        start_run(&entry, cx, run::Verify { command })
    }
}

pub fn usual_command(entry: &Entry, r: &Renderer) -> Option<Text> {
    let place = r.cx.find(&entry.subject.checkout)?;
    let usual = place.checkout.verify_command.ready()?.as_ref()?;
    Some(spaced([
        r.styled(Role::Accent, usual),
        r.muted("(as usual)"),
    ]))
}

/// A refusal, if no command is given and the checkout is known to have none.
pub fn demand_command(entry: &Entry, cx: &Context) -> Option<Submitted> {
    let place = cx.find(&entry.subject.checkout)?;
    if entry.given(COMMAND).is_some() || place.checkout.verify_command != Load::Ready(None) {
        return None;
    }
    let error = Error::usage("give the command that proves the work, such as make test");
    Some(Submitted::Lacks(COMMAND, error))
}

pub fn start_run(entry: &Entry, cx: &mut Context, kind: impl RunKind) -> Submitted {
    let checkout = entry.subject.checkout.as_path().into();
    match run::start(cx, &checkout, kind) {
        Ok(()) => {
            cx.make_current(&checkout);
            Submitted::Done
        }
        Err(error) => Submitted::Refused(error),
    }
}
