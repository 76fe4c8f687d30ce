//! `hook claude`, `hook codex` and `hook gemini`: each event of an agent, taken into the roster.
//!
//! An agent waits for every hook. So most events touch one small file and never open the
//! repository, and when anything fails the agent goes on as it would without us.

mod describe;
mod event;
mod hold;
mod identify;
mod messages;
mod relay;

use std::io::Read;
use std::path::Path;

use chrono::Utc;
use serde_json::{Value, json};

use self::event::{Event, Moment};
pub use self::identify::announce_codex_threads;
pub use self::relay::relay;
use super::hook;
use crate::error::Result;
use crate::model::{AgentKind, PromptKind};
use crate::ops::setup::{self, HARMLESS_TOOLS};
use crate::roster::{AgentRecord, Dialog, Place, PromptRecord, Roster, Sign, Turn, agent_id};

/// Takes one event from `input`, and gives what the agent is to be answered. `faults` hears of
/// what failed without spoiling that answer.
pub fn answer(
    kind: AgentKind,
    input: impl Read,
    dir: &Path,
    faults: &mut Vec<String>,
) -> Result<Value> {
    let event: Event = hook::parse(input)?;
    let roster = Roster::of_person()?;
    let id = agent_id(kind, &event.session_id);
    let folder = dir.join(&event.cwd);
    // An agent that steps out of its checkout stays on that checkout's row.
    let Some(place) = Place::of(&folder).or_else(|| Some(roster.agent(&id)?.place)) else {
        return Ok(json!({}));
    };
    let mut hook = Hook {
        kind,
        event: &event,
        roster,
        id,
        place,
        faults,
    };
    Ok(hook.answer().unwrap_or_else(|| json!({})))
}

/// One run of the hook.
struct Hook<'a> {
    kind: AgentKind,
    event: &'a Event,
    roster: Roster,
    /// The agent's.
    id: String,
    /// Where the event happened. For a subagent, that need not be where its agent is.
    place: Place,
    faults: &'a mut Vec<String>,
}

