//! `integrated`: has this work landed on the trunk?

use chrono::TimeDelta;

use super::committed::no_commit;
use super::stopped;
use crate::judge::{Judged, RefFacts, Verdict};
use crate::model::{CheckId, CheckoutState, Conflict, Status};
use crate::text::{count, first_few, shell_word, span};

pub fn judge(facts: &dyn RefFacts) -> Judged {
    let Some(trunk) = facts.trunk_name()? else {
        let next = "name it in the rules file, as trunk = \"BRANCH\"";
        return Ok(Verdict::nothing_to_ask("there is no trunk", next));
    };
    if let Some(operation) = facts.operation()? {
        return Ok(stopped::verdict(operation));
    }
    let relation = facts.relation()?.ok_or_else(no_commit)?;
    if relation.landed {
        return Ok(Verdict::pass(format!("HEAD has landed on {trunk}")));
    }
    // Minutes would make the evidence differ from one look to the next.
    let fetched = match facts.since_last_fetch() {
        None => "never fetched".to_owned(),
        Some(age) if age < TimeDelta::hours(1) => "last fetch under 1h ago".to_owned(),
        Some(age) => format!("last fetch {} ago", span(age)),
    };
    let commits = count(relation.ahead, "commit");
    let merge = match relation.behind {
        0 => format!("merge it into {trunk}"),
        _ => format!("resolve any conflicts with {trunk}, and merge it there"),
    };
    Ok(Verdict::queued(
        format!("{commits} not on {trunk}; {fetched}"),
        format!("{merge}; if that was done elsewhere, git fetch"),
    ))
}

/// Rewords the check where a trial merge or the forge knows more than the refs do.
pub fn advise_on_integrating(checkout: &mut CheckoutState) {
    let conflict = checkout.trunk_conflict().cloned();
    let mut checks = checkout.checks.iter_mut();
    let Some(check) = checks.find(|it| it.id == CheckId::INTEGRATED && it.status == Status::Queued)
    else {
        return;
    };
    if let Some(number) = checkout.merged_on_forge {
        check.evidence = format!("#{number} is merged, not fetched yet");
        check.remediation = "git fetch".to_owned();
    } else if let Some(Conflict { with, files }) = conflict {
        let (files, trunk) = (first_few(&files), shell_word(&with));
        check.remediation = format!(
            "it conflicts with {with} in {files}: git merge {trunk} here, and resolve that"
        );
    }
}
