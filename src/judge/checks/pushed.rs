//! `pushed`: does a remote hold this work?

use super::committed::no_commit;
use crate::judge::{Judged, RefFacts, Verdict};
use crate::text::count;

pub fn judge(facts: &dyn RefFacts) -> Judged {
    if !facts.has_remote() {
        let next = "git remote add origin URL";
        return Ok(Verdict::nothing_to_ask("there is no remote", next));
    }
    Ok(match facts.unpushed()?.ok_or_else(no_commit)? {
        0 => Verdict::pass("a remote-tracking branch holds HEAD's work"),
        commits => {
            let evidence = format!("{} on no remote", count(commits, "commit"));
            Verdict::queued(evidence, "git push")
        }
    })
}
