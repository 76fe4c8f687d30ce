//! `integrated`: has this work landed on the trunk?

use chrono::TimeDelta;

use super::committed::no_commit;
use crate::judge::{Judged, RefFacts, Verdict};
use crate::text::{count, span};

pub fn judge(facts: &dyn RefFacts) -> Judged {
    let Some(trunk) = facts.trunk_name()? else {
        let next = "name it in the rules file, as trunk = \"BRANCH\"";
        return Ok(Verdict::nothing_to_ask("there is no trunk", next));
    };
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
    Ok(Verdict::queued(
        format!("{commits} not on {trunk}; {fetched}"),
        format!("merge it into {trunk}; if that was done elsewhere, git fetch"),
    ))
}
