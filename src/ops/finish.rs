//! Ending a task. Only `completed` can be refused; the other outcomes are honest reports.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use chrono::{SubsecRound, Utc};

use super::active::active_task;
use super::shell::{Shell, Stop};
use super::{Checkout, verify};
use crate::engine::{self, CheckContext, Query};
use crate::error::{Doing, Error, Result};
use crate::judge::{CHECKS, Facts, waits_only_for_person};
use crate::model::{
    AwaitedFinish, CheckId, CheckResult, NOTE_LIMIT, Outcome, Progress, Question, Run, Status,
    Task, TaskState,
};
use crate::store::{Event, Locked, Mark, majordomus};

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
        /// The checks that do not pass.
        owed: Vec<CheckResult>,
        open: Vec<Question>,
        warnings: Vec<String>,
    },
    Refused {
        task_id: String,
        unmet: Vec<CheckResult>,
    },
    /// Another tool governs this checkout, and this is what it made of the request.
    Delegated { exit: i32 },
}

pub fn finish(
    checkout: &Checkout,
    request: &FinishRequest,
    stop: &Stop,
    progress: &mut dyn FnMut(Progress),
) -> Result<Finished> {
    let note_length = request.note.as_ref().map_or(0, |note| note.text.len());
    if note_length as u64 > NOTE_LIMIT {
        return Err(Error::too_long("note", NOTE_LIMIT));
    }
    let task = active_task(checkout)?;
    let ending = Ending {
        checkout,
        task: &task,
        request,
    };
    if request.outcome != Outcome::Completed {
        return ending.conclude(Vec::new(), None);
    }

    let context = Arc::new(CheckContext::of(&checkout.repo, &Query::default()).checked()?);
    let checks = engine::read_from(&context).opened.checks.clone();
    let mut unmet = unmet_gates(&checks);
    unmet.retain(|gate| !gate.runnable);
    // What waits for a person does not hold up the run, so that they decide on tested work.
    if unmet.iter().all(CheckResult::awaits_person) && !checkout.store.is_governed() {
        unmet.clear();
    }
    let is_governed = checkout.store.is_governed();
    if unmet.is_empty() && is_governed {
        let root = checkout.root();
        return delegate(
            request,
            &mut Shell {
                root,
                stop,
                progress,
            },
        );
    }
    match verify::tested(&context, request.verify_command.as_deref()) {
        Ok(tested) if unmet.is_empty() => {
            let mut jobs = vec![tested];
            jobs.extend(verify::added_checks(&context, |id| {
                context.checklist().is_gate(id)
            }));
            let mut ran = verify::run(checkout, &context, &jobs, stop, progress)?;
            return ending.conclude(ran.appeared, ran.runs.remove(CheckId::TESTED.as_str()));
        }
        Err(fault) if !is_governed => unmet.extend(without_command(&checks, fault)),
        _ => {}
    }
    let mark = |gate: &CheckResult| {
        if gate.runnable {
            Mark::Skipped
        } else {
            Mark::Pass
        }
    };
    ending.refuse(&ending.lock()?, unmet, contract(&checks, mark))
}

fn unmet_gates(checks: &[CheckResult]) -> Vec<CheckResult> {
    let unmet = checks.iter().filter(|check| check.gate && !check.is_met());
    unmet.cloned().collect()
}

/// `tested`, failing because there is no command that could answer it.
fn without_command(checks: &[CheckResult], fault: Error) -> Option<CheckResult> {
    let tested = checks.iter().find(|check| check.id == CheckId::TESTED)?;
    Some(CheckResult {
        status: Status::Fail,
        evidence: fault.message,
        remediation: fault.hint.unwrap_or_default(),
        ..tested.clone()
    })
}

