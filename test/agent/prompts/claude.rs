//! Claude Code.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use rustix::process::Signal;
use serde_json::{Value, json};

use super::stand_in::waiting;
use super::{Board, COMMAND, LAST_MESSAGE, StandIn, kept, roster, shop};
use crate::agent::http::Served;
use crate::agent::{Running, Session, indebted};
use crate::support::{Ran, Repo, eventually};

#[track_caller]
pub fn decision(hook: Running) -> Value {
    let mut answer = hook.json();
    hook.exits(0);
    answer["hookSpecificOutput"]["decision"].take()
}

#[test]
fn an_agent_is_followed_through_its_turns_and_into_another_worktree() {
    let (repo, billing, mut board) = shop();
    let mut claude = StandIn::start("claude", &billing);
    assert_eq!(
        board.has_agent(&billing, "idle")["last_message"],
        Value::Null
    );
    claude.does("UserPromptSubmit");
    assert_eq!(board.has_row("working"), "Claude is in a turn");

    // A subagent keeps it working, and a server in the background does not.
    claude.does("Stop subagent");
    assert_eq!(repo.json()["agents"][0]["state"], "working");
    claude.does("Stop shell");
    board.has_agent(&billing, "idle");

    let side = repo.worktree("side");
    claude.place = side.write("lib/a.rb", "").at("lib");
    claude.does("PreToolUse Bash");
    board.has_agent(&side, "working");
    claude.place = repo.at(repo.beside("home"));
    claude.does("Stop");
    assert_eq!(board.has_agent(&side, "idle")["last_message"], LAST_MESSAGE);
    repo.run(["--once"]).says(LAST_MESSAGE);
    assert_eq!(billing.git(["status", "--porcelain", "--ignored"]), "");

    claude.does("SessionEnd");
    board.has_no_agent();
    assert_eq!(fs::read_dir(roster(&repo)).unwrap().count(), 0);
}

#[test]
fn questions_are_answered_once_each_and_the_history_keeps_the_answers() {
    let (repo, billing, mut board) = shop();
    let claude = StandIn::start("claude", &billing);
    let hook = claude.asks("PermissionRequest AskUserQuestion");
    let prompt = board.has_prompt("Keep the old URL?");
    assert_eq!(
        (&prompt["kind"], &prompt["answerable"]),
        (&json!("question"), &json!(true))
    );
    assert_eq!(
        prompt["questions"][1]["options"],
        json!(["Postgres", "SQLite"])
    );
    assert_eq!(prompt["questions"][1]["multiple"], true);
    assert_eq!(prompt["agent"], board.has_agent(&billing, "waiting")["id"]);
    assert!(
        board
            .has_row("waiting")
            .starts_with("Claude asks: Keep the old URL?")
    );
    repo.run(["--once", "--line"]).says("1 waiting");
    repo.run(["--once"])
        .says(prompt["id"].as_str().unwrap())
        .says("- SQLite");

    board
        .reply(&prompt, &["--answer", "Keep"])
        .refuses(2, "2 questions");
    board.reply(&prompt, &["--allow"]).refuses(2, "2 questions");
    board
        .reply(&prompt, &["--answer", "Keep", "--answer", " "])
        .refuses(2, "empty");
    let until = "Until 4.0 — then:\n  drop it";
    board
        .reply(
            &prompt,
            &["--answer", until, "--answer", "Postgres, SQLite"],
        )
        .succeeds();
    let given = decision(hook);
    assert_eq!(given["behavior"], "allow");
    assert_eq!(
        given["updatedInput"]["answers"],
        json!({"Keep the old URL?": until, "Which databases?": "Postgres, SQLite"})
    );
    assert_eq!(given["updatedInput"]["questions"][0]["header"], "URL");

    board.has_agent(&billing, "working");
    board
        .reply(&prompt, &["--answer", "Drop", "--answer", "None"])
        .refuses(12, "nothing was sent");
    billing
        .run(["history"])
        .says("answered Claude: Which databases? — Postgres, SQLite");
}

