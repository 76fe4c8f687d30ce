//! What the person says to a running agent: a reply to its prompt, or a message.

use std::fmt;
use std::path::Path;

use chrono::Utc;

use super::{Checkout, require_person};
use crate::error::{Error, Result};
use crate::model::{
    Agent, AgentKind, AgentState, Author, Delivery, Message, NOTE_LIMIT, Pane, PromptKind, Reply,
    Request, TEXT_LIMIT, Time,
};
use crate::roster::{AgentRecord, Daemon, Place, Process, PromptRecord, Roster, Turn, agent_id};
use crate::store::Event;
use crate::text::count;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replied {
    pub warnings: Vec<String>,
}

/// Passes a reply to the agent that waits at this prompt, in whichever repository that is.
pub fn reply(prompt_id: &str, reply: &Reply, author: &Author) -> Result<Replied> {
    require_person(author, "reply to an agent's prompt")?;
    let roster = Roster::of_person()?;
    let (agent, prompt) = find_prompt(&roster, prompt_id)?;
    let Some(holder) = &prompt.holder else {
        let only_there = format!(
            "{} takes this answer only in its own terminal",
            agent.kind.name()
        );
        return Err(
            Error::conflict(only_there).hint("answer it there; t in the cockpit goes to its pane")
        );
    };
    check_fit(&prompt.request, reply)?;
    if !roster.call(holder, &prompt.id, reply)? {
        return Err(too_late(prompt_id));
    }
    let logged = log_reply(agent.kind, &prompt, reply, author);
    let warning = logged
        .err()
        .map(|error| format!("this is missing from the history: {error}"));
    Ok(Replied {
        warnings: warning.into_iter().collect(),
    })
}

/// Stops holding a prompt, so that the agent shows its own dialog for it.
pub fn hand_back(prompt_id: &str) -> Result<()> {
    let roster = Roster::of_person()?;
    let (agent, _) = find_prompt(&roster, prompt_id)?;
    roster.amend(&agent.id, |agent| {
        let prompts = agent.prompts.iter_mut();
        prompts
            .filter(|it| it.id == prompt_id)
            .for_each(PromptRecord::hand_back);
    })?;
    Ok(())
}

/// Takes the message with which an agent went idle at `since` out of the inbox.
pub fn mark_seen(agent_id: &str, since: Time) -> Result<()> {
    Roster::of_person()?.amend(agent_id, |agent| {
        if let Turn::Idle { seen, .. } = &mut agent.turn
            && agent.since == since
        {
            *seen = true;
        }
    })?;
    Ok(())
}

fn find_prompt(roster: &Roster, id: &str) -> Result<(AgentRecord, PromptRecord)> {
    for agent in roster.agents()? {
        if let Some(prompt) = agent.open_prompt(id.trim()).cloned() {
            return Ok((agent, prompt));
        }
    }
    Err(too_late(id))
}

fn too_late(id: &str) -> Error {
    let hint = if id.starts_with("q-") {
        "that is a question's id: donedeck question resolve answers it"
    } else {
        "it may have been answered in the agent's terminal; donedeck --once lists those that wait"
    };
    Error::missing(format!(
        "no agent waits at a prompt {id}, so nothing was sent"
    ))
    .hint(hint)
}

fn check_fit(request: &Request, reply: &Reply) -> Result<()> {
    let asked = request.questions.len();
    let texts = match (request.kind, reply) {
        (PromptKind::Question, Reply::Answers(answers)) if answers.len() == asked => {
            answers.as_slice()
        }
        (PromptKind::Question, _) => {
            return Err(
                Error::usage(format!("this prompt asks {}", count(asked, "question")))
                    .hint("give --answer once for each, in their order"),
            );
        }
        (kind, Reply::Answers(_)) => {
            return Err(
                Error::usage(format!("this prompt is a {kind}")).hint("give --allow or --deny")
            );
        }
        (_, Reply::Allow) => &[],
        (_, Reply::Deny { reason }) => reason.as_slice(),
    };
    texts
        .iter()
        .try_for_each(|text| check_text(text, "answer", TEXT_LIMIT))
}

fn check_text(text: &str, what: &str, limit: u64) -> Result<()> {
    if text.trim().is_empty() {
        return Err(Error::usage(format!("the {what} is empty")).hint("write something"));
    }
    if text.len() as u64 > limit {
        return Err(Error::too_long(what, limit));
    }
    Ok(())
}

