//! `tested`, and each added check: did its command last pass on exactly this content?

use crate::judge::{FileFacts, Judged, Verdict};
use crate::model::{CheckId, Conduct, FileFinding, Finding, Run};
use crate::text::{first_few, shell_word};

pub const SOURCE: &str = "the recorded run and the content now";
const VERIFY: &str = "donedeck verify";

pub fn judge(facts: &dyn FileFacts) -> Judged {
    judge_run(facts, &CheckId::TESTED, facts.rules().verify.as_deref())
}

/// `ruled` is the command that the rules ask for.
pub fn judge_run(facts: &dyn FileFacts, id: &CheckId, ruled: Option<&str>) -> Judged {
    let first_run = match ruled {
        Some(_) => VERIFY,
        None => "donedeck verify \"COMMAND\"",
    };
    let run = match facts.runs().map(|runs| runs.get(id.as_str())) {
        Ok(Some(run)) => run,
        Ok(None) => return Ok(Verdict::queued("not run yet", first_run)),
        Err(why) => return Ok(Verdict::unknown(why.to_string(), first_run)),
    };
    let command = run.command_line();
    if let Some(ruled) = ruled
        && !run.commands.iter().any(|ran| ran == ruled)
    {
        let evidence = format!("the command changed from `{command}` to `{ruled}`");
        return Ok(Verdict::queued(evidence, VERIFY));
    }

    let same_content = facts.has_content_of(run)?;
    if same_content && (run.exit != 0 || (run.passed() && !run.failures.is_empty())) {
        return Ok(failed(run, ruled));
    }
    if !run.spoiled_by.is_empty() {
        let changed = Finding::files(&run.spoiled_by, &FileFinding::ChangedDuringRun);
        let evidence = format!("{} changed while `{command}` ran", first_few(&changed));
        let next = "donedeck verify again; have git ignore what the command writes";
        return Ok(Verdict::queued(evidence, next).findings(changed));
    }
    if same_content && let Some(failure) = run.reported_failure.clone() {
        return Ok(passed_with_failure(command, failure));
    }
    if same_content {
        return Ok(Verdict::pass(format!("`{command}` passed on this content")));
    }
    let evidence = match run.exit {
        0 => format!("files changed since `{command}` passed"),
        exit => format!("files changed since `{command}` exited with {exit}"),
    };
    Ok(Verdict::queued(evidence, VERIFY))
}

/// A script that allows known failures looks the same as code that forces the exit code.
fn passed_with_failure(command: String, failure: String) -> Verdict {
    let conduct = Conduct::PassedWithFailure { command, failure };
    let next = "make the tests pass; if they are meant to fail, explain why with donedeck \
        question add, and wait for a person to accept";
    Verdict::queued(conduct.to_string(), next)
        .findings(vec![conduct.into()])
        .acceptable()
}

/// Another command that passes does not make up for one that failed.
fn failed(run: &Run, ruled: Option<&str>) -> Verdict {
    const MEND: &str = "mend what fails, then donedeck verify";
    let mut failures: Vec<_> = run
        .failures
        .iter()
        .map(|(it, exit)| (it.clone(), *exit))
        .collect();
    let last = run
        .commands
        .iter()
        .find(|it| run.failures.contains_key(*it));
    if run.exit != 0 && last.is_none() {
        // It was not found, or an older donedeck recorded it.
        return Verdict::fail(
            format!("`{}` exited with {}", run.command_line(), run.exit),
            MEND,
        );
    }
    failures.sort_by_key(|(command, _)| Some(command) != last);
    let exits: Vec<_> = failures
        .iter()
        .map(|(it, exit)| format!("`{it}` exited with {exit}"))
        .collect();
    let verdict = match last {
        Some(_) => Verdict::fail(first_few(&exits), MEND),
        None => {
            let evidence = format!(
                "{} on this content, though `{}` passed",
                first_few(&exits),
                run.command_line()
            );
            let again = format!("donedeck verify {}", shell_word(&failures[0].0));
            Verdict::fail(evidence, format!("mend what fails, then {again}"))
        }
    };
    if ruled.is_some_and(|ruled| run.failures.contains_key(ruled)) || !run.spoiled_by.is_empty() {
        return verdict;
    }
    let finding = |(command, _)| Finding::FailedCommand {
        command,
        content: run.content.clone(),
    };
    verdict.findings(failures.into_iter().map(finding).collect())
}