#[test]
fn a_permission_or_a_plan_is_shown_whole_and_only_its_tool_is_kept() {
    let (repo, billing, mut board) = shop();
    let claude = StandIn::start("claude", &billing);
    let mut event = claude.event("PermissionRequest Bash");
    event["tool_input"]["command"] = json!("echo s3cret\n\u{1b}[2Krm -rf data");
    event["tool_input"]["dangerouslyDisableSandbox"] = json!(true);
    let hook = waiting(&mut claude.hook(), &event);
    let prompt = board.has_prompt("rm -rf data\n\ndangerouslyDisableSandbox: true");
    repo.run(["--once"])
        .says("rm -rf data")
        .never_says("\u{1b}");
    board
        .reply(&prompt, &["--answer", "yes"])
        .refuses(2, "--allow");
    board
        .reply(&prompt, &["--deny", "--answer", "Not the data"])
        .succeeds();
    assert_eq!(
        decision(hook),
        json!({"behavior": "deny", "message": "Not the data"})
    );

    let hook = claude.asks("PermissionRequest Write");
    let prompt = board.has_prompt("notes.txt\n+hello\n+world");
    board.reply(&prompt, &["--allow"]).succeeds();
    assert_eq!(decision(hook), json!({"behavior": "allow"}));

    let mut event = claude.event("PermissionRequest ExitPlanMode");
    event["tool_input"] = json!({"plan": "1. Redirect it.\n"});
    let hook = waiting(&mut claude.hook(), &event);
    let prompt = board.has_prompt("1. Redirect it.");
    assert_eq!(prompt["kind"], "plan");
    board.reply(&prompt, &["--allow"]).succeeds();
    assert_eq!(decision(hook)["updatedInput"], event["tool_input"]);

    billing
        .run(["history"])
        .says("denied Bash for Claude")
        .says("allowed Write for Claude");
    billing
        .run(["history", "--json"])
        .never_says("s3cret")
        .never_says("hello");
    assert!(!kept(&repo).contains("s3cret"));
}

#[test]
fn of_many_replies_at_once_exactly_one_is_taken() {
    let (_repo, billing, mut board) = shop();
    let claude = StandIn::start("claude", &billing);
    let hook = claude.asks("PermissionRequest Bash");
    let id = board.has_prompt(COMMAND)["id"].as_str().unwrap().to_owned();
    let replies = ["a", "b", "c", "d"].map(|reason| {
        let mut reply = billing.command(["reply", &id, "--deny", "--answer", reason]);
        (
            reason,
            Running::of(
                reply
                    .env("DONEDECK_PERSON", "ann")
                    .stdout(std::process::Stdio::piped()),
            ),
        )
    });
    let taken = decision(hook)["message"].take();
    for (reason, reply) in replies {
        reply.exits(if taken == reason { 0 } else { 12 });
    }
}

#[test]
fn an_answer_in_the_terminal_clears_the_prompt_and_a_late_reply_does_nothing() {
    let (repo, billing, mut board) = shop();
    let mut claude = StandIn::start("claude", &billing);
    // The end of the tool call tells, and so does that of another not.
    let hook = claude.asks("PermissionRequest AskUserQuestion");
    board.has_prompt("Keep the old URL?");
    claude.does("PostToolUse Bash");
    assert_eq!(repo.json()["prompts"][0]["kind"], "question");
    claude.does("PostToolUse AskUserQuestion");
    assert_eq!(hook.exits(0), ["{}"]);
    board.has_agent(&billing, "working");

    // While a slow command runs, only Claude's own file tells.
    claude.shows_status("waiting");
    let hook = claude.asks("PermissionRequest Bash");
    let prompt = board.has_prompt(COMMAND);
    claude.shows_status("busy");
    board
        .reply(&prompt, &["--deny"])
        .refuses(12, "nothing was sent");
    board.has_agent(&billing, "working");
    assert_eq!(hook.exits(0), ["{}"]);
    claude.does("Notification permission_prompt");
    assert_eq!(repo.json()["prompts"], json!([]));

    // Esc in the middle of that command.
    claude.shows_status("idle");
    board.has_agent(&billing, "idle");
    claude.does("PostToolUse Bash");
    assert_eq!(repo.json()["agents"][0]["state"], "idle");
}

