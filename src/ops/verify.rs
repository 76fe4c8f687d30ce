//! Running the verify command and the added checks, and recording each result with the content that it ran on.

use std::collections::BTreeSet;
use std::io;
use std::time::Instant;

use chrono::{SubsecRound, Utc};

use super::read::CheckContext;
use super::shell::{Shell, Stop};
use super::{Checkout, Query};
use crate::error::{Error, Result};
use crate::judge::proves_nothing;
use crate::model::{Progress, RULES_PATH, Run, Runs, id};
use crate::store::Event;
use crate::text::harmless;

/// One question that commands answer.
pub(super) struct Job {
    id: String,
    commands: Vec<String>,
}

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
    let context = CheckContext::of(checkout, &Query::default()).checked()?;
    let checks = checks(&context, |id| context.asks(id));
    let tested = match tested(&context, command) {
        Err(_) if command.is_none() && context.rules.verify.is_none() && !checks.is_empty() => None,
        tested => Some(tested?),
    };
    let jobs: Vec<_> = tested.into_iter().chain(checks).collect();
    let Ran { runs, warnings, .. } = run(
        &context,
        &jobs,
        &mut Shell {
            root: checkout.root(),
            stop,
            progress,
        },
    )?;
    for warning in warnings {
        progress(Progress::Line(format!("warning: {}", harmless(&warning))));
    }
    Ok(runs)
}

/// The rules' command and the given one; or else the one that was used last.
pub(super) fn tested(context: &CheckContext, given: Option<&str>) -> Result<Job> {
    let mut commands: Vec<_> = context
        .rules
        .verify
        .iter()
        .cloned()
        .chain(given.map(|given| given.trim().to_owned()))
        .collect();
    commands.dedup();
    let hint =
        format!("give the command that runs the tests, or set verify = \"…\" in {RULES_PATH}");
    if commands.is_empty() {
        commands.extend(
            context
                .checkout
                .store
                .last_command()
                .map_err(|why| Error::from(why).hint(&hint))?,
        );
    }
    match commands.first() {
        None => Err(Error::usage("there is no verify command").hint(hint)),
        Some(first) if commands.iter().all(|command| proves_nothing(command)) => {
            Err(Error::usage(format!("`{first}` is no verify command: it cannot fail")).hint(hint))
        }
        Some(_) => Ok(Job {
            id: id::TESTED.to_owned(),
            commands,
        }),
    }
}

pub(super) fn checks(context: &CheckContext, wanted: impl Fn(&str) -> bool) -> Vec<Job> {
    let checks = context
        .rules
        .checks
        .iter()
        .filter(|check| wanted(&check.id));
    checks
        .map(|check| Job {
            id: check.id.clone(),
            commands: vec![check.run.clone()],
        })
        .collect()
}

/// Every job is held to the content from before the first, so that all of them vouch for the same files.
pub(super) fn run(context: &CheckContext, jobs: &[Job], shell: &mut Shell) -> Result<Ran> {
    let (repo, store) = (context.repo(), &context.checkout.store);
    let task_id = context.active_task_id();
    let before = repo.status(None)?.content()?;
    let mut ran = Ran {
        runs: Runs::new(),
        appeared: Vec::new(),
        warnings: BTreeSet::new(),
    };
    for Job { id, commands } in jobs {
        let (at, clock) = (Utc::now().trunc_subsecs(0), Instant::now());
        let mut exit = 0;
        for command in commands {
            (shell.progress)(Progress::Started {
                id: id.clone(),
                command: command.clone(),
            });
            exit = shell
                .line(command)
                .map_err(|cause| not_run(command, &cause))?;
            if exit != 0 {
                break;
            }
        }
        let seconds = clock.elapsed().as_secs();
        let drift = before.drift_to(&repo.status(None)?.content()?, repo)?;
        let run = Run {
            commands: commands.clone(),
            exit,
            content: before.fingerprint(),
            spoiled_by: drift.altered,
            at,
            seconds,
        };

        let locked = store.lock()?;
        locked.record_run(id, &run)?;
        locked.log(
            &repo.head()?,
            task_id,
            Event::VerifyRan {
                id: id.clone(),
                run: run.clone(),
            },
        )?;
        ran.warnings.extend(locked.warnings());
        drop(locked);

        let appeared = drift
            .appeared
            .iter()
            .filter(|path| !ran.appeared.contains(path))
            .cloned()
            .collect();
        (shell.progress)(Progress::Ended {
            id: id.clone(),
            run: run.clone(),
            appeared,
        });
        ran.runs.insert(id.clone(), run);
        ran.appeared = drift.appeared;
    }
    Ok(ran)
}

pub(super) fn not_run(command: &str, cause: &io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::Interrupted => {
            Error::conflict(format!("`{command}` was stopped, and nothing was recorded"))
        }
        _ => Error::internal(format!("cannot run `{command}`: {cause}")),
    }
}
