//! What a test runner says of its own run. Code under test can force the exit code to 0, but by
//! then the runner has mostly printed how many tests failed.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::marker_table::compile;
use crate::model::Progress;

/// The line with which each runner sums up a run, whether it passed or not.
const SUMMARIES: [&str; 9] = [
    // pytest
    r"=* ?\d+ \w+(, \d+ [\w ]+)* in [\d.]+s",
    // Python's unittest
    r"(OK|FAILED)( \([\w =,]+\))?$",
    // cargo
    r"test result: (ok|FAILED)\. ",
    // jest and vitest
    r" *Tests:? +\d+ \w+",
    // mocha
    r" +\d+ (passing|failing)\b",
    // node's own runner
    r"\S{1,3} fail \d+$",
    // rspec, minitest and ExUnit
    r"\d+ (example|run|test)s?, .*\d+ failures?",
    // go
    r"ok +\S+ +([\d.]+s|\(cached\))",
    r"FAIL +\S+ +[\d.]+s$",
];
/// The part of a summary that tells of failures. It has no duration, so it is the same next time.
const FAILURES: &str =
    r"\b[1-9]\d* (failed|failing|failures?|errors?)\b|fail [1-9]\d*$|^FAILED \(.*|^FAIL +\S+";

/// Follows the output of commands that run one after the other. Only the last summary of each
/// counts: earlier ones may be of a first attempt, or of a runner that is itself under test.
#[derive(Default)]
pub struct Summaries {
    failure_of_earlier_command: Option<String>,
    failure: Option<String>,
}

impl Summaries {
    pub fn follow(&mut self, progress: &Progress) {
        static SUMMARY: LazyLock<Regex> =
            LazyLock::new(|| compile(&format!(r"\A({})", SUMMARIES.join("|"))));
        match progress {
            Progress::Started { .. } => {
                let failure = self.failure.take();
                self.failure_of_earlier_command =
                    self.failure_of_earlier_command.take().or(failure);
            }
            Progress::Line(line) if SUMMARY.is_match(line.as_bytes()) => {
                self.failure = failure_in(line);
            }
            Progress::Line(_) | Progress::Ended { .. } => {}
        }
    }

    /// In the runner's words, such as `2 failed`.
    pub fn failure(self) -> Option<String> {
        self.failure_of_earlier_command.or(self.failure)
    }
}

fn failure_in(summary: &str) -> Option<String> {
    static FAILURE: LazyLock<Regex> = LazyLock::new(|| compile(FAILURES));
    let found = FAILURE.find(summary.as_bytes())?;
    Some(String::from_utf8_lossy(found.as_bytes()).into_owned())
}
