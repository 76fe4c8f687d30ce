//! Landing and sweeping from the keys.

use super::ESC;
use super::stage::{observe, pull};
use crate::support::{Pty, Repo, eventually};

/// A cockpit on the trunk, whose selected row is the ready worktree `wrap`. The trunk has moved,
/// and the tests run the script `../during`.
fn on_a_ready_worktree() -> (Repo, Repo, Pty) {
    let repo = Repo::new();
    repo.write("../during", "")
        .ruled("verify = \"sh ../during\"\n");
    let wrap = repo.worktree("wrap");
    wrap.save("width", "100\n").sh("donedeck verify");
    repo.save("far", "x");
    let mut cockpit = repo.cockpit();
    cockpit
        .sees("merges cleanly")
        .press("3G")
        .sees("shop · wrap");
    (repo, wrap, cockpit)
}

#[test]
fn a_landing_shows_its_plan_its_run_and_its_undo_and_offers_the_removal() {
    let (repo, wrap, mut cockpit) = on_a_ready_worktree();
    repo.write(
        "../during",
        "echo 3 tests; until [ -e ../go ]; do sleep 0.05; done",
    );
    cockpit
        .press("m")
        .sees("Land wrap on main?")
        .sees("sh ../during");
    cockpit.press("y").sees("3 tests");
    assert!(!repo.has("width"));
    repo.write("../go", "");
    cockpit.sees("Landed wrap on main").sees("--keep");
    cockpit
        .press("d")
        .sees("Remove wrap?")
        .press("y")
        .sees("Removed wrap");
    assert!(repo.has("width") && !wrap.has("."));
    repo.run(["history"]).says("landed wrap on main");
}

#[test]
fn a_run_that_fails_or_is_stopped_lands_nothing() {
    let (repo, _, mut cockpit) = on_a_ready_worktree();
    repo.write("../during", "echo 3 tests; sleep 600");
    cockpit
        .press("my")
        .sees("3 tests")
        .press(ESC)
        .sees("stopped");
    repo.write("../during", "echo too wide; exit 1");
    cockpit.press("q").stops_seeing("all of the output");
    cockpit
        .press("my")
        .sees("too wide")
        .sees("The trunk has not moved");
    assert!(!repo.has("width"));
}

#[test]
fn a_commit_that_arrives_while_the_dialog_is_open_does_not_land() {
    let (repo, wrap, mut cockpit) = on_a_ready_worktree();
    cockpit.press("m").sees("Land wrap on main?");
    wrap.save("unseen", "x");
    cockpit.press("y").sees("changed since it was looked at");
    assert!(!repo.has("width"));
}

#[test]
fn landing_anyway_takes_a_second_look_and_a_yes_which_enter_is_not() {
    let (repo, wrap, mut cockpit) = on_a_ready_worktree();
    wrap.sh("donedeck question add 'Keep 100 columns?'");
    cockpit.press("m").sees("Cannot land wrap yet");
    cockpit.press("m").sees("Land wrap on main anyway?");
    cockpit.press("\rn").stops_seeing("anyway?");
    assert!(!repo.has("width"));
    cockpit.press("m").sees("Cannot land wrap yet");
    cockpit
        .press("m")
        .sees("anyway?")
        .press("y")
        .sees("Landed wrap");
    repo.run(["history"]).says("anyway; owed: blockers");
}

#[test]
fn a_conflict_with_a_sibling_marks_both_rows_and_one_with_the_trunk_refuses() {
    let (repo, _, mut cockpit) = on_a_ready_worktree();
    let clamp = repo.worktree("clamp");
    clamp.write("width", "80\n");
    cockpit.sees("! vs clamp").sees("! vs wrap");
    clamp.commit("Clamp");
    repo.sh("git merge -q clamp");
    cockpit
        .sees("with main, in width")
        .stops_seeing("! vs clamp");
    cockpit.press("m").sees("Cannot land wrap");
}

#[test]
fn one_key_removes_all_that_has_landed() {
    let (repo, wrap, mut cockpit) = on_a_ready_worktree();
    let landed = ["docs", "typo"].map(|name| {
        let worktree = repo.worktree(name);
        worktree.save(name, "x");
        repo.git(["merge", "--quiet", name]);
        worktree
    });
    cockpit
        .press("D")
        .sees("Remove 2 landed branches?")
        .sees("wrap stays");
    landed[0].write("late", "x");
    cockpit
        .press("y")
        .sees("Removed 1 branch")
        .sees("docs stays");
    assert!(landed[0].has("late") && !landed[1].has(".") && wrap.has("width"));
}

#[test]
fn an_open_pull_request_is_named_and_can_be_opened_instead() {
    let (repo, _, _) = on_a_ready_worktree();
    let mut request = pull(7, "Wrap at 100", 5);
    request.branch = Some("wrap".into());
    observe(&repo, vec![request]);
    let mut command = repo.command([""; 0]);
    command.env(
        "PATH",
        repo.stand_in(
            "browser",
            "echo \"$1\" >../opening; mv ../opening ../opened",
        ),
    );
    let mut cockpit = Pty::spawn(command.env("BROWSER", "browser"), (120, 36));
    cockpit
        .is_ready()
        .sees("merges cleanly")
        .press("3G")
        .sees("shop · wrap");
    cockpit
        .press("m")
        .sees("This pull request is open")
        .press("o");
    eventually("it is opened", || repo.has("../opened").then_some(()));
    assert!(repo.read("../opened").ends_with("/pull/7\n") && !repo.has("width"));
}
