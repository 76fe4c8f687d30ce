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

/// More commits than a branch is compared with one by one.
const FAR: usize = 300;

#[test]
fn far_behind_a_branch_has_landed_though_its_lines_were_rewritten_at_once() {
    for landing in LANDINGS {
        let (repo, oauth) = diverged();
        repo.add_empty_commits(FAR);
        oauth.answers("integrated", "queued");
        repo.sh(landing);
        repo.sh("git rm -q added");
        repo.save("code", text(&[(3, "rewritten"), (6, "more")]))
            .add_empty_commits(FAR);
        oauth.answers("integrated", "pass");
    }
}

#[test]
fn far_behind_a_branch_is_found_soon_after_its_last_commit_though_nothing_is_left_of_it() {
    let repo = Repo::new();
    let oauth = repo.save("code", text(&[])).worktree("oauth");
    oauth.save("code", text(&[(3, "final")]));
    repo.add_empty_commits(FAR);
    let later = "export GIT_COMMITTER_DATE=2090-01-01T00:00:00Z";
    oauth.sh(&format!("{later}; git commit -q --amend --no-edit"));
    repo.sh(&format!(
        "{later}; {}; git revert --no-edit HEAD
         for _ in $(seq 20); do git commit -qm Later --allow-empty; done",
        LANDINGS[2]
    ));
    oauth.answers("integrated", "pass");
}

#[test]
fn far_behind_a_wrong_clock_hides_no_landing() {
    for year in [1990, 2090] {
        let (repo, oauth) = diverged();
        oauth.sh(&format!(
            "GIT_COMMITTER_DATE={year}-01-01T00:00:00Z git commit -q --amend --no-edit"
        ));
        repo.add_empty_commits(FAR).sh(LANDINGS[2]);
        repo.save("code", text(&[(6, "more")]))
            .add_empty_commits(FAR);
        oauth.answers("integrated", "pass");
    }
}

#[test]
fn far_behind_a_branch_is_found_in_a_topic_that_went_on_to_change_it() {
    let (repo, oauth) = diverged();
    repo.sh("git switch -qc topic; git cherry-pick main..oauth");
    repo.save("code", text(&[(3, "reworded"), (6, "more")]))
        .sh("git switch -q main");
    repo.add_empty_commits(FAR).sh("git merge -q --no-ff topic");
    repo.add_empty_commits(FAR);
    oauth.answers("integrated", "pass");
}

#[test]
fn far_behind_a_branch_is_found_in_a_topic_though_the_trunk_had_moved_its_file() {
    let repo = Repo::new();
    let oauth = repo.save("code", text(&[])).worktree("oauth");
    oauth.save("code", text(&[(3, "final")]));
    let later = "export GIT_COMMITTER_DATE=2090-01-01T00:00:00Z";
    oauth.sh(&format!("{later}; git commit -q --amend -m Later"));
    repo.sh("git branch topic; git mv code moved; git commit -qm Move");
    repo.add_empty_commits(FAR).sh(&format!(
        "{later}; git switch -q topic; git cherry-pick -x oauth
         git switch -q main; git merge -q topic"
    ));
    oauth.answers("integrated", "pass");
}

#[test]
fn far_behind_a_branch_may_land_one_commit_at_a_time() {
    let (repo, oauth) = diverged();
    oauth.sh("git commit -qm Forget --allow-empty; git rm -q added; git commit -qm Drop");
    for commit in ["oauth~3", "oauth~2"] {
        repo.add_empty_commits(FAR).git(["cherry-pick", commit]);
        oauth.answers("integrated", "queued");
    }
    repo.add_empty_commits(FAR).git(["cherry-pick", "oauth"]);
    repo.save("code", text(&[(6, "more")]))
        .add_empty_commits(FAR);
    oauth.answers("integrated", "pass");
}

#[test]
fn far_behind_it_is_not_enough_that_the_trunk_has_the_lines() {
    let repo = Repo::new();
    let oauth = repo.save("code", text(&[])).worktree("oauth");
    oauth.save("code", text(&[(3, "final")]));
    repo.save("code", text(&[(3, "other"), (12, "final")]))
        .add_empty_commits(FAR);
    oauth.answers("integrated", "queued");
    oauth.sh("git reset -q --hard HEAD~; git commit -qm Nothing --allow-empty");
    oauth.answers("integrated", "queued");
}

#[test]
fn a_remote_that_never_had_a_commit_does_not_hold_its_undoing() {
    let repo = Repo::new();
    let colleague = repo.save("code", text(&[])).share();
    let oauth = repo.save("code", text(&[(3, "local")])).worktree("oauth");
    oauth.save("code", text(&[]));
    colleague.add_empty_commits(FAR).sh("git push -q");
    oauth.sh("git fetch -q");
    oauth.answers("integrated", "queued");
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
