//! The jobs that wait for a worker. Each job runs once at a time, and waits at most once.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use crate::sync::locked;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    /// Something changed just there.
    Now,
    /// It waits for a free core.
    Soon,
    /// It may be affected, or it is slow. These never take all the workers.
    Later,
}

/// When a worker that has nothing to do goes home.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Until {
    Settled,
    Closed,
}

/// After this long a job stops waiting for a free core, so that busy checkouts hold up no other.
const PATIENCE: Duration = Duration::from_millis(100);

/// A job's place in the line: its urgency, since when it has that, and a number of its own.
type Ticket = (Urgency, Instant, u64);

pub struct Queue<Job> {
    state: Mutex<State<Job>>,
    /// Wakes the workers.
    changed: Condvar,
    job_ended: Condvar,
}

struct State<Job> {
    line: BTreeMap<Ticket, Job>,
    tickets: HashMap<Job, Ticket>,
    running: HashMap<Job, Urgency>,
    cores: usize,
    /// Until the queue first runs empty.
    is_first_reading: bool,
    issued: u64,
    closed: bool,
}

/// A job that has been taken. It is done when this is dropped, also by a panic.
pub struct Running<'a, Job: Clone + Eq + Hash> {
    pub job: Job,
    pub urgency: Urgency,
    queue: &'a Queue<Job>,
}

impl<Job: Clone + Eq + Hash> Queue<Job> {
    pub fn new(cores: usize) -> Self {
        let state = State {
            line: BTreeMap::new(),
            tickets: HashMap::new(),
            running: HashMap::new(),
            cores,
            is_first_reading: true,
            issued: 0,
            closed: false,
        };
        Self {
            state: Mutex::new(state),
            changed: Condvar::new(),
            job_ended: Condvar::new(),
        }
    }

    /// A job that waits already keeps its place, unless it has become more urgent.
    pub fn post(&self, job: Job, urgency: Urgency) {
        if locked(&self.state).line_up(job, urgency) {
            self.changed.notify_one();
        }
    }

    /// For a job to post what can wait until it has ended. It wakes no worker, who would take a
    /// core from whoever is about to show the result.
    pub fn post_for_afterwards(&self, job: Job) {
        locked(&self.state).line_up(job, Urgency::Later);
    }

    /// Hurries the jobs that are `needed`, and sleeps until none of them waits or runs. False if
    /// that does not happen before the deadline.
    pub fn finish(&self, is_needed: impl Fn(&Job) -> bool, deadline: Instant) -> bool {
        let mut state = locked(&self.state);
        while !state.closed {
            let waiting: Vec<_> = state
                .line
                .values()
                .filter(|it| is_needed(it))
                .cloned()
                .collect();
            if waiting.is_empty() && !state.running.keys().any(&is_needed) {
                return true;
            }
            for job in waiting {
                if state.line_up(job, Urgency::Soon) {
                    self.changed.notify_one();
                }
            }
            let Some(patience) = deadline.checked_duration_since(Instant::now()) else {
                break;
            };
            let waited = self.job_ended.wait_timeout(state, patience);
            (state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        }
        false
    }

    /// Sleeps until a job can run. `None` when there will be no more.
    pub fn take(&self, until: Until) -> Option<Running<'_, Job>> {
        let mut state = locked(&self.state);
        loop {
            if state.closed || (until == Until::Settled && state.is_settled()) {
                // The others go home too.
                self.changed.notify_all();
                return None;
            }
            if let Some((job, urgency)) = state.start_next() {
                if state.next_ticket().is_some() {
                    self.changed.notify_one();
                }
                return Some(Running {
                    job,
                    urgency,
                    queue: self,
                });
            }
            state = if state.line.is_empty() {
                let woken = self.changed.wait(state);
                woken.unwrap_or_else(PoisonError::into_inner)
            } else {
                let woken = self.changed.wait_timeout(state, PATIENCE);
                woken.unwrap_or_else(PoisonError::into_inner).0
            };
        }
    }

    pub fn is_settled(&self) -> bool {
        locked(&self.state).is_settled()
    }

