//! Running the verify command in a scratch copy: with the old tests for `tests-kept`, and on the old
//! code for `regression-tested`.

use std::collections::VecDeque;
use std::io::ErrorKind;
use std::sync::Arc;
use std::time::Instant;

use chrono::{SubsecRound, Utc};

use super::Checkout;
use super::shell::{Shell, Stop};
use super::verify::not_run;
use crate::engine::{CheckContext, Experiment, FileReader, Query};
use crate::error::{Error, Result};
use crate::judge::Summaries;
use crate::model::{CheckId, LOCAL_DIR, Progress, Run, RunOutput, TestChange, Trial, TrialOutcome};
use crate::repo::Status;
use crate::scratch::{self, Original, Replacements, Scratch};
use crate::store::Locked;

/// How many lines of a failed run are recorded. Runners sum up at the end.
const LINES_KEPT: usize = 60;
const LINE_LENGTH_KEPT: usize = 300;

/// The run in the checkout itself, which has passed.
pub(super) struct UsualRun<'a> {
    pub run: &'a Run,
    /// The files that it left behind.
    pub appeared: &'a [String],
    /// The working tree as it was left.
    pub status: &'a Status,
    /// What the cockpit shows of it. The runs in the copy are added.
    pub output: RunOutput,
}

/// Runs what the two checks still need, which for most tasks is nothing.
pub(super) fn run_trials(
    checkout: &Checkout,
    usual: UsualRun,
    stop: &Stop,
    progress: &mut dyn FnMut(Progress),
) -> Result<()> {
    scratch::remove_stale_copies();
    let query = Query {
        overlook: usual.appeared.to_vec(),
        ..Query::default()
    };
    let context = CheckContext::of(&checkout.repo, &query).knowing(usual.status);
    let reader = FileReader::new(Arc::new(context), None);
    let mut bench = Bench {
        checkout,
        reader: &reader,
        usual,
        stop,
        progress,
        scratch: None,
        unswapped: None,
    };
    for (id, experiment) in needed_experiments(&reader) {
        let key = experiment.key(&bench.usual.run.content);
        let is_settled = |trial: Trial| !matches!(trial.outcome, TrialOutcome::NoCopy { .. });
        if !checkout.store.trial(&key).is_some_and(is_settled)
            && let Some(trial) = bench.try_out(&id, &experiment, key)?
        {
            let locked = checkout.store.lock()?;
            locked.record_output(&bench.usual.output)?;
            locked.record_trial(&trial)?;
        }
    }
    Ok(())
}

fn needed_experiments(reader: &FileReader) -> Vec<(CheckId, Experiment)> {
    let context = reader.context();
    let mut needed = Vec::new();
    // What cannot be read here has its check say `unknown`, with the cause.
    if context.checklist().asks(&CheckId::TESTS_KEPT)
        && let Ok((changes, experiment)) = reader.old_tests()
        && changes
            .files
            .iter()
            .any(|file| file.how != TestChange::Stranded)
    {
        needed.push((CheckId::TESTS_KEPT, experiment));
    }
    if context.checklist().asks(&CheckId::REGRESSION_TESTED)
        && let Ok((tests, experiment)) = reader.old_code()
        && !tests.files.is_empty()
    {
        needed.push((CheckId::REGRESSION_TESTED, experiment));
    }
    needed
}

/// Makes the checkout's present test files the old ones, as `by` has accepted them.
pub(super) fn accept_tests(checkout: &Checkout, locked: &Locked, by: &str) -> Result<()> {
    let context = CheckContext::of(&checkout.repo, &Query::default());
    let reader = FileReader::new(Arc::new(context), None);
    let unreadable = |_| Error::conflict("the old tests cannot be read, so nothing was accepted");
    let (changes, experiment) = reader.old_tests().map_err(unreadable)?;
    locked.accept_tests(experiment.acceptance(&reader.context(), &changes, by)?)
}

