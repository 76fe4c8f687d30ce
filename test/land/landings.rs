//! What a landing gives the trunk, and how it is undone.

use super::{edit_line, judged, project, ready, tip, undo_command};
use crate::support::{Ran, Repo};

/// A branch with two commits that is ready, and a trunk that has moved since it left.
fn diverged() -> (Repo, Repo) {
    let repo = project();
    let wrap = repo.worktree("wrap");
    wrap.sh("touch first; git add -A; git commit -qm First");
    wrap.sh(&format!("{}; git commit -qam Second", edit_line(1, "wrap")));
    wrap.sh("donedeck verify");
    repo.sh(&format!("{}; git commit -qam Far", edit_line(9, "far")));
    (repo, wrap)
}

#[test]
fn a_trunk_that_has_not_moved_is_fast_forwarded_with_no_run_and_nothing_is_pushed() {
    let repo = project();
    let origin = repo.share().at("../origin.git");
    let wrap = ready(&repo, "wrap", "echo x >new");
    repo.write("README.md", "mine").write("notes", "mine");
    let before = tip(&repo);
    repo.run(["land", "wrap", "--dry-run"])
        .succeeds()
        .says("would land wrap on main: 1 commit, by a fast-forward");
    assert_eq!(tip(&repo), before);

    let ran = repo.run(["land", "wrap"]).succeeds().never_says("sh check");
    assert_eq!((tip(&repo), repo.read("new")), (tip(&wrap), "x\n".into()));
    assert_eq!(tip(&origin), before);
    assert_eq!(judged(&repo, "wrap")["state"], "landed");
    repo.run(["land", "wrap"]).refuses(15, "already");
    repo.run(["history"]).says(undo_command(&ran));

    repo.at("..").sh(undo_command(&ran));
    assert!(tip(&repo) == before && !repo.has("new"));
    assert_eq!(repo.sh("cat README.md notes"), "minemine");
}

#[test]
fn a_trunk_that_has_moved_is_merged_in_and_verified_and_gets_a_merge_commit() {
    let (repo, wrap) = diverged();
    let (before, work) = (tip(&repo), tip(&wrap));
    // None of these may stop the merge short of a commit.
    repo.sh(
        "git config merge.ff only; git config branch.wrap.mergeOptions '--squash'
             git config branch.main.mergeOptions --no-ff",
    );
    let ran = repo.run(["land", "../wrap"]).succeeds().says("sh check");

    assert_eq!(
        wrap.git(["log", "-1", "--format=%P"]),
        format!("{work} {before}")
    );
    assert_eq!(
        repo.git(["log", "-1", "--format=%P %s"]),
        format!("{before} {} Merge branch 'wrap'", tip(&wrap))
    );
    assert_eq!(repo.sh("git diff wrap; git status --porcelain"), "");
    repo.run(["clean", "wrap"]).succeeds();
    repo.sh(undo_command(&ran));
    assert_eq!(tip(&repo), before);
}

#[test]
fn a_squash_is_one_commit_by_the_flag_or_the_config() {
    for (setup, flags) in [
        (":", &["--squash"][..]),
        ("git config donedeck.land squash", &[]),
    ] {
        let (repo, wrap) = diverged();
        let before = tip(&repo);
        repo.sh(setup);
        repo.run(["land", "wrap"].iter().chain(flags)).succeeds();
        assert_eq!(
            repo.git(["log", "-1", "--format=%P %B"]),
            format!("{before} First\n\n* First\n* Second")
        );
        assert_eq!(repo.sh("git diff wrap"), "");
        assert_eq!(wrap.json()["state"], "landed");
    }
    let (repo, _) = diverged();
    repo.sh("git config donedeck.land rebase");
    repo.run(["land", "wrap"]).refuses(2, "donedeck.land");
}

#[test]
fn a_run_that_is_owed_is_made_and_what_it_leaves_behind_does_not_land() {
    let repo = project();
    repo.ruled("verify = \"touch report; sh check\"\n");
    let wrap = repo.worktree("wrap");
    wrap.save("new", "x");
    repo.run(["land", "wrap"]).succeeds().says("passed");
    assert!(repo.has("new") && !repo.has("report") && wrap.has("report"));
}

#[test]
fn of_two_branches_that_fail_together_only_the_first_lands() {
    let repo = project();
    ready(&repo, "left", "touch left");
    let right = ready(&repo, "right", "touch right");
    repo.run(["land", "left"]).succeeds();
    let landed = tip(&repo);
    repo.run(["land", "right"])
        .exits(10)
        .says("main has not moved");
    assert_eq!(tip(&repo), landed);
    repo.run(["verify"]).succeeds();
    assert!(right.has("left") && right.json()["state"] == "failing");
    repo.run(["land", "right"]).refuses(15, "failing");

    right.sh("git mv right mended; git commit -qm Mend");
    repo.run(["land", "right"]).succeeds();
    assert_eq!(repo.git(["rev-parse", "HEAD^1"]), landed);
}