#[test]
fn esc_and_the_hooks_timeout_grant_nothing() {
    let (repo, billing, mut board) = shop();
    let claude = StandIn::start("claude", &billing);
    let hook = claude.asks("PermissionRequest Bash");
    board.has_prompt(COMMAND);
    hook.signal(Signal::TERM);
    assert_eq!(hook.exits(0), ["{}"]);
    board.has_agent(&billing, "idle");
    assert!(!kept(&repo).contains("print"));

    // After the timeout, the dialog is still there.
    claude.shows_status("waiting");
    let hook = claude.asks("PermissionRequest Bash");
    let prompt = board.has_prompt(COMMAND);
    hook.signal(Signal::TERM);
    assert_eq!(hook.exits(0), ["{}"]);
    board.until("it is left to the terminal", |it| {
        it["prompts"][0]["answerable"] == false
    });
    board
        .reply(&prompt, &["--allow"])
        .refuses(15, "its own terminal");
    claude.shows_status("idle");
    board.has_agent(&billing, "idle");
}

#[test]
fn a_killed_agent_leaves_with_its_prompt_its_hook_and_its_texts() {
    let (repo, billing, mut board) = shop();
    let mut claude = StandIn::start("claude", &billing);
    let hook = claude.asks("PermissionRequest Bash");
    let prompt = board.has_prompt(COMMAND);
    board.watch.falls_asleep();
    claude.is_killed();
    board.has_no_agent();
    assert_eq!(hook.exits(0), ["{}"]);
    board.reply(&prompt, &["--allow"]).exits(12);
    eventually("its record is gone", || {
        kept(&repo).is_empty().then_some(())
    });
}

#[test]
fn a_hidden_dialog_is_not_held_while_no_cockpit_is_open() {
    let (repo, billing, mut board) = shop();
    let mut claude = StandIn::start("claude", &billing);
    claude.place = repo.clone();
    assert_eq!(
        claude.asks("PermissionRequest Bash subagent").exits(0),
        ["{}"]
    );
    let prompt = board.has_prompt(COMMAND);
    assert_eq!(prompt["answerable"], false);
    // The subagent works in a checkout of its own, and takes its agent nowhere.
    assert_eq!(prompt["checkout"], json!(repo.root()));
    board.has_agent(&billing, "waiting");
    claude.place = billing.clone();
    claude.does("Stop subagent");
    assert_eq!(repo.json()["prompts"][0]["id"], prompt["id"]);
    claude.does("SubagentStop");
    board.has_agent(&billing, "working");

    let event = claude.event("PermissionRequest Bash");
    let unattended = waiting(
        claude.hook().env("CLAUDE_CODE_SESSION_ATTENDED", "0"),
        &event,
    );
    assert_eq!(unattended.exits(0), ["{}"]);
    assert_eq!(repo.json()["prompts"], json!([]));
}

#[test]
fn only_a_person_replies_and_only_a_person_sees_the_texts() {
    let (repo, billing, mut board) = shop();
    let mut other = StandIn::start("gemini", &repo);
    other.does("AfterAgent");
    let claude = StandIn::start("claude", &repo);
    let hook = claude.asks("PermissionRequest Bash");
    let prompt = board.has_prompt(COMMAND);
    let id = prompt["id"].as_str().unwrap();

    billing
        .run(["reply", id, "--allow"])
        .refuses(15, "a script");
    billing.run(["tell", "Go on"]).refuses(15, "a script");
    for variable in ["CLAUDECODE", "AI_AGENT", "CODEX_THREAD_ID", "GEMINI_CLI"] {
        let mut reply = billing.command(["reply", id, "--allow"]);
        Ran::of(reply.env(variable, "1").env("DONEDECK_PERSON", "ann")).refuses(15, "an agent");
    }
    // Nothing that is written as a file is a reply, wherever it lies.
    let allow = json!([id, "allow"]).to_string();
    repo.write(format!(".ai/local/state/donedeck/{id}.json"), &allow);
    repo.write(format!(".local/state/donedeck/agents/{id}.reply"), &allow);

    let for_programs = [
        repo.run(["check", "--json"]).json(),
        Session::begin(&repo)
            .call("completion", json!({}))
            .fields()
            .clone(),
        Served::start(&repo).document(),
    ];
    for document in for_programs {
        assert_eq!(document["prompts"][0]["id"], id);
        assert_eq!(document["prompts"][0].get("text"), None);
        assert!(
            !document.to_string().contains("print(") && !document.to_string().contains("rename")
        );
    }
    let files = fs::read_dir(roster(&repo))
        .unwrap()
        .map(|it| it.unwrap().path());
    for path in files.chain([roster(&repo)]) {
        assert_eq!(
            path.metadata().unwrap().permissions().mode() & 0o077,
            0,
            "{path:?}"
        );
    }

    board.reply(&prompt, &["--deny"]).succeeds();
    assert_eq!(decision(hook)["behavior"], "deny");
}

