//! Nothing that was typed is lost.

use std::fs;

use rustix::process::Signal;

use super::{ESC, STORE, ask};
use crate::support::{Pty, Repo};

fn with_half_an_answer() -> (Repo, Pty) {
    let repo = Repo::new();
    ask(&repo, "Keep the old URL?");
    let mut cockpit = repo.cockpit();
    cockpit.press("aonly until").sees("› only until");
    (repo, cockpit)
}

#[test]
fn a_draft_outlasts_esc_a_reread_and_a_switch() {
    let (repo, mut cockpit) = with_half_an_answer();
    repo.worktree("billing");
    cockpit
        .press(ESC)
        .sees("Kept the draft")
        .sees("[draft] Keep the old URL?")
        .press("r")
        .sees("../billing");
    cockpit.press("3/billing\rw").sees("shop · billing");
    cockpit.press("1a 4.0\r").sees("Nobody is waiting");
    assert!(repo.read(STORE).contains("— only until 4.0\n"));
}

#[test]
fn a_question_resolved_elsewhere_is_reported_and_the_text_stays() {
    let (repo, mut cockpit) = with_half_an_answer();
    repo.run(["question", "resolve", "1", "--answer", "drop it"])
        .succeeds();
    cockpit
        .sees("resolved elsewhere: drop it")
        .press("\r")
        .sees("already resolved")
        .sees("› only until");
    cockpit
        .press(ESC)
        .sees("Kept the draft")
        .sees("[draft answer] only until");
    assert!(!repo.read(STORE).contains("only until"));

    cockpit
        .press("d")
        .sees("Discard this draft?")
        .press("y")
        .sees("Nobody is waiting")
        .press("q")
        .exits(0);
}

#[test]
fn a_write_that_fails_says_why_and_can_be_tried_again() {
    let (repo, mut cockpit) = with_half_an_answer();
    let store = repo.read(STORE);
    repo.write(STORE, b"\xff\xfe");
    cockpit
        .press("\rq")
        .sees("UTF-8")
        .sees("✗ cannot")
        .sees("› only until");

    fs::write(repo.path(STORE), store).unwrap();
    cockpit.press("\r").sees("Nobody is waiting");
    assert!(repo.read(STORE).contains("— only until"));
}

#[test]
fn quitting_asks_first_and_the_next_cockpit_has_the_draft() {
    let (repo, mut cockpit) = with_half_an_answer();
    cockpit
        .press("\x03")
        .sees("1 draft not sent")
        .press("n")
        .stops_seeing("Quit?");
    cockpit
        .press("q")
        .sees("Quit?")
        .press("y")
        .exits(0)
        .is_restored();

    repo.cockpit().sees("[draft]").press("a 4.0\rq").exits(0);
    assert!(repo.read(STORE).contains("— only until 4.0\n"));
    assert!(!repo.cockpit().text().contains("[draft"));
}

#[test]
fn a_draft_outlasts_sigterm_and_a_closed_terminal() {
    let (repo, mut cockpit) = with_half_an_answer();
    cockpit.signal(Signal::TERM).exits(0).is_restored();
    repo.cockpit()
        .press("a 4.0")
        .sees("› only until 4.0")
        .hang_up()
        .exits(0);
    repo.cockpit().press("a").sees("› only until 4.0");
}

#[test]
fn a_draft_outlasts_sigkill() {
    let (repo, mut cockpit) = with_half_an_answer();
    cockpit.press("\n4.0").sees("  4.0");
    // Dropping it kills it, and waits until it is dead.
    drop(cockpit);
    repo.cockpit().press("a").sees("› only until").sees("  4.0");
}

#[test]
fn a_second_cockpit_leaves_the_drafts_of_an_open_one_alone() {
    let (repo, mut first) = with_half_an_answer();
    let mut second = repo.cockpit();
    assert!(!second.text().contains("[draft"));
    second.press("q").exits(0);
    first.press("\rq").exits(0);
    assert!(!repo.cockpit().text().contains("[draft"));
    let left = fs::read_dir(repo.path(".git/donedeck/drafts")).unwrap();
    assert_eq!(left.count(), 0);
}

#[test]
fn a_draft_of_0_1_0_opens() {
    let repo = crate::store::upgrade::written_by_0_1_0();
    let mut cockpit = repo.cockpit();
    cockpit.press("/old URL\ra").sees("› Half an answer");
}
