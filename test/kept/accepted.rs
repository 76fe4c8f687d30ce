//! The old tests include the versions that a person has accepted since.

use super::*;

/// The product now subtracts on purpose, and the test says so.
fn accepted_change() -> Repo {
    let repo = red_task();
    repo.write("tests/add.sh", TEST.replace("\" 3", "\" 1"));
    accept(&repo);
    repo
}

#[track_caller]
fn accept(repo: &Repo) {
    waits_for_a_person(repo);
    Ran::of(repo.command(["accept"]).env("DONEDECK_PERSON", "Ann")).succeeds();
    repo.answers(KEPT, "pass").says("Ann accepted");
}

#[test]
fn an_acceptance_holds_through_a_commit_a_rebase_and_an_unrelated_edit() {
    let repo = accepted_change();
    repo.at("../shop").save("NEWS", "News\n");
    repo.sh("git commit -qam Subtract; git rebase -q main; echo '# More' >>calc.sh");
    repo.answers(KEPT, "pass").says("Ann accepted tests/add.sh");
    let before = runs(&repo).len();
    finish(&repo).succeeds();
    assert_eq!(runs(&repo).len(), before + 1);

    repo.worktree("next")
        .answers(KEPT, "pass")
        .says("Ann accepted");
}

#[test]
fn a_further_edit_is_held_against_the_accepted_version() {
    let repo = accepted_change();
    repo.append("tests/add.sh", "true\n");
    repo.answers(KEPT, "queued");
    repo.run(["verify"]).succeeds();
    repo.answers(KEPT, "pass");

    repo.write("calc.sh", "add() { echo 7; }\n")
        .write("tests/add.sh", "true\n");
    waits_for_a_person(&repo);
}

#[test]
fn acceptances_and_runs_in_the_copy_outlast_git_clean_and_a_stash() {
    let repo = accepted_change();
    repo.append("tests/add.sh", "true\n");
    repo.commit("Subtract");
    repo.run(["verify"]).succeeds();
    for erase in ["git stash -qa", "git stash pop -q; git clean -qfdx"] {
        repo.sh(erase);
        repo.answers(KEPT, "pass");
    }
}

#[test]
fn another_branch_keeps_its_own_old_tests() {
    let other = accepted_change().at("../shop").worktree("other");
    other.sh("donedeck start first");
    other
        .write("calc.sh", MENDED)
        .append("tests/add.sh", "true\n");
    finish(&other).succeeds();
}

#[test]
fn a_new_file_that_was_accepted_in_place_of_an_old_one_is_kept_too() {
    let repo = red_task();
    repo.write("tests/minus.sh", TEST.replace("\" 3", "\" 1"))
        .sh("rm tests/add.sh");
    accept(&repo);
    repo.write("calc.sh", "add() { echo 7; }\n")
        .sh("rm tests/minus.sh");
    waits_for_a_person(&repo);
}

#[test]
fn it_holds_through_a_rebase_over_the_trunks_edit_of_the_same_file() {
    let repo = accepted_change();
    repo.at("../shop")
        .save("tests/add.sh", format!("# Sums\n{TEST}"));
    repo.sh("git commit -qam Subtract; git rebase -q main");
    finish(&repo).succeeds();
}

#[test]
fn an_accepted_unknown_stays_unknown_and_stops_blocking() {
    let repo = red_project("");
    repo.write("../neighbour", "")
        .save("tests/add.sh", "test -e ../neighbour\n");
    repo.sh("donedeck start first; echo true >>tests/add.sh");
    finish(&repo).exits(10);
    Ran::of(repo.command(["accept"]).env("DONEDECK_PERSON", "Ann")).succeeds();
    repo.answers(KEPT, "unknown").says("Ann accepted");
    finish(&repo).succeeds();
}