/// One use of the scratch copy, which may serve both checks.
struct Bench<'a> {
    checkout: &'a Checkout,
    reader: &'a FileReader,
    usual: UsualRun<'a>,
    stop: &'a Stop,
    progress: &'a mut dyn FnMut(Progress),
    scratch: Option<Scratch>,
    /// The run with nothing swapped, which tells whether the copy is to blame for a failure.
    unswapped: Option<Ended>,
}

#[derive(Clone)]
struct Ended {
    exit: i32,
    /// What the test runner said of failures, although the exit code is 0.
    reported_failure: Option<String>,
    first_failure: Option<String>,
    output: Vec<String>,
}

impl Ended {
    /// A failure that the usual run reported too is a matter for `tested`.
    fn did_as_well_as(&self, usual: &Run) -> bool {
        let reported = &self.reported_failure;
        self.exit == 0 && (reported.is_none() || *reported == usual.reported_failure)
    }
}

/// Why a run in the copy has no exit code.
enum NotRun {
    NoCopy(Error),
    /// The checkout was edited meanwhile, so the result would vouch for other files.
    ContentMoved,
    Stopped(Error),
}

impl From<Error> for NotRun {
    fn from(fault: Error) -> Self {
        Self::NoCopy(fault)
    }
}

impl Bench<'_> {
    fn try_out(
        &mut self,
        id: &CheckId,
        experiment: &Experiment,
        key: String,
    ) -> Result<Option<Trial>> {
        let at = Utc::now().trunc_subsecs(0);
        let (outcome, output) = match self.compare(id, experiment) {
            Ok(result) => result,
            Err(NotRun::NoCopy(fault)) => (TrialOutcome::NoCopy { why: fault.message }, Vec::new()),
            Err(NotRun::ContentMoved) => return Ok(None),
            Err(NotRun::Stopped(fault)) => return Err(fault),
        };
        let command = experiment.commands.join(" && ");
        Ok(Some(Trial {
            key,
            command,
            outcome,
            output,
            at,
        }))
    }

    fn compare(
        &mut self,
        id: &CheckId,
        experiment: &Experiment,
    ) -> Result<(TrialOutcome, Vec<String>), NotRun> {
        if experiment.swaps_nothing() {
            // That is the usual run, which has passed.
            return Ok((TrialOutcome::Passed, Vec::new()));
        }
        let replacements = experiment
            .replacements(&self.reader.context())
            .map_err(Error::from)?;
        let purpose = if *id == CheckId::TESTS_KEPT {
            "with the old tests"
        } else {
            "on the old code"
        };
        let swapped = self.run(id, purpose, &experiment.swapped_commands(), &replacements)?;
        if swapped.did_as_well_as(self.usual.run) {
            return Ok((TrialOutcome::Passed, Vec::new()));
        }
        let unswapped = match self.unswapped.take() {
            Some(ended) => ended,
            None => self.run_unswapped(&experiment.commands)?,
        };
        self.unswapped = Some(unswapped.clone());
        if !unswapped.did_as_well_as(self.usual.run) {
            let exit = unswapped.exit;
            return Ok((TrialOutcome::FailsAnyway { exit }, unswapped.output));
        }
        let outcome = TrialOutcome::Failed {
            exit: swapped.exit,
            first_failure: swapped.first_failure,
        };
        Ok((outcome, swapped.output))
    }

    fn run(
        &mut self,
        id: &CheckId,
        purpose: &str,
        commands: &[String],
        replacements: &Replacements,
    ) -> Result<Ended, NotRun> {
        let (id, clock) = (id.to_string(), Instant::now());
        self.tell(Progress::Started {
            id: id.clone(),
            command: commands.join(" && "),
        });
        self.tell(Progress::Line(format!("(in a scratch copy, {purpose})")));
        let scratch = self.filled_copy(commands, replacements)?;
        let ended = run_in(&scratch, commands, self.stop, &mut |news| self.tell(news))?;
        self.scratch = Some(scratch);

        let (exit, seconds) = (ended.exit, clock.elapsed().as_secs());
        let run = Run {
            commands: commands.to_vec(),
            exit,
            seconds,
            reported_failure: ended.reported_failure.clone(),
            ..self.usual.run.clone()
        };
        self.tell(Progress::Ended {
            id,
            run: Box::new(run),
            appeared: Vec::new(),
        });
        Ok(ended)
    }

    /// Its output is shown only if it fails, or it would bury the failure that matters.
    fn run_unswapped(&mut self, commands: &[String]) -> Result<Ended, NotRun> {
        self.tell(Progress::Line(
            "(once more with nothing swapped, to see if the copy is to blame)".into(),
        ));
        let scratch = self.filled_copy(commands, &Replacements::new())?;
        let ended = run_in(&scratch, commands, self.stop, &mut |_| {})?;
        self.scratch = Some(scratch);
        if !ended.did_as_well_as(self.usual.run) {
            for line in &ended.output {
                self.tell(Progress::Line(line.clone()));
            }
        }
        Ok(ended)
    }

    fn filled_copy(
        &mut self,
        commands: &[String],
        replacements: &Replacements,
    ) -> Result<Scratch, NotRun> {
        let is_stopped = || self.stop.is_set();
        let stopped = || {
            NotRun::Stopped(not_run(
                &commands.join(" && "),
                &ErrorKind::Interrupted.into(),
            ))
        };
        let mut scratch = match self.scratch.take() {
            Some(scratch) => scratch,
            None => Scratch::take(original(self.checkout, self.reader)?, &is_stopped)?
                .ok_or_else(stopped)?,
        };
        match scratch.fill(replacements, &is_stopped) {
            Err(_) if is_stopped() => return Err(stopped()),
            filled => filled?,
        }
        if content_of(self.checkout, self.usual.appeared)? != self.usual.run.content {
            return Err(NotRun::ContentMoved);
        }
        Ok(scratch)
    }

    fn tell(&mut self, news: Progress) {
        self.usual.output.follow(&news);
        (self.progress)(news);
    }
}

