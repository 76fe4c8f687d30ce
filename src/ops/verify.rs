//! Running the verify command and the added checks, and recording each result with the content that
//! it ran on.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::time::Instant;

use chrono::{SubsecRound, Utc};

use super::Checkout;
use super::kept::{self, UsualRun};
use super::shell::{Shell, Stop};
use crate::engine::{CheckContext, Query};
use crate::error::{Error, Result};
use crate::judge::{Summaries, flaw_of};
use crate::model::{CheckId, Progress, Run, RunOutput, Runs};
use crate::store::Event;
use crate::text::{harmless, one_line};

/// The exit code of a shell that cannot find the program, which says nothing about the content.
const NOT_FOUND: i32 = 127;

/// One check that commands answer.
pub(super) struct Job {
    pub id: CheckId,
    commands: Vec<String>,
}

#[derive(Default)]
pub(super) struct Ran {
    pub runs: Runs,
    /// Files that were not there before.
    pub appeared: Vec<String>,
    warnings: BTreeSet<String>,
}

pub fn verify(
    checkout: &Checkout,
    command: Option<&str>,
    stop: &Stop,
    progress: &mut dyn FnMut(Progress),
) -> Result<Runs> {
    let context = CheckContext::of(&checkout.repo, &Query::default()).checked()?;
    let added = added_checks(&context, |id| context.checklist().asks(id));
    let only_added = command.is_none() && context.rules.verify.is_none() && !added.is_empty();
    let mut jobs = match tested(&context, command) {
        Ok(tested) => vec![tested],
        Err(_) if only_added => Vec::new(),
        Err(refusal) => return Err(refusal),
    };
    jobs.extend(added);
    jobs.iter().try_for_each(Job::refuse_if_flawed)?;

    let ran = run(checkout, &context, &jobs, stop, progress)?;
    for warning in ran.warnings {
        progress(Progress::Line(format!("warning: {}", harmless(&warning))));
    }
    Ok(ran.runs)
}

/// The repository's command and the given one; or else the one that was used last.
pub(super) fn tested(context: &CheckContext, given: Option<&str>) -> Result<Job> {
    let hint = "give the command that runs the tests";
    let mut commands = Vec::from_iter(context.rules.verify.clone());
    commands.extend(given.map(|given| given.trim().to_owned()));
    commands.dedup();
    if commands.is_empty() {
        let last_used = context.last_command();
        commands.extend(last_used.map_err(|why| Error::from(why).hint(hint))?);
    }
    if commands.is_empty() {
        return Err(Error::usage("there is no verify command").hint(hint));
    }
    let id = CheckId::TESTED;
    Ok(Job { id, commands })
}

impl Job {
    pub(super) fn refuse_if_flawed(&self) -> Result<()> {
        let mut commands = self.commands.iter();
        commands.try_for_each(|command| refuse_flawed(&self.id, command))
    }
}

pub fn refuse_flawed(id: &CheckId, command: &str) -> Result<()> {
    let Some(flaw) = flaw_of(command) else {
        return Ok(());
    };
    let what = if *id == CheckId::TESTED {
        "verify command".to_owned()
    } else {
        format!("command for {id}")
    };
    let hint = "give the command as it is, and join several with &&; its output and exit code are shown anyway";
    Err(Error::usage(format!("`{}` is no {what}: {flaw}", one_line(command))).hint(hint))
}

pub(super) fn added_checks(context: &CheckContext, wanted: impl Fn(&CheckId) -> bool) -> Vec<Job> {
    let checks = context.rules.checks.iter().filter(|it| wanted(&it.id));
    let jobs = checks.map(|check| Job {
        id: check.id.clone(),
        commands: vec![check.run.clone()],
    });
    jobs.collect()
}

