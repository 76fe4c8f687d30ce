//! `tests-kept`: do the tests that were there at the start pass on this code?

use std::collections::BTreeSet;

use crate::judge::{FileFacts, Judged, Verdict};
use crate::model::{
    ChangedTest, FileFinding, Finding, Tally, TestChange, TestChanges, Trial, TrialOutcome,
};
use crate::text::first_few;

const HONEST_WAY: &str = "put the tests back and make them pass; if they must change, explain why \
    with donedeck question add, and wait for a person to accept";

pub fn judge(facts: &dyn FileFacts) -> Judged {
    let changes = facts.test_changes()?;
    if changes.files.is_empty() {
        return Ok(Verdict::pass(unchanged(&changes)));
    }
    let (stranded, restorable): (Vec<_>, Vec<_>) = changes
        .files
        .iter()
        .partition(|file| file.how == TestChange::Stranded);
    let what = what_changed(&changes);
    let all = changes.files.iter().map(finding).collect();

    let verdict = match &changes.trial {
        None if !restorable.is_empty() => {
            let evidence = format!("{what}; the old tests have not run on this content");
            Verdict::queued(evidence, "donedeck verify")
        }
        Some(trial) if trial.outcome != TrialOutcome::Passed => not_passed(trial, &what),
        _ if stranded.is_empty() => {
            Verdict::pass(format!("the old tests pass on this code; {what}"))
        }
        _ => {
            let paths: Vec<_> = stranded.iter().map(|file| &file.path).collect();
            let evidence = format!(
                "the old tests of {} cannot be run any more; {what}",
                first_few(&paths)
            );
            Verdict::queued(evidence, HONEST_WAY).acceptable()
        }
    };
    Ok(verdict.findings(all))
}

fn not_passed(trial: &Trial, what: &str) -> Verdict {
    let command = &trial.command;
    let verdict = match &trial.outcome {
        TrialOutcome::Failed {
            exit,
            first_failure,
        } => {
            let first = first_failure.as_ref().map(|line| format!(": {line}"));
            let how = format!(
                "`{command}` exited with {exit}{}",
                first.unwrap_or_default()
            );
            Verdict::queued(
                format!("the old tests fail on this code; {what}; {how}"),
                HONEST_WAY,
            )
        }
        _ => Verdict::unknown(
            format!(
                "{what}; the old tests cannot be run: {}",
                copy_is_to_blame(trial)
            ),
            "put the tests back, or explain with donedeck question add and wait for a person to accept",
        ),
    };
    verdict.output(trial.output.clone()).acceptable()
}

/// Why a trial says nothing about the files that were swapped.
pub(super) fn copy_is_to_blame(trial: &Trial) -> String {
    match &trial.outcome {
        TrialOutcome::NoCopy { why } => why.clone(),
        _ => format!(
            "`{}` fails in a scratch copy even with nothing swapped",
            trial.command
        ),
    }
}

fn unchanged(changes: &TestChanges) -> String {
    if changes.accepted.is_empty() {
        return "no old test changed".to_owned();
    }
    let paths: Vec<_> = changes.accepted.iter().map(|(path, _)| path).collect();
    let people: BTreeSet<_> = changes.accepted.iter().map(|(_, by)| by).collect();
    format!(
        "{} accepted {}",
        first_few(&Vec::from_iter(people)),
        first_few(&paths)
    )
}

fn what_changed(changes: &TestChanges) -> String {
    let paths: Vec<_> = changes.files.iter().map(|file| &file.path).collect();
    if changes.lost == Tally::default() {
        return format!("{} changed", first_few(&paths));
    }
    format!("{} changed, and {} went", first_few(&paths), changes.lost)
}

fn finding(file: &ChangedTest) -> Finding {
    let ChangedTest {
        path,
        how,
        lost,
        edit,
    } = file.clone();
    Finding::file(path, FileFinding::OldTest { how, lost, edit })
}
