//! `backlog-not-grown`: is every pull request that was opened since the start closed?

use super::Verdict;
use crate::model::{Observation, Pull, Time};
use crate::text::{first_few, stamp};

pub fn backlog_not_grown(
    observed: Option<&Observation>,
    start: Time,
    is_local: impl Fn(&str) -> bool,
) -> Verdict {
    let unknown = |evidence: String| Verdict::unknown(evidence, "donedeck prs refresh");
    let Some(observed) = observed else {
        let next = "donedeck prs refresh; with no forge, git config donedeck.forge none";
        return Verdict::unknown("the forge has not been observed", next);
    };
    let seen = format!("observed {}", stamp(observed.observed_at));
    if observed.observed_at < start {
        return unknown(format!("the forge was last {seen}, before the start"));
    }

    let mut new: Vec<&Pull> = observed
        .pulls
        .iter()
        .filter(|pull| pull.opened_since(start))
        .collect();
    new.sort_by_cached_key(|pull| (!pull.local_branch().is_some_and(&is_local), pull.number));
    let numbers: Vec<_> = new.iter().map(|pull| format!("#{}", pull.number)).collect();
    let open = observed.pulls.len();
    if !new.is_empty() {
        let evidence = format!(
            "{} new still open: {} ({open} in all, {seen})",
            new.len(),
            first_few(&numbers)
        );
        Verdict::queued(evidence, "merge or close them, then donedeck prs refresh").items(numbers)
    } else if !observed.complete {
        unknown(format!("the list {seen} is incomplete"))
    } else if let Some(undated) = observed.pulls.iter().find(|pull| pull.created_at.is_none()) {
        unknown(format!("#{} has no readable date ({seen})", undated.number))
    } else {
        Verdict::pass(format!("none new among {open} open ({seen})"))
    }
}
