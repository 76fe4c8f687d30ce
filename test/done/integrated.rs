//! `integrated`, and with it what has landed.

use serde_json::json;

use crate::support::Repo;

const LANDINGS: [&str; 3] = [
    "git merge -q --no-ff oauth",
    "git cherry-pick main..oauth",
    "git merge -q --squash oauth; git commit -qm Squash",
];

/// Twenty numbered lines, some of them replaced.
fn text(edits: &[(usize, &str)]) -> String {
    let line = |number| {
        edits
            .iter()
            .find(|(at, _)| *at == number)
            .map_or(format!("line {number}"), |it| it.1.into())
    };
    (1..=20).map(|number| line(number) + "\n").collect()
}

/// The trunk, and a branch with two commits in a file that the trunk has edited elsewhere since.
fn diverged() -> (Repo, Repo) {
    let repo = Repo::new();
    let oauth = repo.save("code", text(&[])).worktree("oauth");
    oauth
        .write("added", "new\n")
        .save("code", text(&[(3, "draft")]))
        .sh("git rm -q README.md");
    oauth.save("code", text(&[(3, "final"), (6, "more")]));
    repo.save("code", text(&[(18, "the trunk's")]));
    (repo, oauth)
}

#[test]
fn a_branch_has_landed_however_it_got_there_and_whatever_the_trunk_did_next() {
    for landing in LANDINGS {
        let (repo, oauth) = diverged();
        oauth
            .answers("integrated", "queued")
            .says("2 commits not on main; never fetched");
        repo.sh(landing);
        oauth.answers("integrated", "pass");
        repo.sh("git rm -q added");
        repo.save("code", text(&[(3, "rewritten")]));
        oauth.answers("integrated", "pass");
    }
}

#[test]
fn any_later_commit_makes_it_unlanded() {
    for landing in LANDINGS {
        let (repo, oauth) = diverged();
        repo.sh(landing);
        let landed = oauth.git(["rev-parse", "HEAD"]);
        for later in [
            "echo x >>added",
            "git rm -q added",
            "echo '  new' >added",
            "chmod +x added",
            "git checkout -q HEAD~2 README.md",
            "git checkout -q HEAD~ code",
            "git checkout -q HEAD~2 code",
            "sed s/more/line\\ 6/ code >../code; mv ../code code",
            "git revert -n HEAD",
            ":",
        ] {
            oauth.sh(&format!(
                "git reset -q --hard {landed}; {later}; git commit -qam Later --allow-empty"
            ));
            assert_eq!(
                oauth.status("integrated"),
                "queued",
                "{later}, after {landing}"
            );
        }
    }
}

#[test]
fn a_part_of_the_branch_is_not_the_branch() {
    let (repo, oauth) = diverged();
    repo.sh("git cherry-pick oauth~");
    oauth.answers("integrated", "queued");
    repo.sh("git rm -q added; git commit -qm Drop; git cherry-pick oauth");
    oauth.answers("integrated", "queued");
}

#[test]
fn a_branch_that_kept_up_with_the_trunk_lands_by_a_squash() {
    let (repo, oauth) = diverged();
    oauth.sh("git merge -q main");
    repo.save("code", text(&[(18, "the trunk's, again")]))
        .sh(LANDINGS[2]);
    oauth.answers("integrated", "pass");
}

#[test]
fn a_line_that_was_dropped_after_the_squashed_commit_is_not_hidden_by_a_merge_of_the_trunk() {
    let (repo, oauth) = diverged();
    oauth
        .save("code", text(&[(3, "final")]))
        .sh("git merge -q main");
    repo.save("code", text(&[(18, "the trunk's, again")]))
        .sh("git merge -q --squash oauth~2; git commit -qm Squash");
    oauth.answers("integrated", "queued");
}

#[test]
fn the_remotes_trunk_counts_once_it_is_fetched() {
    let (repo, oauth) = diverged();
    repo.share()
        .sh("git merge -q --squash origin/oauth; git commit -qm Squash; git push -q");
    oauth.answers("integrated", "queued");
    oauth.sh("git fetch -q");
    oauth.answers("integrated", "pass");
    oauth
        .save("added", "later")
        .answers("integrated", "queued")
        .says("last fetch");
}

#[test]
fn a_squash_on_the_remote_may_hold_commits_that_only_the_local_trunk_had() {
    let repo = Repo::new();
    let colleague = repo.share();
    let oauth = repo.save("early", "x").worktree("oauth");
    oauth.save("a", "x").sh("git push -q origin oauth");
    colleague
        .sh("git fetch -q; git merge -q --squash origin/oauth; git commit -qm Squash; git push -q");
    oauth.sh("git fetch -q");
    oauth.answers("integrated", "pass");
}

#[test]
fn with_no_trunk_it_is_not_asked() {
    let repo = Repo::new();
    repo.sh("git branch -m work");
    repo.answers("integrated", "not asked");
}

#[test]
fn the_rows_of_new_branches_and_worktrees_say_how_they_stand() {
    let repo = Repo::with_task("first");
    let (billing, oauth) = (repo.worktree("billing"), repo.worktree("oauth"));
    billing.save("b", "1").save("b", "2").write("dirt", "x");
    oauth.save("a", "1").sh("git worktree lock .");
    repo.sh(LANDINGS[2]);
    let document = repo.json();
    assert_eq!(
        document["branches"],
        json!({"total": 3, "gone": [], "new": [
            {"name": "billing", "state": "unlanded", "ahead": 2, "behind": 1, "pull": null},
            {"name": "oauth", "state": "landed", "ahead": 1, "behind": 1, "pull": null}]})
    );
    assert_eq!(
        document["worktrees"],
        json!({"total": 2, "gone": [], "new": [
            {"path": billing.root(), "branch": "billing", "dirty": true, "locked": false, "missing": false},
            {"path": oauth.root(), "branch": "oauth", "dirty": false, "locked": true, "missing": false}]})
    );
}
