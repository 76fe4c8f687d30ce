//! Runs that stream their output, such as a verify. Each checkout may have one under way.

use donedeck_widgets::Role;

use crate::error::{Error, Result};
use crate::model::{CheckoutId, Progress, Run, Status};
use crate::ops::{self, Checkout, FinishRequest, Finished, Stop};
use crate::text::{count, first_few};
use crate::tui::shared::{Context, Effect, Ending, Job, Purpose, RunLog, Subject};

/// What a run does, and how it is summed up.
pub trait RunKind: Send + 'static {
    type Output: Send + 'static;
    const NAME: &'static str;

    /// Runs on a thread of its own.
    fn work(
        &self,
        checkout: &Checkout,
        stop: &Stop,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<Self::Output>;

    /// Adds its last lines to the log.
    fn sum_up(output: &Self::Output, log: &mut RunLog) -> Ending;

    /// Whatever else follows from its end.
    fn after(_output: &Self::Output, _checkout: &CheckoutId, _cx: &mut Context) {}
}

/// Fails if that checkout has a run under way.
pub fn start<K: RunKind>(cx: &mut Context, checkout: &CheckoutId, kind: K) -> Result<()> {
    if cx.runs.is_running(checkout) {
        let name = cx.name_of(checkout);
        return Err(Error::conflict(format!("a run is under way in {name}")));
    }
    let mut log = RunLog::new(K::NAME, cx.now);
    log.prominent = true;
    if let Some(place) = cx.find(checkout) {
        log.covers.extend(place.checkout.last_run.clone());
    }
    let (root, stop) = (checkout.clone(), log.stop_signal());
    cx.runs.insert(checkout.clone(), log);
    cx.request(Effect::Spawn(Job::new(move |outbox| {
        let mut report = |progress| {
            let root = root.clone();
            outbox.send(move |cx| note(cx, &root, progress));
        };
        let result = Checkout::open(&root).and_then(|it| kind.work(&it, &stop, &mut report));
        outbox.send(move |cx| end::<K>(cx, &root, result));
    })));
    Ok(())
}

fn note(cx: &mut Context, checkout: &CheckoutId, progress: Progress) {
    let Some(log) = cx.runs.get_mut(checkout) else {
        return;
    };
    match progress {
        Progress::Started { command, .. } => log.push(Role::Accent, format!("$ {command}")),
        Progress::Line(line) => log.push(Role::Text, line),
        Progress::Ended { id, run, appeared } => {
            if !appeared.is_empty() {
                let files = first_few(&appeared);
                log.push(Role::Muted, format!("appeared during the run: {files}"));
            }
            if let Some(failure) = &run.reported_failure {
                let line = format!("✗ {id} exited with 0, but the tests reported \"{failure}\"");
                log.push(Role::Bad, line);
            } else if run.passed() {
                log.push(Role::Good, format!("✓ {id} passed"));
            } else if run.exit == 0 {
                let files = first_few(&run.spoiled_by);
                let line = format!("✗ {id} is spoiled: {files} changed meanwhile");
                log.push(Role::Bad, line);
            } else {
                let line = format!("✗ {id} failed with exit code {}", run.exit);
                log.push(Role::Bad, line);
            }
            log.covers.push(*run);
        }
    }
}

fn end<K: RunKind>(cx: &mut Context, checkout: &CheckoutId, result: Result<K::Output>) {
    let Some(log) = cx.runs.get_mut(checkout) else {
        return;
    };
    let mut ending = match &result {
        Ok(output) => K::sum_up(output, log),
        Err(error) => {
            log.push(Role::Bad, format!("✗ {}", error.message));
            if let Some(hint) = &error.hint {
                log.push(Role::Muted, hint.clone());
            }
            Ending::passed_if(false)
        }
    };
    if log.is_stopping() && ending.status != Status::Pass {
        ending = Ending::new(Status::Queued, "stopped");
    }
    log.ended = Some((ending, cx.now));
    if !cx.is_current(checkout) {
        let role = match ending.status {
            Status::Pass => Role::Good,
            _ => Role::Caution,
        };
        let name = cx.name_of(checkout);
        cx.say(role, format!("{name}: {} {}", K::NAME, ending.word));
    }
    if let Ok(output) = &result {
        K::after(output, checkout, cx);
    }
}

pub struct Verify {
    /// `None` for the usual one.
    pub command: Option<String>,
}

impl RunKind for Verify {
    type Output = crate::model::Runs;
    const NAME: &'static str = "verify";

    fn work(
        &self,
        checkout: &Checkout,
        stop: &Stop,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<Self::Output> {
        ops::verify(checkout, self.command.as_deref(), stop, progress)
    }

    fn sum_up(runs: &Self::Output, _: &mut RunLog) -> Ending {
        Ending::passed_if(runs.values().all(Run::is_green))
    }
}

pub struct Finish(pub FinishRequest);

impl RunKind for Finish {
    type Output = Finished;
    const NAME: &'static str = "finish";

    fn work(
        &self,
        checkout: &Checkout,
        stop: &Stop,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<Finished> {
        ops::finish(checkout, &self.0, stop, progress)
    }

    fn sum_up(finished: &Finished, log: &mut RunLog) -> Ending {
        match finished {
            Finished::Accepted {
                task_id,
                outcome,
                owed,
                open,
                warnings,
            } => {
                for warning in warnings {
                    log.push(Role::Caution, warning.clone());
                }
                if !owed.is_empty() {
                    let owed = owed.iter().map(|it| format!("{}={}", it.id, it.status));
                    let owed = Vec::from_iter(owed).join(" ");
                    log.push(Role::Caution, format!("still owed: {owed}"));
                }
                for question in open {
                    log.push(Role::Caution, format!("still open: {}", question.text));
                }
                log.push(Role::Good, format!("✓ finish: {task_id} {outcome}"));
                Ending::new(Status::Pass, outcome.name())
            }
            Finished::Refused { unmet, .. } => {
                for gate in unmet {
                    log.push(Role::Text, format!("✗ {}: {}", gate.id, gate.evidence));
                }
                let gates = count(unmet.len(), "gate");
                log.push(Role::Bad, format!("✗ finish: refused, {gates} unmet"));
                Ending::new(Status::Fail, "refused")
            }
            Finished::Delegated { exit: 0 } => Ending::new(Status::Pass, "completed"),
            Finished::Delegated { exit } => {
                let line = format!("✗ majordomus ended with exit code {exit}");
                log.push(Role::Bad, line);
                Ending::new(Status::Fail, "refused")
            }
        }
    }

    /// After a refusal the note stays, for an honest outcome.
    fn after(finished: &Finished, checkout: &CheckoutId, cx: &mut Context) {
        if let Finished::Accepted { .. } | Finished::Delegated { exit: 0 } = finished {
            cx.drafts.discard(&Subject::new(checkout, Purpose::Finish));
        }
    }
}
