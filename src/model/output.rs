//! What a run printed.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::Progress;

const MOST_LINES: usize = 2_000;
const MOST_BYTES_OF_A_LINE: usize = 1_000;

/// The last lines of the output.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunOutput {
    pub lines: VecDeque<String>,
    /// How many earlier lines are not kept.
    pub dropped: usize,
}

impl RunOutput {
    /// Takes in each command as it starts, and each line that it prints.
    pub fn follow(&mut self, progress: &Progress) {
        match progress {
            Progress::Started { command, .. } => self.push(&format!("$ {command}")),
            Progress::Line(line) => self.push(line),
            Progress::Ended { .. } => {}
        }
    }

    pub fn push(&mut self, line: &str) {
        if self.lines.len() == MOST_LINES {
            self.lines.pop_front();
            self.dropped += 1;
        }
        let (kept, rest) = line.split_at(line.floor_char_boundary(MOST_BYTES_OF_A_LINE));
        let ellipsis = if rest.is_empty() { "" } else { "…" };
        self.lines.push_back(format!("{kept}{ellipsis}"));
    }
}
