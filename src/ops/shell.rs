//! Runs a command with its output streamed, with no terminal, in a process group that cannot outlive us.

use std::env;
use std::ffi::OsString;
use std::io::{self, PipeReader, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::Duration;

use regex::bytes::Regex;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::judge::narrows_tests;
use crate::model::Progress;
use crate::repo::{without_git_location, without_terminal};
use crate::text::harmless;

/// How often a silent command is looked at.
const TICK: Duration = Duration::from_millis(25);
/// A line longer than this is passed on in pieces.
const LINE_LIMIT: usize = 8 << 10;

/// Stops a run from another thread.
#[derive(Clone, Debug, Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    pub fn stop(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub(super) fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

pub struct Shell<'a> {
    pub root: &'a Path,
    pub stop: &'a Stop,
    pub progress: &'a mut dyn FnMut(Progress),
}

impl Shell<'_> {
    /// Runs a command line and gives its exit code. A failure anywhere in a pipe is a failure.
    pub fn line(&mut self, line: &str) -> io::Result<i32> {
        self.line_with(line, &[])
    }

    /// The same, with these variables set.
    pub fn line_with(&mut self, line: &str, variables: &[(OsString, OsString)]) -> io::Result<i32> {
        let mut narrowing: Vec<_> = env::vars_os().collect();
        narrowing.retain(|(name, value)| {
            narrows_tests(&name.to_string_lossy(), &value.to_string_lossy())
        });
        for (name, _) in &narrowing {
            let why = "is unset for this run, as it would leave tests out";
            (self.progress)(Progress::Line(format!("({} {why})", name.display())));
        }
        let shell = |program: &str, options: &[&str]| {
            let mut shell = Command::new(program);
            shell
                .args(options)
                .args(["-c", "--", line])
                .envs(variables.iter().cloned());
            for (name, _) in &narrowing {
                shell.env_remove(name);
            }
            shell
        };
        match self.run(shell("bash", &["-o", "pipefail"])) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => self.run(shell("sh", &[])),
            ran => ran,
        }
    }

    /// A run that was stopped ends with [`io::ErrorKind::Interrupted`].
    pub fn program(
        &mut self,
        program: &str,
        args: &[impl AsRef<std::ffi::OsStr>],
    ) -> io::Result<i32> {
        let mut command = Command::new(program);
        command.args(args);
        self.run(command)
    }

    fn run(&mut self, mut command: Command) -> io::Result<i32> {
        let mut guard = Guard::new()?;
        let (output, writer) = io::pipe()?;
        let mut child = without_terminal(without_git_location(&mut command))
            .current_dir(self.root)
            .stdin(Stdio::null())
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .spawn()?;
        // It holds the pipe open, which would hide the end of the output until the next tick.
        drop(command);
        guard.watch_over(&child)?;
        let status = self.follow(&mut child, output);
        drop(guard);
        child.wait()?;
        status.map(|status| {
            status
                .code()
                .unwrap_or_else(|| 128 + status.signal().unwrap_or_default())
        })
    }

    /// The command's exit ends this, not the end of its output: a daemon that it started may hold the pipe for ever.
    fn follow(&mut self, child: &mut Child, mut output: PipeReader) -> io::Result<ExitStatus> {
        let (mut line, mut pause) = (Vec::new(), Duration::from_micros(100));
        loop {
            let exited = child.try_wait()?;
            let waiting = rustix::io::ioctl_fionread(&output)?;
            let mut bytes = Vec::new();
            output.by_ref().take(waiting).read_to_end(&mut bytes)?;
            for byte in bytes {
                if byte != b'\n' {
                    line.push(byte);
                }
                if byte == b'\n' || line.len() >= LINE_LIMIT {
                    self.pass_on(&std::mem::take(&mut line));
                }
            }
            if let Some(status) = exited {
                if !line.is_empty() {
                    self.pass_on(&line);
                }
                return Ok(status);
            }
            if self.stop.is_set() {
                return Err(io::ErrorKind::Interrupted.into());
            }
            let mut ready = [PollFd::new(&output, PollFlags::IN)];
            rustix::io::retry_on_intr(|| poll(&mut ready, Timespec::try_from(TICK).ok().as_ref()))?;
            // A pipe that was closed is always ready, and the exit usually follows at once.
            if waiting == 0 && ready[0].revents().contains(PollFlags::HUP) {
                thread::sleep(pause);
                pause = TICK.min(pause * 2);
            }
        }
    }

    fn pass_on(&mut self, line: &[u8]) {
        static STYLING: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\x1b\[[0-?]*[ -/]*[@-~]").expect("a valid pattern"));
        // A progress bar redraws itself after each carriage return.
        let last = line
            .rsplit(|&byte| byte == b'\r')
            .find(|part| !part.is_empty())
            .unwrap_or_default();
        let plain = STYLING.replace_all(last, &b""[..]);
        (self.progress)(Progress::Line(
            harmless(&String::from_utf8_lossy(&plain).replace('\t', "    ")).into_owned(),
        ));
    }
}

/// A process that waits for its input to close, and then ends a command's whole process group. The
/// input closes when this is dropped, and also when we die, by whatever signal.
struct Guard(Option<Child>);

impl Guard {
    const SCRIPT: &str = "trap '' HUP INT TERM; read -r group || exit; read -r _
        kill -TERM -$group && sleep 1 && kill -KILL -$group";

    fn new() -> io::Result<Self> {
        let guard = Command::new("/bin/sh")
            .args(["-c", Self::SCRIPT])
            .current_dir("/")
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        Ok(Self(Some(guard)))
    }

    fn watch_over(&mut self, leader: &Child) -> io::Result<()> {
        let input = self.0.as_mut().and_then(|guard| guard.stdin.as_mut());
        let input = input.expect("the guard's input is open until it is dropped");
        input.write_all(format!("{}\n", leader.id()).as_bytes())
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        if let Some(mut guard) = self.0.take() {
            drop(guard.stdin.take());
            thread::spawn(move || guard.wait());
        }
    }
}
