//! `nothing-accumulated`: is every branch and worktree that was made since the start gone?

use std::path::Path;

use crate::judge::{Judged, RefFacts, Verdict};
use crate::model::{Age, Finding};
use crate::text::{count, first_few};

pub fn judge(facts: &dyn RefFacts) -> Judged {
    let (branches, worktrees) = (facts.branch_ages()?, facts.worktree_ages()?);
    let totals = format!(
        "{} and {} now",
        count(branches.len(), "branch"),
        count(worktrees.len(), "worktree")
    );

    let mut new = aged(&branches, &worktrees, Age::New);
    let next = match new.is_empty() {
        true => "git stash pop, or drop the stash if nothing in it is needed",
        false => "land them, then donedeck clean --landed",
    };
    new.extend(
        facts
            .new_stashes()?
            .into_iter()
            .map(|it| Finding::Stash(it.to_owned())),
    );
    if !new.is_empty() {
        let evidence = format!("{} new: {} ({totals})", new.len(), first_few(&new));
        return Ok(Verdict::queued(evidence, next).findings(new));
    }
    let undated = aged(&branches, &worktrees, Age::Unknown);
    if !undated.is_empty() {
        let evidence = format!("no reflog dates {}", first_few(&undated));
        let next = "switch reflogs on: git config core.logAllRefUpdates true";
        return Ok(Verdict::unknown(evidence, next).findings(undated));
    }
    Ok(Verdict::pass(format!("nothing new remains ({totals})")))
}

fn aged(branches: &[(&str, Age)], worktrees: &[(&Path, Age)], wanted: Age) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (name, _) in branches.iter().filter(|(_, age)| *age == wanted) {
        findings.push(Finding::Branch((*name).to_owned()));
    }
    for (path, _) in worktrees.iter().filter(|(_, age)| *age == wanted) {
        findings.push(Finding::Worktree(path.to_path_buf()));
    }
    findings
}
