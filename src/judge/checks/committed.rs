//! `committed`: is everything committed?

use super::stopped;
use crate::judge::vendored::Vendored;
use crate::judge::{FileFacts, Judged, Verdict};
use crate::model::{FileFinding, Finding};
use crate::text::{count, first_few};

pub fn judge(facts: &dyn FileFacts) -> Judged {
    let (mut paths, unread) = (facts.uncommitted()?, facts.unread()?);
    paths.retain(|path| !unread.contains_key(path));
    let conflicts = facts.conflicts()?;
    let files = Finding::files(&paths, &FileFinding::Uncommitted);
    let findings = Vendored::among(paths.iter().map(String::as_str)).fold(files);
    let verdict = if let Some(operation) = facts.operation()? {
        stopped::verdict(operation)
    } else if !conflicts.is_empty() {
        let evidence = format!("a conflict is left in {}", first_few(&conflicts));
        Verdict::queued(evidence, "resolve each conflict and stage that file")
    } else if !paths.is_empty() {
        let files = count(paths.len(), "file");
        let evidence = format!("{files} not committed: {}", first_few(&findings));
        Verdict::queued(evidence, "git add -A && git commit")
    } else if let Some(why) = unread.values().next() {
        Verdict::unread_file(why)
    } else {
        Verdict::pass("the working tree is clean")
    };
    Ok(verdict.findings(findings))
}

pub(super) fn no_commit() -> Verdict {
    Verdict::queued("there is no commit yet", "git commit")
}
