//! What is recorded of one agent, and what follows from it now.

use std::path::PathBuf;

use chrono::Utc;
use serde::{Deserialize, Serialize};

use super::{Place, Process, Sign, agent_id};
use crate::model::{Agent, AgentKind, AgentState, Pane, Prompt, Request, Time};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AgentRecord {
    pub id: String,
    pub kind: AgentKind,
    /// The agent's own id of the session.
    pub session: String,
    /// The agent is gone when this has ended.
    pub process: Process,
    pub started_at: Time,
    pub place: Place,
    pub pane: Option<Pane>,
    pub turn: Turn,
    /// When `turn` changed, or its last prompt was answered.
    pub since: Time,
    pub prompts: Vec<PromptRecord>,
    /// Where it leaves a [`Sign`].
    pub sign_file: Option<PathBuf>,
    /// The socket of Codex's daemon, if one runs.
    pub daemon: Option<PathBuf>,
    /// The process of ours that has joined that daemon for this turn.
    pub relay: Option<Process>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Turn {
    Working,
    Idle {
        last_message: Option<String>,
        seen: bool,
    },
}

impl Turn {
    /// Idle with nothing said, as at the start and after Esc.
    pub const SILENT: Self = Self::Idle {
        last_message: None,
        seen: false,
    };
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PromptRecord {
    pub id: String,
    pub place: Place,
    pub asked_at: Time,
    pub request: Request,
    /// Stands for the tool call, so that the end of that call clears the prompt.
    pub call: String,
    pub subagent: Option<String>,
    pub dialog: Dialog,
    /// The process of ours that can pass a reply on to the agent.
    pub holder: Option<Process>,
}

/// The agent's own dialog for a prompt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dialog {
    /// It has been on the agent's screen since then.
    Shown(Time),
    /// It appears only when the holder lets go.
    Hidden,
    /// Codex may yet decide without a person. The relay will hear of it if it does not.
    Expected,
}

impl PromptRecord {
    /// One that is on the agent's screen, and can be answered only there.
    pub fn new(request: Request, place: Place, call: String) -> Self {
        let random = getrandom::u32().expect("the system has a source of randomness");
        let now = Utc::now();
        Self {
            id: format!("p-{:06x}", random >> 8),
            place,
            asked_at: now,
            request,
            call,
            subagent: None,
            dialog: Dialog::Shown(now),
            holder: None,
        }
    }

    /// Leaves it to the agent's own dialog.
    pub fn hand_back(&mut self) {
        self.holder = None;
        if self.dialog == Dialog::Hidden {
            self.dialog = Dialog::Shown(Utc::now());
        }
    }
}

impl AgentRecord {
    pub fn new(kind: AgentKind, session: &str, process: Process, place: Place) -> Self {
        let now = Utc::now();
        Self {
            id: agent_id(kind, session),
            kind,
            session: session.to_owned(),
            process,
            started_at: now,
            place,
            pane: None,
            turn: Turn::SILENT,
            since: now,
            prompts: Vec::new(),
            sign_file: None,
            daemon: None,
            relay: None,
        }
    }

    pub fn sign(&self) -> Option<Sign> {
        Sign::read(self.kind, self.sign_file.as_deref()?)
    }

    pub fn set_turn(&mut self, turn: Turn) {
        if self.turn != turn {
            self.turn = turn;
            self.since = Utc::now();
        }
    }

    pub fn clear_prompts(&mut self, is_over: impl Fn(&PromptRecord) -> bool) {
        let count = self.prompts.len();
        self.prompts.retain(|prompt| !is_over(prompt));
        if self.prompts.len() < count && self.turn == Turn::Working {
            self.since = Utc::now();
        }
    }

    /// The prompts at which it waits for the person.
    pub fn open_prompts(&self) -> impl Iterator<Item = &PromptRecord> {
        self.prompts
            .iter()
            .filter(|it| it.dialog != Dialog::Expected)
    }

    pub fn open_prompt(&self, id: &str) -> Option<&PromptRecord> {
        self.open_prompts().find(|prompt| prompt.id == id)
    }

    /// The processes of ours that wait on its behalf.
    pub fn holders(&self) -> impl Iterator<Item = &Process> {
        let holders = self.prompts.iter().filter_map(|it| it.holder.as_ref());
        holders.chain(&self.relay)
    }

    pub fn agent(&self) -> Agent {
        let first_prompt = self.open_prompts().next();
        let (state, last_message, seen) = match (&self.turn, first_prompt) {
            (_, Some(_)) => (AgentState::Waiting, None, false),
            (Turn::Working, None) => (AgentState::Working, None, false),
            (Turn::Idle { last_message, seen }, None) => {
                (AgentState::Idle, last_message.clone(), *seen)
            }
        };
        Agent {
            id: self.id.clone(),
            kind: self.kind,
            state,
            since: first_prompt.map_or(self.since, |prompt| prompt.asked_at),
            last_message,
            seen,
            pane: self.pane.clone(),
        }
    }

    pub fn prompt(&self, prompt: &PromptRecord) -> Prompt {
        Prompt {
            id: prompt.id.clone(),
            agent: self.id.clone(),
            agent_kind: self.kind,
            since: prompt.asked_at,
            request: prompt.request.clone(),
            answerable: prompt.holder.is_some(),
            hides_dialog: prompt.dialog == Dialog::Hidden,
            pane: self.pane.clone(),
        }
    }

    /// Adds what has happened without an event. `None` if the agent has ended.
    pub(super) fn settled(mut self) -> Option<Self> {
        if !self.process.is_alive() {
            return None;
        }
        self.relay.take_if(|relay| !relay.is_alive());
        for prompt in &mut self.prompts {
            prompt.holder.take_if(|holder| !holder.is_alive());
            let is_left_to_the_agent = match prompt.dialog {
                Dialog::Hidden => prompt.holder.is_none(),
                Dialog::Expected => self.relay.is_none(),
                Dialog::Shown(_) => false,
            };
            if is_left_to_the_agent {
                prompt.dialog = Dialog::Shown(prompt.asked_at);
            }
        }
        match self.sign() {
            Some(Sign::Busy(since)) => self.follow(Turn::Working, since),
            Some(Sign::Idle(since)) => self.follow(Turn::SILENT, since),
            Some(Sign::AtDialog(_)) | None => {}
        }
        Some(self)
    }

    /// Takes in a sign that the agent has been at no dialog, and in this part of a turn, `since`.
    fn follow(&mut self, turn: Turn, since: Time) {
        let count = self.prompts.len();
        let was_closed = |it: &PromptRecord| matches!(it.dialog, Dialog::Shown(at) if at < since);
        self.prompts.retain(|prompt| !was_closed(prompt));
        if since <= self.since {
            return;
        }
        if (turn == Turn::Working) != (self.turn == Turn::Working) {
            (self.turn, self.since) = (turn, since);
        } else if self.prompts.len() < count {
            self.since = since;
        }
    }
}
