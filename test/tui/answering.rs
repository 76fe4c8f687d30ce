//! The inbox, in a real terminal.

use super::{ESC, STORE, ask, script};
use crate::support::{Pty, Repo, eventually};

#[test]
fn a_question_appears_is_answered_and_the_task_is_finished() {
    let repo = Repo::new();
    repo.write(".ai/repo/donedeck.toml", "verify = \"test -f README.md\"\n")
        .commit("Say how to verify");
    repo.run(["start", "fix the callback"]).succeeds();
    let mut cockpit = repo.cockpit();
    cockpit.sees("Nobody is waiting");

    ask(&repo, "Keep the old URL?");
    cockpit
        .sees("Keep the old URL?")
        .sees("1 question blocks finish");
    cockpit.press("aYes, until 4.0\r").sees("Nobody is waiting");
    assert!(repo.read(STORE).contains("— Yes, until 4.0"));

    cockpit
        .press("f\r")
        .sees("finish · ✓ completed")
        .sees("task completed");
    assert_eq!(repo.json()["task"]["outcome"], "completed");
    cockpit.press("q").exits(0).is_restored();
}

#[test]
fn the_answer_reaches_its_question_when_another_is_resolved_during_typing() {
    let repo = Repo::new();
    for text in ["First?", "Second?", "Third?"] {
        ask(&repo, text);
    }
    let mut cockpit = repo.cockpit();
    cockpit.press("jafor the ").sees("› for the");

    repo.run(["question", "resolve", "1", "--answer", "elsewhere"])
        .succeeds();
    cockpit
        .sees("2 waiting")
        .press("second\r")
        .sees("1 waiting");

    let store = repo.read(STORE);
    assert!(
        store
            .lines()
            .any(|line| line.contains("Second?") && line.ends_with("for the second")),
        "{store}"
    );
    assert_eq!(repo.json()["open_questions"][0]["text"], "Third?");
}

#[test]
fn a_question_of_a_new_worktree_rings_blocks_nothing_here_and_is_answered_there() {
    let repo = Repo::with_task("here");
    let mut cockpit = repo.cockpit();
    let billing = repo.worktree("billing");
    ask(&billing, "May I drop the table?");

    cockpit.sees("May I drop the table?");
    assert!(
        cockpit
            .written()
            .contains("\x07\x1b]9;donedeck: billing asks: May I drop the table?\x07")
    );
    assert!(cockpit.written().contains("\x1b]0;(1) shop - donedeck\x07"));
    assert!(!cockpit.text().contains("blocks finish"));

    cockpit.press("aGo ahead\r").sees("Nobody is waiting");
    assert!(billing.read(STORE).contains("— Go ahead"));
    assert!(!repo.path(STORE).exists() || !repo.read(STORE).contains("Go ahead"));
}

#[test]
fn the_same_question_in_two_worktrees_is_two_questions() {
    let repo = Repo::new();
    let billing = repo.worktree("billing");
    for checkout in [&repo, &billing] {
        checkout.write(STORE, "- [unresolved] none — Ship it? (2027-01-01)\n");
    }
    repo.cockpit()
        .sees("2 waiting")
        .press("jaOnly billing\r")
        .sees("1 waiting");
    assert!(billing.read(STORE).contains("Only billing"));
    assert!(repo.read(STORE).starts_with("- [unresolved]"));
}

#[test]
fn keys_typed_before_the_first_reading_answer_in_order() {
    let repo = Repo::new();
    ask(&repo, "First?");
    ask(&repo, "Second?");
    let mut cockpit = Pty::spawn(&repo.command([""; 0]), (80, 24));
    cockpit.until("it has the terminal", |pty| pty.screen().alternate_screen());
    cockpit.press("aquite so\rafine\rq").exits(0);
    let store = repo.read(STORE);
    assert!(
        store.contains("— quite so\n") && store.contains("— fine\n"),
        "{store}"
    );
}

#[test]
fn an_answer_that_has_no_question_does_not_run_as_keys() {
    let repo = Repo::new();
    repo.cockpit()
        .press("ayes, quite safe")
        .sees("nothing to answer")
        .press("\rq")
        .exits(0);
    assert!(repo.json()["task"].is_null());
}

#[test]
fn a_paste_is_text_in_a_field_and_nothing_outside_one() {
    let repo = Repo::with_task("paste");
    ask(&repo, "Which way?");
    let mut cockpit = repo.cockpit();
    cockpit.paste("q\rf\r").sees("Pasted text needs a field");
    cockpit
        .press("a")
        .paste("q first\rf second")
        .sees("› q first")
        .sees("  f second")
        .press("\r")
        .sees("Nobody is waiting");
    let questions = repo.store().questions().unwrap();
    let answer = questions.entries[0].answer.as_ref().unwrap();
    assert_eq!(answer.text, "q first\nf second");
    assert_eq!(repo.json()["task"]["outcome"], "active");
}

