//! Codex's prompts. A hook that waits would hide its dialog, so a process of ours joins the daemon
//! as a second client for the rest of the turn. Both are asked, and the first answer wins.
//!
//! Where the relay cannot join or dies, the prompts that the hooks recorded are shown as they are,
//! to be answered in the terminal.

use std::env;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use rustix::event::{PollFd, PollFlags, poll};
use serde_json::{Map, Value, json};

use super::describe;
use crate::error::{Doing, Error, Result};
use crate::model::{PromptKind, Reply, Request};
use crate::roster::{AgentRecord, Call, Daemon, Dialog, Process, PromptRecord, Roster};

const QUESTIONS: &str = "item/tool/requestUserInput";
const COMMAND: &str = "item/commandExecution/requestApproval";
const FILE_CHANGE: &str = "item/fileChange/requestApproval";
const MORE_ACCESS: &str = "item/permissions/requestApproval";
const FROM_MCP: &str = "mcpServer/elicitation/request";

/// Sees that the agent has a relay, if there is a daemon to join.
pub(super) fn start(agent: &mut AgentRecord) -> Result<()> {
    if agent.daemon.is_none() || agent.relay.is_some() {
        return Ok(());
    }
    let mut command = Command::new(env::current_exe().doing("find this program")?);
    command.args(["hook", "relay", &agent.id]).current_dir("/");
    // Codex waits for the hook's streams to close, and then ends the hook's process group.
    command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let child = command
        .process_group(0)
        .spawn()
        .doing("start the relay to Codex")?;
    agent.relay = Process::of(child.id());
    Ok(())
}

/// Runs until the turn of the agent with this id is over.
pub fn relay(id: &str) -> Result<()> {
    let roster = Roster::of_person()?;
    let line = roster.listen()?;
    // The lock is the starting hook's until that has recorded this process.
    let agent = roster.amend(id, |agent| agent.clone())?;
    let (Some(agent), Some(us)) = (agent, Process::current()) else {
        return Ok(());
    };
    let socket = agent
        .daemon
        .as_deref()
        .ok_or_else(|| Error::missing("no daemon runs"))?;
    let mut daemon = Daemon::running(socket, &agent.session)?;
    // This subscribes, and has the daemon repeat the requests that are pending.
    daemon.call(
        "thread/resume",
        json!({"threadId": agent.session, "excludeTurns": true}),
    )?;
    let (waker, woken) = (roster.clone(), us.clone());
    agent.process.on_exit(move || waker.wake(&woken));

    let mut relay = Relay {
        roster,
        agent,
        us,
        daemon,
        pending: Vec::new(),
    };
    loop {
        // What the daemon has said comes first, since it may be that the terminal has answered.
        let call = line.pick_up();
        while let Some(said) = relay.daemon.next_unread()? {
            relay.hear(said)?;
        }
        if let Some(call) = call {
            relay.pass_on(call)?;
            continue;
        }
        if !relay.is_needed() {
            return relay.roster.change(id, |_| {});
        }
        let mut sources = [
            PollFd::new(&relay.daemon, PollFlags::IN),
            PollFd::new(&line, PollFlags::IN),
        ];
        match poll(&mut sources, None) {
            Ok(_) | Err(rustix::io::Errno::INTR) => {}
            Err(error) => return Err(error).doing("wait for Codex"),
        }
    }
}

struct Relay {
    roster: Roster,
    /// As it was at the start.
    agent: AgentRecord,
    us: Process,
    daemon: Daemon,
    pending: Vec<Pending>,
}

/// A request of the daemon's that nobody has answered.
struct Pending {
    prompt: String,
    id: Value,
    method: String,
    params: Value,
}

impl Relay {
    fn is_needed(&self) -> bool {
        let agent = self.roster.agent(&self.agent.id);
        agent.is_some_and(|agent| agent.relay.as_ref() == Some(&self.us))
    }

