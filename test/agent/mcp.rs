//! The MCP server.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::{env, fs};

use rustix::process::{Pid, test_kill_process};
use serde_json::{Value, json};

use super::{Running, Session, ask, resolve};
use crate::support::{Ran, Repo, eventually};

fn completed(verify_command: &str) -> Value {
    json!({ "outcome": "completed", "verify_command": verify_command })
}

/// Begins a finish whose verify command never ends. Gives the call, and that command's process.
fn finish_for_ever(repo: &Repo, session: &mut Session) -> (u64, Pid) {
    let call = session.send_call("finish", completed("echo $$ > ../pid; exec sleep 600"));
    (
        call,
        eventually("it runs", || {
            Pid::from_raw(
                fs::read_to_string(repo.beside("pid"))
                    .ok()?
                    .trim()
                    .parse()
                    .ok()?,
            )
        }),
    )
}

#[test]
fn the_python_client_asks_is_refused_gets_its_answer_and_finishes() {
    const VARIABLE: &str = "DONEDECK_TEST_PYTHON";
    let Some(python) = env::var_os(VARIABLE) else {
        return crate::support::left_out(&format!(
            "the test with a real MCP client; set {VARIABLE} to a python that has `mcp`"
        ));
    };
    // The handshake of the older protocol versions, then whatever the client prefers.
    for mode in ["legacy", "auto"] {
        let repo = Repo::new();
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/test/agent/client.py");
        Ran::of(
            repo.program(&python)
                .args([script, env!("CARGO_BIN_EXE_donedeck"), mode]),
        )
        .succeeds();
        assert_eq!(repo.json()["task"]["outcome"], "completed");
    }
}

#[test]
fn an_agent_is_told_how_to_work_and_can_neither_resolve_nor_clean() {
    let repo = Repo::new();
    let mut session = Session::begin(&repo);
    assert_eq!(session.greeting["serverInfo"]["name"], "donedeck");
    let id = session.request("tools/list", json!({}));
    let listing = session.response(id);
    let mut names = Vec::new();
    for tool in listing["result"]["tools"].as_array().unwrap() {
        let (name, schema) = (tool["name"].as_str().unwrap(), &tool["inputSchema"]);
        assert!(
            session.greeting["instructions"]
                .as_str()
                .unwrap()
                .contains(&format!("`{name}`"))
        );
        assert!(
            tool["description"].is_string()
                && schema["properties"]["checkout"]["description"].is_string(),
            "{tool}"
        );
        assert!(!schema["required"].to_string().contains("checkout"));
        names.push(name);
    }
    names.sort_unstable();
    assert_eq!(
        names,
        [
            "ask",
            "await_answer",
            "completion",
            "finish",
            "handover",
            "start"
        ]
    );
    assert!(!repo.path(".ai").exists());
}

#[test]
fn a_question_keeps_its_lines_and_options_and_is_an_agent_s() {
    let repo = Repo::new();
    let mut session = Session::begin(&repo);
    let (question, options) = ("This — or that?\nBoth work.", ["this", "that"]);
    let asked = session.call("ask", json!({ "question": question, "options": options }));
    let listed = &repo.run(["question", "list", "--json"]).json()["questions"][0];
    assert_eq!(listed["text"], question);
    assert_eq!(listed["asked_by"], json!({ "kind": "agent" }));
    assert_eq!(repo.json()["open_questions"][0]["options"], json!(options));

    let answer = "That — for now.\n\nAsk again in May.";
    repo.run(["question", "resolve", "1", "--answer", answer])
        .succeeds();
    let awaited = session.call("await_answer", json!({ "question": asked.text() }));
    assert_eq!(awaited.text(), answer);
}

