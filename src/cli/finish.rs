//! `verify`, `check` and `finish`.

use std::path::PathBuf;

use super::args::Finish;
use super::exit::Exit;
use super::out::{BOLD, DIM, Out, colour, plain, styled};
use super::{input, panes, question};
use crate::engine::{Agents, Query};
use crate::error::Result;
use crate::model::{CheckResult, Progress, Run, Status};
use crate::ops::{self, Checkout, FinishRequest, Finished, Note, Stop};
use crate::text;

pub fn verify(checkout: &Checkout, command: Option<String>, out: &mut Out) -> Result<Exit> {
    let command = command
        .map(|command| input::text(command, "command", out))
        .transpose()?;
    let runs = showing_progress(out, |stop, report| {
        ops::verify(checkout, command.as_deref(), stop, report)
    })?;
    Ok(Exit::failing_if(
        !runs.is_some_and(|runs| runs.values().all(Run::passed)),
    ))
}

/// `without_task` is the exit when nothing blocks and no task is active.
pub fn check(
    checkout: &Checkout,
    since: Option<String>,
    json: bool,
    without_task: Exit,
    out: &mut Out,
) -> Result<Exit> {
    let query = Query {
        since,
        agents: if json {
            Agents::WithoutTexts
        } else {
            Agents::Skip
        },
        ..Query::default()
    };
    let repo = ops::look(checkout, &query)?;
    let (state, task) = (&repo.opened, repo.opened.active_task());
    if json {
        out.json(&ops::document(&repo, &query))?;
    } else {
        out.spans(&[styled(DIM, panes::measured_from(state))]);
        for gate in state.checks.iter().filter(|check| check.gate) {
            let blocks = state.blocking.contains(&gate.id);
            let status = if blocks { Status::Fail } else { gate.status };
            name_gate(gate, status, task.map_or("none", |task| &task.id), out);
        }
        name_owed(&state.checks, out);
    }
    out.warn(&state.warnings);
    if task.is_none() {
        out.remark("No task is active; donedeck start TITLE starts one.");
    }
    Ok(match (state.blocking.is_empty(), task) {
        (false, _) => Exit::Failing,
        (true, Some(_)) => Exit::Success,
        (true, None) => without_task,
    })
}

pub fn finish(checkout: &Checkout, args: Finish, out: &mut Out) -> Result<Exit> {
    let note = |path: PathBuf| -> Result<Note> {
        // A pipe cannot be read again by whoever is given its path.
        Ok(Note {
            text: input::note(&path, out)?,
            path: Some(path).filter(|path| path != "-" && path.is_file()),
        })
    };
    let request = FinishRequest {
        outcome: args.outcome.expect("only --check goes without an outcome"),
        note: args.note.map(note).transpose()?,
        verify_command: args
            .verify_command
            .map(|command| input::text(command, "command", out))
            .transpose()?,
    };
    match showing_progress(out, |stop, report| {
        ops::finish(checkout, &request, stop, report)
    })? {
        Some(Finished::Accepted {
            task_id,
            outcome,
            owed,
            open,
            warnings,
        }) => {
            out.warn(warnings);
            question::name_open(&open, out);
            name_owed(&owed, out);
            out.spans(&[styled(BOLD, format_args!("finish: {task_id} {outcome}"))]);
            Ok(Exit::Success)
        }
        Some(Finished::Refused { task_id, unmet }) => {
            for gate in &unmet {
                name_gate(gate, Status::Fail, &task_id, out);
            }
            out.spans(&[styled(
                BOLD,
                format_args!("finish: refused, {} unmet", unmet.len()),
            )]);
            for gate in unmet.iter().filter(|gate| !gate.remediation.is_empty()) {
                out.remark(format_args!(
                    "{}: {}",
                    gate.id,
                    gate.advice_for(checkout.author())
                ));
            }
            Ok(Exit::Failing)
        }
        Some(Finished::Delegated { exit }) => Ok(Exit::Relayed(exit)),
        None => Ok(Exit::Failing),
    }
}

/// Shows the commands' output as it comes. When its reader leaves they are stopped, which gives `None`.
pub fn showing_progress<T>(
    out: &mut Out,
    run: impl FnOnce(&Stop, &mut dyn FnMut(Progress)) -> Result<T>,
) -> Result<Option<T>> {
    let stop = Stop::default();
    let result = run(&stop, &mut |progress| {
        show(progress, out);
        out.flush();
        if out.is_closed() {
            stop.stop();
        }
    });
    if out.is_closed() {
        Ok(result.ok())
    } else {
        result.map(Some)
    }
}

fn show(progress: Progress, out: &mut Out) {
    match progress {
        Progress::Started { id, command } => {
            out.spans(&[styled(DIM, format_args!("{id}: $ ")), styled(BOLD, command)])
        }
        Progress::Line(line) => out.line(line),
        Progress::Ended { id, run, appeared } => {
            let result = match run.exit {
                _ if let Some(failure) = &run.reported_failure => {
                    format!("exited with 0, but the tests reported \"{failure}\"")
                }
                _ if run.passed() => format!("passed in {}s", run.seconds),
                0 => format!(
                    "spoiled, as {} changed during the run",
                    text::first_few(&run.spoiled_by)
                ),
                exit => format!("failed with exit {exit} after {}s", run.seconds),
            };
            let status = if run.is_green() {
                Status::Pass
            } else {
                Status::Fail
            };
            out.spans(&[
                styled(DIM, format_args!("{id}: ")),
                styled(colour(status), result),
            ]);
            if !appeared.is_empty() {
                out.line(format_args!(
                    "{id}: appeared during the run: {}",
                    text::first_few(&appeared)
                ));
            }
        }
    }
}

fn name_gate(gate: &CheckResult, status: Status, task_id: &str, out: &mut Out) {
    let rest = plain(format_args!(" {} {task_id} — {}", gate.id, gate.evidence));
    out.spans(&[
        styled(colour(status).bold(), status.to_string().to_uppercase()),
        rest,
    ]);
}

fn name_owed(checks: &[CheckResult], out: &mut Out) {
    let owed = checks.iter().filter(|check| !check.passes());
    let mut line = vec![plain("done:")];
    line.extend(owed.flat_map(|check| {
        [
            plain(format_args!(" {}=", check.id)),
            styled(colour(check.status), check.status),
        ]
    }));
    if line.len() == 1 {
        line.push(plain(" nothing is owed"));
    }
    out.spans(&line);
}
