//! Runs a program that would like to ask for a password, where nobody can answer.

use std::io;
use std::process::{Command, Output, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use process_wrap::std::{CommandWrap, ProcessSession};
use rustix::process::{Pid, Signal, kill_process_group};

/// In a session of its own it has no `/dev/tty`, so neither it nor its children can prompt or draw over the cockpit.
pub fn run_unattended(mut command: Command, timeout: Duration) -> io::Result<Output> {
    command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let child = CommandWrap::from(command).wrap(ProcessSession).spawn()?;
    let group = i32::try_from(child.id())
        .ok()
        .and_then(Pid::from_raw)
        .expect("a child has a process id");
    let (sender, ended) = mpsc::channel();
    thread::spawn(move || sender.send(child.wait_with_output()));
    ended.recv_timeout(timeout).unwrap_or_else(|_| {
        // TERM, as git then removes its lock files. It fails only if the group has just ended by itself.
        let _ = kill_process_group(group, Signal::TERM);
        Err(io::Error::new(
            io::ErrorKind::TimedOut,
            format!("it was stopped after {}s", timeout.as_secs()),
        ))
    })
}
