//! The job that finds each checkout's agents and prompts, and what makes it run again.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::Agents;
use super::core::Site;
use super::coverage::Coverage;
use super::jobs::Task;
use super::queue::Urgency;
use crate::model::{Crew, Reading};
use crate::roster::{AgentRecord, Process, Roster};
use crate::sync::locked;

/// Notices what no hook tells: a process that is killed, and a sign in an agent's own file.
pub struct Lookout {
    roster: Roster,
    /// Each has a thread that sleeps until it ends.
    awaited: Mutex<HashSet<Process>>,
    sign_files: Mutex<HashSet<PathBuf>>,
    /// Whether the records may hold what readers pass over.
    is_untidy: AtomicBool,
    /// Posts the job for every repository.
    read_again: Box<dyn Fn() + Send + Sync>,
}

impl Lookout {
    pub fn new(read_again: impl Fn() + Send + Sync + 'static) -> Option<Arc<Self>> {
        Some(Arc::new(Self {
            roster: Roster::of_person().ok()?,
            awaited: Mutex::default(),
            sign_files: Mutex::default(),
            is_untidy: AtomicBool::new(true),
            read_again: Box::new(read_again),
        }))
    }

    /// Hears of a change at any path.
    pub fn changed(&self, path: &Path) {
        let folder = self.roster.folder();
        if locked(&self.sign_files).contains(path) {
            self.is_untidy.store(true, Ordering::Relaxed);
        } else if path != folder && !(path.parent() == Some(folder) && Roster::is_record(path)) {
            return;
        }
        (self.read_again)();
    }

    fn watch_roster(&self, coverage: &Coverage) {
        if let Err(error) = self.roster.make_folder() {
            tracing::debug!(%error, "no agent can be recorded");
        }
        coverage.cover(self.roster.folder());
    }

    /// Says whether a watch is new, so that a sign may have been missed.
    fn watch_agents(self: &Arc<Self>, agents: &[AgentRecord], coverage: &Coverage) -> bool {
        for process in agents
            .iter()
            .flat_map(|it| it.holders().chain([&it.process]))
        {
            if locked(&self.awaited).insert(process.clone()) {
                let (lookout, ended) = (Arc::clone(self), process.clone());
                process.on_exit(move || lookout.has_ended(&ended));
            }
        }
        let files = agents.iter().filter_map(|agent| agent.sign_file.as_deref());
        let files: HashSet<_> = files.filter_map(with_real_folder).collect();
        locked(&self.sign_files).clone_from(&files);
        let mut is_new = false;
        for folder in files.iter().filter_map(|file| file.parent()) {
            is_new |= coverage.cover(folder);
        }
        is_new
    }

    fn has_ended(&self, process: &Process) {
        locked(&self.awaited).remove(process);
        self.is_untidy.store(true, Ordering::Relaxed);
        (self.read_again)();
    }

    fn tidy(&self) {
        if self.is_untidy.swap(false, Ordering::Relaxed)
            && let Err(error) = self.roster.tidy()
        {
            tracing::debug!(%error, "the records of agents were not tidied");
        }
    }
}

/// The path by which a watcher tells of the file.
fn with_real_folder(file: &Path) -> Option<PathBuf> {
    Some(file.parent()?.canonicalize().ok()?.join(file.file_name()?))
}

impl Site<'_> {
    pub fn post_agents(&self) {
        if self.core.query.agents != Agents::Skip {
            self.post(Task::Agents, Urgency::Now);
        }
    }

    pub fn agents(&self) -> bool {
        let live = self.core.lookout.as_ref().zip(self.core.coverage.as_ref());
        if let Some((lookout, coverage)) = live {
            lookout.watch_roster(coverage);
            lookout.tidy();
        }
        // Without a home folder, no agent can have been recorded.
        let roster = Roster::of_person().ok();
        let agents = roster.as_ref().map_or(Ok(Vec::new()), Roster::agents);
        if let (Some((lookout, coverage)), Ok(agents)) = (live, &agents)
            && lookout.watch_agents(agents, coverage)
        {
            self.post_agents();
        }

        let checkouts = self.repo.checkouts();
        let is_checkout = |root: &Path| checkouts.iter().any(|it| *it.id == *root);
        let crew_of = |root: &Path| -> Reading<Arc<Crew>> {
            let Some(roster) = &roster else {
                return Ok(Arc::default());
            };
            let mut crew = roster.crew(agents.as_ref()?, root, is_checkout)?;
            if self.core.query.agents != Agents::WithTexts {
                crew.forget_texts();
            }
            Ok(Arc::new(crew))
        };
        let mut changed = false;
        for checkout in &checkouts {
            changed |= checkout.fill(|parts| &mut parts.crew, crew_of(&checkout.id));
        }
        changed
    }
}