#[test]
fn an_agent_asks_is_refused_gets_its_answer_and_finishes() {
    let repo = Repo::new();
    let mut session = Session::begin(&repo);
    let started = session.call(
        "start",
        json!({ "title": "fix the callback", "scope": ["./lib/"] }),
    );
    assert_eq!(started.fields()["scope"], json!(["lib"]));
    let id = session
        .call("ask", json!({ "question": "Keep the old URL?" }))
        .text()
        .to_owned();
    assert_eq!(repo.json()["open_questions"][0]["id"], id);

    let refusal = session.call("finish", completed("test -f README.md"));
    assert_eq!(refusal.fields()["status"], "refused");
    assert_eq!(
        refusal.fields()["unmet"][0]["evidence"],
        "1 open: Keep the old URL?"
    );
    assert_eq!(
        session
            .call(
                "await_answer",
                json!({ "question": "old URL", "timeout_seconds": 0 })
            )
            .text(),
        "pending"
    );

    let waiting = session.send_call("await_answer", json!({ "question": id }));
    assert_eq!(
        session.call("completion", json!({})).fields()["blocking"],
        json!(["blockers"])
    );
    resolve(&repo, &id, "pending");
    let answer = session.reply(waiting);
    assert_eq!(
        (answer.text(), &answer.fields()["status"]),
        ("pending", &json!("answered"))
    );

    let arguments = json!({ "outcome": "completed", "verify_command": "test -f README.md", "note": "Kept it." });
    assert_eq!(
        session.call("finish", arguments).fields()["status"],
        "finished"
    );
    let task = started.fields()["task"].as_str().unwrap();
    assert!(
        repo.read(format!(".ai/local/state/completed/{task}.md"))
            .contains("Kept it.")
    );
    session.server.close_stdin();
    assert_eq!(session.server.exits(0), [""; 0]);
}

#[test]
fn a_refusal_carries_the_end_of_the_output_that_failed() {
    let repo = Repo::new();
    let rules = "require = ['documented']\n[[check]]\nid = 'documented'\nquestion = 'Do the docs build?'\nrun = 'seq 9000'";
    repo.write(".ai/repo/donedeck.toml", rules)
        .commit("Add the rules");
    repo.run(["start", "fix the callback"]).succeeds();
    let mut session = Session::begin(&repo);
    // `cat` would swallow the protocol if it had the server's stdin.
    let refusal = session.call(
        "finish",
        completed("cat; seq 50000; echo 'expected 2, got 3' >&2; exit 4"),
    );

    let (fields, runs) = (refusal.fields(), &refusal.fields()["runs"]);
    assert_eq!(
        (
            &fields["status"],
            &fields["unmet"][0]["id"],
            &runs[0]["exit"]
        ),
        (&json!("refused"), &json!("tested"), &json!(4))
    );
    let output = runs[0]["output"].as_str().unwrap();
    assert!(
        output.ends_with("50000\nexpected 2, got 3") && output.contains("earlier lines left out"),
        "{output}"
    );
    assert!(output.len() < 9000);
    assert_eq!(
        (&runs[1]["id"], &runs[1]["output"]),
        (&json!("documented"), &Value::Null)
    );
}

