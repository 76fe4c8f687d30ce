//! `ci`: did the forge's checks pass on this commit?

use super::backlog::forge_is_on;
use crate::judge::{ForgeFacts, Judged, Verdict};
use crate::model::{CiStatus, Finding, Pull};
use crate::text::{short, stamp};

const REFRESH: &str = "donedeck prs refresh";

pub fn judge(facts: &dyn ForgeFacts) -> Judged {
    forge_is_on(facts)?;
    let observed = facts.ours()?.ok_or_else(no_request)?;
    let head = facts.head()?;
    let branch = head.branch.as_deref().ok_or_else(no_request)?;
    let is_from_before_a_rename = |pull: &&Pull| {
        let names = &pull.local_branches;
        pull.head.is_some()
            && pull.head == head.commit
            && !names.is_empty()
            && !names.iter().any(|name| facts.has_branch(name))
    };
    let pull = observed
        .pull_for(branch)
        .or_else(|| observed.pulls.iter().find(is_from_before_a_rename))
        .ok_or_else(no_request)?;
    let source = format!("the forge as observed at {}", stamp(observed.observed_at));
    Ok(of_request(pull, head.commit.as_deref()).source(source))
}

fn no_request() -> Verdict {
    let why = "no pull request was observed for this branch";
    Verdict::nothing_to_ask(why, "open one, then donedeck prs refresh")
}

fn of_request(pull: &Pull, head: Option<&str>) -> Verdict {
    let number = pull.number;
    match (pull.head.as_deref(), pull.checks) {
        (Some(checked), _) if Some(checked) != head => Verdict::queued(
            format!("#{number} is at another commit, {}", short(checked)),
            format!("git push, then {REFRESH}"),
        ),
        (None, _) | (_, None) => {
            let evidence = match &pull.checks_unread {
                Some(why) => format!("cannot read the checks of #{number}: {why}"),
                None => format!("no check is reported for #{number}"),
            };
            Verdict::unknown(evidence, REFRESH)
        }
        (_, Some(CiStatus::Running)) => {
            Verdict::queued(format!("the checks of #{number} are running"), REFRESH)
        }
        (_, Some(CiStatus::Failed)) => {
            let evidence = format!("the checks of #{number} failed");
            let address = pull.url.iter().cloned().map(Finding::FailedCi).collect();
            Verdict::fail(evidence, "mend what fails, and push").findings(address)
        }
        (_, Some(CiStatus::Passed)) => {
            Verdict::pass(format!("the checks of #{number} passed on this commit"))
        }
    }
}
