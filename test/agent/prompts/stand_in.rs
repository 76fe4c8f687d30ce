//! A stand-in for an agent: a process that runs our hook on events recorded from the real one.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::agent::Running;
use crate::support::{BINARY, Repo};

static SESSIONS: AtomicUsize = AtomicUsize::new(0);

pub struct StandIn {
    kind: &'static str,
    /// Where it works now.
    pub place: Repo,
    pub session: String,
    /// A shell that reads commands, so that each hook is its child.
    shell: Child,
    said: BufReader<ChildStdout>,
}

impl StandIn {
    /// `kind` is `claude`, `codex` or `gemini`.
    pub fn start(kind: &'static str, place: &Repo) -> Self {
        Self::start_with(kind, place, &[])
    }

    pub fn start_with(kind: &'static str, place: &Repo, variables: &[(&str, &str)]) -> Self {
        let mut shell = place.program("sh");
        shell
            .envs(variables.iter().copied())
            .env("DONEDECK", BINARY);
        let mut shell = shell
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut agent = Self {
            kind,
            place: place.clone(),
            session: format!("session-{}", SESSIONS.fetch_add(1, Ordering::Relaxed)),
            said: BufReader::new(shell.stdout.take().unwrap()),
            shell,
        };
        agent.does("SessionStart");
        agent
    }

    /// The recorded event of this name, moved to this session and this checkout.
    pub fn event(&self, name: &str) -> Value {
        let recorded = match self.kind {
            "claude" => include_str!("recorded/claude.json"),
            "codex" => include_str!("recorded/codex.json"),
            _ => include_str!("recorded/gemini.json"),
        };
        let mut event = serde_json::from_str::<Value>(recorded).unwrap()[name].take();
        assert!(event.is_object(), "no {name} of {} is recorded", self.kind);
        if let Some(params) = event.get_mut("params") {
            params["threadId"] = json!(self.session);
        } else {
            event["session_id"] = json!(self.session);
            event["cwd"] = json!(self.place.root());
            event["transcript_path"] = json!(self.place.beside(&format!("home/{}", self.session)));
        }
        event
    }

    /// Runs the hook on a recorded event, and gives its answer.
    #[track_caller]
    pub fn does(&mut self, name: &str) -> Value {
        self.sends(&self.event(name))
    }

    #[track_caller]
    pub fn sends(&mut self, event: &Value) -> Value {
        let answer = self.runs(&format!("hook {}", self.kind), &event.to_string());
        serde_json::from_str(&answer).unwrap_or_else(|error| panic!("{error} in: {answer}"))
    }

    /// Runs donedeck as its child on this input, and gives the first line of its output.
    pub fn runs(&mut self, arguments: &str, input: &str) -> String {
        let file = self.place.beside(&format!("{}.input", self.session));
        fs::write(&file, input).unwrap();
        let line = format!(
            "\"$DONEDECK\" {arguments} < '{}' || echo failed\n",
            file.display()
        );
        self.shell
            .stdin
            .as_mut()
            .unwrap()
            .write_all(line.as_bytes())
            .unwrap();
        let mut answer = String::new();
        self.said.read_line(&mut answer).unwrap();
        answer
    }

    /// Claude's hook, for an event at which it waits.
    pub fn hook(&self) -> Command {
        let mut hook = self.place.command(["hook", "claude"]);
        hook.env("CLAUDE_PID", self.shell.id().to_string())
            .stdout(Stdio::piped());
        hook
    }

    pub fn asks(&self, name: &str) -> Running {
        waiting(&mut self.hook(), &self.event(name))
    }

    /// Writes Claude's file of its state, as Claude does when a key is pressed in its terminal.
    pub fn shows_status(&self, status: &str) {
        // The file has whole milliseconds, and has to be later than the last event.
        std::thread::sleep(std::time::Duration::from_millis(2));
        let now = chrono::Utc::now().timestamp_millis();
        let file = format!("home/.claude/sessions/{}.json", self.shell.id());
        let session = json!({"pid": self.shell.id(), "status": status, "statusUpdatedAt": now});
        self.place
            .write(self.place.beside(&file), session.to_string());
    }

    /// Its parent does not wait for it, as a busy one would not.
    pub fn is_killed(&mut self) {
        self.shell.kill().unwrap();
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        self.shell.kill().ok();
        self.shell.wait().ok();
    }
}

pub fn waiting(hook: &mut Command, event: &Value) -> Running {
    let mut hook = Running::of(hook);
    hook.send(event);
    hook.close_stdin();
    hook
}
