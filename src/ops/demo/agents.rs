//! The demo's agents. This process stands in for them, and takes the reply to their prompt.

use std::path::Path;
use std::thread;

use rustix::event::{PollFd, PollFlags, poll};

use crate::error::{Doing, Error, Result};
use crate::model::{AgentKind, PromptKind, Reply, Request};
use crate::roster::{AgentRecord, Line, Place, Process, PromptRecord, Roster, Turn};

/// Has Claude wait at a permission in one checkout, and Codex rest in another.
pub fn start(top: &Path, asking: &Path, resting: &Path) -> Result<()> {
    Roster::keep_in(top.join("agents"));
    let roster = Roster::of_person()?;

    let mut codex = agent(AgentKind::Codex, resting)?;
    codex.turn = says("Search now uses an index. Shall I also cache the results?");
    roster.change(&codex.id.clone(), |record| *record = Some(codex))?;

    let mut claude = agent(AgentKind::Claude, asking)?;
    let request = Request {
        kind: PromptKind::Permission,
        tool: "Bash".into(),
        text: "bin/migrate --drop-table carts_v1".into(),
        reason: Some("Remove the table that the old cart used".into()),
        questions: Vec::new(),
    };
    let mut prompt = PromptRecord::new(request, claude.place.clone(), String::new());
    prompt.holder = Some(claude.process.clone());
    claude.prompts.push(prompt);
    let (id, line) = (claude.id.clone(), roster.listen()?);
    roster.change(&id, |record| *record = Some(claude))?;
    let hold = move || take_reply(&roster, &id, &line);
    thread::Builder::new()
        .spawn(hold)
        .map(drop)
        .doing("start a thread")
}

fn agent(kind: AgentKind, checkout: &Path) -> Result<AgentRecord> {
    let found = Process::current().zip(Place::of(checkout));
    let (us, place) = found.ok_or_else(|| Error::internal("cannot start the demo's agents"))?;
    Ok(AgentRecord::new(kind, "demo", us, place))
}

fn take_reply(roster: &Roster, agent: &str, line: &Line) -> Result<()> {
    loop {
        poll(&mut [PollFd::new(line, PollFlags::IN)], None).ok();
        let Some(call) = line.pick_up() else {
            continue;
        };
        roster.amend(agent, |agent| {
            agent.prompts.clear();
            agent.set_turn(says(match call.reply {
                Reply::Allow => "The old table is gone.",
                _ => "I have left the old table alone.",
            }));
        })?;
        call.confirm();
        return Ok(());
    }
}

fn says(message: &str) -> Turn {
    Turn::Idle {
        last_message: Some(message.to_owned()),
        seen: false,
    }
}
