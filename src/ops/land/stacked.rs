//! Branches that are built on one another. Landing the upper one would land the lower one's
//! commits without its checks.

use std::collections::HashSet;

use crate::engine::CheckContext;
use crate::model::{Head, Reading};
use crate::repo::{Id, Repo, Worktree};

/// The names of the other checkouts whose unlanded commits `tip` holds.
pub fn waits_for(context: &CheckContext, tip: Id, trunk: &[Id]) -> Reading<Vec<String>> {
    let repo = &context.repo;
    let unlanded = repo.commits_between(tip, trunk)?;
    let (mut makers, mut below) = (Vec::new(), Vec::new());
    for tree in repo.worktrees()? {
        let head = repo.last_head_of(&tree);
        let Some(other) = head.commit.as_deref().map(Repo::id).transpose()? else {
            continue;
        };
        if tree.path == repo.root() {
            continue;
        }
        let ours_alone = repo.commits_between(tip, &[trunk, &[other]].concat())?;
        let ours_alone: HashSet<_> = ours_alone.into_iter().collect();
        let mut shared = unlanded.clone();
        shared.retain(|commit| !ours_alone.contains(commit));
        // A squash lands commits without putting them on the trunk.
        if shared.is_empty() || context.relation(shared[0])?.landed {
            continue;
        }

        let holds_all_of_it = shared.contains(&other);
        let we_made = made_any(repo, &log_of(context.head.as_ref()?, None), &shared)?;
        let it_made = made_any(repo, &log_of(&head, Some(&tree)), &shared)?;
        let name = head
            .branch
            .unwrap_or_else(|| tree.path.display().to_string());
        match (we_made, it_made) {
            (false, true) => makers.push(name),
            // Each has merged the other. One of them has to be able to go first.
            (true, true) if !holds_all_of_it => makers.push(name),
            (false, false) if holds_all_of_it && other != tip => below.push(name),
            _ => {}
        }
    }
    // Where no reflog tells whose the commits are, the lower branch goes first.
    Ok(if makers.is_empty() { below } else { makers })
}

fn log_of(head: &Head, other_tree: Option<&Worktree>) -> String {
    match &head.branch {
        Some(branch) => format!("refs/heads/{branch}"),
        None => other_tree.map_or_else(|| "HEAD".to_owned(), Worktree::head_name),
    }
}

fn made_any(repo: &Repo, log: &str, commits: &[Id]) -> Reading<bool> {
    let mut steps = repo.reflog(log)?.into_iter();
    Ok(steps.any(|step| step.is_commit() && commits.contains(&step.new)))
}
