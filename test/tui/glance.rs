//! What one look at Branches tells about each agent.

use super::ask;
use super::stage::{Stage, read};
use crate::support::{Pty, Repo};

/// A worktree whose commit is verified and merged.
fn finished(repo: &Repo, name: &str) -> Repo {
    let tree = repo.worktree(name);
    tree.write(name, "done\n").commit(name);
    tree.run(["verify", "test -f README.md"]).succeeds();
    repo.git(["merge", "--quiet", "--ff-only", name]);
    tree
}

/// The row of Branches that has this text, with single blanks.
fn row(stage: &mut Stage, text: &str) -> String {
    let frame = stage.frame((90, 60));
    let row = frame
        .lines()
        .find(|row| row.contains(text))
        .unwrap_or_else(|| panic!("no {text}:\n{frame}"));
    row.trim_matches('│')
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn a_filter_for_landed_leaves_out_what_is_unlanded_or_holds_anything() {
    let repo = Repo::new();
    finished(&repo, "clean");
    finished(&repo, "edited").write("notes.txt", "more\n");
    ask(&finished(&repo, "asking"), "One more thing?");
    repo.worktree("begun");
    repo.sh("git switch -qc open; git commit -q --allow-empty -m Open; echo >open; git add open");
    repo.sh("git commit -qm More; git switch -q main");

    let mut stage = Stage::new(read(&repo));
    stage.press("3 / l a n d e d enter");
    assert!(stage.frame((120, 36)).contains("/landed 1"));
    assert!(stage.selection().contains("clean"));
}

#[test]
fn older_branches_are_counted_unasked_and_a_removed_pair_keeps_one_row() {
    let repo = Repo::new();
    repo.git(["branch", "merged"]);
    repo.git(["switch", "--quiet", "--create", "open"]);
    repo.write("open", "open\n").commit("Open");
    repo.git(["switch", "--quiet", "main"]);
    finished(&repo, "typo");
    repo.run(["start", "tidy up"]).succeeds();
    repo.cockpit().sees("2 older branches · 1 landed");

    repo.run(["clean", "typo"]).succeeds();
    assert_eq!(
        row(&mut Stage::new(read(&repo)), "../typo"),
        "− gone typo ../typo"
    );
}

#[test]
fn the_demo_has_the_trunk_and_agents_in_several_states() {
    let repo = Repo::new();
    let mut demo = Pty::spawn(&repo.command(["demo"]), (120, 36));
    demo.sees("shop · main")
        .sees("3 waiting")
        .sees("Codex says");
    demo.sees("Claude wants to run")
        .press("gjja")
        .sees("y allow")
        .press("y");
    demo.sees("The old table is gone");
    for state in [
        "trunk",
        "stuck",
        "failing",
        "conflicts",
        "unfinished",
        "ready",
        "landed",
    ] {
        demo.sees(&format!(" {state}  "));
    }
    demo.press("q").exits(0);
}
