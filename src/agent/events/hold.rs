//! Claude's prompts. Its own dialog shows while this hook waits, and the first answer wins.

use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use chrono::{TimeDelta, Utc};
use rustix::event::{PollFd, PollFlags, poll};
use serde_json::{Map, Value, json};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::{Hook, describe};
use crate::error::{Doing, Result};
use crate::model::{PromptKind, Reply, Request};
use crate::ops::Checkout;
use crate::roster::{
    AgentRecord, Cockpits, Dialog, Line, Process, PromptRecord, Roster, Sign, Turn,
};

enum Ending {
    Replied(Reply),
    /// It was answered in the terminal or handed back, or the agent has ended.
    Relieved,
    /// Claude ends the hook on No and on Esc, and sends no event after either.
    Dismissed,
    CockpitClosed,
}

impl Hook<'_> {
    pub(super) fn hold(&mut self) -> Option<Value> {
        let prompt = self.prompt();
        let held = self.wait_at(prompt.clone());
        let reply = self.tolerate(held)??;
        let decision = decision(reply, &prompt.request, &self.event.tool_input);
        let name = &self.event.hook_event_name;
        Some(json!({"hookSpecificOutput": {"hookEventName": name, "decision": decision}}))
    }

    /// Records the prompt and sleeps. `None` leaves the decision to Claude.
    fn wait_at(&mut self, mut prompt: PromptRecord) -> Result<Option<Reply>> {
        // A hidden dialog may be kept waiting only where the person will see it.
        let hides_dialog = self.hides_dialog();
        let cockpit = hides_dialog.then(|| self.open_cockpits()).flatten();
        let is_seen = !hides_dialog || cockpit.is_some();
        let line = (is_seen && describe::is_whole(&prompt.request)).then(|| self.roster.listen());
        let (Some(line), Some(us)) = (
            line.and_then(|line| self.tolerate(line)),
            Process::current(),
        ) else {
            if self.is_attended() {
                self.record(|agent| agent.prompts.push(prompt));
            }
            return Ok(None);
        };

        let signals = signals().doing("catch signals")?;
        prompt.holder = Some(us.clone());
        if hides_dialog {
            prompt.dialog = Dialog::Hidden;
        }
        let id = prompt.id.clone();
        let recorded = self.record(|agent| {
            if prompt.subagent.is_none() {
                agent.set_turn(Turn::Working);
            }
            agent.prompts.push(prompt);
            agent.process.clone()
        });
        let Some(agent) = recorded else {
            return Ok(None);
        };
        let (roster, holder) = (self.roster.clone(), us.clone());
        agent.on_exit(move || roster.wake(&holder));
        let cockpit_closed = when_closed(cockpit, self.roster.clone(), us);

        let ending = self.sleep(&id, &line, &signals, &cockpit_closed)?;
        let is_attended = self.is_attended();
        let left = self
            .roster
            .amend(&self.id, |agent| leave(agent, &id, &ending, is_attended));
        self.tolerate(left);
        Ok(match ending {
            Ending::Replied(reply) => Some(reply),
            _ => None,
        })
    }

    fn sleep(
        &self,
        id: &str,
        line: &Line,
        signals: &UnixStream,
        cockpit_closed: &AtomicBool,
    ) -> Result<Ending> {
        let stdout = io::stdout();
        loop {
            // A stdout that nobody reads any more is reported although nothing is asked of it.
            let mut sources = [
                PollFd::new(signals, PollFlags::IN),
                PollFd::from_borrowed_fd(stdout.as_fd(), PollFlags::empty()),
                PollFd::new(line, PollFlags::IN),
            ];
            match poll(&mut sources, None) {
                Err(rustix::io::Errno::INTR) => continue,
                polled => polled.doing("wait for a reply")?,
            };
            if sources[..2]
                .iter()
                .any(|source| !source.revents().is_empty())
            {
                return Ok(Ending::Dismissed);
            }
            let call = line.pick_up().filter(|call| call.prompt == id);
            let is_held =
                |agent: &AgentRecord| agent.open_prompt(id).is_some_and(|it| it.holder.is_some());
            let taken = self.roster.amend(&self.id, |agent| {
                let was_held = is_held(agent);
                // The prompt is gone before the caller hears, so that no second reply finds it.
                agent.clear_prompts(|prompt| was_held && call.is_some() && prompt.id == id);
                was_held
            })?;
            match call {
                _ if taken != Some(true) => return Ok(Ending::Relieved),
                Some(call) => {
                    let reply = call.reply.clone();
                    call.confirm();
                    return Ok(Ending::Replied(reply));
                }
                None if cockpit_closed.load(Ordering::SeqCst) => return Ok(Ending::CockpitClosed),
                None => {}
            }
        }
    }

    /// Whether Claude holds its dialog back while this hook waits, as it does for a subagent in the
    /// background. For one in the foreground it has shown the dialog just before it runs the hook.
    fn hides_dialog(&self) -> bool {
        if !self.is_attended() {
            return true;
        }
        let has_just_shown_one = || {
            let agent = self
                .roster
                .agent(&self.id)
                .filter(|it| it.prompts.is_empty());
            let sign = agent.and_then(|agent| agent.sign());
            matches!(sign, Some(Sign::AtDialog(since)) if Utc::now() - since < TimeDelta::seconds(1))
        };
        self.event.agent_id.is_some() && !has_just_shown_one()
    }

    fn open_cockpits(&self) -> Option<Cockpits> {
        let mut checkouts = self
            .place
            .roots()
            .filter_map(|root| Checkout::open(root).ok());
        checkouts.find_map(|checkout| self.roster.cockpits(checkout.common()))
    }
}

