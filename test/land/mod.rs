//! Conflicts before they happen, and `land`.

mod conflicts;
mod histories;
mod landings;
mod merges;
mod refusals;

use serde_json::Value;

use crate::support::{Ran, Repo};

const LINES: &str = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";

/// A trunk whose tests pass unless it has both the files `left` and `right`.
fn project() -> Repo {
    let repo = Repo::new();
    repo.write(".gitignore", ".env\n")
        .write("list", LINES)
        .write("check", "! { [ -e left ] && [ -e right ]; }\n")
        .ruled("verify = \"sh check\"\n");
    repo
}

/// A worktree with one commit that makes `edit`, and a run that has passed on it.
fn ready(repo: &Repo, name: &str, edit: &str) -> Repo {
    let worktree = repo.worktree(name);
    worktree.sh(&format!(
        "{edit}; git add -A; git commit -qm 'Work on {name}'; donedeck verify"
    ));
    worktree
}

/// A shell command that rewrites one line of the file `list`.
fn edit_line(line: usize, text: &str) -> String {
    format!("sed '{line}s/.*/{text}/' list >list.new; mv list.new list")
}

/// A checkout's part of a document that was taken with `--all`.
fn entry(document: &Value, branch: &str) -> Value {
    let others = document["other_checkouts"].as_array().into_iter().flatten();
    let mut all = others.chain([document]);
    let found = all.find(|it| it["branch"] == branch);
    found.cloned().unwrap_or_default()
}

fn judged(repo: &Repo, branch: &str) -> Value {
    entry(&repo.run(["--once", "--all", "--json"]).json(), branch)
}

fn tip(repo: &Repo) -> String {
    repo.git(["rev-parse", "HEAD"])
}

fn undo_command(ran: &Ran) -> &str {
    let (_, rest) = ran.stdout.split_once("to undo: ").unwrap();
    rest.lines().next().unwrap()
}
