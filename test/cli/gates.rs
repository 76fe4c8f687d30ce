//! What refuses a finish, and what only reports.

use std::fs;

use super::{ask, listed};
use crate::store::{STORE, TASK};
use crate::support::{Ran, Repo};

fn complete(repo: &Repo) -> Ran {
    repo.run([
        "finish",
        "--outcome",
        "completed",
        "--verify-command",
        "test -f README.md",
    ])
}

#[test]
fn a_question_blocks_the_next_task_too_until_it_is_answered() {
    let repo = Repo::with_task("first");
    let first = repo.json()["task"]["id"].clone();
    ask(&repo, "Keep the old URL?");
    repo.run(["finish", "--outcome", "blocked"])
        .succeeds()
        .says("Keep the old URL?");
    repo.run(["start", "second"]).succeeds();
    let second = repo.json()["task"]["id"].as_str().unwrap().to_owned();

    let refused = complete(&repo)
        .exits(10)
        .says("Keep the old URL?")
        .says(&format!("FAIL blockers {second} — "));
    assert!(refused.stdout.ends_with("finish: refused, 1 unmet\n"));
    repo.run(["question", "resolve", "1", "--answer", "Yes, until 4.0"])
        .succeeds();
    assert!(
        complete(&repo)
            .succeeds()
            .says("done:")
            .stdout
            .ends_with(&format!("finish: {second} completed\n"))
    );
    assert_eq!(listed(&repo, "task"), [first]);
}

#[test]
fn the_four_honest_outcomes_are_never_refused() {
    let repo = Repo::new();
    ask(&repo, "Keep the old URL?");
    for outcome in ["partial", "blocked", "no_match", "failed"] {
        repo.run(["start", outcome]).succeeds();
        repo.append(STORE, "- [oops]\n");
        repo.run(["finish", "--outcome", outcome])
            .succeeds()
            .says("Keep the old URL?");
        assert_eq!(repo.json()["task"]["outcome"], outcome);
    }
}

#[test]
fn a_malformed_line_fails_the_check_and_the_commented_example_does_not() {
    let repo = Repo::with_task("first");
    let id = ask(&repo, "Anything?");
    repo.run(["question", "resolve", &id, "--answer", "no"])
        .succeeds();
    repo.run(["check"]).succeeds().says("PASS blockers");

    let line = repo
        .append(STORE, "- [unresolved] a line with no separator\n")
        .read(STORE)
        .lines()
        .count();
    repo.run(["check"])
        .exits(10)
        .says("FAIL blockers")
        .says(&format!("line {line}"));
    repo.run(["question", "list"])
        .succeeds()
        .says(&format!("line {line} is malformed"));
    assert_eq!(
        repo.run(["check", "--json"]).exits(10).json()["malformed"][0]["line"],
        line
    );
}

#[test]
fn with_no_task_a_check_is_missing_one_unless_a_question_blocks() {
    let repo = Repo::new();
    repo.run(["check"]).exits(12);
    repo.run(["finish", "--check"]).succeeds();
    ask(&repo, "Anything?");
    repo.run(["check"]).exits(10);
    repo.run(["finish", "--check"]).exits(10);
}

#[test]
fn a_question_still_blocks_after_git_erased_the_store() {
    for erase in [["clean", "-fdx"], ["stash", "-a"]] {
        let repo = Repo::with_task("first");
        ask(&repo, "should a --> b, and is <!-- allowed?");
        ask(&repo, "And the one after it?");
        repo.git(erase);
        assert!(!repo.path(STORE).exists());
        repo.run(["check"]).exits(10).says("should a --> b");

        repo.run(["question", "resolve", "1", "--answer", "yes"])
            .succeeds();
        complete(&repo).exits(10).says("And the one after it?");
    }
}

#[test]
fn new_debt_and_leftovers_are_reported_and_refuse_nothing() {
    let repo = Repo::new();
    let baseline = ".ai/repo/lint-baseline.txt";
    repo.write(baseline, "a.rb\nb.rb\n")
        .commit("Record the debt");
    repo.run(["start", "first"]).succeeds();
    let grown = format!("{baseline} 2 -> 3 (+1)");
    repo.append(baseline, "c.rb\n")
        .run(["--once"])
        .exits(10)
        .says(&grown);
    repo.commit("Add to it");
    repo.run(["--once"]).exits(10).says(&grown);

    repo.git(["branch", "spike"]);
    repo.worktree("billing");
    repo.run(["--once", "--only", "nothing-accumulated"])
        .exits(11)
        .says("spike")
        .says("billing");
    complete(&repo)
        .succeeds()
        .says("no-new-debt=fail")
        .says("nothing-accumulated=queued");

    repo.git(["worktree", "remove", "../billing"]);
    assert_eq!(repo.status("nothing-accumulated"), "queued");
    repo.git(["branch", "-D", "spike", "billing"]);
    assert_eq!(repo.status("nothing-accumulated"), "pass");
}

#[test]
fn a_start_commit_that_does_not_exist_leaves_the_other_readings_alone() {
    let repo = Repo::with_task("first");
    repo.write(
        TASK,
        repo.read(TASK)
            .replace(&repo.git(["rev-parse", "HEAD"]), &"f".repeat(40)),
    );
    assert_eq!(
        ["no-new-debt", "nothing-accumulated", "blockers"].map(|id| repo.status(id)),
        ["unknown", "pass", "pass"]
    );
    complete(&repo).exits(10).says("FAIL tests-kept");
    repo.run(["finish", "--outcome", "partial"])
        .succeeds()
        .says("no-new-debt=unknown");
}

#[test]
fn a_store_that_cannot_be_read_is_unknown_and_refuses() {
    let repo = Repo::with_task("first");
    fs::remove_file(repo.write(STORE, "").path(STORE)).unwrap();
    repo.write(format!("{STORE}/a folder in its place"), "");
    assert_eq!(
        ["blockers", "committed"].map(|id| repo.status(id)),
        ["unknown", "pass"]
    );
    complete(&repo)
        .exits(10)
        .says("FAIL blockers")
        .says("not a regular file");
    repo.run(["--once", "--line"]).says("0+ waiting");
    repo.run(["finish", "--outcome", "blocked"]).succeeds();
}
