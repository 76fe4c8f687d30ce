//! `clean`.

mod histories;
mod refusals;
mod removals;

use crate::support::Repo;

/// The trunk with a task, and the worktree `oauth`, whose one commit was squashed onto it.
fn landed() -> (Repo, Repo) {
    let repo = Repo::new();
    repo.save(".gitignore", ".env\nbuild\n")
        .run(["start", "first"])
        .succeeds();
    let oauth = repo.worktree("oauth");
    oauth.save("auth", "work");
    repo.sh("git merge -q --squash oauth; git commit -qm Squash");
    (repo, oauth)
}
