//! Reads and judges every checkout of every repository, once or for as long as it is wanted.
//!
//! A reading is a set of small jobs in one queue (`jobs`), each of which fills one part of a slot
//! (`slots`). [`read`] works the queue until it is empty. [`Engine::live`] adds a watcher, whose
//! events post again the jobs that they can affect (`route`). There is no debounce, and nothing runs
//! while nothing changes. [`look`] takes its reading from such an engine if it can (`warm`).

mod agents;
mod assemble;
mod core;
mod coverage;
mod jobs;
mod list;
mod memory;
mod merges;
mod open;
mod query;
mod queue;
mod read;
mod route;
mod slots;
mod stale;
mod statuses;
mod warm;

use std::path::PathBuf;
use std::sync::Arc;
use std::thread;

use chrono::Utc;

use self::core::{Core, Publish};
pub use self::open::stands_for_several;
pub use self::query::{Agents, Others, Query};
use self::queue::Until;
pub use self::read::{CheckContext, Experiment, FileReader, committed_rules, has_own_commits};
pub use self::statuses::Statuses;
pub use self::warm::ask;
use crate::error::{Doing, Result};
use crate::model::{CheckoutId, RepoState, Workspace};
use crate::sync::locked;

/// One reading. A folder that is no repository stands for the repositories directly inside it.
pub fn read(dirs: &[PathBuf], query: &Query) -> Result<Workspace> {
    read_opened(open::repositories(dirs), query)
}

/// Like [`read`], but it asks the cockpits that are open first. It is for showing, never for acting.
pub fn look(dirs: &[PathBuf], query: &Query) -> Result<Workspace> {
    let opened = open::repositories(dirs);
    let ask_about = |repo: &open::Opened| ask(repo.as_ref().ok()?, query);
    match opened.iter().map(ask_about).collect() {
        Some(repos) => Ok(Workspace {
            taken_at: Utc::now(),
            repos,
            broken: Vec::new(),
        }),
        None => read_opened(opened, query),
    }
}

fn read_opened(opened: Vec<open::Opened>, query: &Query) -> Result<Workspace> {
    let sources = open::sources(opened, query, open::Purpose::OneReading)?;
    Ok(settle(&Core::cold(sources, query.clone())))
}

/// One reading of the checkout that a context is about, as its query asks.
pub fn read_from(context: &Arc<CheckContext>) -> Arc<RepoState> {
    let core = Core::cold(vec![open::seeded(context)], context.query.clone());
    settle(&core).repos.remove(0)
}

fn settle(core: &Core) -> Workspace {
    core.begin();
    thread::scope(|scope| {
        for _ in 1..core.workers() {
            // With fewer threads it only takes longer.
            let worker = thread::Builder::new().name("engine".into());
            worker
                .spawn_scoped(scope, || core.work(Until::Settled))
                .ok();
        }
        core.work(Until::Settled);
    });
    core.workspace()
}

/// Keeps a workspace current. It stops when it is dropped, without waiting for a job under way.
pub struct Engine {
    core: Arc<Core>,
    _server: warm::Server,
}

impl Engine {
    /// Publishes the opened checkouts' questions before it returns, and from then on every change.
    pub fn live(
        dirs: &[PathBuf],
        query: Query,
        publish: impl Fn(Workspace) + Send + Sync + 'static,
    ) -> Result<Self> {
        memory::return_large_blocks_at_once();
        let sources = open::sources(open::repositories(dirs), &query, open::Purpose::Watching)?;
        let publish: Publish = Box::new(publish);
        let core = Core::live(sources, query, publish);
        core.begin();
        let _server = warm::Server::start(&core);
        let engine = Self { core, _server };
        for _ in 0..engine.core.workers() {
            engine.spawn("engine", |core| core.work(Until::Closed))?;
        }
        engine.spawn("clock", Core::keep_time)?;
        Ok(engine)
    }

    /// Reads everything again, and tries again to open what was broken.
    pub fn reread(&self) {
        self.core.reread();
    }

    /// From now on, also compares the branches that are neither new nor checked out with the trunk.
    pub fn read_older_branches(&self) {
        self.core.read_older_branches();
    }

    /// After a change that concerns all checkouts, this one is read ahead of the others.
    pub fn put_in_view(&self, checkout: CheckoutId) {
        *locked(&self.core.in_view) = Some(checkout);
    }

    pub fn statuses(&self) -> Statuses {
        Statuses::of(&self.core)
    }

    fn spawn(&self, name: &str, work: fn(&Core)) -> Result<()> {
        let core = Arc::clone(&self.core);
        let thread = thread::Builder::new().name(name.to_owned());
        thread.spawn(move || work(&core)).doing("start a thread")?;
        Ok(())
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.core.close();
    }
}