#[test]
fn ready_lands_each_finished_worktree_in_turn_and_a_stack_from_the_bottom() {
    let repo = project();
    repo.run(["land", "--ready"])
        .succeeds()
        .says("nothing is ready");
    let lower = ready(&repo, "lower", "touch left");
    ready(&lower, "above", "touch above");
    ready(&repo, "right", "touch right");
    ready(&repo, "busy", "donedeck start more; touch busy");
    repo.worktree("untested").save("untested", "x");
    repo.run(["land", "above"])
        .refuses(15, "lower, which has to land first");

    repo.run(["land", "--ready"])
        .exits(10)
        .says("failed right")
        .says("skipped busy: its task is active")
        .says("skipped untested: unfinished");
    assert!(repo.has("left") && repo.has("above"));
    assert!(!repo.has("right") && !repo.has("busy") && !repo.has("untested"));
}

#[test]
fn a_branch_waits_only_for_commits_that_are_anothers_and_have_not_landed() {
    let repo = project();
    let lower = ready(&repo, "lower", "touch lower");
    lower.worktree("fresh");
    ready(&lower, "upper", "touch upper");
    lower.sh("touch more; git add more; git commit -qm More");
    repo.run(["land", "upper"]).refuses(15, "commits of lower,");
    repo.run(["land", "lower", "--squash"]).succeeds();
    repo.run(["land", "upper"]).succeeds();
}

#[test]
fn only_a_person_lands_anyway_and_that_is_recorded_and_passes_nothing() {
    let repo = Repo::new();
    let docs = repo.worktree("docs");
    docs.save("guide", "x");
    repo.run(["land", "docs"]).refuses(15, "--anyway");
    let anyway = ["land", "docs", "--anyway", "--note", "no tests here"];
    repo.run(anyway).refuses(15, "only a person");
    let mut by_person = repo.command(anyway);
    by_person.env("DONEDECK_PERSON", "ann");
    docs.write("draft", "x");
    Ran::of(&mut by_person).refuses(15, "uncommitted");
    docs.sh("rm draft");
    Ran::of(&mut by_person).succeeds().says("owed: tested");
    assert!(repo.has("guide"));
    repo.run(["history"]).says("no tests here").says("tested: ");
    docs.answers("tested", "queued");
}

#[test]
fn a_trunk_that_is_checked_out_nowhere_moves_alone() {
    let (repo, wrap) = diverged();
    let before = tip(&repo);
    repo.sh("git switch -qc other");
    let ran = wrap.run(["land", "."]).succeeds();
    assert_eq!(repo.sh("git diff main wrap; git status --porcelain"), "");
    assert_eq!(tip(&repo), before);
    repo.sh(undo_command(&ran));
    assert_eq!(repo.git(["rev-parse", "main"]), before);
}

#[test]
fn the_undo_command_never_takes_later_work_along() {
    let repo = project();
    ready(&repo, "wrap", "touch new");
    let ran = repo.run(["land", "wrap"]).succeeds();
    let later = repo.write("later", "x").commit("Later");
    repo.sh(&format!("if {}; then exit 1; fi", undo_command(&ran)));
    assert_eq!(tip(&repo), later);
}

#[test]
fn the_persons_identity_signing_and_hooks_apply() {
    let (repo, wrap) = diverged();
    repo.sh(r#"git config extensions.worktreeConfig true; git -C ../wrap config --worktree user.name Bot
        printf '#!/bin/sh\ncat >/dev/null; echo >&2; echo "[GNUPG:] SIG_CREATED " >&2; echo signature\n' >../sign
        printf '#!/bin/sh\necho >>"$1"; echo "Checked: yes" >>"$1"\n' >.git/hooks/commit-msg
        printf '#!/bin/sh\ntouch .env\n' >.git/hooks/post-merge
        chmod +x ../sign .git/hooks/*; git config gpg.program "$PWD/../sign"; git config commit.gpgSign true"#);
    repo.run(["land", "wrap"]).succeeds();
    let commit = repo.git(["cat-file", "commit", "HEAD"]);
    for part in [
        "author Ann",
        "committer Ann",
        "gpgsig signature",
        "Checked: yes",
    ] {
        assert!(commit.contains(part), "{commit}");
    }
    assert!(repo.has(".env") && wrap.has(".env"));
}

#[test]
fn a_submodule_that_the_trunk_has_moved_is_verified_at_its_new_commit() {
    let repo = project();
    repo.sh("git clone -q . ../dep; git submodule -q add ../dep dep; git commit -qm Dep");
    let wrap = ready(&repo, "wrap", "git submodule -q update --init; touch new");
    repo.at("../dep").save("newer", "x");
    repo.sh("git -C dep pull -q; git commit -qam Bump");
    repo.run(["land", "wrap"]).succeeds();
    assert!(repo.has("new") && wrap.has("dep/newer"));
}

#[test]
fn the_old_tests_are_run_too_and_their_failure_waits_for_a_person() {
    let repo = Repo::new();
    repo.write("width", "80\n")
        .write("test/run.sh", "grep -q 80 width\n")
        .ruled("verify = \"sh test/run.sh\"\n");
    let wrap = repo.worktree("wrap");
    wrap.write("width", "100\n")
        .save("test/run.sh", "grep -q 100 width\n");
    let before = repo.write("far", "x").commit("Far");
    repo.run(["land", "wrap"])
        .exits(15)
        .says("the old tests fail");
    assert_eq!(tip(&repo), before);

    wrap.as_person(["accept"]).succeeds();
    repo.run(["land", "wrap"]).succeeds();
    assert_eq!(repo.read("width"), "100\n");
}
