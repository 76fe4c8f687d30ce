//! The commands, through the built binary.

mod doctor;
mod faults;
mod gates;
mod help;
mod once;
mod questions;
mod tasks;

use crate::support::Repo;

/// Asks, and gives the id.
#[track_caller]
pub fn ask(repo: &Repo, text: &str) -> String {
    repo.run(["question", "add", text])
        .succeeds()
        .stdout
        .trim()
        .to_owned()
}

/// One field of every question, resolved or not.
#[track_caller]
fn listed(repo: &Repo, field: &str) -> Vec<serde_json::Value> {
    let listing = repo
        .run(["question", "list", "--all", "--json"])
        .succeeds()
        .json();
    listing["questions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|question| question[field].clone())
        .collect()
}
