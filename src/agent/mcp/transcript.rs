//! As much of what a finish ran as an agent needs: each result, and the end of the output where it failed.

use std::collections::VecDeque;

use serde::Serialize;

use crate::model::Progress;
use crate::text::count;

/// The most bytes of output that are kept of one run.
const TAIL_LIMIT: usize = 8 << 10;

#[derive(Default)]
pub struct Transcript {
    pub runs: Vec<Ran>,
    tail: Tail,
}

#[derive(Serialize)]
pub struct Ran {
    id: String,
    command: String,
    exit: i32,
    seconds: u64,
    spoiled_by: Vec<String>,
    appeared: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<String>,
}

#[derive(Default)]
struct Tail {
    lines: VecDeque<String>,
    bytes: usize,
    dropped: usize,
}

impl Transcript {
    pub fn follow(&mut self, progress: Progress) {
        match progress {
            Progress::Started { command, .. } => self.tail.push(format!("$ {command}")),
            Progress::Line(line) => self.tail.push(line),
            Progress::Ended { id, run, appeared } => {
                let (command, output) = (
                    run.command_line(),
                    Some(self.take_tail()).filter(|_| !run.is_green()),
                );
                let (exit, seconds, spoiled_by) = (run.exit, run.seconds, run.spoiled_by);
                self.runs.push(Ran {
                    id,
                    command,
                    exit,
                    seconds,
                    spoiled_by,
                    appeared,
                    output,
                });
            }
        }
    }

    /// The end of the output since the last run ended.
    pub fn take_tail(&mut self) -> String {
        let Tail {
            mut lines, dropped, ..
        } = std::mem::take(&mut self.tail);
        if dropped > 0 {
            lines.push_front(format!("[{} left out]", count(dropped, "earlier line")));
        }
        Vec::from(lines).join("\n")
    }
}

impl Tail {
    fn push(&mut self, line: String) {
        self.bytes += line.len() + 1;
        self.lines.push_back(line);
        while self.bytes > TAIL_LIMIT && self.lines.len() > 1 {
            self.bytes -= self.lines.pop_front().map_or(0, |oldest| oldest.len() + 1);
            self.dropped += 1;
        }
    }
}