#[test]
fn hook_and_person_meet_although_their_environments_differ_and_the_home_is_deep() {
    let repo = Repo::new();
    let home = repo.beside(&"deep/".repeat(if cfg!(target_os = "linux") { 30 } else { 1 }));
    fs::create_dir_all(&home).unwrap();
    let claude = StandIn::start("claude", &repo);
    let mut hook = claude.hook();
    hook.env("HOME", &home)
        .env("XDG_STATE_HOME", repo.beside("a"))
        .env("TMPDIR", repo.beside("b"));
    let hook = waiting(&mut hook, &claude.event("PermissionRequest Bash"));
    let as_person = |args: &[&str]| {
        Ran::of(
            repo.command(args)
                .env("HOME", &home)
                .env("DONEDECK_PERSON", "ann"),
        )
    };
    let id = eventually("it asks", || {
        as_person(&["--json"]).json()["prompts"][0]["id"]
            .as_str()
            .map(String::from)
    });
    as_person(&["reply", &id, "--allow"]).succeeds();
    assert_eq!(decision(hook)["behavior"], "allow");
}

#[test]
fn a_stop_is_blocked_for_a_failure_but_not_while_background_tasks_run() {
    let repo = indebted();
    let (mut board, mut claude) = (Board::of(&repo), StandIn::start("claude", &repo));
    assert_eq!(claude.does("Stop subagent"), json!({}));
    assert_eq!(claude.does("Stop shell"), json!({}));
    assert_eq!(claude.does("Stop")["decision"], "block");
    board.has_agent(&repo, "working");
    assert_eq!(claude.does("Stop"), json!({}));
    board.hears(LAST_MESSAGE);
}

#[test]
fn our_harmless_tools_need_no_permission_and_calls_go_where_the_agent_is() {
    let (repo, billing, _board) = shop();
    let mut claude = StandIn::start("claude", &repo);
    let mut answer_to = |recorded: &str, tool: &str| {
        let mut event = claude.event(recorded);
        event["cwd"] = json!(billing.root());
        (event["tool_name"], event["tool_input"]) = (json!(tool), json!({}));
        claude.sends(&event)["hookSpecificOutput"].take()
    };
    let ours = |tool| format!("mcp__plugin_donedeck_donedeck__{tool}");
    assert_eq!(
        answer_to("PreToolUse Bash", &ours("ask"))["permissionDecision"],
        "allow"
    );
    for tool in [&ours("finish"), "mcp__donedeck__ask", "Bash"] {
        assert_eq!(
            answer_to("PreToolUse Bash", tool)["permissionDecision"],
            Value::Null
        );
    }
    let of_subagent = answer_to("PreToolUse Bash subagent", &ours("start"));
    assert_eq!(
        of_subagent["updatedInput"],
        json!({"checkout": billing.root()})
    );

    // Here the test itself is the agent, as it is what starts the server.
    let mut session = Session::begin(&repo);
    let moved =
        json!({"hook_event_name": "PreToolUse", "session_id": "own", "cwd": billing.root()});
    repo.pipe(moved.to_string(), ["hook", "claude"]).succeeds();
    assert_eq!(
        session.call("completion", json!({})).fields()["branch"],
        "billing"
    );
    assert_eq!(
        session
            .call("completion", json!({"checkout": "."}))
            .fields()["branch"],
        "main"
    );
    let mut outside = Session::begin(&repo.at(repo.beside("home")));
    assert_eq!(
        outside.call("completion", json!({})).fields()["branch"],
        "billing"
    );
}
