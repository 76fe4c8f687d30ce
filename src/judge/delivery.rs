//! `committed`, `pushed` and `integrated`: how far the work has travelled.

use chrono::TimeDelta;

use super::Verdict;
use crate::model::TrunkRelation;
use crate::text::{count, first_few, span};

pub fn committed(changed: Vec<String>) -> Verdict {
    if changed.is_empty() {
        return Verdict::pass("the working tree is clean");
    }
    let evidence = format!(
        "{} not committed: {}",
        count(changed.len(), "file"),
        first_few(&changed)
    );
    Verdict::queued(evidence, "git add -A && git commit").items(changed)
}

/// `unpushed` counts the commits whose work no remote has; `None` before the first commit.
pub fn pushed(unpushed: Option<usize>) -> Verdict {
    match unpushed {
        None => no_commit(),
        Some(0) => Verdict::pass("a remote-tracking branch holds HEAD's work"),
        Some(n) => Verdict::queued(format!("{} on no remote", count(n, "commit")), "git push"),
    }
}

pub fn integrated(
    relation: Option<TrunkRelation>,
    trunk: &str,
    since_fetch: Option<TimeDelta>,
) -> Verdict {
    let Some(TrunkRelation { landed, ahead, .. }) = relation else {
        return no_commit();
    };
    if landed {
        return Verdict::pass(format!("HEAD has landed on {trunk}"));
    }
    // Minutes would make the evidence differ from one look to the next.
    let fetched = match since_fetch {
        None => "never fetched".to_owned(),
        Some(age) if age < TimeDelta::hours(1) => "last fetch under 1h ago".to_owned(),
        Some(age) => format!("last fetch {} ago", span(age)),
    };
    let next = format!("merge it into {trunk}; if that was done elsewhere, git fetch");
    Verdict::queued(
        format!("{} not on {trunk}; {fetched}", count(ahead, "commit")),
        next,
    )
}

fn no_commit() -> Verdict {
    Verdict::queued("there is no commit yet", "git commit")
}
