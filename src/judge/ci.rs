//! `ci`: did the forge's checks pass on this commit?

use super::Verdict;
use crate::model::{CiStatus, Pull};
use crate::text::short;

pub fn ci(pull: &Pull, head: Option<&str>) -> Verdict {
    const REFRESH: &str = "donedeck prs refresh";
    let number = pull.number;
    match (pull.head.as_deref(), pull.checks) {
        (Some(checked), _) if Some(checked) != head => Verdict::queued(
            format!("#{number} is at another commit, {}", short(checked)),
            format!("git push, then {REFRESH}"),
        ),
        (None, _) | (_, None) => {
            Verdict::unknown(format!("no check is reported for #{number}"), REFRESH)
        }
        (_, Some(CiStatus::Running)) => {
            Verdict::queued(format!("the checks of #{number} are running"), REFRESH)
        }
        (_, Some(CiStatus::Failed)) => Verdict::fail(
            format!("the checks of #{number} failed"),
            "mend what fails, and push",
        )
        .items(pull.url.iter().cloned().collect()),
        (_, Some(CiStatus::Passed)) => {
            Verdict::pass(format!("the checks of #{number} passed on this commit"))
        }
    }
}
