//! Removing branches and worktrees from the keys.

use std::fs;

use super::stage::{Stage, read};
use super::{ESC, ask};
use crate::support::{Pty, Repo};

/// A cockpit whose selected row is the landed worktree `typo`.
fn on_a_landed_worktree() -> (Repo, Repo, Pty) {
    let repo = Repo::new();
    repo.write(".gitignore", ".env\n")
        .commit("Ignore the secrets");
    repo.run(["start", "tidy up"]).succeeds();
    let typo = repo.worktree("typo");
    typo.write("README.md", "# The shop\n")
        .commit("Mend a typo");
    repo.git(["merge", "--quiet", "--ff-only", "typo"]);
    let mut cockpit = repo.cockpit();
    cockpit.sees("1 landed").press("3j").sees("shop · typo");
    (repo, typo, cockpit)
}

#[test]
fn the_dialog_is_about_the_selected_row_although_another_appears_above_it() {
    let (repo, typo, mut cockpit) = on_a_landed_worktree();
    let newcomer = repo.worktree("aaa");
    cockpit.sees("../aaa").press("d").sees("Remove typo?");
    repo.git(["branch", "aab"]);
    cockpit.press("y").sees("Removed typo").sees("restore");

    assert!(!typo.root().exists() && newcomer.root().exists());
    assert_eq!(
        repo.git(["branch", "--format=%(refname:short)"]),
        "aaa\naab\nmain"
    );
}

#[test]
fn ignored_files_need_a_second_yes_which_enter_is_not() {
    let (_repo, typo, mut cockpit) = on_a_landed_worktree();
    typo.write(".env", "TOKEN=1\n");
    cockpit
        .press("d")
        .sees("Remove typo?")
        .sees(".env")
        .press("\r\r")
        .sees("Also remove 1 ignored file?");
    cockpit.press("n").stops_seeing("Also remove");
    assert_eq!(typo.read(".env"), "TOKEN=1\n");

    cockpit
        .press("d")
        .sees("Remove typo?")
        .press("yy")
        .sees("Removed typo");
    assert!(!typo.root().exists());
}

#[test]
fn a_yes_and_a_quit_typed_in_one_burst_wait_for_each_step() {
    for keys in ["d\rq", "dyq"] {
        let (_repo, typo, mut cockpit) = on_a_landed_worktree();
        cockpit.press(keys).exits(0);
        assert!(!typo.root().exists());
    }
}

#[test]
fn a_yes_typed_ahead_counts_neither_for_ignored_files_nor_after_a_no() {
    let (repo, typo, _cockpit) = on_a_landed_worktree();
    let mut stage = Stage::new(read(&repo));
    stage.press("3 j d y esc d");
    stage.work();
    assert!(stage.jobs.is_empty(), "the removal has begun");

    typo.write(".env", "TOKEN=1\n");
    stage.press("esc d y y");
    stage.work();
    stage.press("y y");
    assert!(stage.jobs.is_empty(), "the removal has begun");
    assert!(stage.frame((80, 24)).contains("Remove typo?"));
}

#[test]
fn a_hazard_that_appears_while_the_dialog_is_open_refuses() {
    let (_repo, typo, mut cockpit) = on_a_landed_worktree();
    cockpit.press("d").sees("Remove typo?");
    typo.write("notes.txt", "not committed\n");
    cockpit.press("y").sees("Not removed").sees("notes.txt");
    assert_eq!(typo.read("notes.txt"), "not committed\n");
}

#[test]
fn a_known_hazard_is_named_and_no_yes_overrides_it() {
    let (_repo, typo, mut cockpit) = on_a_landed_worktree();
    ask(&typo, "One more thing?");
    cockpit
        .press("d")
        .sees("Cannot remove typo")
        .sees("open question");
    cockpit
        .press("yy")
        .press(ESC)
        .stops_seeing("Cannot remove")
        .press("q")
        .exits(0);
    assert!(typo.root().exists());
}

#[test]
fn when_its_own_checkout_is_removed_the_cockpit_offers_the_others() {
    let repo = Repo::new();
    let spike = repo.worktree("spike");
    let mut cockpit = spike.cockpit();
    fs::remove_dir_all(spike.root()).unwrap();
    cockpit
        .sees("This checkout was removed")
        .press("3g")
        .sees("shop · main");
    ask(&repo, "Still watching?");
    cockpit.sees("Still watching?");
}