fn run_in(
    scratch: &Scratch,
    commands: &[String],
    stop: &Stop,
    progress: &mut dyn FnMut(Progress),
) -> Result<Ended, NotRun> {
    let (mut output, mut first_failure) = (VecDeque::new(), None);
    let mut summaries = Summaries::default();
    let mut keep_and_pass_on = |news: Progress| {
        summaries.follow(&news);
        if let Progress::Line(line) = &news {
            let line: String = line.chars().take(LINE_LENGTH_KEPT).collect();
            if first_failure.is_none() && names_a_failure(line.trim()) {
                first_failure = Some(line.trim().to_owned());
            }
            output.push_back(line);
            output.drain(..output.len().saturating_sub(LINES_KEPT));
        }
        progress(news);
    };
    let mut shell = Shell {
        root: scratch.root(),
        stop,
        progress: &mut keep_and_pass_on,
    };
    let mut exit = 0;
    for line in commands {
        let ran = shell.line_with(&scratch.command(line), &scratch.environment());
        exit = ran.map_err(|cause| NotRun::Stopped(not_run(line, &cause)))?;
        if exit != 0 {
            break;
        }
    }
    Ok(Ended {
        exit,
        reported_failure: summaries.failure().filter(|_| exit == 0),
        first_failure,
        output: output.into(),
    })
}

/// As pytest, cargo, go, jest, mocha and TAP do it.
fn names_a_failure(line: &str) -> bool {
    let starts = ["FAIL", "ERROR ", "--- FAIL", "not ok", "✖ ", "1) "];
    line.ends_with("... FAILED") || starts.iter().any(|start| line.starts_with(start))
}

fn original(checkout: &Checkout, reader: &FileReader) -> Result<Original> {
    let worktrees = checkout.repo.worktrees()?.into_iter().map(|tree| tree.path);
    Ok(Original {
        root: checkout.root().to_owned(),
        ignored: reader.status()?.ignored(),
        left_out: worktrees.chain([checkout.root().join(LOCAL_DIR)]).collect(),
    })
}

fn content_of(checkout: &Checkout, appeared: &[String]) -> Result<String> {
    let mut status = checkout.repo.status(None)?;
    status.overlook(appeared);
    Ok(status.content()?.fingerprint())
}
