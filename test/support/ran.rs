//! A command that has run, and what a test may expect of it.

use std::io::Write;
use std::process::{Command, Output, Stdio};

use serde_json::Value;

#[derive(Debug)]
pub struct Ran {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        command.output().expect("the program starts").into()
    }

    pub fn fed(command: &mut Command, input: &[u8]) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut stdin = child.stdin.take().unwrap();
        std::thread::scope(|scope| {
            // A command that refuses its input may close the pipe early.
            scope.spawn(move || stdin.write_all(input).ok());
            child.wait_with_output().unwrap().into()
        })
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}", self.output());
        self
    }

    /// Expects a cause that holds `text` and a hint, one line each, and nothing else.
    #[track_caller]
    pub fn refuses(self, code: i32, text: &str) -> Self {
        let labels: Vec<_> = self
            .output()
            .lines()
            .map(|line| line.split(": ").next().map(String::from))
            .collect();
        assert_eq!(
            labels,
            [Some("error".into()), Some("hint".into())],
            "\n{}",
            self.output()
        );
        self.exits(code).says(text)
    }

    /// Expects `text` on stdout or stderr.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.output().contains(text),
            "expected {text:?} in:\n{}",
            self.output()
        );
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(
            !self.output().contains(text),
            "did not expect {text:?} in:\n{}",
            self.output()
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error} in:\n{}", self.output()))
    }

    fn output(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }
}
