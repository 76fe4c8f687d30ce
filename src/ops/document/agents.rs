//! The agents and the prompts of every checkout that was read.

use std::borrow::Cow;

use serde::Serialize;

use crate::engine::{Agents, Query};
use crate::model::{AgentKind, AgentState, Delivery, PromptKind, PromptQuestion, RepoState};
use crate::text::stamp;

#[derive(Serialize)]
pub struct Roster<'a> {
    agents: Option<Vec<Agent<'a>>>,
    prompts: Option<Vec<Prompt<'a>>>,
    messages: Option<Vec<Message<'a>>>,
}

#[derive(Serialize)]
struct Agent<'a> {
    id: &'a str,
    kind: AgentKind,
    checkout: Cow<'a, str>,
    state: AgentState,
    since: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    last_message: Option<Option<&'a str>>,
}

#[derive(Serialize)]
struct Prompt<'a> {
    id: &'a str,
    agent: &'a str,
    checkout: Cow<'a, str>,
    kind: PromptKind,
    answerable: bool,
    since: String,
    tool: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    questions: Option<&'a [PromptQuestion]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<&'a str>,
}

#[derive(Serialize)]
struct Message<'a> {
    checkout: Cow<'a, str>,
    sent_at: String,
    arrived: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<&'a str>,
}

impl<'a> Roster<'a> {
    pub fn of(repo: &'a RepoState, query: &Query) -> Self {
        let has_texts = query.agents == Agents::WithTexts;
        let (mut agents, mut prompts, mut messages) = (Vec::new(), Vec::new(), Vec::new());
        for state in &repo.checkouts {
            let Some(crew) = state.crew.ready() else {
                return Self {
                    agents: None,
                    prompts: None,
                    messages: None,
                };
            };
            let checkout = state.id.to_string_lossy();
            agents.extend(crew.agents.iter().map(|agent| Agent {
                id: &agent.id,
                kind: agent.kind,
                checkout: checkout.clone(),
                state: agent.state,
                since: stamp(agent.since),
                last_message: has_texts.then_some(agent.last_message.as_deref()),
            }));
            prompts.extend(crew.prompts.iter().map(|prompt| Prompt {
                id: &prompt.id,
                agent: &prompt.agent,
                checkout: checkout.clone(),
                kind: prompt.request.kind,
                answerable: prompt.answerable,
                since: stamp(prompt.since),
                tool: &prompt.request.tool,
                questions: has_texts.then_some(&prompt.request.questions),
                text: has_texts.then_some(&prompt.request.text),
            }));
            messages.extend(crew.messages.iter().map(|message| Message {
                checkout: checkout.clone(),
                sent_at: stamp(message.sent_at),
                arrived: message.delivery == Delivery::Arrived,
                text: has_texts.then_some(&message.text),
            }));
        }
        Self {
            agents: Some(agents),
            prompts: Some(prompts),
            messages: Some(messages),
        }
    }
}