    pub fn close(&self) {
        locked(&self.state).closed = true;
        self.changed.notify_all();
    }
}

impl<Job: Clone + Eq + Hash> State<Job> {
    fn is_settled(&self) -> bool {
        self.line.is_empty() && self.running.is_empty()
    }

    /// Says whether the job has a new place.
    fn line_up(&mut self, job: Job, urgency: Urgency) -> bool {
        if let Some(&earlier) = self.tickets.get(&job) {
            if earlier.0 <= urgency {
                return false;
            }
            self.line.remove(&earlier);
        }
        self.issued += 1;
        let ticket = (urgency, Instant::now(), self.issued);
        self.tickets.insert(job.clone(), ticket);
        self.line.insert(ticket, job);
        true
    }

    fn end(&mut self, job: &Job) {
        self.running.remove(job);
        self.is_first_reading &= !self.is_settled();
    }

    /// That of the job which is to run next, if one may start now.
    fn next_ticket(&self) -> Option<Ticket> {
        let mut line = self.line.iter();
        let (&ticket, _) = line.find(|(_, job)| !self.running.contains_key(job))?;
        self.may_start(ticket).then_some(ticket)
    }

    /// A person waits for the first reading. Later ones leave half the machine to the agents.
    fn may_start(&self, (urgency, since, _): Ticket) -> bool {
        let later = self.running.values().filter(|it| **it == Urgency::Later);
        let has_free_core = self.running.len() < self.cores.max(2) || since.elapsed() > PATIENCE;
        match urgency {
            Urgency::Now => true,
            Urgency::Soon => self.is_first_reading || has_free_core,
            Urgency::Later if self.is_first_reading => later.count() < self.cores,
            Urgency::Later => has_free_core && later.count() < self.cores.div_ceil(2),
        }
    }

    fn start_next(&mut self) -> Option<(Job, Urgency)> {
        let ticket @ (urgency, ..) = self.next_ticket()?;
        let job = self.line.remove(&ticket)?;
        self.tickets.remove(&job);
        self.running.insert(job.clone(), urgency);
        Some((job, urgency))
    }
}

impl<Job: Clone + Eq + Hash> Drop for Running<'_, Job> {
    fn drop(&mut self) {
        locked(&self.queue.state).end(&self.job);
        // Otherwise its worker comes back for the next job, and wakes another if there are more.
        if thread::panicking() {
            self.queue.changed.notify_all();
        }
        self.queue.job_ended.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drained(queue: &Queue<char>) -> String {
        std::iter::from_fn(|| Some(queue.take(Until::Settled)?.job)).collect()
    }

    #[test]
    fn jobs_run_by_urgency_and_wait_only_once() {
        let queue = Queue::new(1);
        for job in ['a', 'b', 'c', 'a'] {
            queue.post(job, Urgency::Later);
        }
        queue.post('c', Urgency::Now);
        queue.post('c', Urgency::Later);
        assert_eq!(drained(&queue), "cab");
    }

    #[test]
    fn a_job_that_is_not_urgent_gets_its_turn_while_urgent_ones_hold_all_cores() {
        let queue = Queue::new(2);
        queue.post('a', Urgency::Now);
        assert_eq!(drained(&queue), "a");
        queue.post('a', Urgency::Now);
        queue.post('b', Urgency::Now);
        queue.post('c', Urgency::Later);
        let _busy = [(); 2].map(|()| queue.take(Until::Settled));
        assert_eq!(queue.take(Until::Settled).unwrap().job, 'c');
    }

    #[test]
    fn a_job_that_is_posted_while_it_runs_runs_again_afterwards() {
        let queue = Queue::new(1);
        queue.post('a', Urgency::Now);
        let first = queue.take(Until::Settled).unwrap();
        queue.post('a', Urgency::Now);
        queue.post('b', Urgency::Later);
        assert_eq!(queue.take(Until::Settled).unwrap().job, 'b');
        drop(first);
        assert_eq!(drained(&queue), "a");
    }
}
