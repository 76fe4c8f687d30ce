//! `tested`, and each added check: did its command last pass on exactly this content?

use super::Verdict;
use crate::model::{Reading, Run};
use crate::text::first_few;

/// `ruled` is the command that the rules ask for. `content` is only taken if there is a run to compare it with.
pub fn tested(
    run: Reading<Option<&Run>>,
    ruled: Option<&str>,
    content: impl FnOnce() -> Reading<String>,
) -> Verdict {
    const VERIFY: &str = "donedeck verify";
    let first_run = if ruled.is_some() {
        VERIFY
    } else {
        "donedeck verify \"COMMAND\""
    };
    let run = match run {
        Ok(Some(run)) => run,
        Ok(None) => return Verdict::queued("not run yet", first_run),
        Err(why) => return Verdict::unknown(why.to_string(), first_run),
    };
    let command = run.command_line();
    if let Some(ruled) = ruled.filter(|ruled| !run.commands.iter().any(|ran| ran == ruled)) {
        return Verdict::queued(
            format!("the command changed from `{command}` to `{ruled}`"),
            VERIFY,
        );
    }
    let same = match content() {
        Ok(content) => content == run.content,
        Err(why) => return why.into(),
    };
    if same && run.exit != 0 {
        Verdict::fail(
            format!("`{command}` exited with {}", run.exit),
            "mend what fails, then donedeck verify",
        )
    } else if !run.spoiled_by.is_empty() {
        let evidence = format!(
            "{} changed while `{command}` ran",
            first_few(&run.spoiled_by)
        );
        Verdict::queued(
            evidence,
            "donedeck verify again; have git ignore what the command writes",
        )
        .items(run.spoiled_by.clone())
    } else if same {
        Verdict::pass(format!("`{command}` passed on this content"))
    } else {
        let outcome = if run.exit == 0 {
            "passed".to_owned()
        } else {
            format!("exited with {}", run.exit)
        };
        Verdict::queued(format!("files changed since `{command}` {outcome}"), VERIFY)
    }
}
