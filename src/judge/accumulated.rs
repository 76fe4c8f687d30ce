//! `nothing-accumulated`: is every branch and worktree that was made since the start gone?

use super::Verdict;
use crate::model::{Age, Branches, Worktrees};
use crate::text::{count, first_few};

pub fn nothing_accumulated(branches: &Branches, worktrees: &Worktrees) -> Verdict {
    let aged = |age: Age| -> Vec<String> {
        let branches = branches
            .all
            .iter()
            .filter(|branch| branch.age == age)
            .map(|branch| branch.name.clone());
        let worktrees = worktrees.linked().filter(|worktree| worktree.age == age);
        branches
            .chain(worktrees.map(|worktree| worktree.path.display().to_string()))
            .collect()
    };
    let totals = format!(
        "{} and {} now",
        count(branches.all.len(), "branch"),
        count(worktrees.linked().count(), "worktree")
    );
    match (aged(Age::New), aged(Age::Unknown)) {
        (new, _) if !new.is_empty() => {
            let evidence = format!("{} new: {} ({totals})", new.len(), first_few(&new));
            Verdict::queued(evidence, "land them, then donedeck clean --landed").items(new)
        }
        (_, undated) if !undated.is_empty() => {
            let evidence = format!("no reflog dates {}", first_few(&undated));
            Verdict::unknown(
                evidence,
                "donedeck start takes a census, which needs no reflog",
            )
            .items(undated)
        }
        _ => Verdict::pass(format!("nothing new remains ({totals})")),
    }
}
