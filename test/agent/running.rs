//! A donedeck that stays running, and is killed when its test ends.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::support::{Repo, eventually};

/// Only there to end a test that would hang.
const DEADLINE: Duration = Duration::from_secs(60);

pub struct Running {
    child: Child,
    stdout: Receiver<String>,
    stderr: Receiver<String>,
}

impl Running {
    pub fn start(repo: &Repo, args: &[&str]) -> Self {
        Self::of(repo.command(args).stdout(Stdio::piped()))
    }

    pub fn of(command: &mut Command) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        Self {
            stdout: lines(child.stdout.take()),
            stderr: lines(child.stderr.take()),
            child,
        }
    }

    pub fn send(&mut self, line: impl std::fmt::Display) {
        self.child
            .stdin
            .as_mut()
            .unwrap()
            .write_all(format!("{line}\n").as_bytes())
            .unwrap();
    }

    pub fn close_stdin(&mut self) {
        self.child.stdin.take();
    }

    #[track_caller]
    pub fn line(&self) -> String {
        self.stdout.recv_timeout(DEADLINE).unwrap_or_else(|why| {
            panic!("{why}, after {:?}", Vec::from_iter(self.stderr.try_iter()))
        })
    }

    pub fn line_if_ready(&self) -> Option<String> {
        self.stdout.try_recv().ok()
    }

    /// `None` where `line` would fail the test.
    pub fn line_in_time(&self) -> Option<String> {
        self.stdout.recv_timeout(DEADLINE).ok()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        let line = self.line();
        serde_json::from_str(&line).unwrap_or_else(|error| panic!("{error} in: {line}"))
    }

    /// Reads stderr up to a line that holds `text`.
    #[track_caller]
    pub fn remarks(&self, text: &str) {
        while !self
            .stderr
            .recv_timeout(DEADLINE)
            .expect(text)
            .contains(text)
        {}
    }

    /// Waits until no thread has run between two looks, so that what follows has to wake it.
    #[track_caller]
    pub fn falls_asleep(&self) -> &Self {
        eventually("it sleeps", || {
            let before = self.activity();
            thread::sleep(Duration::from_millis(100));
            (self.activity() == before
                && before.matches("State:").count() == before.matches("(sleeping)").count())
            .then_some(())
        });
        self
    }

    /// The state of each thread, and how often it was scheduled. Empty where there is no /proc.
    pub fn activity(&self) -> String {
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.child.id()))
            .into_iter()
            .flatten()
            .flatten();
        let all: String = threads
            .filter_map(|it| std::fs::read_to_string(it.path().join("status")).ok())
            .collect();
        all.lines()
            .filter(|line| line.starts_with("State:") || line.contains("ctxt_switches"))
            .collect()
    }

    /// Expects this exit code, and gives the lines of stdout that were not read.
    #[track_caller]
    pub fn exits(mut self, code: i32) -> Vec<String> {
        let status = eventually("it exits", || self.child.try_wait().unwrap());
        assert_eq!(
            status.code(),
            Some(code),
            "{:?}",
            Vec::from_iter(self.stderr.iter())
        );
        self.stdout.iter().collect()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

fn lines(stream: Option<impl Read + Send + 'static>) -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    if let Some(stream) = stream {
        thread::spawn(move || {
            BufReader::new(stream)
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
    }
    receiver
}
