//! `question add`, `list` and `resolve`.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use serde_json::{Value, json};

use super::{ask, listed};
use crate::store::{LEDGER, STORE};
use crate::support::Repo;

fn three_questions() -> (Repo, [String; 3]) {
    let repo = Repo::new();
    let ids = [
        "Keep the callback?",
        "Rename the table?",
        "Sign the Callback too?",
    ]
    .map(|text| ask(&repo, text));
    (repo, ids)
}

#[test]
fn a_question_is_recorded_for_its_task_and_leaves_git_status_clean() {
    let repo = Repo::new();
    ask(&repo, "Before any task?");
    repo.run(["start", "first"])
        .succeeds()
        .says("Before any task?");
    let id = ask(&repo, "During it?");
    repo.run(["question", "resolve", &id, "--answer", "yes"])
        .succeeds();

    let task = &repo.json()["task"]["id"];
    assert_eq!(listed(&repo, "task"), [json!("none"), task.clone()]);
    let events: Vec<Value> = repo
        .read(LEDGER)
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert!(events[0].get("task_id").is_none());
    let resolved =
        ["event", "task_id", "question", "answer", "branch"].map(|key| events[3][key].clone());
    assert_eq!(
        json!(resolved),
        json!(["question.resolved", task, "During it?", "yes", "main"])
    );
    assert_eq!(repo.git(["status", "--porcelain"]), "");
}

#[test]
fn asking_what_is_open_adds_nothing() {
    let (repo, ids) = three_questions();
    let before = (repo.read(STORE), repo.read(LEDGER));
    assert_eq!(ask(&repo, " Rename the\ntable? "), ids[1]);
    assert_eq!((repo.read(STORE), repo.read(LEDGER)), before);
}

#[test]
fn numbers_shift_and_ids_do_not() {
    let (repo, ids) = three_questions();
    repo.run(["question", "resolve", "1", "--answer", "yes"])
        .succeeds()
        .says("Keep the callback?");
    repo.run(["question", "list"])
        .says(&format!("1  {}", ids[1]))
        .never_says("Keep the callback?");
    repo.run(["question", "resolve", "TABLE", "--answer", "no"])
        .succeeds();
    assert_eq!(listed(&repo, "id"), ids);
    assert_eq!(json!(listed(&repo, "number")), json!([null, null, 1]));
    repo.run(["question", "list", "--all"])
        .says("Rename the table? — no");
}

#[test]
fn a_filter_keeps_the_numbers() {
    let (repo, _) = three_questions();
    repo.append(STORE, "- [unresolved] t-other — Mine? (2027-01-02)\n");
    let listing = repo
        .run(["question", "list", "--task", "t-other", "--json"])
        .json();
    assert_eq!(
        (
            listing["questions"].as_array().unwrap().len(),
            &listing["questions"][0]["number"]
        ),
        (1, &json!(4))
    );
}

#[test]
fn a_resolve_that_names_no_single_open_question_changes_nothing() {
    let (repo, ids) = three_questions();
    repo.run(["question", "resolve", &ids[1], "--answer", "not yet"])
        .succeeds();
    let before = repo.read(STORE);
    let resolve = |which| repo.run(["question", "resolve", which, "--answer", "yes"]);
    resolve("callback").refuses(2, "matches 2 open questions (1, 2)");
    resolve(" ").refuses(2, "no question is named");
    resolve(&ids[1]).refuses(12, "already resolved, with the answer: not yet");
    for which in ["0", "3", "99999999999999999999999", "q-000000", "invoices"] {
        resolve(which).refuses(12, which);
    }
    repo.run(["question", "resolve", "1", "--answer", " \n"])
        .refuses(2, "the answer is blank");
    repo.run(["question", "resolve", "1"])
        .refuses(2, "--answer");
    assert_eq!(repo.read(STORE), before);
}

#[test]
fn bad_input_writes_nothing() {
    let repo = Repo::new();
    let add = |text: &[u8]| {
        repo.run([
            OsStr::new("question"),
            OsStr::new("add"),
            OsStr::from_bytes(text),
        ])
    };
    add(b"").refuses(2, "blank");
    add(b"caf\xe9?").refuses(2, "UTF-8");
    add(&[b'x'; 16 * 1024 + 1]).refuses(2, "16 KiB");
    repo.pipe(b"caf\xe9?", ["question", "add", "-"])
        .refuses(2, "UTF-8");
    repo.pipe("a\0b", ["question", "add", "-"])
        .refuses(2, "NUL");
    repo.run(["question", "resolve", "1", "--answer", "yes"])
        .refuses(12, "0 open questions");
    repo.run(["question", "list"])
        .succeeds()
        .says("no open questions");
    assert!(!repo.path(".ai").exists() && !repo.path(".git/donedeck").exists());
}

#[test]
fn text_may_start_with_a_dash_come_from_stdin_or_fill_the_limit() {
    let repo = Repo::new();
    let longest = "x".repeat(16 * 1024);
    ask(&repo, "--force or not?");
    repo.pipe("\u{feff}two\r\nlines?\r\n", ["question", "add", "-"])
        .succeeds();
    repo.run(["question", "resolve", "--force", "--answer", "-1"])
        .succeeds();
    repo.pipe(
        format!("{longest}\n"),
        ["question", "resolve", "1", "--answer", "-"],
    )
    .succeeds();
    assert_eq!(listed(&repo, "text"), ["--force or not?", "two\nlines?"]);
    assert_eq!(listed(&repo, "answer"), ["-1", &longest]);
}

#[test]
fn an_escape_sequence_is_kept_and_never_reaches_the_terminal() {
    let repo = Repo::new();
    let text = "clear \u{1b}[2J or \u{9b}2J or \u{202e}back?";
    ask(&repo, text);
    for args in [
        "question list",
        "question list --json",
        "--once",
        "--once --json",
        "check",
        "history",
        "history --json",
    ] {
        repo.run(args.split(' '))
            .says("clear ")
            .never_says("\u{1b}")
            .never_says("\u{9b}")
            .never_says("\u{202e}");
    }
    repo.run([text])
        .refuses(2, "clear ")
        .never_says("\u{1b}")
        .never_says("\u{9b}");
    assert_eq!(listed(&repo, "text"), [text]);
}

#[test]
fn an_id_reaches_the_question_of_another_worktree_even_a_removed_one() {
    let repo = Repo::new();
    let (billing, search) = (repo.worktree("billing"), repo.worktree("search"));
    let ids = [
        ask(&billing, "Drop the table?"),
        ask(&search, "Drop the table?"),
    ];
    repo.git(["worktree", "remove", "../search"]);
    repo.run(["--once", "--line"]).says("2 waiting");
    assert_eq!(repo.status("blockers"), "pass");

    for id in &ids {
        repo.run(["question", "resolve", id, "--answer", "no"])
            .succeeds()
            .never_says("warning");
    }
    repo.run(["--once", "--line"]).says("0 waiting");
    billing
        .run(["history"])
        .says("answered: Drop the table? — no");
    assert!(!search.root().exists() && !repo.path(".ai").exists());
}

#[test]
fn an_empty_list_does_not_hide_that_another_checkout_waits() {
    let repo = Repo::new();
    let id = ask(&repo.worktree("billing"), "Bill by seat?");
    repo.run(["question", "list"])
        .succeeds()
        .says("1 other checkout");
    repo.run(["question", "resolve", "seat", "--answer", "Yes"])
        .refuses(12, "seat")
        .says("named by its id");
    repo.run(["question", "resolve", &id, "--answer", "Yes"])
        .succeeds();
    repo.run(["question", "list"])
        .succeeds()
        .never_says("other checkout");
}
