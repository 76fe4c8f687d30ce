//! The cockpit's `git fetch`.

use std::io::ErrorKind;
use std::process::Command;
use std::time::Duration;

use donedeck::error::{Kind, Result};
use donedeck::forge::run_unattended;
use donedeck::ops::{self, Checkout};

use super::support::{Reply, Server};
use crate::support::Repo;

fn fetch(repo: &Repo) -> Result<()> {
    ops::fetch(&Checkout::open(repo.root()).unwrap())
}

#[test]
fn it_fetches_every_remote_and_does_nothing_without_one() {
    let (repo, upstream) = (Repo::new(), Repo::new());
    fetch(&repo).unwrap();
    assert!(!repo.path(".git/FETCH_HEAD").exists());
    for name in ["origin", "upstream"] {
        repo.git(["remote", "add", name, upstream.root().to_str().unwrap()]);
    }
    let tip = upstream.commit("Move on");
    fetch(&repo).unwrap();
    assert_eq!(
        repo.git(["rev-parse", "origin/main", "upstream/main"]),
        format!("{tip}\n{tip}")
    );
}

#[test]
fn a_remote_that_wants_a_password_fails_with_gits_words_and_without_the_secret() {
    let server =
        Server::start(|_| Reply::text(401, "").with("www-authenticate", "Basic realm=\"shop\""));
    let repo = Repo::new();
    repo.git([
        "remote",
        "add",
        "origin",
        &format!("{}/ann/shop.git", server.url.replace("://", "://s3cret@")),
    ]);
    // The settings of whoever runs the tests apply in this process.
    repo.git(["config", "credential.helper", ""]);
    repo.git(["config", "http.proxy", ""]);
    let error = fetch(&repo).unwrap_err();
    assert_eq!(error.kind, Kind::Missing);
    assert!(
        error.message.starts_with("git fetch failed: ") && error.message.contains(&server.url),
        "{error}"
    );
    assert!(!error.message.contains("s3cret"), "{error}");
}

#[test]
fn a_program_gets_a_session_with_no_terminal_and_is_stopped_when_its_time_is_up() {
    let shell = |script| {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        command
    };
    let on_the_terminal =
        run_unattended(shell("echo password? >/dev/tty"), Duration::from_secs(60)).unwrap();
    assert!(!on_the_terminal.status.success());
    let endless = run_unattended(shell("sleep 600"), Duration::from_millis(50)).unwrap_err();
    assert_eq!(endless.kind(), ErrorKind::TimedOut);
}