/// Brings the record in line with how the wait has ended.
fn leave(agent: &mut AgentRecord, id: &str, ending: &Ending, is_attended: bool) {
    let Some(place) = agent.prompts.iter().position(|prompt| prompt.id == id) else {
        return;
    };
    let is_dismissed = matches!(ending, Ending::Dismissed);
    // After the hook's timeout the dialog stays. Where Claude leaves signs, they tell which it was.
    if !is_attended || (is_dismissed && agent.sign().is_none()) {
        let prompt = agent.prompts.remove(place);
        if is_dismissed && prompt.subagent.is_none() {
            agent.set_turn(Turn::SILENT);
        }
    } else {
        agent.prompts[place].hand_back();
    }
}

/// Becomes readable when the process is told to end.
fn signals() -> io::Result<UnixStream> {
    let (heard, told) = UnixStream::pair()?;
    for signal in [SIGTERM, SIGINT, SIGHUP] {
        signal_hook::low_level::pipe::register(signal, told.try_clone()?)?;
    }
    Ok(heard)
}

/// A flag that is raised, and the holder woken, when the last cockpit has closed.
fn when_closed(cockpits: Option<Cockpits>, roster: Roster, holder: Process) -> Arc<AtomicBool> {
    let closed = Arc::new(AtomicBool::new(false));
    if let Some(cockpits) = cockpits {
        let closed = Arc::clone(&closed);
        thread::spawn(move || {
            cockpits.wait_until_closed();
            closed.store(true, Ordering::SeqCst);
            roster.wake(&holder);
        });
    }
    closed
}

fn decision(reply: Reply, request: &Request, input: &Value) -> Value {
    match reply {
        Reply::Answers(answers) => {
            let questions = request.questions.iter().map(|it| it.text.clone());
            let answers: Map<_, _> = questions
                .zip(answers.into_iter().map(Value::from))
                .collect();
            let mut input = input.clone();
            input["answers"] = answers.into();
            json!({"behavior": "allow", "updatedInput": input})
        }
        // Claude ignores a bare allow for a plan.
        Reply::Allow if request.kind == PromptKind::Plan => {
            json!({"behavior": "allow", "updatedInput": input})
        }
        Reply::Allow => json!({"behavior": "allow"}),
        Reply::Deny { reason } => {
            let bare = || "The person who supervises you denied this.".to_owned();
            json!({"behavior": "deny", "message": reason.unwrap_or_else(bare)})
        }
    }
}
