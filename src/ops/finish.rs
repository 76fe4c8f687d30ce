//! Ending a task. Only `completed` can be refused; the other outcomes are honest reports.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use super::active::active_task;
use super::read::{CheckContext, Parts, TrunkRelations, inbox};
use super::shell::{Shell, Stop};
use super::{Checkout, Query, snapshot, verify};
use crate::error::{Doing, Error, Result};
use crate::model::{
    Done, NOTE_LIMIT, Outcome, Progress, Question, Run, Snapshot, Status, Task, TaskState, id,
};
use crate::store::{Event, Locked, Mark};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FinishRequest {
    pub outcome: Outcome,
    pub verify_command: Option<String>,
    pub note: Option<Note>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub text: String,
    /// The file that it came from.
    pub path: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finished {
    Accepted {
        task_id: String,
        outcome: Outcome,
        /// The questions that do not pass.
        owed: Vec<Done>,
        open: Vec<Question>,
        warnings: Vec<String>,
    },
    Refused {
        task_id: String,
        unmet: Vec<Done>,
    },
    /// majordomus governs this checkout, and this is what it made of the request.
    Delegated {
        exit: i32,
    },
}

pub fn finish(
    checkout: &Checkout,
    request: &FinishRequest,
    stop: &Stop,
    progress: &mut dyn FnMut(Progress),
) -> Result<Finished> {
    if request
        .note
        .as_ref()
        .is_some_and(|note| note.text.len() as u64 > NOTE_LIMIT)
    {
        return Err(Error::too_long("note", NOTE_LIMIT));
    }
    let context = CheckContext::of(checkout, &Query::default());
    let task = active_task(checkout)?;
    let ending = Ending {
        checkout,
        task: &task,
        request,
    };
    if request.outcome != Outcome::Completed {
        return ending.conclude(&Arc::new(context), &[], None);
    }

    let context = Arc::new(context.checked()?);
    let first = snapshot::take(&context, &[]);
    let is_run =
        |id: &str| id == id::TESTED || context.rules.checks.iter().any(|check| check.id == id);
    let mut unmet: Vec<_> = unmet(&first)
        .filter(|done| !is_run(&done.id))
        .cloned()
        .collect();
    let shell = &mut Shell {
        root: checkout.root(),
        stop,
        progress,
    };
    if unmet.is_empty() && checkout.store.is_governed() {
        return delegate(request, shell);
    }
    match verify::tested(&context, request.verify_command.as_deref()) {
        Ok(tested) if unmet.is_empty() => {
            let jobs: Vec<_> = [tested]
                .into_iter()
                .chain(verify::checks(&context, |id| context.is_gate(id)))
                .collect();
            let mut ran = verify::run(&context, &jobs, shell)?;
            ending.conclude(
                &Arc::new(CheckContext::of(checkout, &Query::default())),
                &ran.appeared,
                ran.runs.remove(id::TESTED),
            )
        }
        tested => {
            if let Some(fault) = tested.err().filter(|_| !checkout.store.is_governed()) {
                let lacking = |done: &Done| Done {
                    status: Status::Fail,
                    evidence: fault.message.clone(),
                    remediation: fault.hint.clone().unwrap_or_default(),
                    ..done.clone()
                };
                unmet.extend(
                    first
                        .done
                        .iter()
                        .find(|done| done.id == id::TESTED)
                        .map(lacking),
                );
            }
            let mark = |done: &Done| {
                if is_run(&done.id) {
                    Mark::Skipped
                } else {
                    Mark::Pass
                }
            };
            ending.refuse(&ending.lock()?, unmet, contract(&first, mark))
        }
    }
}

fn unmet(snapshot: &Snapshot) -> impl Iterator<Item = &Done> {
    snapshot
        .done
        .iter()
        .filter(|done| done.gate && done.status != Status::Pass)
}

/// Each gate with its mark. A standing gate that was not asked counts as skipped.
fn contract(snapshot: &Snapshot, mark: impl Fn(&Done) -> Mark) -> BTreeMap<String, Mark> {
    let gates = snapshot
        .done
        .iter()
        .filter(|done| done.gate)
        .map(|done| (done.id.clone(), mark(done)));
    id::STANDING_GATES
        .map(|id| (id.to_owned(), Mark::Skipped))
        .into_iter()
        .chain(gates)
        .collect()
}

struct Ending<'a> {
    checkout: &'a Checkout,
    task: &'a Task,
    request: &'a FinishRequest,
}

