//! Codex, with a stand-in for its daemon.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::symlink;
use std::os::unix::net::{UnixListener, UnixStream};
use std::time::Duration;
use std::{fs, thread};

use serde_json::{Value, json};
use tungstenite::protocol::Role;
use tungstenite::{Message, WebSocket};

use super::{COMMAND, LAST_MESSAGE, StandIn, shop, tell};
use crate::support::{Repo, eventually};

struct Daemon(UnixListener);

struct Client(WebSocket<UnixStream>);

impl Daemon {
    fn start(repo: &Repo) -> Self {
        let (socket, folder) = (
            repo.beside("daemon"),
            repo.beside("home/.codex/app-server-control"),
        );
        fs::create_dir_all(&folder).unwrap();
        symlink(&socket, folder.join("app-server-control.sock")).unwrap();
        let listener = UnixListener::bind(socket).unwrap();
        listener.set_nonblocking(true).unwrap();
        Self(listener)
    }

    /// Greets the next client, and tells it that this thread is loaded.
    fn admits(&self, thread: &str) -> Client {
        let (mut stream, _) = eventually("a client joins", || self.0.accept().ok());
        stream.set_nonblocking(false).unwrap();
        stream
            .set_read_timeout(Some(Duration::from_secs(60)))
            .unwrap();
        let mut head = BufReader::new(&stream).lines();
        while !head.next().unwrap().unwrap().is_empty() {}
        stream
            .write_all(b"HTTP/1.1 101 Switching Protocols\r\n\r\n")
            .unwrap();
        let mut client = Client(WebSocket::from_raw_socket(stream, Role::Server, None));
        client.calls("initialize", json!({}));
        assert_eq!(client.says()["method"], "initialized");
        client.calls("thread/loaded/list", json!({"data": [thread]}));
        client
    }

    fn admits_relay(&self, codex: &StandIn) -> Client {
        let mut relay = self.admits(&codex.session);
        assert_eq!(
            relay.calls("thread/resume", json!({}))["threadId"],
            codex.session
        );
        relay
    }
}

impl Client {
    fn says(&mut self) -> Value {
        serde_json::from_str(self.0.read().unwrap().to_text().unwrap()).unwrap()
    }

    fn hears(&mut self, message: &Value) {
        self.0.send(Message::text(message.to_string())).unwrap();
    }

    /// Expects a call, answers it, and gives its parameters.
    #[track_caller]
    fn calls(&mut self, method: &str, result: Value) -> Value {
        let mut call = self.says();
        assert_eq!(call["method"], method);
        self.hears(&json!({"id": call["id"], "result": result}));
        call["params"].take()
    }

    fn leaves(mut self) {
        assert!(
            self.0
                .read()
                .is_err_and(|error| !error.to_string().contains("temporarily"))
        );
    }
}

#[test]
fn without_the_daemon_prompts_are_shown_and_left_to_the_terminal() {
    let (_repo, billing, mut board) = shop();
    let mut codex = StandIn::start("codex", &billing);
    for (asks, text, ends) in [
        ("PermissionRequest Bash", COMMAND, "PostToolUse Bash"),
        (
            "PreToolUse request_user_input",
            "Keep the old URL?",
            "PostToolUse request_user_input",
        ),
    ] {
        assert_eq!(codex.does(asks), json!({}));
        let prompt = board.has_prompt(text);
        assert_eq!(prompt["answerable"], false);
        board
            .reply(&prompt, &["--allow"])
            .refuses(15, "its own terminal");
        codex.does(ends);
        board.has_agent(&billing, "working");
    }
    codex.does("PermissionRequest Bash");
    board.has_prompt(COMMAND);
    codex.does("Interrupt");
    board.has_agent(&billing, "idle");
    assert_eq!(codex.does("Stop"), json!({}));
    board.hears(LAST_MESSAGE);
    codex.is_killed();
    board.has_no_agent();
}

