//! `committed`.

use crate::support::Repo;

#[test]
fn staged_unstaged_and_untracked_changes_are_each_owed() {
    let repo = Repo::with_task("first");
    repo.save(".gitignore", "build\n")
        .write("build/out", "x")
        .answers("committed", "pass");
    repo.sh(
        "echo x >staged; git add staged; echo x >>README.md; mkdir -p deep/er; echo x >deep/er/new",
    );
    repo.answers("committed", "queued")
        .names(&["README.md", "deep/er/new", "staged"]);
    repo.commit("All");
    repo.answers("committed", "pass");
    repo.sh("echo y >staged; git add staged; echo x >staged");
    repo.answers("committed", "queued").names(&["staged"]);
}

#[test]
fn no_setting_and_no_index_flag_hides_a_change() {
    let repo = Repo::new();
    repo.save("config", "x").sh(
        "git config status.showUntrackedFiles no; git update-index --skip-worktree config
                                 git update-index --assume-unchanged README.md",
    );
    repo.answers("committed", "pass");
    repo.write("config", "y")
        .write("README.md", "y")
        .write("new", "y");
    repo.answers("committed", "queued")
        .names(&["README.md", "config", "new"]);
}
