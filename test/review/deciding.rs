//! Accepting and landing from the review act on what was shown, and on nothing else.

use super::{cursor_line, numbered, reviewing, select};
use crate::support::Repo;

/// A trunk that has moved on, and the worktree `fix` with tested work.
fn tested(path: &str, content: &str) -> (Repo, Repo) {
    let repo = Repo::new();
    repo.ruled("verify = \"test -f README.md\"\n");
    let agent = repo.worktree("fix");
    agent.save(path, content).agent_sh("donedeck verify");
    repo.save("later.txt", "the trunk goes on\n");
    (repo, agent)
}

#[test]
fn five_keys_lead_from_a_ready_row_through_review_and_landing_to_removal() {
    let (repo, agent) = tested("width.txt", "100 columns\n");
    let mut pty = repo.cockpit();
    select(&mut pty, "fix").sees("merges cleanly");
    for (key, then) in [
        ("\r", "+ 100 columns"),
        ("m", "Land fix on main?"),
        ("y", "Landed fix on main"),
        ("d", "Remove fix?"),
        ("y", "Removed fix"),
    ] {
        pty.press(key).sees(then);
    }
    assert_eq!(repo.read("width.txt"), "100 columns\n");
    assert!(!agent.has(".") && !repo.has_branch("fix"));
    pty.sees("Questions");
}

#[test]
fn work_that_arrives_during_the_review_is_named_and_does_not_land_unseen() {
    let (repo, agent) = tested("width.txt", "100 columns\n");
    let mut pty = reviewing(&repo, "fix");
    agent
        .save("extra.txt", "slipped in\n")
        .agent_sh("donedeck verify");
    pty.sees("slipped in").sees("✓ ready").press("my");
    pty.sees("extra.txt changed while you were reading");
    assert!(!repo.has("width.txt"));

    pty.press("m").sees("Land fix on main?");
    agent.save("more.txt", "slipped in too\n");
    pty.press("y").sees("changed since it was looked at");
    assert!(!repo.has("width.txt"));
}

#[test]
fn a_row_in_review_opens_at_the_finding_and_accepts_just_what_was_shown() {
    let code = numbered("# note", 80) + "import os  # noqa\n";
    let (repo, agent) = tested("tool.py", &code);
    agent
        .save("a-first.txt", "by its name\n")
        .agent_sh("donedeck verify");
    let mut pty = reviewing(&repo, "fix");
    pty.sees("review").sees("81 + import os  # noqa");
    assert!(
        cursor_line(&pty).contains("may be a shortcut"),
        "{}",
        pty.text()
    );

    pty.press("A").sees("Accept · fix");
    agent.write("later.py", "import re  # noqa\n");
    pty.press("\r").sees("nothing was accepted");
    agent.sh("rm later.py");
    pty.press("\r").sees("Accepted no-new-markers");
    agent.answers("no-new-markers", "pass");
}
