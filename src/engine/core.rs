//! What the workers share: the slots, the queue and, when live, the watches.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use chrono::Utc;

use super::agents::Lookout;
use super::coverage::Coverage;
use super::jobs::{Job, Task};
use super::open::{self, Source};
use super::queue::{Queue, Until, Urgency};
use super::slots::{RepoSlot, Stale};
use super::{Others, Query, memory};
use crate::model::{CheckoutId, Workspace};
use crate::sync::locked;
use crate::watch::{Change, Delivery};

/// The time between two readings of what is not watched.
const POLL: Duration = Duration::from_secs(2);
/// The age of the last fetch is part of an answer, and is given in hours.
const AGEING: Duration = Duration::from_secs(20 * 60);
/// After this much work, it is worth looking for memory to give back.
const WORK_BETWEEN_TIDYING: Duration = Duration::from_millis(20);
const MOST_CORES: usize = 8;
/// Beside one for each core, so that a quick job never waits for slow ones.
const SPARE_WORKERS: usize = 2;

pub type Publish = Box<dyn Fn(Workspace) + Send + Sync>;

pub struct Core {
    pub query: Query,
    pub wants_older_branches: AtomicBool,
    /// The checkout that the person looks at.
    pub in_view: Mutex<Option<CheckoutId>>,
    /// For how long jobs have run since memory was last given back.
    worked: Mutex<Duration>,
    sources: Mutex<Vec<Source>>,
    queue: Queue<Job>,
    cores: usize,
    /// `None` for a single reading.
    pub coverage: Option<Arc<Coverage>>,
    /// `None` for a single reading.
    pub lookout: Option<Arc<Lookout>>,
    /// `None` for a single reading, and once the engine is closed.
    publish: Mutex<Option<Publish>>,
}

/// A repository, with its place among the sources, by which jobs name it.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub core: &'a Core,
    pub repo: &'a RepoSlot,
    number: usize,
}

impl Core {
    pub fn cold(sources: Vec<Source>, query: Query) -> Self {
        let cores = rayon::current_num_threads().min(MOST_CORES);
        Self {
            query,
            wants_older_branches: AtomicBool::new(false),
            in_view: Mutex::default(),
            worked: Mutex::default(),
            sources: Mutex::new(sources),
            queue: Queue::new(cores),
            cores,
            coverage: None,
            lookout: None,
            publish: Mutex::new(None),
        }
    }

    pub fn live(sources: Vec<Source>, query: Query, publish: Publish) -> Arc<Self> {
        Arc::new_cyclic(|core: &Weak<Self>| {
            let (core, watched) = (core.clone(), core.clone());
            let read_agents = move || {
                if let Some(core) = core.upgrade() {
                    core.each_site(|site| site.post_agents());
                }
            };
            let tell = move |change: Change| {
                if let Some(core) = watched.upgrade() {
                    if let (Some(lookout), Change::File(path) | Change::Folder(path)) =
                        (&core.lookout, &change)
                    {
                        lookout.changed(path);
                    }
                    core.route(&change);
                }
            };
            Self {
                coverage: Some(Arc::new(Coverage::new(tell))),
                lookout: Lookout::new(read_agents),
                publish: Mutex::new(Some(publish)),
                ..Self::cold(sources, query)
            }
        })
    }

    pub fn workers(&self) -> usize {
        match self.query.others {
            Others::Skip => SPARE_WORKERS,
            Others::Inbox | Others::Judge => self.cores + SPARE_WORKERS,
        }
    }

    /// Posts the first jobs.
    pub fn begin(&self) {
        self.each_site(|site| site.begin());
        self.publish();
    }

    pub fn work(&self, until: Until) {
        while let Some(running) = self.queue.take(until) {
            let (job, began) = (&running.job, Instant::now());
            let source = locked(&self.sources)[job.repo].clone();
            let changed = match source {
                Ok(repo) => self.site(&repo, job.repo).run(&job.task, running.urgency),
                Err(broken) => self.reopen(job.repo, open::again(&broken, &self.query)),
            };
            tracing::debug!(?job, changed, took = ?began.elapsed());
            if changed {
                self.publish();
            }
            drop(running);
            if until == Until::Closed {
                self.tidy_up(began.elapsed());
            }
        }
    }

