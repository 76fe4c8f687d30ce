//! An event as the three agents send it. They differ in little but the names.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use super::describe;
use crate::roster::Turn;
use crate::text::digest;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Event {
    pub hook_event_name: String,
    pub session_id: String,
    pub cwd: PathBuf,
    pub transcript_path: Option<PathBuf>,
    /// Set when a subagent acts.
    pub agent_id: Option<String>,
    /// Why a session starts.
    source: Value,
    /// What begins a turn.
    pub prompt: Option<String>,
    pub tool_name: String,
    pub tool_input: Value,
    pub notification_type: Option<String>,
    pub message: Option<String>,
    /// Gemini's account of a dialog.
    pub details: Value,
    last_assistant_message: Option<String>,
    /// Gemini's name for the last message.
    prompt_response: Option<String>,
    background_tasks: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    SessionStart,
    TurnStart,
    BeforeTool,
    Permission,
    Notification,
    AfterTool,
    SubagentEnd,
    TurnEnd,
    Interrupt,
    /// The turn ended on an error, such as a rate limit.
    Failure,
    SessionEnd,
}

impl Event {
    /// `None` for an event that tells us nothing.
    pub fn moment(&self) -> Option<Moment> {
        Some(match self.hook_event_name.as_str() {
            "SessionStart" => Moment::SessionStart,
            "UserPromptSubmit" | "BeforeAgent" => Moment::TurnStart,
            "PreToolUse" | "BeforeTool" => Moment::BeforeTool,
            "PermissionRequest" => Moment::Permission,
            "Notification" => Moment::Notification,
            "PostToolUse" | "PostToolUseFailure" | "AfterTool" => Moment::AfterTool,
            "SubagentStop" => Moment::SubagentEnd,
            "Stop" | "AfterAgent" => Moment::TurnEnd,
            "Interrupt" => Moment::Interrupt,
            "StopFailure" => Moment::Failure,
            "SessionEnd" => Moment::SessionEnd,
            _ => return None,
        })
    }

    pub fn begins_turn(&self) -> bool {
        self.moment() == Some(Moment::TurnStart)
    }

    pub fn is_resumption(&self) -> bool {
        self.moment() == Some(Moment::SessionStart) && self.source == "resume"
    }

    /// The same for a request for permission and for the end of that tool call, which share no id.
    pub fn call(&self) -> String {
        let mut input = self.tool_input.clone();
        if describe::is_question(&self.tool_name) || describe::is_plan(&self.tool_name) {
            // The answer changes it.
            input = Value::Null;
        } else if let Some(fields) = input.as_object_mut() {
            // Codex has this only in the request.
            fields.remove("description");
        }
        input.sort_all_objects();
        digest(format!("{:?} {} {input}", self.agent_id, self.tool_name))
    }

    pub fn idle_turn(&self) -> Turn {
        let said = self
            .last_assistant_message
            .as_ref()
            .or(self.prompt_response.as_ref());
        let said = said.map(|text| text.trim()).filter(|text| !text.is_empty());
        Turn::Idle {
            last_message: said.map(describe::within_limit),
            seen: false,
        }
    }

    pub fn has_running_tasks(&self) -> bool {
        self.running_tasks().next().is_some()
    }

    /// A shell in the background may be a server that never ends, while the agent waits for the person.
    pub fn awaits_subagents(&self) -> bool {
        let is_command = |task: &Value| task["type"] == "shell" || task["type"] == "monitor";
        self.running_tasks().any(|task| !is_command(task))
    }

    fn running_tasks(&self) -> impl Iterator<Item = &Value> {
        let tasks = self.background_tasks.as_array().into_iter().flatten();
        tasks.filter(|task| task["status"] == "running" || task["status"] == "pending")
    }
}
