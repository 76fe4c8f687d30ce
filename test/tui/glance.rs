//! What one look at Branches tells about each agent.

use super::stage::{Stage, read};
use super::{STORE, ask};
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
fn only_a_landed_worktree_that_holds_nothing_is_removable() {
    let repo = Repo::new();
    finished(&repo, "clean");
    finished(&repo, "edited").write("notes.txt", "more\n");
    ask(&finished(&repo, "asking"), "One more thing?");
    finished(&repo, "garbled").write(STORE, "- [unresolved] oops\n");
    finished(&repo, "tasked").run(["start", "more"]).succeeds();
    repo.git([
        "worktree",
        "lock",
        finished(&repo, "pinned").root().to_str().unwrap(),
    ]);
    repo.worktree("begun");
    repo.worktree("ahead")
        .write("more", "more\n")
        .commit("More");

    let mut stage = Stage::new(read(&repo));
    assert!(row(&mut stage, "../clean").ends_with("removable ✓ done"));
    for (name, says) in [
        ("edited", "dirty ○2"),
        ("asking", "waiting ✗1"),
        ("garbled", "✗1"),
        ("tasked", "working"),
        ("pinned", "locked ✓ done"),
        ("ahead", "○2"),
        ("begun", "fresh"),
    ] {
        let row = row(&mut stage, &format!("../{name} "));
        assert!(row.contains(says) && !row.contains("removable"), "{row}");
    }
    stage.press("3 / r e m o v a b l e enter");
    let frame = stage.frame((120, 36));
    assert!(
        frame.contains("/removable 1") && frame.contains("○\u{a0}nothing-accumulated"),
        "{frame}"
    );
}

#[test]
fn a_worktree_that_was_not_read_is_neither_done_nor_removable() {
    let repo = Repo::new();
    finished(&repo, "typo");
    let mut snapshot = read(&repo);
    snapshot.visits.clear();
    assert!(row(&mut Stage::new(snapshot), "../typo").ends_with("../typo …"));
}

#[test]
fn a_question_about_the_whole_repository_counts_once_it_is_a_gate() {
    let repo = Repo::new();
    repo.write(
        ".ai/repo/donedeck.toml",
        "require = [\"nothing-accumulated\"]\n",
    )
    .commit("Require tidiness");
    finished(&repo, "typo");
    assert!(row(&mut Stage::new(read(&repo)), "../typo").ends_with("removable ○1"));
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
    repo.cockpit().sees("2 older branches · 1 removable");

    repo.run(["clean", "typo"]).succeeds();
    assert_eq!(
        row(&mut Stage::new(read(&repo)), "../typo"),
        "− gone typo ../typo"
    );
}

#[test]
fn the_demo_has_an_agent_that_is_done() {
    let repo = Repo::new();
    Pty::spawn(&repo.command(["demo"]), (120, 36))
        .sees("removable ✓ done")
        .press("q")
        .exits(0);
}
