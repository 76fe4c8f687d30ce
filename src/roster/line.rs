//! The socket on which a process that holds a prompt takes the person's reply.
//!
//! A reply is never a file, so the right to write files is not enough to grant a permission.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Process, Roster, files};
use crate::error::{Doing, Error, Result};
use crate::model::Reply;

const SUFFIX: &str = ".socket";
/// What the holder answers once it has passed the reply on.
const TAKEN: &[u8] = b"taken";
/// How long either side waits for the other, which may be stopped.
const PATIENCE: Duration = Duration::from_secs(10);

/// The holder's end. It is readable when someone calls.
pub struct Line {
    listener: UnixListener,
    path: PathBuf,
}

/// A reply that has come in. Dropping it tells the caller that it came too late.
pub struct Call {
    pub prompt: String,
    pub reply: Reply,
    caller: UnixStream,
}

impl Line {
    /// `None` for a call that only wakes the holder, so that it reads its record again.
    pub fn pick_up(&self) -> Option<Call> {
        let (mut caller, _) = self.listener.accept().ok()?;
        caller.set_nonblocking(false).ok()?;
        caller.set_read_timeout(Some(PATIENCE)).ok();
        let mut said = Vec::new();
        caller.read_to_end(&mut said).ok()?;
        let (prompt, reply) = serde_json::from_slice(&said).ok()?;
        // A caller that has given up has told the person that nothing was sent.
        caller.write_all(b" ").ok()?;
        Some(Call {
            prompt,
            reply,
            caller,
        })
    }
}

impl AsFd for Line {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.listener.as_fd()
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        fs::remove_file(&self.path).ok();
    }
}

impl Call {
    pub fn confirm(mut self) {
        self.caller.write_all(TAKEN).ok();
    }
}

impl Roster {
    /// Opens the line of this process.
    pub fn listen(&self) -> Result<Line> {
        self.make_folder()?;
        let path = self.line_path(std::process::id());
        files::remove(&path)?;
        let open = || -> io::Result<UnixListener> {
            let listener = by_short_path(&path, |path| UnixListener::bind(path))?;
            fs::set_permissions(&path, Permissions::from_mode(0o600))?;
            listener.set_nonblocking(true)?;
            Ok(listener)
        };
        let listener = open().doing(format_args!("listen on {}", path.display()))?;
        Ok(Line { listener, path })
    }

    /// Gives a reply to the holder of a prompt. False if the prompt was over by then.
    pub fn call(&self, holder: &Process, prompt: &str, reply: &Reply) -> Result<bool> {
        let exchange = || -> io::Result<bool> {
            let mut stream = self.connect(holder)?;
            stream.set_write_timeout(Some(PATIENCE))?;
            stream.set_read_timeout(Some(PATIENCE))?;
            stream.write_all(&serde_json::to_vec(&(prompt, reply))?)?;
            stream.shutdown(Shutdown::Write)?;
            let mut answer = Vec::new();
            stream.read_to_end(&mut answer)?;
            Ok(answer.trim_ascii() == TAKEN)
        };
        match exchange() {
            Ok(is_taken) => Ok(is_taken),
            Err(error) if has_hung_up(&error) => Ok(false),
            Err(error) => Err(Error::internal(format!("cannot reach the agent: {error}"))
                .hint("answer in its terminal; if it was suspended, resume it")),
        }
    }

    pub fn wake(&self, holder: &Process) {
        // One that has ended needs no waking.
        self.connect(holder).ok();
    }

    pub(super) fn remove_dead_lines(&self) -> Result<()> {
        let names = self.names_ending(SUFFIX)?;
        for pid in names.iter().filter_map(|name| name.parse().ok()) {
            if Process::of(pid).is_none() {
                files::remove(&self.line_path(pid))?;
            }
        }
        Ok(())
    }

    fn connect(&self, holder: &Process) -> io::Result<UnixStream> {
        by_short_path(&self.line_path(holder.pid), |path| {
            UnixStream::connect(path)
        })
    }

    fn line_path(&self, pid: u32) -> PathBuf {
        self.folder.join(format!("{pid}{SUFFIX}"))
    }
}

fn has_hung_up(error: &io::Error) -> bool {
    use io::ErrorKind::{BrokenPipe, ConnectionRefused, ConnectionReset, NotConnected, NotFound};
    matches!(
        error.kind(),
        NotFound | ConnectionRefused | ConnectionReset | BrokenPipe | NotConnected
    )
}

/// A socket's path has room for about 100 bytes. On Linux an open folder has a shorter name.
fn by_short_path<T>(path: &Path, open: impl Fn(&Path) -> io::Result<T>) -> io::Result<T> {
    match (
        SocketAddr::from_pathname(path),
        path.parent(),
        path.file_name(),
    ) {
        (Err(_), Some(folder), Some(name)) => {
            let folder = File::open(folder)?;
            open(&Path::new(&format!("/proc/self/fd/{}", folder.as_raw_fd())).join(name))
        }
        _ => open(path),
    }
}