    /// Gives back the memory that jobs have needed, once there is nothing left to do.
    fn tidy_up(&self, last_job: Duration) {
        {
            let mut worked = locked(&self.worked);
            *worked += last_job;
            if *worked < WORK_BETWEEN_TIDYING || !self.queue.is_settled() {
                return;
            }
            *worked = Duration::ZERO;
        }
        self.each_site(|site| site.repo.facts().packs.close());
        memory::return_small_blocks();
    }

    /// Works on this thread alone until nothing is left to do.
    pub fn settle_here(&self) -> Workspace {
        self.work(Until::Settled);
        self.workspace()
    }

    fn reopen(&self, number: usize, source: Source) -> bool {
        if let Ok(repo) = &source {
            self.site(repo, number).read_first_records();
        }
        locked(&self.sources)[number] = source.clone();
        if let Ok(repo) = &source {
            self.site(repo, number).watch_git_folders();
        }
        true
    }

    pub fn workspace(&self) -> Workspace {
        let mut workspace = Workspace {
            taken_at: Utc::now(),
            repos: Vec::new(),
            broken: Vec::new(),
        };
        let sources = locked(&self.sources).clone();
        for (number, source) in sources.into_iter().enumerate() {
            match source {
                Ok(repo) => workspace.repos.push(self.site(&repo, number).assemble()),
                Err(broken) => workspace.broken.push(broken),
            }
        }
        workspace
    }

    pub fn publish(&self) {
        // Under the lock, so that an older workspace cannot overtake a newer one.
        if let Some(publish) = &*locked(&self.publish) {
            publish(self.workspace());
        }
    }

    pub fn reread(&self) {
        self.each_site(|site| site.reread());
        for (repo, source) in locked(&self.sources).iter().enumerate() {
            if source.is_err() {
                let task = Task::Open;
                self.queue.post(Job { repo, task }, Urgency::Soon);
            }
        }
    }

    pub fn read_older_branches(&self) {
        if !self.wants_older_branches.swap(true, Ordering::Relaxed) {
            self.each_site(|site| site.post(Task::OlderBranches, Urgency::Later));
        }
    }

    /// Reads again what no event announces: whatever is polled, and ages.
    pub fn keep_time(&self) {
        let Some(coverage) = &self.coverage else {
            return;
        };
        let mut last_tick = Instant::now();
        loop {
            let polls = coverage.polls_anything();
            let interval = if polls { POLL } else { AGEING };
            let left = interval.saturating_sub(last_tick.elapsed());
            match coverage.alarm.wait(left) {
                Delivery::Closed => return,
                Delivery::Message(()) => continue,
                Delivery::Nothing if coverage.is_blind() => self.each_site(|site| site.reread()),
                Delivery::Nothing if polls => self.each_site(|site| site.poll(coverage)),
                Delivery::Nothing => self.each_site(|site| site.all_changed(Stale::Refs)),
            }
            last_tick = Instant::now();
        }
    }

    pub fn close(&self) {
        *locked(&self.publish) = None;
        self.queue.close();
        if let Some(coverage) = &self.coverage {
            coverage.close();
        }
    }

    pub fn each_site(&self, mut act: impl FnMut(Site)) {
        let sources = locked(&self.sources).clone();
        for (number, source) in sources.iter().enumerate() {
            if let Ok(repo) = source {
                act(self.site(repo, number));
            }
        }
    }

    fn site<'a>(&'a self, repo: &'a RepoSlot, number: usize) -> Site<'a> {
        Site {
            core: self,
            repo,
            number,
        }
    }
}

impl Site<'_> {
    pub fn post(&self, task: Task, urgency: Urgency) {
        let repo = self.number;
        self.core.queue.post(Job { repo, task }, urgency);
    }

    /// Only a job may call this.
    pub fn post_for_afterwards(&self, task: Task) {
        let repo = self.number;
        self.core.queue.post_for_afterwards(Job { repo, task });
    }

    /// Has the `needed` jobs of this repository done. False if they are not by the deadline.
    pub fn finish(&self, is_needed: impl Fn(&Task) -> bool, deadline: Instant) -> bool {
        let is_needed = |job: &Job| job.repo == self.number && is_needed(&job.task);
        self.core.queue.finish(is_needed, deadline)
    }
}