impl Hook<'_> {
    fn answer(&mut self) -> Option<Value> {
        match self.event.moment()? {
            Moment::SessionStart => return Some(self.session_starts()),
            Moment::TurnStart => return self.turn_starts(),
            Moment::BeforeTool => return self.tool_starts(),
            Moment::Permission if self.kind == AgentKind::Claude => return self.hold(),
            Moment::TurnEnd => return self.turn_ends(),
            Moment::Permission => self.prompt_appears(),
            Moment::Notification => self.notified(),
            Moment::AfterTool => self.tool_ends(),
            Moment::SubagentEnd => self.subagent_ends(),
            Moment::Interrupt => self.goes(Turn::SILENT),
            Moment::Failure => self.goes(self.event.idle_turn()),
            Moment::SessionEnd => {
                let removed = self.roster.change(&self.id, |record| *record = None);
                self.tolerate(removed);
            }
        }
        None
    }

    fn session_starts(&mut self) -> Value {
        // A compaction starts the session anew in the middle of a turn, so the turn stays as it is.
        self.record(|_| {});
        let tidied = self.roster.tidy();
        self.tolerate(tidied);
        self.context(&setup::introduction())
    }

    fn turn_starts(&mut self) -> Option<Value> {
        if self.event.agent_id.is_some() {
            return None;
        }
        self.record(|agent| {
            agent.clear_prompts(is_the_agents_own);
            (agent.turn, agent.since) = (Turn::Working, Utc::now());
        });
        let messages = self.take_messages()?;
        Some(self.context(&messages))
    }

    fn tool_starts(&mut self) -> Option<Value> {
        let event = self.event;
        // Claude's questions come again as requests for permission.
        if self.kind != AgentKind::Claude && describe::is_question(&event.tool_name) {
            self.prompt_appears();
        } else if event.agent_id.is_none() {
            self.record(|agent| agent.set_turn(Turn::Working));
        }
        (self.kind == AgentKind::Claude).then(|| self.ease_our_tool())?
    }

    /// Spares our tools that only ask or read Claude's permission prompt, and sends a subagent's
    /// call to the subagent's own checkout, which the MCP server cannot know.
    fn ease_our_tool(&self) -> Option<Value> {
        let tool = setup::our_claude_tool(&self.event.tool_name)?;
        let mut output = json!({"hookEventName": self.event.hook_event_name});
        if HARMLESS_TOOLS.contains(&tool) {
            output["permissionDecision"] = "allow".into();
        }
        let mut input = self.event.tool_input.as_object()?.clone();
        if self.event.agent_id.is_some() && input.get("checkout").is_none_or(Value::is_null) {
            input.insert("checkout".into(), self.place.root.to_str()?.into());
            output["updatedInput"] = input.into();
        }
        Some(json!({"hookSpecificOutput": output}))
    }

    /// Records a prompt that this hook must not wait at, since that would hide the agent's dialog.
    fn prompt_appears(&mut self) {
        let mut prompt = self.prompt();
        let mut fault = Ok(());
        self.record(|agent| {
            agent.set_turn(Turn::Working);
            agent.clear_prompts(|earlier| earlier.call == prompt.call);
            // A subagent has a thread of its own, of which the relay hears nothing.
            if agent.kind == AgentKind::Codex && prompt.subagent.is_none() {
                fault = relay::start(agent);
                if agent.relay.is_some() {
                    prompt.dialog = Dialog::Expected;
                }
            }
            agent.prompts.push(prompt);
        });
        self.tolerate(fault);
    }

    fn notified(&mut self) {
        let event = self.event;
        match event.notification_type.as_deref().unwrap_or_default() {
            "ToolPermission" => {
                let request = describe::gemini_dialog(&event.details);
                let prompt = PromptRecord::new(request, self.place.clone(), String::new());
                self.record(|agent| {
                    // The tool's own event came first, and has the questions.
                    let is_question = |it: &PromptRecord| it.request.kind == PromptKind::Question;
                    if !(is_question(&prompt) && agent.prompts.iter().any(is_question)) {
                        agent.set_turn(Turn::Working);
                        // Gemini shows one dialog at a time, so any other has been answered.
                        agent.prompts = vec![prompt];
                    }
                });
            }
            // Some of Claude's dialogs have no other event. This one comes seconds late.
            "permission_prompt" | "elicitation_dialog" | "elicitation_url_dialog" => {
                let request =
                    describe::unknown_dialog(event.message.as_deref().unwrap_or_default());
                let prompt = PromptRecord::new(request, self.place.clone(), String::new());
                self.record(|agent| {
                    if agent.prompts.is_empty() && matches!(agent.sign(), Some(Sign::AtDialog(_))) {
                        agent.prompts.push(prompt);
                    }
                });
            }
            "idle_prompt" => {
                self.record(|agent| {
                    if agent.turn == Turn::Working
                        && agent.prompts.is_empty()
                        && agent.sign().is_none()
                    {
                        agent.set_turn(Turn::SILENT);
                    }
                });
            }
            _ => {}
        }
    }

    /// This does not make the agent `working`: after Esc, the end of the tool may come last.
    fn tool_ends(&mut self) {
        let event = self.event;
        self.record(|agent| {
            if agent.prompts.is_empty() {
                return;
            }
            let call = event.call();
            // Gemini runs no tool while a dialog is open.
            let is_gemini = agent.kind == AgentKind::Gemini;
            agent.clear_prompts(|prompt| is_gemini || prompt.call == call);
        });
    }

    fn subagent_ends(&mut self) {
        let subagent = &self.event.agent_id;
        self.record(|agent| {
            agent.clear_prompts(|it| it.subagent.is_some() && it.subagent == *subagent)
        });
    }

    fn turn_ends(&mut self) -> Option<Value> {
        let reason = if self.event.has_running_tasks() {
            None
        } else {
            self.take_messages().or_else(|| self.failing_checks())
        };
        if reason.is_some() || self.event.awaits_subagents() {
            self.goes(Turn::Working);
        } else {
            self.goes(self.event.idle_turn());
            self.forget_arrived_messages();
        }
        // Codex rejects any other key.
        Some(json!({"decision": "block", "reason": reason?}))
    }

    fn failing_checks(&mut self) -> Option<String> {
        let judged = hook::judge(&self.place.root);
        self.tolerate(judged)?.map(|block| block.reason)
    }

    /// The agent itself has left any dialog. Its subagents may still be at theirs.
    fn goes(&mut self, turn: Turn) {
        self.record(|agent| {
            let is_codex = agent.kind == AgentKind::Codex;
            let is_idle = turn != Turn::Working;
            agent.clear_prompts(|it| is_the_agents_own(it) || (is_codex && is_idle));
            if is_idle {
                agent.relay = None;
            }
            agent.set_turn(turn);
        });
    }

    /// Edits the agent's record, which any event creates.
    fn record<T>(&mut self, edit: impl FnOnce(&mut AgentRecord) -> T) -> Option<T> {
        let changed = self.roster.change(&self.id, |record| {
            // A session that is resumed in another terminal moves there.
            if record.is_none() || self.event.is_resumption() {
                *record = self.identify();
            }
            let agent = record.as_mut()?;
            if self.event.agent_id.is_none() {
                agent.place = self.place.clone();
            }
            self.note_files(agent);
            Some(edit(agent))
        });
        self.tolerate(changed)?
    }

    /// The prompt for this event's tool call.
    fn prompt(&self) -> PromptRecord {
        let request = describe::tool_call(&self.event.tool_name, &self.event.tool_input);
        PromptRecord {
            subagent: self.event.agent_id.clone(),
            ..PromptRecord::new(request, self.place.clone(), self.event.call())
        }
    }

    /// The answer that has the agent add `text` to what its model is sent.
    fn context(&self, text: &str) -> Value {
        let name = &self.event.hook_event_name;
        json!({"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}})
    }

    fn tolerate<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.faults.push(error.message)).ok()
    }
}

fn is_the_agents_own(prompt: &PromptRecord) -> bool {
    prompt.subagent.is_none()
}
