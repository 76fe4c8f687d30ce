//! Finishes a task with one of the outcomes.

use donedeck_widgets::{Role, hang};

use super::form::{Entry, Focus, FormKind, Submitted};
use super::verify::{COMMAND, demand_command, start_run, usual_command};
use crate::model::{CheckoutState, Outcome, Status};
use crate::ops::{FinishRequest, Note};
use crate::tui::jobs::run;
use crate::tui::render::{Renderer, Text, marks, spaced};
use crate::tui::shared::Context;

const NOTE: usize = 1;

pub struct Finish;

impl FormKind for Finish {
    const TITLE: &'static str = "Finish";
    const VERB: &'static str = "finish";
    const FIRST_FOCUS: Focus = Focus::Choices;

    fn body(&self, entry: &Entry, r: &Renderer, width: usize) -> Vec<Text> {
        let Some(place) = r.cx.find(&entry.subject.checkout) else {
            return r.paragraph(Role::Bad, "This checkout is gone.", width);
        };
        let checkout = &place.checkout;
        let mut lines = match (checkout.active_task(), &checkout.task) {
            (Some(task), _) => r.paragraph(Role::Strong, &task.title, width),
            (None, Ok(_)) => r.paragraph(Role::Bad, "No task is active here.", width),
            (None, Err(why)) => r.paragraph(Role::Doubt, why.to_string(), width),
        };
        lines.extend(gates(r, checkout, outcome(entry)));
        let owed = marks::owed(checkout.checks.iter().filter(|check| !check.gate));
        if !owed.is_empty() {
            lines.extend(hang(r.muted("also owed "), marks::named(r, &owed), width));
        }
        lines
    }

    fn choices(&self) -> Vec<(String, &'static str)> {
        let choices = Outcome::ALL.map(|outcome| (outcome.to_string(), meaning(outcome)));
        choices.into()
    }

    fn placeholder(&self, entry: &Entry, field: usize, r: &Renderer) -> Option<Text> {
        usual_command(entry, r).filter(|_| field == COMMAND)
    }

    fn submit(&self, entry: Entry, cx: &mut Context) -> Submitted {
        let outcome = outcome(&entry);
        // A finish that is refused before anything runs needs no command.
        let will_run = cx.find(&entry.subject.checkout).is_some_and(|place| {
            place.checkout.blocking.is_empty() && place.checkout.active_task().is_some()
        });
        if outcome == Outcome::Completed
            && will_run
            && let Some(refusal) = demand_command(&entry, cx)
        {
            return refusal;
        }
        let request = FinishRequest {
            outcome,
            verify_command: entry.given(COMMAND),
            note: entry.given(NOTE).map(|text| Note { text, path: None }),
        };
        start_run(&entry, cx, run::Finish(request))
    }
}

fn outcome(entry: &Entry) -> Outcome {
    Outcome::ALL[entry.choice.unwrap_or(0)]
}

fn gates(r: &Renderer, checkout: &CheckoutState, outcome: Outcome) -> Vec<Text> {
    let mut gates = Vec::from_iter(checkout.checks.iter().filter(|check| check.gate));
    gates.sort_by_key(|gate| gate.status);
    let id_width = gates
        .iter()
        .map(|it| it.id.as_str().len())
        .fold(0, Ord::max);
    let mut lines = Vec::new();
    for gate in gates {
        let runs = gate.runnable && gate.status == Status::Queued && outcome == Outcome::Completed;
        lines.push(spaced([
            r.marked(gate.status, format!("{:7}", gate.status)),
            r.plain(format!("{:id_width$}", gate.id)),
            r.muted(if runs { "runs now" } else { &gate.evidence }),
        ]));
    }
    if !checkout.pending.is_empty() {
        lines.push(r.muted("… still reading").into());
    }
    lines
}

fn meaning(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Completed => "every gate must pass",
        Outcome::Partial => "some of it is done",
        Outcome::Blocked => "it waits for someone",
        Outcome::NoMatch => "there was nothing to do",
        Outcome::Failed => "it did not work",
    }
}
