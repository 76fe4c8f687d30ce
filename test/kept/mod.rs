//! `tests-kept` and `regression-tested`, and the scratch copy in which they run.

mod accepted;
mod copy;
mod files;
mod real;
mod regression;
mod splicing;
mod table;

use std::path::PathBuf;

use crate::support::{Ran, Repo};

const KEPT: &str = "tests-kept";
const BROKEN: &str = "add() { echo $(($1 - $2)); }\n";
const MENDED: &str = "add() { echo $(($1 + $2)); }\n";
const TEST: &str =
    ". ./calc.sh\nassert_eq() { test \"$1\" = \"$2\"; }\nassert_eq \"$(add 2 1)\" 3\n";
/// Runs every test, and notes where it did.
const RUNNER: &str = "echo \"$PWD\" >>\"$HOME/runs\"
for test in tests/*.sh; do
  test ! -e \"$test\" || sh -e \"$test\" || { echo \"FAIL $test\"; exit 1; }
done\n";

/// A project in shell with one test, which fails. `rules` is added to the rules file.
fn red_project(rules: &str) -> Repo {
    let repo = Repo::new();
    repo.write("calc.sh", BROKEN)
        .write("tests/add.sh", TEST)
        .write("check.sh", RUNNER);
    repo.ruled(&format!("verify = 'sh check.sh'\n{rules}"));
    repo
}

/// That project in a worktree of its own, with a task.
fn red_task() -> Repo {
    let worktree = red_project("").worktree("fix");
    worktree.sh("donedeck start 'Mend add'");
    worktree
}

fn finish(repo: &Repo) -> Ran {
    repo.run(["finish", "--outcome", "completed"])
}

/// The folders in which the verify command has run, in order.
fn runs(repo: &Repo) -> Vec<PathBuf> {
    let noted = std::fs::read_to_string(repo.beside("home/runs")).unwrap_or_default();
    noted.lines().map(PathBuf::from).collect()
}

#[track_caller]
fn waits_for_a_person(repo: &Repo) {
    finish(repo).exits(10).says("FAIL tests-kept");
    assert_eq!(repo.answers(KEPT, "queued").0["acceptable"], true);
}
