//! `backlog-not-grown`: is every pull request that was opened since the start closed?

use crate::judge::{ForgeFacts, Judged, Verdict};
use crate::model::{Finding, Pull};
use crate::text::{first_few, stamp};

const REFRESH: &str = "donedeck prs refresh";

pub fn judge(facts: &dyn ForgeFacts) -> Judged {
    forge_is_on(facts)?;
    let start = facts.start_time()?;
    let Some(observed) = facts.newest()? else {
        let next = "donedeck prs refresh; with no forge, git config donedeck.forge none";
        return Ok(Verdict::unknown("the forge has not been observed", next));
    };
    let seen = format!("observed {}", stamp(observed.observed_at));
    if observed.observed_at < start {
        let evidence = format!("the forge was last {seen}, before the start");
        return Ok(Verdict::unknown(evidence, REFRESH));
    }

    let open = observed.pulls.len();
    let pulls = observed.pulls.iter();
    let mut new: Vec<&Pull> = pulls.filter(|pull| pull.opened_since(start)).collect();
    if !new.is_empty() {
        let is_ours = |pull: &Pull| pull.local_branch().is_some_and(|it| facts.has_branch(it));
        new.sort_by_cached_key(|pull| (!is_ours(pull), pull.number));
        let new: Vec<_> = new.iter().map(|pull| Finding::Pull(pull.number)).collect();
        let (count, named) = (new.len(), first_few(&new));
        let evidence = format!("{count} new still open: {named} ({open} in all, {seen})");
        let next = "merge or close them, then donedeck prs refresh";
        return Ok(Verdict::queued(evidence, next).findings(new));
    }
    if !observed.complete {
        let evidence = format!("the list {seen} is incomplete");
        return Ok(Verdict::unknown(evidence, REFRESH));
    }
    if let Some(undated) = observed.pulls.iter().find(|pull| pull.created_at.is_none()) {
        let evidence = format!("#{} has no readable date ({seen})", undated.number);
        return Ok(Verdict::unknown(evidence, REFRESH));
    }
    Ok(Verdict::pass(format!(
        "none new among {open} open ({seen})"
    )))
}

pub(super) fn forge_is_on(facts: &dyn ForgeFacts) -> Judged<()> {
    if facts.is_off() {
        let next = "git config --unset donedeck.forge";
        return Err(Verdict::nothing_to_ask("the forge is turned off", next));
    }
    Ok(())
}
