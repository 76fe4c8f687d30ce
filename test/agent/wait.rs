//! `question wait` and `question add --wait`.

use std::fs;
use std::time::Duration;

use super::{Running, ask, resolve};
use crate::support::Repo;

const STORE: &str = ".ai/local/state/open-questions.md";
const BY_HAND: &str = "- [unresolved] none — Keep the old URL? (2027-01-02)\n";

fn waiting(repo: &Repo, question: &str) -> Running {
    let wait = Running::start(repo, &["question", "wait", question]);
    wait.falls_asleep();
    wait
}

fn answered_by_hand(answer: &str) -> String {
    format!("- [resolved 2027-01-03] none — Keep the old URL? (2027-01-02) — {answer}\n")
}

#[test]
fn asking_and_waiting_prints_only_the_answer() {
    let repo = Repo::with_task("fix the callback");
    let wait = Running::start(&repo, &["question", "add", "--wait", "Keep the old URL?"]);
    wait.remarks("Waiting for the answer to q-");
    resolve(&repo, "1", "Yes — until 4.0");
    assert_eq!(wait.exits(0), ["Yes — until 4.0"]);
}

#[test]
fn an_answer_that_is_there_comes_at_once_and_text_means_the_newest() {
    let repo = Repo::new();
    let first = ask(&repo, "Keep the old URL?");
    resolve(&repo, &first, "Yes");
    assert_eq!(
        repo.run(["question", "wait", "old url"]).succeeds().stdout,
        "Yes\n"
    );

    let second = ask(&repo, "Keep the old URL?");
    let timed_out = repo
        .run(["question", "wait", "old url", "--timeout", "0.05"])
        .exits(11)
        .says(&second);
    assert_eq!(timed_out.stdout, "");
    assert_eq!(
        repo.run(["question", "wait", &first, "--timeout", "0"])
            .succeeds()
            .stdout,
        "Yes\n"
    );
}

#[test]
fn a_question_stays_open_when_its_wait_times_out() {
    let repo = Repo::new();
    assert_eq!(
        repo.run(["question", "add", "Keep it?", "--wait", "--timeout", "0"])
            .exits(11)
            .stdout,
        ""
    );
    assert_eq!(repo.status("blockers"), "fail");
}

#[test]
fn what_names_no_question_is_refused() {
    let repo = Repo::new();
    repo.run(["question", "wait", "q-000000"])
        .refuses(12, "no question matches");
    repo.run(["question", "add", "Keep it?", "--timeout", "5"])
        .refuses(2, "--wait");
    assert!(!repo.path(".ai").exists());
    ask(&repo, "Keep version 1?");
    repo.run(["question", "wait", "1"])
        .refuses(2, "numbers shift");
    repo.run(["question", "wait", " "])
        .refuses(2, "no question is named");
    for timeout in [
        "--timeout=-1",
        "--timeout=soon",
        "--timeout=nan",
        "--timeout=1e99",
    ] {
        repo.run(["question", "wait", "Keep", timeout])
            .refuses(2, "seconds");
    }
}

#[test]
fn a_wait_follows_its_question_through_renumbering_and_a_newer_match() {
    let repo = Repo::new();
    ask(&repo, "Rename the module?");
    ask(&repo, "Keep the old URL?");
    let wait = waiting(&repo, "old URL");
    resolve(&repo, "1", "not this");
    ask(&repo, "Redirect the old URL?");
    resolve(&repo, "2", "nor this");
    wait.falls_asleep();
    resolve(&repo, "1", "this");
    assert_eq!(wait.exits(0), ["this"]);
}

#[test]
fn no_answer_is_missed_while_a_wait_is_starting() {
    let repo = Repo::new();
    for round in 0..20 {
        let id = ask(&repo, &format!("Question {round}?"));
        let waits = [(); 3].map(|()| Running::start(&repo, &["question", "wait", &id]));
        resolve(&repo, &id, "Yes");
        assert_eq!(waits.map(|wait| wait.exits(0)), [["Yes"]; 3]);
    }
}

#[test]
fn a_wait_is_not_scheduled_until_something_happens() {
    let repo = Repo::new();
    let wait = waiting(&repo, &ask(&repo, "Keep the old URL?"));
    // After this it has renewed its watches once.
    ask(&repo, "Rename the module?");
    let before = wait.falls_asleep().activity();
    repo.run(["question", "list"]).succeeds();
    std::thread::sleep(Duration::from_millis(1200));
    assert_eq!(wait.activity(), before);
}

#[test]
fn a_wait_survives_git_clean() {
    let repo = Repo::new();
    let id = ask(&repo, "Keep the old URL?");
    let wait = waiting(&repo, &id);
    repo.git(["clean", "-fdx"]);
    wait.falls_asleep();
    resolve(&repo, &id, "Yes");
    assert_eq!(wait.exits(0), ["Yes"]);
}

#[test]
fn a_wait_survives_the_removal_or_the_move_of_its_worktree() {
    for change in [
        &["worktree", "remove", "../billing"][..],
        &["worktree", "move", "../billing", "../invoices"],
    ] {
        let repo = Repo::new();
        let billing = repo.worktree("billing");
        let id = ask(&billing, "Bill by seat?");
        let wait = waiting(&billing, &id);
        repo.git(change);
        wait.falls_asleep();
        resolve(&repo, &id, "Yes");
        assert_eq!(wait.exits(0), ["Yes"]);
    }
}

#[test]
fn an_id_can_be_waited_for_from_another_checkout() {
    let repo = Repo::new();
    let billing = repo.worktree("billing");
    let wait = waiting(&repo, &ask(&billing, "Bill by seat?"));
    resolve(&billing, "1", "Yes");
    assert_eq!(wait.exits(0), ["Yes"]);
}

#[test]
fn a_wait_hears_an_editor_after_the_store_was_erased_and_garbled() {
    let repo = Repo::new();
    let wait = waiting(repo.write(STORE, BY_HAND), "old URL");
    fs::remove_dir_all(repo.path(".ai")).unwrap();
    wait.falls_asleep();
    repo.write(STORE, b"\xff\n");
    wait.remarks("UTF-8");
    wait.falls_asleep();
    repo.write(
        "swap",
        format!("\u{feff}{}", answered_by_hand("Yes").replace('\n', "\r\n")),
    );
    fs::rename(repo.path("swap"), repo.path(STORE)).unwrap();
    assert_eq!(wait.exits(0), ["Yes"]);
}

#[test]
fn pruning_an_older_asking_does_not_lose_the_wait() {
    let repo = Repo::new();
    let wait = waiting(
        repo.write(STORE, answered_by_hand("No") + BY_HAND),
        "old URL",
    );
    repo.write(STORE, BY_HAND);
    wait.falls_asleep();
    resolve(&repo, "1", "Yes");
    assert_eq!(wait.exits(0), ["Yes"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_wait_polls_where_it_cannot_watch() {
    let repo = Repo::new();
    let id = ask(&repo, "Keep the old URL?");
    // Enough descriptors to read a file, and too few for a watcher.
    let wait = Running::of(
        repo.after_shell("ulimit -n 5", &["question", "wait", &id])
            .stdout(std::process::Stdio::piped()),
    );
    wait.remarks("polling for the answer");
    resolve(&repo, &id, "Yes");
    assert_eq!(wait.exits(0), ["Yes"]);
}
