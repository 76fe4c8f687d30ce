//! A verify or a finish that was started from the cockpit, and the tail of what it printed.

use std::collections::VecDeque;
use std::path::PathBuf;

use donedeck_widgets::Role;

use crate::error::Error;
use crate::model::{Done, Outcome, Progress, Runs, Status, Time};
use crate::ops::Finished;
use crate::text::{count, first_few};

const MOST_LINES: usize = 2_000;
const MOST_BYTES_OF_A_LINE: usize = 1_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Order {
    Verify {
        command: Option<String>,
    },
    Finish {
        outcome: Outcome,
        command: Option<String>,
        note: Option<String>,
    },
}

#[derive(Debug)]
pub struct Job {
    pub order: Order,
    pub checkout: PathBuf,
    pub started: Time,
    pub lines: VecDeque<(Role, String)>,
    /// How many lines have left the front of `lines`.
    pub dropped: usize,
    pub stopping: bool,
    pub ending: Option<Ending>,
    /// Whether it has a place on the main screen.
    pub shown: bool,
}

#[derive(Debug)]
pub struct Ending {
    pub status: Status,
    pub word: &'static str,
    pub at: Time,
}

impl Job {
    pub fn new(order: Order, checkout: PathBuf, started: Time) -> Self {
        let lines = VecDeque::new();
        Self {
            order,
            checkout,
            started,
            lines,
            dropped: 0,
            stopping: false,
            ending: None,
            shown: true,
        }
    }

    pub fn name(&self) -> &'static str {
        match self.order {
            Order::Verify { .. } => "verify",
            Order::Finish { .. } => "finish",
        }
    }

    pub fn note(&mut self, progress: Progress) {
        match progress {
            Progress::Started { command, .. } => self.push(Role::Accent, format!("$ {command}")),
            Progress::Line(line) => self.push(Role::Text, line),
            Progress::Ended { id, run, appeared } => {
                if !appeared.is_empty() {
                    self.push(
                        Role::Muted,
                        format!("appeared during the run: {}", first_few(&appeared)),
                    );
                }
                let (role, result) = match run.exit {
                    0 if run.passed() => (Role::Good, format!("✓ {id} passed")),
                    0 => (
                        Role::Bad,
                        format!(
                            "✗ {id} is spoiled: {} changed meanwhile",
                            first_few(&run.spoiled_by)
                        ),
                    ),
                    exit => (Role::Bad, format!("✗ {id} failed with exit code {exit}")),
                };
                self.push(role, result);
            }
        }
    }

    pub fn verified(&mut self, runs: &Runs, at: Time) {
        let passed = runs.values().all(|run| run.passed());
        let (status, word) = if passed {
            (Status::Pass, "passed")
        } else {
            (Status::Fail, "failed")
        };
        self.end(status, word, at);
    }

    pub fn finished(&mut self, finished: &Finished, at: Time) {
        match finished {
            Finished::Accepted {
                task_id,
                outcome,
                owed,
                open,
                warnings,
            } => {
                for warning in warnings {
                    self.push(Role::Caution, warning.clone());
                }
                if !owed.is_empty() {
                    let owed: Vec<_> = owed
                        .iter()
                        .map(|done| format!("{}={}", done.id, done.status))
                        .collect();
                    self.push(Role::Caution, format!("still owed: {}", owed.join(" ")));
                }
                for question in open {
                    self.push(Role::Caution, format!("still open: {}", question.text));
                }
                self.push(Role::Good, format!("✓ finish: {task_id} {outcome}"));
                self.end(Status::Pass, outcome.name(), at);
            }
            Finished::Refused { unmet, .. } => {
                for Done { id, evidence, .. } in unmet {
                    self.push(Role::Text, format!("✗ {id}: {evidence}"));
                }
                self.push(
                    Role::Bad,
                    format!("✗ finish: refused, {} unmet", count(unmet.len(), "gate")),
                );
                self.end(Status::Fail, "refused", at);
            }
            Finished::Delegated { exit: 0 } => self.end(Status::Pass, "completed", at),
            Finished::Delegated { exit } => {
                self.push(
                    Role::Bad,
                    format!("✗ majordomus ended with exit code {exit}"),
                );
                self.end(Status::Fail, "refused", at);
            }
        }
    }

    pub fn failed(&mut self, error: Error, at: Time) {
        self.push(Role::Bad, format!("✗ {}", error.message));
        if let Some(hint) = error.hint {
            self.push(Role::Muted, hint);
        }
        self.end(Status::Fail, "failed", at);
    }

    fn end(&mut self, status: Status, word: &'static str, at: Time) {
        let stopped = self.stopping && status != Status::Pass;
        let (status, word) = if stopped {
            (Status::Queued, "stopped")
        } else {
            (status, word)
        };
        self.ending = Some(Ending { status, word, at });
    }

    fn push(&mut self, role: Role, mut line: String) {
        if line.len() > MOST_BYTES_OF_A_LINE {
            line = format!(
                "{}…",
                &line[..line.floor_char_boundary(MOST_BYTES_OF_A_LINE)]
            );
        }
        if self.lines.len() == MOST_LINES {
            self.lines.pop_front();
            self.dropped += 1;
        }
        self.lines.push_back((role, line));
    }
}
