//! A thread that sleeps until the terminal has input, and that can be made to let go of it.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, IsTerminal, PipeReader, PipeWriter, Stdin};
use std::os::unix::ffi::OsStrExt;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::retry_on_intr;
use rustix::stdio::dup2_stdin;
use rustix::termios::{OptionalActions, tcgetattr, tcsetattr, ttyname};
use tokio::sync::mpsc;
use tokio::time::Instant;

/// What the loop is told about the terminal.
pub enum Message {
    /// With the moment at which the reading of it began.
    Input(crossterm::event::Event, Instant),
    /// A program that had the terminal has ended.
    Returned,
    TerminalGone,
    Panicked,
}

pub type Post = mpsc::UnboundedSender<Message>;

/// Makes stdin the terminal that we draw on, unless it is a terminal already. The usual way round
/// a redirected stdin is `/dev/tty`, which macOS cannot poll.
pub fn attach_stdin() -> io::Result<()> {
    if io::stdin().is_terminal() {
        return Ok(());
    }
    let name = ttyname(io::stdout(), Vec::new())?;
    let path = OsStr::from_bytes(name.as_bytes());
    match File::options().read(true).write(true).open(path) {
        Ok(terminal) => Ok(dup2_stdin(terminal)?),
        // After `su` the device belongs to another user, but stdout is open for reading too.
        Err(_) => Ok(dup2_stdin(io::stdout())?),
    }
}

pub struct Keyboard {
    /// Closing it wakes the thread.
    leash: PipeWriter,
    thread: JoinHandle<()>,
}

impl Keyboard {
    pub fn start(post: Post) -> io::Result<Self> {
        let (released, leash) = io::pipe()?;
        let thread = thread::Builder::new()
            .name("keyboard".into())
            .spawn(move || {
                if listen(&io::stdin(), &released, &post).is_err() {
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
fn listen(tty: &Stdin, released: &PipeReader, post: &Post) -> io::Result<()> {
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
        // Keys that came together are all read before the first can cause a frame.
        let (began, mut burst) = (Instant::now(), Vec::new());
        while crossterm::event::poll(Duration::ZERO)? {
            burst.push(crossterm::event::read()?);
        }
        if burst.is_empty() {
            // crossterm reads 1 KiB for each wake-up, and leaves the rest of a burst. Setting the modes wakes it again.
            tcsetattr(tty, OptionalActions::Now, &tcgetattr(tty)?)?;
            thread::sleep(Duration::from_millis(1));
        }
        for input in burst {
            post.send(Message::Input(input, began))
                .map_err(io::Error::other)?;
        }
    }
}
