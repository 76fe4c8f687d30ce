//! The latest run of each checkout, with the tail of what it printed.

use std::collections::{BTreeMap, VecDeque};

use donedeck_widgets::Role;

use crate::model::{CheckoutId, Run, Status, Time};
use crate::ops::Stop;

const MOST_LINES: usize = 2_000;
const MOST_BYTES_OF_A_LINE: usize = 1_000;

#[derive(Debug)]
pub struct RunLog {
    /// Such as `verify`.
    pub name: &'static str,
    pub started: Time,
    pub ended: Option<(Ending, Time)>,
    /// Whether it was started from this cockpit and is not dismissed yet.
    pub prominent: bool,
    /// The recorded runs that it is no older than. Any other one takes its place.
    pub covers: Vec<Run>,
    lines: VecDeque<(Role, String)>,
    /// How many lines have left the front of `lines`.
    pub dropped: usize,
    stop: Stop,
    stopping: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Ending {
    pub status: Status,
    /// Such as `passed` or `refused`.
    pub word: &'static str,
}

impl Ending {
    pub fn new(status: Status, word: &'static str) -> Self {
        Self { status, word }
    }

    pub fn passed_if(passed: bool) -> Self {
        if passed {
            Self::new(Status::Pass, "passed")
        } else {
            Self::new(Status::Fail, "failed")
        }
    }
}

impl RunLog {
    pub fn new(name: &'static str, started: Time) -> Self {
        Self {
            name,
            started,
            ended: None,
            prominent: false,
            covers: Vec::new(),
            lines: VecDeque::new(),
            dropped: 0,
            stop: Stop::default(),
            stopping: false,
        }
    }

    pub fn lines(&self) -> &VecDeque<(Role, String)> {
        &self.lines
    }

    pub fn push(&mut self, role: Role, mut line: String) {
        if line.len() > MOST_BYTES_OF_A_LINE {
            line.truncate(line.floor_char_boundary(MOST_BYTES_OF_A_LINE));
            line.push('…');
        }
        if self.lines.len() == MOST_LINES {
            self.lines.pop_front();
            self.dropped += 1;
        }
        self.lines.push_back((role, line));
    }

    pub fn is_running(&self) -> bool {
        self.ended.is_none()
    }

    pub fn has_passed(&self) -> bool {
        matches!(self.ended, Some((ending, _)) if ending.status == Status::Pass)
    }

    pub fn is_stopping(&self) -> bool {
        self.stopping
    }

    pub fn stop_signal(&self) -> Stop {
        self.stop.clone()
    }

    pub fn stop(&mut self) {
        self.stopping = true;
        self.stop.stop();
    }
}

#[derive(Debug, Default)]
pub struct RunLogs(BTreeMap<CheckoutId, RunLog>);

impl RunLogs {
    pub fn get(&self, checkout: &CheckoutId) -> Option<&RunLog> {
        self.0.get(checkout)
    }

    pub fn get_mut(&mut self, checkout: &CheckoutId) -> Option<&mut RunLog> {
        self.0.get_mut(checkout)
    }

    pub fn insert(&mut self, checkout: CheckoutId, log: RunLog) {
        self.0.insert(checkout, log);
    }

    pub fn is_running(&self, checkout: &CheckoutId) -> bool {
        self.get(checkout).is_some_and(RunLog::is_running)
    }

    pub fn running(&self) -> impl Iterator<Item = (&CheckoutId, &RunLog)> {
        self.0.iter().filter(|(_, log)| log.is_running())
    }
}

/// No run outlives the cockpit.
impl Drop for RunLogs {
    fn drop(&mut self) {
        self.0.values_mut().for_each(RunLog::stop);
    }
}
