//! `scope add`, `handover`, `history`, and the note of a finish.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::json;

use super::ask;
use crate::store::TASK;
use crate::support::Repo;

#[test]
fn widening_the_scope_lets_the_work_through_and_is_on_the_record() {
    let repo = Repo::new();
    repo.run(["start", "first", "--scope", "./lib/auth/,lib/auth"])
        .succeeds();
    repo.write("my docs/auth.md", "new");
    assert_eq!(repo.status("scope"), "fail");

    repo.run(["scope", "add", "lib/../my docs/", "lib/auth/inner"])
        .succeeds()
        .says("scope: lib/auth, my docs");
    assert_eq!(
        (repo.status("scope"), &repo.json()["task"]["scope"]),
        ("pass".into(), &json!(["lib/auth", "my docs"]))
    );
    repo.run(["history"]).says("widened the scope by my docs");
    repo.run(["scope", "add", "."])
        .succeeds()
        .says("the whole repository");
    repo.run(["scope", "add", "lib"])
        .succeeds()
        .says("the whole repository")
        .says("already");
}

#[test]
fn a_scope_stays_inside_the_checkout_and_needs_a_task() {
    let repo = Repo::new();
    repo.run(["scope", "add", "lib"]).refuses(12, "task");
    assert!(!repo.path(".ai").exists());
    repo.run(["start", "first", "--scope", "lib"]).succeeds();
    let before = repo.read(TASK);
    for (path, cause) in [
        ("lib/../..", "leads out"),
        ("/etc", "not relative"),
        ("src/*.rs", "glob"),
        (" ", "no path"),
    ] {
        repo.run(["scope", "add", path]).refuses(2, cause);
    }
    assert_eq!(repo.read(TASK), before);
}

#[test]
fn a_handover_keeps_the_note_privately_with_what_is_changed_and_open() {
    let repo = Repo::with_task("first");
    repo.git(["switch", "-c", "fix/o'auth"]);
    repo.write("lib/a: b.rb", "new");
    ask(&repo, "Keep the old URL?");
    let path = repo.pipe("Half done.\n", ["handover"]).succeeds().stdout;
    let path = Path::new(path.trim());

    assert!(
        path.file_name()
            .unwrap()
            .to_str()
            .unwrap()
            .contains("Z--fix-o-auth--")
    );
    assert_eq!(
        fs::metadata(path).unwrap().permissions().mode() & 0o777,
        0o600
    );
    let note = repo.read(path);
    assert!(
        note.starts_with("---\nschema_version: 1\n") && note.ends_with("Keep the old URL?\n"),
        "{note}"
    );
    assert!(
        note.contains(
            "working_tree: dirty\nchanged_files:\n  - \"lib/a: b.rb\"\n---\n\nHalf done.\n"
        ),
        "{note}"
    );
    let task = &repo.json()["task"];
    assert_eq!(
        (task["id"].as_str(), &task["outcome"]),
        (
            repo.store().handovers().unwrap()[0].task_id.as_deref(),
            &json!("active")
        )
    );
}

#[test]
fn a_closing_handover_ends_the_task_and_the_next_start_names_it() {
    let repo = Repo::new();
    repo.pipe("Too early.", ["handover"]).refuses(12, "task");
    repo.run(["start", "first"]).succeeds();
    repo.pipe(" \n", ["handover", "--close"])
        .refuses(2, "empty");
    let path = repo
        .pipe("Yours now.", ["handover", "--close"])
        .succeeds()
        .stdout;
    assert_eq!(repo.json()["task"]["outcome"], "handed_over");
    repo.pipe("Once more.", ["handover", "--close"])
        .refuses(15, "handed_over");
    repo.run(["start", "second"]).succeeds().says(path.trim());
}

#[test]
fn the_note_of_a_finish_is_kept_and_a_missing_one_finishes_nothing() {
    let repo = Repo::with_task("first");
    repo.run(["finish", "--outcome", "partial", "--note", "absent.md"])
        .refuses(2, "absent.md");
    repo.pipe(
        "Ran out of time.\n",
        ["finish", "--outcome", "partial", "--note", "-"],
    )
    .succeeds();
    let id = repo.json()["task"]["id"].as_str().unwrap().to_owned();
    assert_eq!(
        repo.read(format!(".ai/local/state/completed/{id}.md")),
        "Ran out of time.\n"
    );
}

#[test]
fn the_history_tells_a_task_in_order() {
    let repo = Repo::new();
    assert_eq!(repo.run(["history", "--json"]).succeeds().json(), json!([]));
    repo.run(["start", "first"]).succeeds();
    repo.run(["verify", "test -f absent"])
        .exits(10)
        .says("failed with exit 1");
    ask(&repo, "Why?");
    repo.run(["finish", "--outcome", "blocked"]).succeeds();

    let history = repo.run(["history", "--json"]).succeeds().json();
    let events: Vec<_> = history
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| &entry["event"])
        .collect();
    assert_eq!(
        events,
        [
            "task.started",
            "verify.ran",
            "question.opened",
            "task.finished"
        ]
    );
    assert!(
        repo.run(["history"])
            .succeeds()
            .says("asked: Why?")
            .stdout
            .ends_with("as blocked  (by a script)\n")
    );
}

#[test]
fn the_history_names_each_task_by_its_title() {
    let repo = Repo::with_task("fix the callback");
    repo.run(["finish", "--outcome", "partial"]).succeeds();
    repo.run(["start", "bill by seat"]).succeeds();
    repo.run(["history"])
        .succeeds()
        .says(": fix the callback")
        .says(": bill by seat");
}
