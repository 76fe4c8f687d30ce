//! What coding agents and other programs use, through the built binary.

mod hook;
mod http;
mod mcp;
pub mod prompts;
mod real;
mod running;
mod session;
mod setup;
mod wait;
mod watch;

use serde_json::{Value, json};

pub use self::running::Running;
use self::session::Session;
use crate::cli::ask;
use crate::support::Repo;

const BASELINE: &str = ".ai/repo/lint-baseline.txt";

/// A task that has let a baseline grow.
fn indebted() -> Repo {
    let repo = Repo::new();
    repo.write(BASELINE, "lib/old.rb\n")
        .commit("Record the debt");
    repo.run(["start", "fix the callback", "--scope", "lib"])
        .succeeds();
    repo.append(BASELINE, "lib/new.rb\n");
    repo
}

#[track_caller]
fn resolve(repo: &Repo, question: &str, answer: &str) {
    repo.run(["question", "resolve", question, "--answer", answer])
        .succeeds();
}

fn undated(mut document: Value) -> Value {
    document["taken_at"].take();
    document
}

#[test]
fn the_command_line_watch_mcp_and_http_give_the_same_document() {
    let repo = indebted();
    ask(&repo, "Keep the old URL?");
    let billing = repo.worktree("billing");
    ask(billing.write("seats.rb", "5\n"), "Bill by seat?");
    let expected = undated(repo.json());
    assert_eq!(repo.status("no-new-debt"), "fail");
    assert_eq!(expected["worktrees"]["new"][0]["dirty"], true);

    assert_eq!(
        undated(Running::start(&repo, &["watch", "--json"]).json()),
        expected
    );
    let completion = Session::begin(&repo).call("completion", json!({}));
    assert_eq!(undated(completion.fields().clone()), expected);
    assert_eq!(
        undated(serde_json::from_str(completion.text()).unwrap()),
        expected
    );
    assert_eq!(undated(http::Served::start(&repo).document()), expected);
}