/// A command or a change can hold a secret, so of a permission only the tool is kept.
fn log_reply(
    agent: AgentKind,
    prompt: &PromptRecord,
    reply: &Reply,
    author: &Author,
) -> Result<()> {
    let decided = |allowed| Event::PromptDecided {
        agent,
        tool: prompt.request.tool.clone(),
        allowed,
    };
    let events = match reply {
        Reply::Allow => vec![decided(true)],
        Reply::Deny { .. } => vec![decided(false)],
        Reply::Answers(answers) => (prompt.request.questions.iter().zip(answers))
            .map(|(question, answer)| Event::PromptAnswered {
                agent,
                question: question.text.clone(),
                answer: answer.clone(),
            })
            .collect(),
    };
    let checkout = Checkout::open(&prompt.place.root)?.with_author(author.clone());
    let (head, task) = (checkout.repo.head()?, checkout.store.task()?);
    let task_id = task.active().map(|task| task.id.as_str());
    let locked = checkout.store.lock()?;
    events
        .into_iter()
        .try_for_each(|event| locked.log(&head, task_id, event))
}

/// What has become of a message. It is shown as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Told {
    /// The agent that it is for, if one runs in that checkout.
    pub agent: Option<Agent>,
    /// The agent has it in a queue of its own, and needs nobody to begin the turn.
    pub is_queued: bool,
    /// Where pasting it would save the person from waiting for an idle agent's next turn.
    pub paste_into: Option<Pane>,
}

impl fmt::Display for Told {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(agent) = &self.agent else {
            return f.write_str("No agent runs there now. The message waits for the next one.");
        };
        let name = agent.kind.name();
        match agent.state {
            _ if self.is_queued => write!(f, "{name} takes the message as its next turn."),
            AgentState::Idle => write!(
                f,
                "{name} is idle, and gets the message with its next prompt."
            ),
            _ => write!(f, "{name} gets the message when its turn ends."),
        }
    }
}

/// Sends a message to the agent of the checkout at `root`. It is kept until an agent has it.
pub fn tell(root: &Path, text: &str, author: &Author) -> Result<Told> {
    require_person(author, "tell an agent something")?;
    check_text(text, "message", NOTE_LIMIT)?;
    let roster = Roster::of_person()?;
    let mut agents = roster.agents()?;
    agents.retain(|agent| agent.place.roots().any(|it| it == root));
    let record = agents.into_iter().max_by_key(|agent| agent.since);

    let daemon = record.as_ref().and_then(|record| {
        let daemon = Daemon::running(record.daemon.as_deref()?, &record.session).ok()?;
        Some((daemon, record))
    });
    let message = Message {
        text: text.trim().to_owned(),
        sent_at: Utc::now(),
        delivery: daemon
            .as_ref()
            .map_or(Delivery::Waiting, |(_, record)| Delivery::Queued {
                agent: record.id.clone(),
            }),
    };
    // It is recorded first, because the turn that it begins is what marks it as arrived.
    roster.change_messages(root, |messages| messages.push(message.clone()))?;
    let message_id = format!("donedeck-{}", message.sent_at.timestamp_micros());
    let queued = daemon
        .map(|(mut daemon, record)| daemon.queue(&record.session, &message_id, &message.text));
    if let Some(Err(error)) = &queued {
        tracing::debug!(%error, "the message waits for a hook");
        roster.change_messages(root, |messages| {
            let refused = messages.iter_mut().filter(|it| **it == message);
            refused.for_each(|it| it.delivery = Delivery::Waiting);
        })?;
    }

    let (agent, is_queued) = (
        record.as_ref().map(AgentRecord::agent),
        queued == Some(Ok(())),
    );
    let idle = agent
        .as_ref()
        .filter(|agent| agent.state == AgentState::Idle && !is_queued);
    let paste_into = idle.and_then(|agent| agent.pane.clone());
    Ok(Told {
        agent,
        is_queued,
        paste_into,
    })
}

/// Where the agent which started this process is now, if its hooks have told.
/// All of Codex's threads may share one process, so there `codex_thread` says which is meant.
pub fn place_of_calling_agent(codex_thread: Option<&str>) -> Option<Place> {
    let roster = Roster::of_person().ok()?;
    if let Some(thread) = codex_thread {
        let agent = roster.agent(&agent_id(AgentKind::Codex, thread))?;
        return Some(agent.place);
    }
    let mut agents = roster.agents().ok()?;
    agents.retain(|agent| agent.kind != AgentKind::Codex);
    // Further up there may be an agent that has started this one, and works elsewhere.
    let starter = Process::current()?.starter(" mcp")?;
    let agent = agents.into_iter().rfind(|agent| agent.process == starter)?;
    Some(agent.place)
}
