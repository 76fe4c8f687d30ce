//! `committed`: is everything committed?

use crate::judge::{FileFacts, Judged, Verdict};
use crate::model::{FileFinding, Finding};
use crate::text::{count, first_few};

pub fn judge(facts: &dyn FileFacts) -> Judged {
    let paths = facts.uncommitted()?;
    if paths.is_empty() {
        return Ok(Verdict::pass("the working tree is clean"));
    }
    let files = count(paths.len(), "file");
    let evidence = format!("{files} not committed: {}", first_few(&paths));
    let findings = Finding::files(paths, &FileFinding::Uncommitted);
    Ok(Verdict::queued(evidence, "git add -A && git commit").findings(findings))
}

pub(super) fn no_commit() -> Verdict {
    Verdict::queued("there is no commit yet", "git commit")
}