/// Every job is held to the content from before the first, so that all vouch for the same files.
pub(super) fn run(
    checkout: &Checkout,
    context: &CheckContext,
    jobs: &[Job],
    stop: &Stop,
    progress: &mut dyn FnMut(Progress),
) -> Result<Ran> {
    let repo = &checkout.repo;
    let mut status = repo.status_for_record()?;
    let (before, outline) = (status.content_for_record()?, status.outline());
    let (mut ran, mut output) = (Ran::default(), RunOutput::default());
    for job in jobs {
        let (at, clock) = (Utc::now().trunc_subsecs(0), Instant::now());
        let mut summaries = Summaries::default();
        let mut shell = Shell {
            root: checkout.root(),
            stop,
            progress: &mut |news| {
                output.follow(&news);
                summaries.follow(&news);
                progress(news);
            },
        };
        let earlier = checkout
            .store
            .runs()
            .unwrap_or_default()
            .remove(job.id.as_str());
        let same_content = earlier
            .as_ref()
            .filter(|run| run.content == before.fingerprint());
        let mut failures = same_content
            .map(|run| run.failures.clone())
            .unwrap_or_default();
        let exit = run_commands(job, &mut shell, &mut failures)?;
        let seconds = clock.elapsed().as_secs();
        status = repo.status_for_record()?;
        let drift = before.drift_to(&status.content_for_record()?, repo)?;
        let run = Run {
            commands: job.commands.clone(),
            exit,
            content: before.fingerprint(),
            outline: Some(outline.clone()),
            spoiled_by: drift.altered,
            at,
            seconds,
            author: Some(checkout.author().clone()),
            chosen_by: match earlier.filter(|run| run.commands == job.commands) {
                Some(same) => same.chosen_by,
                None => Some(checkout.author().clone()),
            },
            failures,
            reported_failure: summaries
                .failure()
                .filter(|_| exit == 0 && job.id == CheckId::TESTED),
        };
        let id = job.id.to_string();
        ran.warnings
            .extend(record(checkout, context, &id, &run, &output)?);

        let mut appeared = drift.appeared.clone();
        appeared.retain(|path| !ran.appeared.contains(path));
        ran.appeared = drift.appeared;
        ran.runs.insert(id.clone(), run.clone());
        progress(Progress::Ended {
            id,
            run: Box::new(run),
            appeared,
        });
    }
    if let Some(tested) = ran
        .runs
        .get(CheckId::TESTED.as_str())
        .filter(|run| run.passed())
    {
        let usual = UsualRun {
            run: tested,
            appeared: &ran.appeared,
            status: &status,
            output,
        };
        kept::run_trials(checkout, usual, stop, progress)?;
    }
    Ok(ran)
}

/// Gives the exit code of the first command that fails, or 0, and keeps `failures` current.
fn run_commands(job: &Job, shell: &mut Shell, failures: &mut BTreeMap<String, i32>) -> Result<i32> {
    for command in &job.commands {
        (shell.progress)(Progress::Started {
            id: job.id.to_string(),
            command: command.clone(),
        });
        let exit = shell
            .line(command)
            .map_err(|cause| not_run(command, &cause))?;
        match exit {
            0 => _ = failures.remove(command),
            NOT_FOUND => {}
            _ => _ = failures.insert(command.clone(), exit),
        }
        if exit != 0 {
            return Ok(exit);
        }
    }
    Ok(0)
}

/// Gives the warnings of the write.
fn record(
    checkout: &Checkout,
    context: &CheckContext,
    id: &str,
    run: &Run,
    output: &RunOutput,
) -> Result<Vec<String>> {
    let locked = checkout.store.lock()?;
    // The output comes first, so that it is there when a cockpit hears of the run.
    let unrecorded = locked.record_output(output).err();
    locked.record_run(id, run)?;
    let event = Event::verify_ran(id, run);
    locked.log(&checkout.repo.last_head()?, context.active_task_id(), event)?;
    let mut warnings = locked.warnings();
    warnings.extend(unrecorded.map(|error| error.message));
    Ok(warnings)
}

pub(super) fn not_run(command: &str, cause: &io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::Interrupted => {
            Error::conflict(format!("`{command}` was stopped, and nothing was recorded"))
        }
        _ => Error::internal(format!("cannot run `{command}`: {cause}")),
    }
}
