//! Accepting from the keys, and the question for the repository's command.

use crate::support::{Repo, eventually};

const PASSES: &str = "test -s README.md";

#[test]
fn a_refused_finish_rings_and_is_accepted_from_the_inbox() {
    let trunk = Repo::new();
    trunk.ruled(&format!(
        "verify = '{PASSES}'\nrequire = ['no-new-markers']"
    ));
    let work = trunk.worktree("fix");
    work.save("a.py", "import os  # noqa\n")
        .sh("donedeck start fix");
    let mut cockpit = trunk.cockpit();
    cockpit.sees("Nobody is waiting").sees("fix");
    work.complete(PASSES).exits(10);
    cockpit.sees("waits to finish").until("it rings", |it| {
        it.written().contains("fix waits to finish")
    });

    cockpit
        .press("1A")
        .sees("Accept · fix")
        .sees("import os  # noqa");
    cockpit
        .press("A re-export\r")
        .sees("Nobody is waiting")
        .sees("ready");
    work.run(["history"]).says("A re-export");
    work.complete(PASSES).succeeds();
}

#[test]
fn what_changed_while_the_dialog_was_open_is_not_accepted() {
    let repo = Repo::with_task("first");
    let mut cockpit = repo.write("a.py", "a = 1  # noqa\n").cockpit();
    cockpit.sees("1 marker").press("A").sees("Accept · main");
    repo.write("b.py", "b = 1  # noqa\n");
    cockpit.press("\r").sees("nothing was accepted");
    repo.answers("no-new-markers", "queued")
        .names(&["a.py:1", "b.py:1"]);
}

#[test]
fn a_failure_is_accepted_only_on_its_own_row() {
    let repo = Repo::new();
    repo.sh("donedeck start a --scope lib; touch stray");
    let mut cockpit = repo.cockpit();
    cockpit
        .sees("outside the scope")
        .press("1A")
        .sees("Nothing to accept");
    cockpit.press("\r").stops_seeing("Nothing to accept");
    cockpit
        .press("2gA")
        .sees("Accept · main")
        .press("\r")
        .sees("Accepted scope");
    repo.answers("scope", "pass");
}

#[test]
fn the_command_is_asked_for_once_with_a_suggestion() {
    let repo = Repo::new();
    repo.save("Makefile", "test:\n\ttest -s README.md\n");
    let mut cockpit = repo.cockpit();
    cockpit
        .sees("not run yet")
        .press("v")
        .sees("make test (suggested)");
    cockpit
        .press("make test; true\r")
        .sees("is no verify command");
    cockpit.press("\x15\r").sees("passed");
    assert_eq!(repo.git(["config", "donedeck.verify"]), "make test");
    repo.worktree("fix")
        .run(["verify"])
        .succeeds()
        .says("make test");
}

#[test]
fn an_agents_command_is_offered_for_adoption() {
    let repo = Repo::with_task("first");
    repo.agent_sh(&format!("donedeck verify '{PASSES}'"));
    let mut cockpit = repo.cockpit();
    cockpit
        .sees("1 marker")
        .press("v")
        .sees("(an agent's choice)");
    cockpit
        .press("\t")
        .sees("▸ every worktree")
        .press("\x1b[B")
        .sees("▸ and by itself");
    cockpit.press("\r").sees("no suppression");
    eventually("it runs by itself", || {
        repo.read(".git/config")
            .contains("autoVerify")
            .then_some(())
    });
    repo.answers("no-new-markers", "pass");
}
