//! `pushed`: does a remote hold this work?

use super::committed::no_commit;
use super::stopped;
use crate::judge::{Judged, RefFacts, Verdict};
use crate::model::PushRoute;
use crate::text::{count, operand, shell_word};

pub fn judge(facts: &dyn RefFacts) -> Judged {
    if !facts.has_remote() {
        let next = "git remote add origin URL";
        return Ok(Verdict::nothing_to_ask("there is no remote", next));
    }
    if let Some(operation) = facts.operation()? {
        return Ok(stopped::verdict(operation));
    }
    let unpushed = facts.unpushed()?.ok_or_else(no_commit)?;
    if unpushed == 0 {
        return Ok(Verdict::pass("a remote-tracking branch holds HEAD's work"));
    }
    let mut evidence = format!("{} on no remote", count(unpushed, "commit"));
    let first_push = |remote: &str| format!("git push -u {} HEAD", operand(remote));
    let next = match facts.push_route()? {
        PushRoute::Upstream => "git push".to_owned(),
        PushRoute::FirstPush { remote } => first_push(&remote),
        PushRoute::Detached { remote } => format!("git switch -c NAME && {}", first_push(&remote)),
        PushRoute::NotFetched { remote, branch } => {
            evidence += " branch that this clone fetches";
            // Unlike a plain name, a pattern does not fail every fetch once the branch is deleted.
            let pattern = shell_word(&format!("{branch}*")).into_owned();
            let follow = format!(
                "git remote set-branches --add {} {pattern}",
                operand(&remote)
            );
            format!("{follow} && {}", first_push(&remote))
        }
    };
    Ok(Verdict::queued(evidence, next))
}
