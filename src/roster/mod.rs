//! The records of running agents, their prompts and the person's messages to them.
//!
//! They are the person's and no checkout's, so they lie in the home folder, where nothing that an
//! agent writes into its checkout can pass for one. Hooks write them and the cockpit reads them.

mod attendance;
mod codex;
mod files;
mod line;
mod messages;
mod place;
mod process;
mod record;
mod signs;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub use self::attendance::{Attendance, Cockpits};
pub use self::codex::Daemon;
pub use self::line::{Call, Line};
pub use self::place::Place;
pub use self::process::Process;
pub use self::record::{AgentRecord, Dialog, PromptRecord, Turn};
pub use self::signs::Sign;
use crate::error::Result;
use crate::home;
use crate::model::{AgentKind, Crew, OrUnread, Reading};
use crate::text::digest;

const AGENT_SUFFIX: &str = ".agent";

static ELSEWHERE: OnceLock<PathBuf> = OnceLock::new();

#[derive(Clone, Debug)]
pub struct Roster {
    folder: PathBuf,
}

impl Roster {
    pub fn of_person() -> Result<Self> {
        if let Some(folder) = ELSEWHERE.get().cloned() {
            return Ok(Self { folder });
        }
        let folder = home::state_folder()?.join("agents");
        Ok(Self {
            folder: folder.canonicalize().unwrap_or(folder),
        })
    }

    /// Keeps this process away from the person's own records, as the demo has to be. Only the
    /// first call counts.
    pub fn keep_in(folder: PathBuf) {
        ELSEWHERE.get_or_init(|| folder);
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Whether a change to this path in the folder can change what is read.
    pub fn is_record(path: &Path) -> bool {
        let name = path.as_os_str().as_encoded_bytes();
        name.ends_with(AGENT_SUFFIX.as_bytes()) || name.ends_with(messages::SUFFIX.as_bytes())
    }

    /// The agents that are alive, as they are now, in the order in which they started.
    pub fn agents(&self) -> Reading<Vec<AgentRecord>> {
        let ids = self.names_ending(AGENT_SUFFIX)?;
        let mut agents: Vec<_> = ids.iter().filter_map(|id| self.agent(id)).collect();
        agents.sort_by_key(|agent| agent.started_at);
        Ok(agents)
    }

    pub fn agent(&self, id: &str) -> Option<AgentRecord> {
        loop {
            let stored = self.stored(id)?;
            let settled = stored.clone().settled();
            // A holder that seems to have died may have cleared its prompt since it was read.
            if settled.as_ref() == Some(&stored) || self.stored(id) == Some(stored) {
                return settled;
            }
        }
    }

    /// Who is in the checkout at `root`, out of `agents`. `is_checkout` knows the repository's roots.
    pub fn crew(
        &self,
        agents: &[AgentRecord],
        root: &Path,
        is_checkout: impl Fn(&Path) -> bool,
    ) -> Reading<Crew> {
        let is_here = |place: &Place| place.roots().find(|it| is_checkout(it)) == Some(root);
        let mut crew = Crew {
            messages: self.messages(root)?,
            ..Crew::default()
        };
        for record in agents {
            if is_here(&record.place) {
                crew.agents.push(record.agent());
            }
            let prompts = record.open_prompts().filter(|it| is_here(&it.place));
            crew.prompts.extend(prompts.map(|it| record.prompt(it)));
        }
        crew.prompts.sort_by_key(|prompt| prompt.since);
        Ok(crew)
    }

    /// Edits one agent's record under its lock. `None` stands for an agent that is not running.
    pub fn change<T>(
        &self,
        id: &str,
        edit: impl FnOnce(&mut Option<AgentRecord>) -> T,
    ) -> Result<T> {
        let path = self.agent_path(id);
        let lock = self.lock(&path)?;
        let stored = self.stored(id);
        let mut record = stored.clone().and_then(AgentRecord::settled);
        let outcome = edit(&mut record);
        match &record {
            Some(record) if stored.as_ref() == Some(record) => {}
            // It is of no use after a crash, so it is not worth the wait for the disk.
            Some(record) => files::replace(&path, record, files::Keep::UntilReboot)?,
            None => lock.remove_with(&path)?,
        }
        drop(lock);
        self.wake_relieved_holders(stored.as_ref(), record.as_ref());
        Ok(outcome)
    }

    /// Edits the record of an agent, if it is running.
    pub fn amend<T>(
        &self,
        id: &str,
        edit: impl FnOnce(&mut AgentRecord) -> T,
    ) -> Result<Option<T>> {
        self.change(id, |record| record.as_mut().map(edit))
    }

    /// Deletes what is left of agents that were killed and of prompts that were answered in a
    /// terminal. Readers pass over both, but their texts may be secret.
    pub fn tidy(&self) -> Result<()> {
        for id in self.names_ending(AGENT_SUFFIX)? {
            let stored = self.stored(&id);
            if stored.is_none() || stored != stored.clone().and_then(AgentRecord::settled) {
                self.change(&id, |_| {})?;
            }
        }
        self.remove_dead_lines()?;
        self.remove_messages_to_removed_checkouts()
    }

    fn wake_relieved_holders(&self, before: Option<&AgentRecord>, after: Option<&AgentRecord>) {
        for holder in before.into_iter().flat_map(AgentRecord::holders) {
            let is_needed = after.is_some_and(|after| after.holders().any(|it| it == holder));
            if !is_needed {
                self.wake(holder);
            }
        }
    }

    /// A record that does not parse was cut short by a crash, which its agent did not survive.
    fn stored(&self, id: &str) -> Option<AgentRecord> {
        serde_json::from_slice(&fs::read(self.agent_path(id)).ok()?).ok()
    }

    fn agent_path(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{id}{AGENT_SUFFIX}"))
    }

    /// The names in the folder that have this suffix, without it.
    fn names_ending(&self, suffix: &str) -> Reading<Vec<String>> {
        let entries = match fs::read_dir(&self.folder) {
            Err(error) if files::is_absence(&error) => return Ok(Vec::new()),
            listed => listed.reading(self.folder.display())?,
        };
        let mut names = Vec::new();
        for entry in entries {
            let name = entry.reading(self.folder.display())?.file_name();
            names.extend(
                name.to_string_lossy()
                    .strip_suffix(suffix)
                    .map(str::to_owned),
            );
        }
        Ok(names)
    }
}

/// The id of the agent that runs this session, such as `claude-3fa9c1d204b7`.
pub fn agent_id(kind: AgentKind, session: &str) -> String {
    format!("{kind}-{}", digest(session))
}