#[test]
fn requests_are_answered_through_the_daemon_and_the_first_answer_wins() {
    let (repo, billing, mut board) = shop();
    let daemon = Daemon::start(&repo);
    let mut codex = StandIn::start("codex", &billing);
    codex.does("PermissionRequest Bash");
    let mut relay = daemon.admits_relay(&codex);
    // Codex's own reviewer may still decide it.
    assert_eq!(repo.json()["prompts"], json!([]));

    let mut request = codex.event("item/commandExecution/requestApproval");
    relay.hears(&request);
    let prompt = board.has_prompt(COMMAND);
    board.reply(&prompt, &["--allow"]).succeeds();
    assert_eq!(
        relay.says(),
        json!({"id": request["id"], "result": {"decision": "accept"}})
    );
    board.has_no_prompt();

    request["id"] = json!(7);
    relay.hears(&request);
    let prompt = board.has_prompt(COMMAND);
    let mut resolved = codex.event("serverRequest/resolved");
    resolved["params"]["requestId"] = json!(7);
    relay.hears(&resolved);
    board
        .reply(&prompt, &["--allow"])
        .refuses(12, "nothing was sent");
    board.has_agent(&billing, "working");

    let questions = codex.event("PreToolUse request_user_input")["tool_input"]["questions"].take();
    let params = json!({"threadId": codex.session, "questions": questions});
    relay.hears(&json!({"method": "item/tool/requestUserInput", "id": 8, "params": params}));
    let prompt = board.has_prompt("Keep the old URL?");
    board.reply(&prompt, &["--answer", "Until 4.0"]).succeeds();
    assert_eq!(
        relay.says()["result"],
        json!({"answers": {"url": {"answers": ["Until 4.0"]}}})
    );

    codex.does("Stop");
    relay.leaves();
}

#[test]
fn a_change_is_answerable_only_where_it_is_certain_which_one_is_meant() {
    let (repo, billing, mut board) = shop();
    let daemon = Daemon::start(&repo);
    let mut codex = StandIn::start("codex", &billing);
    let patch = |codex: &mut StandIn, text: &str| {
        let mut event = codex.event("PermissionRequest Bash");
        (event["tool_name"], event["tool_input"]) =
            (json!("apply_patch"), json!({"command": text}));
        codex.sends(&event);
    };
    patch(&mut codex, "+hello");
    let mut relay = daemon.admits_relay(&codex);
    let request = codex.event("item/fileChange/requestApproval");
    relay.hears(&request);
    let prompt = board.has_prompt("+hello");
    thread::scope(|scope| {
        let daemon_side = scope.spawn(|| (relay.calls("turn/steer", json!({})), relay.says()));
        board
            .reply(&prompt, &["--deny", "--answer", "Not there"])
            .succeeds();
        let (steering, response) = daemon_side.join().unwrap();
        assert_eq!(steering["input"][0]["text"], "Not there");
        assert_eq!(response["result"]["decision"], "decline");
    });

    patch(&mut codex, "+harmless");
    patch(&mut codex, "+harmful");
    relay.hears(&request);
    assert_eq!(board.has_prompt("Changes to files")["answerable"], false);
}

#[test]
fn a_daemon_that_does_not_run_the_thread_or_goes_away_leaves_the_prompt_to_the_terminal() {
    let (repo, billing, mut board) = shop();
    let daemon = Daemon::start(&repo);
    let mut codex = StandIn::start("codex", &billing);
    codex.does("PermissionRequest Bash");
    daemon.admits("another thread").leaves();
    assert_eq!(board.has_prompt(COMMAND)["answerable"], false);

    codex.does("PermissionRequest Bash");
    let mut relay = daemon.admits_relay(&codex);
    relay.hears(&codex.event("item/commandExecution/requestApproval"));
    board.until("it is answerable", |it| {
        it["prompts"][0]["answerable"] == true
    });
    drop(relay);
    board.until("it no longer is", |it| {
        it["prompts"][0]["answerable"] == false
    });
    codex.does("PostToolUse Bash");
    board.has_no_prompt();
}

#[test]
fn a_message_goes_into_codexs_own_queue_and_is_not_given_twice() {
    let (repo, billing, mut board) = shop();
    let daemon = Daemon::start(&repo);
    let mut codex = StandIn::start("codex", &billing);
    thread::scope(|scope| {
        scope.spawn(|| {
            tell(&billing, "Rebase first")
                .succeeds()
                .says("as its next turn")
        });
        let queued = daemon
            .admits(&codex.session)
            .calls("thread/queue/add", json!({}));
        assert_eq!(queued["input"][0]["text"], "Rebase first");
    });
    assert_eq!(codex.does("Stop"), json!({}));
    let mut turn = codex.event("UserPromptSubmit");
    turn["prompt"] = json!("Rebase first");
    assert_eq!(codex.sends(&turn), json!({}));
    board.until("it has arrived", |it| it["messages"][0]["arrived"] == true);
}
