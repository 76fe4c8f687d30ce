//! The records fail none of a project's own checks, and no formatter changes them.

use std::path::PathBuf;

use super::{STORE, open_texts};
use crate::support::{Ran, Repo, installed, left_out};

const QUESTION: &str = "Is *this* __init__.py  or a_b*c right, in a line that is far longer than any linter allows by default?";

/// A repository with untidy text in every kind of record, or `None` if `tool` is not installed.
fn untidy(tool: &str) -> Option<(Repo, PathBuf)> {
    let Some(tool) = installed(tool) else {
        left_out(&format!("the records under {tool}, which is not installed"));
        return None;
    };
    let repo = Repo::new();
    repo.write("../note.md", "#Done\n*  one  \n+ two");
    repo.run(["start", QUESTION]).succeeds();
    repo.run(["question", "add", QUESTION]).succeeds();
    repo.sh(
        "donedeck verify 'test -s README.md'; donedeck handover <../note.md
             donedeck finish --outcome partial --note ../note.md; donedeck start next --scope lib",
    );
    Some((repo, tool))
}

#[test]
fn prettier_neither_fails_nor_rewrites_them() {
    let Some((repo, prettier)) = untidy("prettier") else {
        return;
    };
    let run = |args: &[&str]| Ran::of(repo.program(&prettier).args(args));
    let checksums = || repo.sh("find .ai -type f -exec cksum {} +");
    let before = checksums();
    repo.write(
        ".prettierrc",
        "{ \"proseWrap\": \"always\", \"singleQuote\": true }\n",
    );
    run(&["--check", "."]).succeeds();
    run(&["--write", "."]).succeeds();
    assert_eq!(checksums(), before);

    // A config that is named on the command line is the only one that counts.
    let store = repo.read(STORE);
    run(&["--config", ".prettierrc", "--write", "."]).succeeds();
    assert_eq!(repo.read(STORE).lines().last(), store.lines().last());
    assert_eq!(open_texts(&repo.store()), [QUESTION]);
    assert_eq!(repo.json()["task"]["title"], "next");

    repo.write("untidy.json", "{\"a\":1}");
    run(&["--check", "."]).exits(1);
}

#[test]
fn markdownlint_passes() {
    if let Some((repo, markdownlint)) = untidy("markdownlint-cli2") {
        Ran::of(repo.program(markdownlint).arg("**/*.md")).succeeds();
    }
}

#[test]
fn yamllint_passes() {
    if let Some((repo, yamllint)) = untidy("yamllint") {
        Ran::of(repo.program(yamllint).args(["--strict", "."])).succeeds();
    }
}
