//! The coding agents that are running, and what they want from the person.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Time;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::VariantArray,
    clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum AgentKind {
    Claude,
    Codex,
    Gemini,
}

impl AgentKind {
    /// As it opens a sentence.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "Claude",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum AgentState {
    /// In the middle of a turn.
    Working,
    /// At a prompt.
    Waiting,
    /// Between two turns.
    Idle,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Agent {
    pub id: String,
    pub kind: AgentKind,
    pub state: AgentState,
    pub since: Time,
    /// What it said as it went idle.
    pub last_message: Option<String>,
    /// Whether the person has taken that message out of the inbox.
    pub seen: bool,
    pub pane: Option<Pane>,
}

impl Agent {
    /// Its last message, for as long as that belongs in the inbox.
    pub fn unseen_message(&self) -> Option<&str> {
        self.last_message.as_deref().filter(|_| !self.seen)
    }
}

/// Where an agent's terminal is in tmux.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pane {
    /// The socket of the tmux server.
    pub server: PathBuf,
    /// Such as `%3`.
    pub id: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum PromptKind {
    Question,
    Permission,
    Plan,
}

/// A dialog of the agent's own, at which it waits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Prompt {
    /// `p-3fa9c1`.
    pub id: String,
    /// The id of its agent.
    pub agent: String,
    pub agent_kind: AgentKind,
    pub since: Time,
    pub request: Request,
    /// Whether a reply can reach the agent. If not, it has to be answered in its terminal.
    pub answerable: bool,
    /// The agent shows no dialog of its own until the prompt is handed back to it.
    pub hides_dialog: bool,
    pub pane: Option<Pane>,
}

impl Prompt {
    /// Such as `Claude wants to run`. It holds nothing secret.
    pub fn wish(&self) -> String {
        let name = self.agent_kind.name();
        match (self.request.kind, self.request.tool.as_str()) {
            (PromptKind::Question, _) => format!("{name} asks"),
            (PromptKind::Plan, _) => format!("{name} has a plan"),
            (_, "") => format!("{name} waits"),
            (_, "Bash" | "exec") => format!("{name} wants to run"),
            _ if self.request.is_edit() => format!("{name} wants to edit"),
            (_, tool) => format!("{name} wants to use {tool}"),
        }
    }

    /// One short line, such as `Claude asks: Keep the old URL?`.
    pub fn headline(&self) -> String {
        match opening(&self.request.text) {
            text if text.is_empty() => format!(
                "{} waits at a {}",
                self.agent_kind.name(),
                self.request.kind
            ),
            text => format!("{}: {text}", self.wish()),
        }
    }
}

/// As much of a text as a row has room for, on one line.
pub fn opening(text: &str) -> String {
    const MOST_BYTES: usize = 240;
    let kept = &text[..text.floor_char_boundary(MOST_BYTES)];
    let words = Vec::from_iter(kept.split_whitespace()).join(" ");
    if kept.len() < text.len() {
        words + "…"
    } else {
        words
    }
}

/// What a prompt asks for. Its texts can hold a secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    pub kind: PromptKind,
    /// The agent's name for the tool, such as `Bash`.
    pub tool: String,
    /// The questions, the whole command, the change to a file or the plan.
    pub text: String,
    /// What the model says that it is for.
    pub reason: Option<String>,
    /// Only a prompt of the kind `Question` has any.
    pub questions: Vec<PromptQuestion>,
}

impl Request {
    /// Whether its text is a change to files, in which a line opens with `+` or `-`.
    pub fn is_edit(&self) -> bool {
        matches!(
            self.tool.as_str(),
            "Write" | "Edit" | "apply_patch" | "edit"
        )
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PromptQuestion {
    pub text: String,
    pub options: Vec<String>,
    /// One for each option; empty where it has none.
    pub descriptions: Vec<String>,
    /// Whether several options may be picked.
    pub multiple: bool,
}

/// What the person says to a prompt.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reply {
    /// One for each question, in their order.
    Answers(Vec<String>),
    Allow,
    Deny {
        reason: Option<String>,
    },
}

/// What the person has told a checkout's agent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    pub text: String,
    pub sent_at: Time,
    pub delivery: Delivery,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Delivery {
    /// It goes to the next agent that begins or ends a turn there.
    Waiting,
    /// This agent has it in a queue of its own.
    Queued {
        agent: String,
    },
    Arrived,
}

/// The agents of one checkout.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Crew {
    /// In the order in which they started.
    pub agents: Vec<Agent>,
    /// Oldest first. A subagent may ask here while its agent is in another checkout.
    pub prompts: Vec<Prompt>,
    pub messages: Vec<Message>,
}

impl Crew {
    /// Leaves nothing that an agent or the person wrote.
    pub fn forget_texts(&mut self) {
        for agent in &mut self.agents {
            agent.last_message = None;
        }
        for Prompt { request, .. } in &mut self.prompts {
            (request.text, request.reason, request.questions) = Default::default();
        }
        for message in &mut self.messages {
            message.text.clear();
        }
    }

    pub fn working(&self) -> Option<&Agent> {
        let mut agents = self.agents.iter();
        agents.find(|agent| agent.state == AgentState::Working)
    }

    /// The agent whose state changed last. It is the one that the person means by this checkout's.
    pub fn latest(&self) -> Option<&Agent> {
        self.agents.iter().max_by_key(|agent| agent.since)
    }

    /// How many messages have not arrived.
    pub fn undelivered(&self) -> usize {
        let messages = self.messages.iter();
        messages
            .filter(|message| message.delivery != Delivery::Arrived)
            .count()
    }
}