/// Each gate with its mark. A standing gate that was not asked counts as skipped.
fn contract(checks: &[CheckResult], mark: impl Fn(&CheckResult) -> Mark) -> BTreeMap<String, Mark> {
    let mut contract = BTreeMap::new();
    for row in CHECKS.iter().filter(|row| row.is_standing_gate()) {
        contract.insert(row.id.to_string(), Mark::Skipped);
    }
    for gate in checks.iter().filter(|check| check.gate) {
        contract.insert(gate.id.to_string(), mark(gate));
    }
    contract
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

    /// Reads the gates again and writes the ending. Files that `appeared` during a run do not count.
    fn conclude(&self, appeared: Vec<String>, verify: Option<Run>) -> Result<Finished> {
        let (outcome, task_id) = (self.request.outcome, self.task.id.clone());
        let query = Query {
            overlook: appeared,
            ..Query::default()
        };
        let context = Arc::new(CheckContext::of(&self.checkout.repo, &query));
        let mut checks = engine::read_from(&context).opened.checks.clone();

        let locked = self.lock()?;
        // A question may have arrived since, and none can while the lock is held.
        let questions = self.checkout.store.questions().map(Arc::new);
        for latest in context.checklist().judge(Facts::Questions(&questions)) {
            if let Some(check) = checks.iter_mut().find(|check| check.id == latest.id) {
                *check = latest;
            }
        }

        let is_gated = outcome == Outcome::Completed;
        let mark = if is_gated { Mark::Pass } else { Mark::Skipped };
        let (contract, unmet) = (contract(&checks, |_| mark), unmet_gates(&checks));
        if is_gated && !unmet.is_empty() {
            return self.refuse(&locked, unmet, contract);
        }
        if let Some(note) = &self.request.note {
            locked.write_note(&task_id, &note.text)?;
        }
        let ended = locked.end(TaskState::Finished(outcome))?;
        let event = Event::task_finished(outcome, contract, verify.as_ref());
        // The ledger comes first, so that no task is completed without its evidence. An honest
        // report needs none.
        let unlogged = match self.log(&locked, event) {
            Ok(()) => None,
            Err(error) if is_gated => return Err(error),
            Err(error) => Some(format!("this is missing from the history: {error}")),
        };
        ended.commit()?;

        checks.retain(|check| !check.passes());
        Ok(Finished::Accepted {
            task_id,
            outcome,
            owed: checks,
            open: questions.iter().flat_map(|it| it.open().cloned()).collect(),
            warnings: locked.warnings().into_iter().chain(unlogged).collect(),
        })
    }

    fn log(&self, locked: &Locked, event: Event) -> Result<()> {
        locked.log(&self.checkout.repo.head()?, Some(&self.task.id), event)
    }

    fn refuse(
        &self,
        locked: &Locked,
        unmet: Vec<CheckResult>,
        mut contract: BTreeMap<String, Mark>,
    ) -> Result<Finished> {
        let refused: Vec<_> = unmet.iter().map(|gate| gate.id.to_string()).collect();
        contract.extend(refused.iter().map(|id| (id.clone(), Mark::Fail)));
        let event = Event::task_refused(self.request.outcome, refused, contract);
        self.log(locked, event)?;
        locked.set_awaited_finish(self.awaited(&unmet))?;
        Ok(Finished::Refused {
            task_id: self.task.id.clone(),
            unmet,
        })
    }

    /// `None` if the agent has something to mend itself.
    fn awaited(&self, unmet: &[CheckResult]) -> Option<AwaitedFinish> {
        let evidence: Vec<_> = unmet.iter().map(|gate| gate.evidence.as_str()).collect();
        waits_only_for_person(unmet).then(|| AwaitedFinish {
            task_id: self.task.id.clone(),
            at: Utc::now().trunc_subsecs(0),
            evidence: evidence.join("; "),
            keys: unmet.iter().flat_map(CheckResult::keys).collect(),
        })
    }
}

/// The governing tool's contract is larger than ours, so only it can call a task completed.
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
    match shell.program(majordomus::NAME, &args) {
        Ok(exit) => Ok(Finished::Delegated { exit }),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Err(majordomus::not_installed()),
        Err(cause) => Err(verify::not_run(
            &format!("{} finish", majordomus::NAME),
            &cause,
        )),
    }
}
