//! `regression-tested`: do the task's tests fail on the old code?

use super::kept::copy_is_to_blame;
use crate::judge::{FileFacts, Judged, Verdict};
use crate::model::{FileFinding, Finding, TrialOutcome};
use crate::text::first_few;

pub fn judge(facts: &dyn FileFacts) -> Judged {
    const ADD_ONE: &str = "add a test that fails without the change, then donedeck verify";
    let tests = facts.new_tests()?;
    if tests.files.is_empty() {
        return Ok(Verdict::queued(
            "the task added or changed no test",
            ADD_ONE,
        ));
    }
    let files = first_few(&tests.files);
    let verdict = match &tests.trial {
        None => Verdict::queued(
            format!("not run on the old code yet: {files}"),
            "donedeck verify",
        ),
        Some(trial) => match trial.outcome {
            TrialOutcome::Passed => Verdict::queued(
                format!("the tests pass on the old code too: {files}"),
                ADD_ONE,
            ),
            TrialOutcome::Failed { .. } => Verdict::pass(format!(
                "the tests fail on the old code and pass on the new: {files}"
            )),
            TrialOutcome::FailsAnyway { .. } | TrialOutcome::NoCopy { .. } => {
                let next = "explain with donedeck question add, and wait for a person to accept";
                let verdict = Verdict::unknown(copy_is_to_blame(trial), next);
                verdict.output(trial.output.clone()).acceptable()
            }
        },
    };
    let paths = tests.files.iter().map(String::as_str);
    Ok(verdict.findings(Finding::files(paths, &FileFinding::Test)))
}
