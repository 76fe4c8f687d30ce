//! Finds the process, the pane and the files of the agent that an event comes from.

use std::env;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use serde_json::json;

use super::Hook;
use super::event::Moment;
use crate::error::Result;
use crate::model::{AgentKind, Pane};
use crate::ops::pane_named;
use crate::ops::setup::settings_folder;
use crate::roster::{AgentRecord, Daemon, Place, Process, Roster, Turn, agent_id};

impl Hook<'_> {
    /// A first record of the agent. `None` if it has ended since it sent the event.
    pub(super) fn identify(&self) -> Option<AgentRecord> {
        let claude_pid = env::var("CLAUDE_PID").ok().and_then(|pid| pid.parse().ok());
        let process = match (self.kind, claude_pid) {
            (AgentKind::Claude, Some(pid)) => Process::of(pid)?,
            _ => Process::current()?.starter(&format!("hook {}", self.kind))?,
        };
        let mut agent = AgentRecord::new(
            self.kind,
            &self.event.session_id,
            process,
            self.place.clone(),
        );
        if self.event.moment() != Some(Moment::SessionStart) {
            agent.turn = Turn::Working;
        }
        if self.kind == AgentKind::Codex && agent.process.command_line().contains(" app-server") {
            // The hook has the environment of whichever terminal started the daemon.
            seat_at_terminal(&self.roster, &mut agent, &self.event.cwd);
        } else {
            agent.pane = pane(|name| env::var(name).ok());
        }
        Some(agent)
    }

    /// Notes where the agent can be read or reached besides its hooks.
    pub(super) fn note_files(&self, agent: &mut AgentRecord) {
        match self.kind {
            AgentKind::Claude => {
                let file = format!("sessions/{}.json", agent.process.pid);
                agent.sign_file = settings_folder(self.kind)
                    .ok()
                    .map(|folder| folder.join(file));
            }
            AgentKind::Codex => agent.daemon = daemon_socket(),
            AgentKind::Gemini if self.event.agent_id.is_none() => {
                agent.sign_file.clone_from(&self.event.transcript_path);
            }
            AgentKind::Gemini => {}
        }
    }

    /// False under `claude -p`, where nobody is at the agent's terminal.
    pub(super) fn is_attended(&self) -> bool {
        let attended = env::var_os("CLAUDE_CODE_SESSION_ATTENDED");
        self.kind != AgentKind::Claude || attended.is_none_or(|value| value != "0")
    }
}

/// Records the threads on Codex's daemon that have had no turn, and so have run no hook. Codex
/// starts its MCP servers along with a thread, a moment before it lists that thread.
pub fn announce_codex_threads() -> Result<()> {
    let Some(socket) = daemon_socket() else {
        return Ok(());
    };
    let (roster, mut daemon) = (Roster::of_person()?, Daemon::join(&socket)?);
    for pause in [50, 250, 1_000, 4_000] {
        thread::sleep(Duration::from_millis(pause));
        for thread in daemon.threads()? {
            if roster.agent(&agent_id(AgentKind::Codex, &thread)).is_none() {
                announce(&roster, &mut daemon, &thread, &socket)?;
            }
        }
    }
    Ok(())
}

fn announce(roster: &Roster, daemon: &mut Daemon, id: &str, socket: &Path) -> Result<()> {
    let read = daemon.call("thread/read", json!({"threadId": id}))?;
    let thread = &read["thread"];
    let is_fresh = thread["preview"] == "" && thread["status"]["type"] == "idle";
    let is_the_persons = thread["ephemeral"] == false && thread["parentThreadId"].is_null();
    let folder = Path::new(thread["cwd"].as_str().unwrap_or_default());
    let (true, Some(place), Some(us)) = (
        is_fresh && is_the_persons,
        Place::of(folder),
        Process::current(),
    ) else {
        return Ok(());
    };
    let mut agent = AgentRecord::new(AgentKind::Codex, id, us.clone(), place);
    agent.daemon = Some(socket.to_owned());
    seat_at_terminal(roster, &mut agent, folder);
    // Without its terminal, nothing would tell when it has gone.
    if agent.process != us {
        roster.change(&agent.id.clone(), |record| _ = record.get_or_insert(agent))?;
    }
    Ok(())
}

/// Gives a thread on Codex's daemon the process and the pane of its terminal, where one terminal
/// alone fits. The daemon does not tell which client a thread has.
fn seat_at_terminal(roster: &Roster, agent: &mut AgentRecord, folder: &Path) {
    let folder = folder.canonicalize().ok();
    let mut terminals = Process::at_terminals("codex");
    terminals.retain(|it| it.folder() == folder && !it.command_line().contains(" app-server"));
    let mut others = roster.agents().unwrap_or_default();
    others.retain(|other| other.id != agent.id);
    if terminals.len() > 1 {
        terminals.retain(|terminal| others.iter().all(|other| other.process != *terminal));
    }
    let [terminal] = terminals.as_slice() else {
        return;
    };
    agent.process = terminal.clone();
    agent.pane = pane(|name| terminal.variable(name));
    // After `/new`, Codex is a minute late in ending the thread that the terminal has left.
    for left in others
        .iter()
        .filter(|it| it.process == *terminal && it.turn != Turn::Working)
    {
        roster.change(&left.id, |record| *record = None).ok();
    }
}

fn daemon_socket() -> Option<PathBuf> {
    let folder = settings_folder(AgentKind::Codex).ok()?;
    Some(folder.join("app-server-control/app-server-control.sock")).filter(|it| it.exists())
}

fn pane(variable: impl Fn(&str) -> Option<String>) -> Option<Pane> {
    pane_named(&variable("TMUX")?, &variable("TMUX_PANE")?)
}
