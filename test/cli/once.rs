//! The bare command without a terminal, and what all commands have in common.

use std::io::pipe;

use super::ask;
use crate::support::{Ran, Repo};

#[test]
fn with_no_terminal_it_prints_the_four_panes_and_writes_nothing() {
    let repo = Repo::new();
    let printed = repo.run([""; 0]).exits(11).says("shop · main · no task");
    let titles: Vec<_> = printed
        .stdout
        .split("\n\n")
        .skip(1)
        .filter_map(|pane| pane.split(' ').next())
        .collect();
    assert_eq!(titles, ["Questions", "Done", "Branches", "Backlog"]);
    assert!(!repo.path(".ai").exists() && !repo.path(".git/donedeck").exists());
}

#[test]
fn the_exit_code_and_the_line_follow_the_worst_answer() {
    let repo = Repo::with_task("first");
    let line = |only| repo.run(["--once", "--line", "--only", only]);
    assert_eq!(
        line("blockers,committed").succeeds().stdout,
        "0 waiting · 0 fail · 0 queued\n"
    );
    assert_eq!(
        line("blockers,tested").exits(11).stdout,
        "0 waiting · 0 fail · 1 queued\n"
    );
    assert_eq!(
        line("backlog-not-grown").exits(11).stdout,
        "0 waiting · 0 fail · 0 queued · 1 unknown\n"
    );
    ask(&repo, "Here?");
    ask(&repo.worktree("billing"), "There?");
    assert_eq!(
        line("blockers,tested").exits(10).stdout,
        "2 waiting · 1 fail · 1 queued\n"
    );
    line("blokers").refuses(2, "blokers");
}

#[test]
fn the_repository_and_the_start_may_come_before_or_after_the_command() {
    let repo = Repo::with_task("first");
    repo.write("lib/a.rb", "");
    let outside = repo.at(repo.beside("home"));
    for args in [
        "-C ../shop/lib --since HEAD check --json",
        "check --json --repo ../shop/lib --since HEAD",
    ] {
        assert_eq!(
            outside.run(args.split(' ')).succeeds().json()["start"]["from"],
            "since"
        );
    }
    outside.run(["check"]).refuses(2, "git repository");
    outside
        .run(["-C", "nowhere", "check"])
        .refuses(2, "nowhere");
}

#[test]
fn bad_usage_gets_a_cause_and_a_hint() {
    let repo = Repo::with_task("first");
    for (args, text) in [
        ("chek", "'check'"),
        ("--once --jsn", "'--json'"),
        ("--json --line", "cannot be used with"),
        ("--json check", "before a command"),
        ("finish", "hint: donedeck finish --help"),
        (
            "finish --outcome done",
            "completed, partial, blocked, no_match, failed",
        ),
        ("finish --outcome failed --since HEAD", "--since"),
        (
            "question add two words",
            "hint: donedeck question add --help",
        ),
        ("clean", "NAME"),
    ] {
        repo.run(args.split(' ')).refuses(2, text);
    }
}

#[test]
fn a_reader_that_has_left_is_no_error_and_stops_a_verify_command() {
    let repo = Repo::with_task("first");
    for (args, code) in [
        (&["--once"][..], 11),
        (&["history"], 0),
        (&["completions", "bash"], 0),
        (&["verify", "yes"], 10),
    ] {
        let (reader, writer) = pipe().unwrap();
        drop(reader);
        assert_eq!(
            Ran::of(repo.command(args).stdout(writer))
                .exits(code)
                .stderr,
            ""
        );
    }
}

#[test]
fn the_demo_needs_no_repository_and_leaves_nothing() {
    let repo = Repo::new();
    let temporary = repo.beside("temporary");
    std::fs::create_dir(&temporary).unwrap();
    Ran::of(
        repo.at(&temporary)
            .command(["demo", "--once"])
            .env("TMPDIR", &temporary),
    )
    .says("Backlog · ")
    .says("#");
    assert_eq!(temporary.read_dir().unwrap().count(), 0);
}

#[test]
fn a_request_without_a_date_leaves_the_list_of_new_ones_unread() {
    let repo = Repo::with_task("first");
    let new_among = |pulls: &str| {
        let observed = format!(
            r#"{{"observed_at": "{}", "pull_requests": [{pulls}]}}"#,
            chrono::Utc::now().to_rfc3339()
        );
        repo.write(".ai/local/state/integration/observation.json", observed)
            .json()["backlog"]["new"]
            .to_string()
    };
    assert_eq!(
        new_among(r#"{"number": 4, "created_at": "2020-01-01T00:00:00Z"}"#),
        "[]"
    );
    assert_eq!(
        new_among(r#"{"number": 4, "created_at": "last week"}"#),
        "null"
    );
}
