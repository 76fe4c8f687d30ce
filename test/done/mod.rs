//! The done questions, and the commands that lean on them.

mod accepting;
mod accumulated;
mod carried;
mod commands;
mod committed;
mod conduct;
mod debt;
mod finish;
mod governed;
mod holding;
mod integrated;
mod judging;
mod markers;
mod pushed;
mod required;
mod rules;
mod scope;
mod start;
mod summaries;
mod tested;
mod workflows;

use crate::support::Repo;

/// A verify command that can fail, and does not.
const PASSES: &str = "test -s README.md";

/// Runs a script as if it were years ago, so that no reflog line shares a second with what follows.
#[track_caller]
fn long_ago(repo: &Repo, script: &str) {
    repo.sh(&format!(
        "export GIT_COMMITTER_DATE=2020-01-01T00:00:00Z\n{script}"
    ));
}
