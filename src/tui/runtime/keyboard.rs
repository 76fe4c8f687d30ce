//! A thread that sleeps until the terminal has input, and that can be made to let go of it.

use std::fs::File;
use std::io::{self, IsTerminal, PipeReader, PipeWriter};
use std::os::fd::{AsFd, OwnedFd};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::retry_on_intr;
use rustix::termios::{OptionalActions, tcgetattr, tcsetattr};

use super::{Message, Post};
use crate::tui::Event;

pub struct Keyboard {
    /// Closing it wakes the thread.
    leash: PipeWriter,
    thread: JoinHandle<()>,
}

impl Keyboard {
    pub fn start(post: Post) -> io::Result<Self> {
        let stdin = io::stdin();
        let tty = if stdin.is_terminal() {
            stdin.as_fd().try_clone_to_owned()?
        } else {
            File::open("/dev/tty")?.into()
        };
        let (released, leash) = io::pipe()?;
        let thread = thread::Builder::new()
            .name("keyboard".into())
            .spawn(move || {
                if listen(&tty, &released, &post).is_err() {
                    post.send(Message::TerminalGone).ok();
                }
            })?;
        Ok(Self { leash, thread })
    }

    /// Returns once nothing reads the terminal any more.
    pub fn stop(self) {
        drop(self.leash);
        self.thread.join().ok();
    }
}

/// crossterm's own wait cannot be interrupted and spins once the terminal is gone, so it only parses here.
fn listen(tty: &OwnedFd, released: &PipeReader, post: &Post) -> io::Result<()> {
    loop {
        let mut waited = [
            PollFd::new(tty, PollFlags::IN),
            PollFd::new(released, PollFlags::IN),
        ];
        retry_on_intr(|| poll(&mut waited, None))?;
        if !waited[1].revents().is_empty() {
            return Ok(());
        }
        if waited[0].revents() != PollFlags::IN {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        let mut parsed = false;
        while crossterm::event::poll(Duration::ZERO)? {
            parsed = true;
            post.send(Message::Event(
                Event::Input(crossterm::event::read()?).into(),
            ))
            .map_err(io::Error::other)?;
        }
        if !parsed {
            // crossterm reads 1 KiB for each wake-up, and leaves the rest of a burst. Setting the modes wakes it again.
            tcsetattr(tty, OptionalActions::Now, &tcgetattr(tty)?)?;
            thread::sleep(Duration::from_millis(1));
        }
    }
}
