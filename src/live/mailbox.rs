//! The one job that waits for a lane.

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use crate::sync::locked;

#[derive(Default)]
pub struct Mailbox<Job> {
    state: Mutex<State<Job>>,
    arrived: Condvar,
}

#[derive(Default)]
enum State<Job> {
    #[default]
    Empty,
    Waiting(Job),
    Closed,
}

impl<Job: Default> Mailbox<Job> {
    /// Merges more work into the job that waits.
    pub fn post(&self, merge: impl FnOnce(&mut Job)) {
        let mut state = locked(&self.state);
        if matches!(*state, State::Empty) {
            *state = State::Waiting(Job::default());
        }
        if let State::Waiting(job) = &mut *state {
            merge(job);
        }
        self.arrived.notify_one();
    }

    pub fn poke(&self) {
        self.post(|_| {});
    }

    pub fn close(&self) {
        *locked(&self.state) = State::Closed;
        self.arrived.notify_one();
    }

    /// Sleeps until there is a job. `None` once it is closed.
    pub fn next(&self) -> Option<Job> {
        self.next_within(Duration::MAX)
    }

    /// Like [`next`](Self::next), but gives an empty job when the time is up.
    pub fn next_within(&self, patience: Duration) -> Option<Job> {
        let waited = self
            .arrived
            .wait_timeout_while(locked(&self.state), patience, |state| {
                matches!(state, State::Empty)
            });
        let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        match std::mem::take(&mut *state) {
            State::Empty => Some(Job::default()),
            State::Waiting(job) => Some(job),
            State::Closed => {
                *state = State::Closed;
                None
            }
        }
    }
}