impl Ending<'_> {
    /// Takes the lock, provided that the task is still the active one.
    fn lock(&self) -> Result<Locked<'_>> {
        let locked = self.checkout.store.lock()?;
        if active_task(self.checkout)?.id != self.task.id {
            return Err(Error::conflict(format!(
                "task {} was ended meanwhile, and another started",
                self.task.id
            )));
        }
        Ok(locked)
    }

    fn conclude(
        &self,
        context: &Arc<CheckContext>,
        appeared: &[String],
        verify: Option<Run>,
    ) -> Result<Finished> {
        let (outcome, task_id) = (self.request.outcome, self.task.id.clone());
        let mut parts = Parts::take(context, &TrunkRelations::default(), appeared);
        let locked = self.lock()?;
        // A question may have arrived since, and none can while the lock is held.
        parts.here = Arc::new(inbox::here(self.checkout));
        let snapshot = parts.snapshot();

        let gated = outcome == Outcome::Completed;
        let contract = contract(
            &snapshot,
            |_| if gated { Mark::Pass } else { Mark::Skipped },
        );
        let unmet: Vec<_> = unmet(&snapshot).cloned().collect();
        if gated && !unmet.is_empty() {
            return self.refuse(&locked, unmet, contract);
        }
        if let Some(note) = &self.request.note {
            locked.write_note(&task_id, &note.text)?;
        }
        let ended = locked.end(TaskState::Finished(outcome))?;
        // The ledger comes first, so that no task is completed without its evidence. An honest report needs none.
        let unlogged = match self.log(
            &locked,
            Event::TaskFinished {
                outcome,
                contract,
                verify,
            },
        ) {
            Err(error) if gated => return Err(error),
            logged => logged
                .err()
                .map(|error| format!("this is missing from the history: {error}")),
        };
        ended.commit()?;
        let warnings = locked.warnings().into_iter().chain(unlogged).collect();
        let open = snapshot
            .here
            .questions
            .iter()
            .flat_map(|questions| questions.open().cloned())
            .collect();
        let owed = snapshot
            .done
            .into_iter()
            .filter(|done| done.status != Status::Pass)
            .collect();
        Ok(Finished::Accepted {
            task_id,
            outcome,
            owed,
            open,
            warnings,
        })
    }

    fn log(&self, locked: &Locked, event: Event) -> Result<()> {
        locked.log(&self.checkout.repo.head()?, Some(&self.task.id), event)
    }

    fn refuse(
        &self,
        locked: &Locked,
        unmet: Vec<Done>,
        mut contract: BTreeMap<String, Mark>,
    ) -> Result<Finished> {
        let refused: Vec<_> = unmet.iter().map(|done| done.id.clone()).collect();
        contract.extend(refused.iter().map(|id| (id.clone(), Mark::Fail)));
        let event = Event::TaskRefused {
            outcome: self.request.outcome,
            refused,
            contract,
        };
        self.log(locked, event)?;
        Ok(Finished::Refused {
            task_id: self.task.id.clone(),
            unmet,
        })
    }
}

/// majordomus's contract is larger than ours, so where it governs only it can call a task completed.
fn delegate(request: &FinishRequest, shell: &mut Shell) -> Result<Finished> {
    let mut args: Vec<OsString> = ["finish", "--outcome", request.outcome.name()]
        .map(Into::into)
        .into();
    if let Some(command) = &request.verify_command {
        args.extend(["--verify-command".into(), command.into()]);
    }
    let mut spooled = None;
    if let Some(note) = &request.note {
        let path = match &note.path {
            Some(path) => std::path::absolute(path).doing("find the note")?,
            None => {
                let file =
                    spooled.insert(tempfile::NamedTempFile::new().doing("pass on the note")?);
                file.write_all(note.text.as_bytes())
                    .doing("pass on the note")?;
                file.path().to_owned()
            }
        };
        args.extend(["--note".into(), path.into()]);
    }
    match shell.program("majordomus", &args) {
        Ok(exit) => Ok(Finished::Delegated { exit }),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
            Err(Error::missing("majordomus governs this checkout (.ai/manifest.yaml) and is not installed, so nothing can call the task completed")
                .hint("install majordomus, or finish with another outcome"))
        }
        Err(cause) => Err(verify::not_run("majordomus finish", &cause)),
    }
}