#[test]
fn a_burst_of_typing_longer_than_one_read_arrives_whole() {
    let repo = Repo::new();
    ask(&repo, "Tell me everything?");
    let answer = "word ".repeat(600) + "end";
    repo.cockpit()
        .press(&format!("a{answer}\r"))
        .sees("Nobody is waiting");
    assert!(repo.read(STORE).contains(&answer));
}

#[test]
fn the_editor_rewrites_the_draft_and_what_it_prints_does_not_stay() {
    let repo = Repo::new();
    ask(&repo, "Which way?");
    let editor = script(
        &repo,
        "my editor",
        "printf '\\033[?1049h\\033[5;5HNOISE'; read -r line; echo \"$line\" >>\"$1\"",
    );
    let mut cockpit = Pty::spawn(
        repo.command([""; 0]).env("EDITOR", format!("'{editor}'")),
        (120, 36),
    );
    cockpit
        .is_ready()
        .press("aleft, \x0f")
        .sees("NOISE")
        .press("then right\r")
        .sees("› left, then right");
    assert!(!cockpit.text().contains("NOISE"));
    cockpit.press("\r");
    eventually("the answer is stored", || {
        repo.read(STORE)
            .contains("— left, then right\n")
            .then_some(())
    });
}

#[test]
fn a_question_and_a_task_can_be_made_from_the_keys() {
    let repo = Repo::new();
    let mut cockpit = repo.cockpit();
    cockpit
        .press("sfix the callback\tlib/auth, docs\r")
        .sees("· fix the callback");
    cockpit
        .press("nKeep the old URL?\r")
        .sees("1 question blocks finish");
    assert_eq!(
        repo.json()["task"]["scope"],
        serde_json::json!(["lib/auth", "docs"])
    );
    assert!(
        !cockpit.written().contains("]9;"),
        "one's own question is no news"
    );
    cockpit
        .press("H")
        .sees("History")
        .sees("Keep the old URL?")
        .press(ESC)
        .stops_seeing("History");
}

fn stored_answer(repo: &Repo) -> String {
    eventually("the answer is stored", || {
        let question = repo.store().questions().unwrap().entries.pop()?;
        Some(question.answer?.text)
    })
}

#[test]
fn a_question_is_shown_as_it_was_written() {
    let repo = Repo::new();
    let item = "a long item ".repeat(7);
    ask(
        &repo,
        &format!("Which?\n\n- {item}end\n```\nif a:\n    b()\n```"),
    );
    let mut cockpit = repo.cockpit();
    let screen = cockpit.press("a").sees("Answer · main").text();
    let inside = screen.lines().map(|line| line.chars().skip(23).take(74));
    let inside = Vec::from_iter(inside.map(|line| line.collect::<String>().trim_end().to_owned()));
    let first = "a long item ".repeat(6);
    let expected = format!(
        "Which?\n\n- {}\n  a long item end\n```\nif a:\n    b()\n```",
        first.trim()
    );
    assert!(inside.join("\n").contains(&expected), "{screen}");
}

#[test]
fn a_field_takes_line_breaks_and_the_shell_keys_keep_to_their_line() {
    let repo = Repo::new();
    ask(&repo, "Which way?");
    let (ctrl_a, ctrl_u, up) = ("\x01", "\x15", "\x1b[A");
    let keys = format!("aleft\nwrong{ctrl_u}right{ctrl_a}then \x05\x1b\rlast{up}{up}!\r");
    repo.cockpit().press(&keys).sees("Answered");
    assert_eq!(stored_answer(&repo), "left!\nthen right\nlast");
}

#[test]
fn an_option_is_picked_or_an_answer_typed_and_typed_text_is_never_dropped() {
    let repo = Repo::new();
    let mut cockpit = repo.cockpit();
    for (question, keys, answer) in [
        ("First?", "a\t\x1b[B\r", "Drop"),
        ("Second?", "a\tjust ask\r", "just ask"),
        ("Third?", "afor now\t\r", "Keep\nfor now"),
    ] {
        let add = [
            "question", "add", question, "--option", "Keep", "--option", "Drop",
        ];
        repo.run(add).succeeds();
        cockpit.sees(question).press(keys).sees("Nobody is waiting");
        assert_eq!(stored_answer(&repo), answer);
    }
}
