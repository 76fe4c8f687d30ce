//! `donedeck diff` prints a patch that turns the base into the checkout.

use std::fs;

use proptest::prelude::*;

use super::histories::{branched, git_aside, steps, working_tree};
use crate::support::{Pty, Ran, Repo, seeded};

/// The tree that the patch makes of `base`.
fn applied(repo: &Repo, args: &[&str], base: &str) -> String {
    let output = repo.command(args).output().unwrap();
    assert!(output.status.success(), "{:?}", Ran::from(output));
    let patch = repo.beside("patch");
    fs::write(&patch, output.stdout).unwrap();
    let apply = [
        "apply",
        "--cached",
        "--allow-empty",
        patch.to_str().unwrap(),
    ];
    git_aside(repo, &["read-tree", base]);
    git_aside(repo, &apply);
    git_aside(repo, &["write-tree"])
}

fn object_count(repo: &Repo) -> String {
    repo.git(["count-objects"])
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn applied_to_the_base_it_gives_the_content_of_the_checkout(steps in steps()) {
        let repo = branched();
        for (turn, step) in steps.iter().enumerate() {
            step.take(&repo, turn);
        }
        prop_assert_eq!(applied(&repo, &["diff"], "main"), working_tree(&repo));
    }
}

#[test]
fn it_reads_as_gits_own_and_writes_nothing() {
    let repo = Repo::new();
    let body: String = (1..=9).map(|n| format!("    step({n})\n")).collect();
    repo.write("cart.py", format!("def total():\n{body}"))
        .commit("Add a cart");
    let agent = repo.worktree("fix");
    agent.write(
        "cart.py",
        format!("def total():\n{}", body.replace('6', "six")),
    );
    agent.write("new file.txt", "no end");
    let before = (
        object_count(&repo),
        fs::read(repo.path(".git/worktrees/fix/index")).unwrap(),
    );
    let ours = repo.run(["diff", "fix"]).succeeds().stdout;
    let after = (
        object_count(&repo),
        fs::read(repo.path(".git/worktrees/fix/index")).unwrap(),
    );
    assert_eq!(before, after);
    let gits = agent.git(["diff", "--abbrev=12", "main", &working_tree(&agent)]);
    assert_eq!(ours.trim_end(), gits);
}

#[test]
fn it_starts_where_the_branch_left_the_trunk() {
    let repo = Repo::new();
    let agent = repo.worktree("fix");
    agent.write("fix.txt", "mended\n").commit("Mend");
    repo.write("later.txt", "from the trunk\n")
        .commit("Move on");
    for name in ["fix", "../fix"] {
        repo.run(["diff", name])
            .succeeds()
            .says("+mended")
            .never_says("later.txt");
    }
    agent.git(["merge", "--quiet", "--no-edit", "main"]);
    agent
        .run(["diff"])
        .succeeds()
        .says("+mended")
        .never_says("later.txt");
    agent
        .run(["diff", "--since", "main~"])
        .succeeds()
        .says("+from the trunk");

    repo.git(["worktree", "remove", "../fix"]);
    assert_eq!(
        applied(&repo, &["diff", "fix"], "main"),
        repo.git(["rev-parse", "fix^{tree}"])
    );
    repo.run(["diff", "fxi"])
        .refuses(12, "no branch and no worktree");
}

#[test]
fn on_the_trunk_it_shows_the_task_or_else_what_is_uncommitted() {
    let repo = Repo::init(&[]);
    repo.write("first.txt", "unborn\n")
        .run(["diff"])
        .succeeds()
        .says("+unborn");
    repo.commit("Begin");
    assert_eq!(repo.run(["diff"]).succeeds().stdout, "");
    repo.run(["start", "Work on the trunk"]).succeeds();
    repo.write("second.txt", "in the task\n").commit("Go on");
    repo.run(["diff"])
        .succeeds()
        .says("+in the task")
        .never_says("unborn");
}

#[test]
fn filters_and_submodules_are_as_git_would_commit_them() {
    let repo = Repo::init(&["--object-format=sha256"]);
    let library = repo.at(repo.beside("library"));
    library
        .write("lib.txt", "one\n")
        .git(["init", "--quiet", "--object-format=sha256"]);
    library.commit("Start the library");
    repo.git(["submodule", "add", "--quiet", "../library", "vendor"]);
    repo.git(["config", "filter.shout.clean", "tr a-z A-Z"]);
    repo.write(".gitattributes", "*.loud filter=shout\n")
        .commit("Begin");

    repo.write("note.loud", "quiet\n")
        .write("logo.png", b"\x89PNG\0\0");
    repo.at("vendor").write("lib.txt", "two\n").commit("Go on");
    assert_eq!(applied(&repo, &["diff"], "main"), working_tree(&repo));
    repo.write("vendor/lib.txt", "three\n");
    repo.run(["diff"]).says("+QUIET").says("-dirty");
}

#[test]
fn a_text_too_large_to_compare_by_lines_is_still_in_the_patch() {
    let repo = Repo::new();
    repo.write("dump.sql", "INSERT INTO t VALUES (1);\n".repeat(700_000));
    assert_eq!(applied(&repo, &["diff"], "main"), working_tree(&repo));
}

#[test]
fn at_a_terminal_it_stays_text() {
    let repo = Repo::new();
    repo.write("evil\x1b[2J.txt", "before\x1b[2J\x1b]0;title\x07after\n");
    repo.write("logo.png", b"\x89PNG\0\0");
    let mut terminal = Pty::spawn(&repo.command(["diff"]), (100, 30));
    terminal.sees("Binary files /dev/null and b/logo.png differ");
    let written = terminal.written();
    assert!(written.contains("+before\u{fffd}[2J\u{fffd}]0;title\u{fffd}after"));
    assert!(!written.contains("\x1b[2J"));
}
