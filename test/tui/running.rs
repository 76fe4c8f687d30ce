//! Verify and finish from the keys.

use std::fs;

use rustix::process::{Pid, test_kill_process};

use super::{ESC, ask};
use crate::support::{Pty, Repo, eventually};

/// A cockpit whose verify command never ends, and a grandchild of that command.
fn with_endless_verify(printing: &str) -> (Repo, Pty, Pid) {
    let repo = Repo::with_task("wait");
    let mut cockpit = repo.cockpit();
    cockpit
        .press(&format!(
            "vsleep 600 & echo $! >../pid; {printing} && wait $!\r"
        ))
        .sees("● running");
    let pid = || {
        fs::read_to_string(repo.beside("pid"))
            .ok()?
            .trim()
            .parse()
            .ok()
            .and_then(Pid::from_raw)
    };
    let pid = eventually("the command has started", pid);
    (repo, cockpit, pid)
}

#[track_caller]
fn dies(pid: Pid) {
    // Where nothing reaps orphans, a killed process stays a zombie.
    let zombie =
        || fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "));
    eventually("the command's child is dead", || {
        (test_kill_process(pid).is_err() || zombie()).then_some(())
    });
}

#[test]
fn the_cockpit_answers_under_a_flood_of_output_and_esc_stops_the_whole_group() {
    let (repo, mut cockpit, child) = with_endless_verify("yes flo\"\"od");
    ask(&repo, "Still there?");
    cockpit
        .sees("flood")
        .sees("Still there?")
        .press("aYes\r")
        .sees("Nobody is waiting");
    cockpit.press(ESC).sees("○ stopped");
    dies(child);
    assert_ne!(repo.status("tested"), "pass");
}

#[test]
fn quitting_during_a_run_asks_and_then_stops_it() {
    let (_repo, mut cockpit, child) = with_endless_verify("true");
    cockpit
        .press("q")
        .sees("A verify is still running")
        .press("y")
        .exits(0)
        .is_restored();
    dies(child);
}

#[test]
fn a_quit_typed_behind_a_finish_waits_for_it() {
    let repo = Repo::with_task("quick");
    repo.cockpit().press("f\ttest -f README.md\rq").exits(0);
    assert_eq!(repo.json()["task"]["outcome"], "completed");
}

#[test]
fn a_closed_terminal_ends_the_cockpit_and_its_run() {
    let (_repo, mut cockpit, child) = with_endless_verify("true");
    cockpit.hang_up().exits(0);
    dies(child);
}

#[test]
fn a_failing_verify_shows_its_output_and_fails_tested() {
    let repo = Repo::with_task("fail");
    let mut cockpit = repo.cockpit();
    cockpit
        .press("vseq 100; exit 3\r")
        .sees("tested failed with exit code 3")
        .sees("✗ fail");
    cockpit.press("Og").sees("$ seq 100; exit 3");
    assert_eq!(repo.status("tested"), "fail");
}

#[test]
fn a_refused_finish_names_the_gate_and_keeps_the_note_for_an_honest_outcome() {
    let repo = Repo::with_task("blocked");
    let mut cockpit = repo.cockpit();
    cockpit
        .press("f\r")
        .sees("give the command that proves the work")
        .press(ESC)
        .stops_seeing("give the command");
    ask(&repo, "Keep the old URL?");
    cockpit
        .sees("blocks finish")
        .press("f\t\twaits for Ann\r")
        .sees("finish: refused")
        .sees("✗ blockers:");
    assert_eq!(repo.json()["task"]["outcome"], "active");

    cockpit
        .press("f")
        .sees("waits for Ann")
        .press("jj\r")
        .sees("task ended as blocked");
    let task = repo.json()["task"]["id"].as_str().unwrap().to_owned();
    assert!(
        repo.read(format!(".ai/local/state/completed/{task}.md"))
            .contains("waits for Ann")
    );
    cockpit.sees("finish · ✓ blocked").press("q").exits(0);
}