#[test]
fn majordomus_s_refusal_is_passed_on() {
    let repo = Repo::with_task("fix the callback");
    let stand_in = repo.beside("bin/majordomus");
    repo.write(".ai/manifest.yaml", "")
        .write(&stand_in, "#!/bin/sh\necho 'FAIL checkpoints'; exit 10\n");
    fs::set_permissions(&stand_in, fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!(
        "{}:{}",
        repo.beside("bin").display(),
        env::var("PATH").unwrap()
    );
    let mut session = Session::with(Running::of(
        repo.command(["mcp"])
            .env("PATH", path)
            .stdout(Stdio::piped()),
    ));
    let expected = json!({ "status": "refused", "by": "majordomus", "exit": 10, "output": "FAIL checkpoints" });
    assert_eq!(
        *session
            .call("finish", completed("test -s README.md"))
            .fields(),
        expected
    );
}

#[test]
fn a_handover_reaches_the_next_start() {
    let repo = Repo::with_task("fix the callback");
    let id = ask(&repo, "Keep the old URL?");
    let mut session = Session::begin(&repo);
    let handed = session.call(
        "handover",
        json!({ "note": "The tests are left.", "close": true }),
    );
    assert_eq!(repo.json()["task"]["outcome"], "handed_over");
    let started = session.call("start", json!({ "title": "go on" }));
    assert_eq!(started.fields()["open_questions"][0]["id"], id);
    assert_eq!(started.fields()["latest_handover"], handed.fields()["path"]);
    assert!(
        repo.read(handed.fields()["path"].as_str().unwrap())
            .contains("The tests are left.")
    );
}

#[test]
fn a_checkout_is_any_of_this_repository_and_no_other() {
    let (repo, stranger) = (Repo::new(), Repo::new());
    let billing = repo.worktree("billing");
    let mut session = Session::begin(&repo);
    session
        .call(
            "start",
            json!({ "title": "bill by seat", "checkout": billing.root() }),
        )
        .fields();
    let id = session
        .call(
            "ask",
            json!({ "question": "Per month?", "checkout": "../billing" }),
        )
        .text()
        .to_owned();
    assert_eq!(
        billing.json()["open_questions"][0]["task"],
        billing.json()["task"]["id"]
    );

    repo.git(["init", "--quiet", "vendored"]);
    for (path, cause) in [
        (stranger.root().to_owned(), "another repository"),
        (repo.path("vendored"), "another repository"),
        (repo.beside("home"), "not a git repository"),
        (repo.beside("nowhere"), "cannot enter"),
    ] {
        session
            .call("ask", json!({ "question": "Here?", "checkout": path }))
            .fails(cause);
        session
            .call("await_answer", json!({ "question": id, "checkout": path }))
            .fails(cause);
        assert!(!path.join(".ai").exists());
    }
    assert!(!repo.path(".ai").exists());

    repo.git(["worktree", "remove", "../billing"]);
    resolve(&repo, &id, "Yes");
    assert_eq!(
        session
            .call(
                "await_answer",
                json!({ "question": id, "checkout": "../billing" })
            )
            .text(),
        "Yes"
    );
}

#[test]
fn a_bad_call_is_an_error_and_the_session_goes_on() {
    let repo = Repo::new();
    let mut session = Session::begin(&repo);
    session
        .call("finish", json!({ "outcome": "partial" }))
        .fails("no task is active\nhint: ");
    session
        .call("finish", json!({ "outcome": "done" }))
        .fails("completed, partial");
    session
        .call(
            "ask",
            json!({ "question": "This — or that?", "options": [" "] }),
        )
        .fails("the option is blank");
    session
        .call("ask", json!({ "question": "x".repeat(1 << 20) }))
        .fails("16 KiB");
    session
        .call("ask", json!({ "question": "Here?", "cwd": "../billing" }))
        .fails("unknown field `cwd`");
    session
        .call("await_answer", json!({ "question": "q-000000" }))
        .fails("no question matches");
    session.server.send("not json");
    assert_eq!(
        session.call("completion", json!({})).fields()["open_questions"],
        json!([])
    );
}

#[test]
fn a_slow_finish_holds_up_nothing_and_ends_when_it_is_cancelled() {
    let repo = Repo::with_task("fix the callback");
    let mut session = Session::begin(&repo);
    let (call, verify) = finish_for_ever(&repo, &mut session);
    assert!(
        session
            .call("ask", json!({ "question": "Keep the old URL?" }))
            .text()
            .starts_with("q-")
    );

    session.notify("notifications/cancelled", json!({ "requestId": call }));
    eventually("the verify command is gone", || {
        test_kill_process(verify).err()
    });
    assert_eq!(
        session.call("completion", json!({})).fields()["task"]["outcome"],
        "active"
    );
    assert_eq!(repo.done("tested")["evidence"], "not run yet");
}

#[test]
fn closing_stdin_ends_a_verify_and_a_wait() {
    let repo = Repo::with_task("fix the callback");
    let mut session = Session::begin(&repo);
    let (finishing, verify) = finish_for_ever(&repo, &mut session);
    let waiting = session.send_call(
        "await_answer",
        json!({ "question": ask(&repo, "Keep the old URL?") }),
    );
    session.server.close_stdin();

    assert_eq!(session.reply(waiting).text(), "pending");
    session.reply(finishing).fails("was stopped");
    session.server.exits(0);
    assert!(test_kill_process(verify).is_err());
}

#[test]
fn a_server_needs_a_repository_and_no_client() {
    let repo = Repo::new();
    repo.at(repo.beside("home"))
        .run(["mcp"])
        .refuses(2, "not a git repository");
    assert_eq!(repo.run(["mcp"]).succeeds().stdout, "");
}
