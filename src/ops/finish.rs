//! Ending a task. Only `completed` can be refused; the other outcomes are honest reports.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use chrono::{SubsecRound, Utc};

use super::active::active_task;
use super::shell::{Shell, Stop};
use super::verify::Job;
use super::{Checkout, outset, setup, verify};
use crate::engine::{self, CheckContext, Query};
use crate::error::{Doing, Error, Result};
use crate::judge::{CHECKS, Facts, all_of, waits_only_for_person};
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
    if unmet.iter().all(CheckResult::awaits_person) {
        unmet.clear();
    }
    match jobs(&context, request, &checks) {
        Ok(jobs) if unmet.is_empty() => {
            if checkout.store.is_governed() && setup::on_path(majordomus::NAME).is_none() {
                return Err(majordomus::not_installed());
            }
            let mut ran = verify::run(checkout, &context, &jobs, stop, progress)?;
            let tested = ran.runs.remove(CheckId::TESTED.as_str());
            if !checkout.store.is_governed() {
                return ending.conclude(ran.appeared, tested);
            }
            let root = checkout.root();
            return ending.delegate(
                ran.appeared,
                tested,
                &mut Shell {
                    root,
                    stop,
                    progress,
                },
            );
        }
        Ok(_) => {}
        Err(without_commands) => unmet.extend(without_commands),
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

/// The commands of the gates; or else the gates that fail for having none that could answer them.
fn jobs(
    context: &CheckContext,
    request: &FinishRequest,
    checks: &[CheckResult],
) -> Result<Vec<Job>, Vec<CheckResult>> {
    let mut jobs = verify::added_checks(context, |id| context.checklist().is_gate(id));
    let mut faults = Vec::new();
    match verify::tested(context, request.verify_command.as_deref()) {
        Ok(tested) => jobs.insert(0, tested),
        Err(fault) => faults.push((CheckId::TESTED, fault)),
    }
    for job in &jobs {
        faults.extend(
            job.refuse_if_flawed()
                .err()
                .map(|fault| (job.id.clone(), fault)),
        );
    }
    if faults.is_empty() {
        return Ok(jobs);
    }
    let failing = |(id, fault): (CheckId, Error)| {
        Some(CheckResult {
            status: Status::Fail,
            evidence: fault.message,
            remediation: fault.hint.unwrap_or_default(),
            ..checks.iter().find(|check| check.id == id)?.clone()
        })
    };
    Err(faults.into_iter().filter_map(failing).collect())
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

    /// Files that `appeared` during a run do not count.
    fn read_again(&self, appeared: Vec<String>) -> (Arc<CheckContext>, Vec<CheckResult>) {
        let query = Query {
            overlook: appeared,
            ..Query::default()
        };
        let context = Arc::new(CheckContext::of(&self.checkout.repo, &query));
        let checks = engine::read_from(&context).opened.checks.clone();
        (context, checks)
    }

    /// The governing tool has its turn once our own gates pass.
    fn delegate(
        &self,
        appeared: Vec<String>,
        verify: Option<Run>,
        shell: &mut Shell,
    ) -> Result<Finished> {
        let (_, checks) = self.read_again(appeared);
        let unmet = unmet_gates(&checks);
        if !unmet.is_empty() {
            return self.refuse(&self.lock()?, unmet, contract(&checks, |_| Mark::Pass));
        }
        let request = FinishRequest {
            verify_command: verify.map(|run| all_of(&run.commands)),
            ..self.request.clone()
        };
        delegate(&request, shell)
    }

    /// Reads the gates again and writes the ending.
    fn conclude(&self, appeared: Vec<String>, verify: Option<Run>) -> Result<Finished> {
        let (outcome, task_id) = (self.request.outcome, self.task.id.clone());
        let (context, mut checks) = self.read_again(appeared);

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
        let strays = outset::strays(&context, &checks).and_then(|it| locked.set_strays(it));
        let unrecorded = strays.err().map(|error| error.message);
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
            warnings: locked
                .warnings()
                .into_iter()
                .chain(unlogged)
                .chain(unrecorded)
                .collect(),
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