    fn hear(&mut self, mut said: Value) -> Result<()> {
        let (id, params) = (said["id"].take(), said["params"].take());
        if params["threadId"] != self.agent.session {
            return Ok(());
        }
        match said["method"].as_str().unwrap_or_default() {
            "serverRequest/resolved" => self.forget(&params["requestId"]),
            method @ (QUESTIONS | COMMAND | FILE_CHANGE | MORE_ACCESS | FROM_MCP) => {
                let shown = self.roster.amend(&self.agent.id, |agent| {
                    show(agent, method, &params, &self.us)
                })?;
                let method = method.to_owned();
                self.pending.extend(shown.map(|prompt| Pending {
                    prompt,
                    id,
                    method,
                    params,
                }));
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn forget(&mut self, request_id: &Value) -> Result<()> {
        let Some(place) = self.pending.iter().position(|it| it.id == *request_id) else {
            return Ok(());
        };
        let over = self.pending.remove(place).prompt;
        self.roster.amend(&self.agent.id, |agent| {
            agent.clear_prompts(|it| it.id == over)
        })?;
        Ok(())
    }

    fn pass_on(&mut self, call: Call) -> Result<()> {
        let Some(request) = self.pending.iter().find(|it| it.prompt == call.prompt) else {
            return Ok(());
        };
        if let Reply::Deny {
            reason: Some(reason),
        } = &call.reply
        {
            // A refusal has no room for a reason, so that joins the turn as the person's words.
            let input = json!([{"type": "text", "text": reason}]);
            let (thread, turn) = (&self.agent.session, &request.params["turnId"]);
            let steering = json!({"threadId": thread, "expectedTurnId": turn, "input": input});
            if self.daemon.call("turn/steer", steering).is_err() {
                self.daemon.queue(thread, &request.prompt, reason)?;
            }
        }
        let id = request.id.clone();
        self.daemon.respond(&id, &result(request, &call.reply))?;
        self.forget(&id)?;
        call.confirm();
        Ok(())
    }
}

/// Records a request as a prompt, in place of the one that its hook expected. Gives its id.
fn show(agent: &mut AgentRecord, method: &str, params: &Value, holder: &Process) -> String {
    let fits = |it: &mut PromptRecord| {
        it.dialog == Dialog::Expected && is_for(&it.request, method, params)
    };
    let mut candidates: Vec<_> = agent.prompts.extract_if(.., fits).collect();
    // Of several, none is trusted: the person must not allow one change while shown another.
    let expected = candidates.pop().filter(|_| candidates.is_empty());
    let (request, is_answerable) =
        described(method, params, expected.as_ref().map(|it| &it.request));
    let call = expected.map(|it| it.call).unwrap_or_default();
    let mut prompt = PromptRecord::new(request, agent.place.clone(), call);
    if is_answerable && describe::is_whole(&prompt.request) {
        prompt.holder = Some(holder.clone());
    }
    agent.prompts.push(prompt.clone());
    prompt.id
}

/// Whether a hook's account may be of this request. The two share no id.
fn is_for(expected: &Request, method: &str, params: &Value) -> bool {
    match method {
        QUESTIONS => expected.kind == PromptKind::Question,
        COMMAND => expected.tool == "Bash",
        FILE_CHANGE => expected.tool == "apply_patch",
        FROM_MCP => {
            let server = params["serverName"].as_str().unwrap_or_default();
            expected
                .tool
                .starts_with(&format!("mcp__{}__", server.replace('-', "_")))
        }
        _ => expected.tool == "request_permissions",
    }
}

/// What the person is shown, and whether that is enough to answer by.
fn described(method: &str, params: &Value, expected: Option<&Request>) -> (Request, bool) {
    let permission = |tool: &str, text: &str| Request {
        reason: params["reason"].as_str().map(str::to_owned),
        ..describe::request(PromptKind::Permission, tool, text)
    };
    let with_fields = |text: &str, keys: &[&str]| {
        let present = keys.iter().filter(|key| !params[**key].is_null());
        let fields: Map<_, _> = present
            .map(|key| ((*key).to_owned(), params[*key].clone()))
            .collect();
        format!("{text}\n\n{}", describe::listed(&fields))
            .trim()
            .to_owned()
    };
    match (method, expected) {
        (QUESTIONS, _) => {
            let mut asked = params["questions"].as_array().into_iter().flatten();
            // The history would keep a secret answer.
            let is_secret = asked.any(|question| question["isSecret"] == true);
            (
                describe::questions("request_user_input", &params["questions"]),
                !is_secret,
            )
        }
        (COMMAND, _) => {
            let command = without_shell(params["command"].as_str().unwrap_or_default());
            let text = with_fields(
                &command,
                &["cwd", "additionalPermissions", "networkApprovalContext"],
            );
            (permission("Bash", &text), true)
        }
        // Only the hook is told the change.
        (FILE_CHANGE, Some(patch)) => (
            permission(&patch.tool, &with_fields(&patch.text, &["grantRoot"])),
            true,
        ),
        (FILE_CHANGE, None) => (permission("apply_patch", "Changes to files"), false),
        (MORE_ACCESS, _) => (
            permission("request_permissions", &with_fields("", &["permissions"])),
            true,
        ),
        (_, expected) => {
            let message = params["message"].as_str().unwrap_or_default();
            let fields = params["requestedSchema"]["properties"].as_object();
            let is_yes_or_no = fields.is_some_and(Map::is_empty);
            match expected {
                Some(call) => (
                    permission(&call.tool, &format!("{message}\n\n{}", call.text)),
                    is_yes_or_no,
                ),
                None => (permission("", message), false),
            }
        }
    }
}

/// Codex wraps a command in `bash -lc`, with a layer of quotes that makes it hard to read.
fn without_shell(command: &str) -> String {
    let is_shell = |program: &str| {
        let name = program.strip_prefix("/usr").unwrap_or(program);
        matches!(name, "/bin/bash" | "/bin/zsh" | "/bin/sh")
    };
    match shlex::split(command).as_deref() {
        Some([shell, flag, script]) if is_shell(shell) && (flag == "-lc" || flag == "-c") => {
            script.clone()
        }
        _ => command.to_owned(),
    }
}

fn result(request: &Pending, reply: &Reply) -> Value {
    let is_allowed = *reply == Reply::Allow;
    let word = if is_allowed { "accept" } else { "decline" };
    match (request.method.as_str(), reply) {
        (QUESTIONS, Reply::Answers(answers)) => {
            let mut by_id = Map::new();
            let questions = request.params["questions"].as_array().into_iter().flatten();
            for (question, answer) in questions.zip(answers) {
                let id = question["id"].as_str().unwrap_or_default();
                by_id.insert(id.to_owned(), json!({"answers": [answer]}));
            }
            json!({"answers": by_id})
        }
        (MORE_ACCESS, _) if is_allowed => {
            json!({"permissions": request.params["permissions"], "scope": "turn"})
        }
        (MORE_ACCESS, _) => json!({"permissions": {}}),
        (FROM_MCP, _) => json!({"action": word, "content": is_allowed.then(Map::new)}),
        _ => json!({"decision": word}),
    }
}
