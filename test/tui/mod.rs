//! The cockpit and its settings.

mod accepting;
mod answering;
mod commands;
mod config;
mod docs;
mod drafts;
mod frames;
mod glance;
mod landing;
mod lists;
mod manners;
mod observing;
mod picture;
mod removing;
mod reviewing;
mod running;
mod stage;
mod supervising;

use std::fs;
use std::os::unix::fs::PermissionsExt;

use donedeck::model::QUESTIONS_PATH as STORE;

use crate::support::Repo;

const ESC: &str = "\x1b";

fn ask(repo: &Repo, text: &str) {
    repo.run(["question", "add", text]).succeeds();
}

/// An executable shell script outside the checkout, by its path.
fn script(repo: &Repo, name: &str, body: &str) -> String {
    let path = repo.beside(name);
    repo.write(&path, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    path.to_str().unwrap().to_owned()
}
