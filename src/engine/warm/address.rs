//! Where live engines listen: in a folder of the person's own, which nobody else can enter.

use std::fs::{self, DirBuilder};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::time::Duration;

use socket2::{Domain, SockAddr, Socket, Type};

use crate::home;
use crate::text::random_hex;

const SUFFIX: &str = ".sock";
/// Connecting is instant, unless a suspended engine has let its queue of callers fill up.
const TIME_TO_CONNECT: Duration = Duration::from_millis(1);

pub struct Sockets {
    folder: PathBuf,
}

impl Sockets {
    /// Fails if no engine has ever listened, or if others could have put a socket there.
    pub fn existing() -> io::Result<Self> {
        let folder = Self::place()?;
        let found = folder.metadata()?;
        if found.uid() != rustix::process::geteuid().as_raw() || found.mode() & 0o077 != 0 {
            let fault = format!("{} is not this user's alone", folder.display());
            return Err(io::Error::other(fault));
        }
        Ok(Self { folder })
    }

    pub fn made() -> io::Result<Self> {
        let mut builder = DirBuilder::new();
        builder.recursive(true).mode(0o700).create(Self::place()?)?;
        Self::existing()
    }

    fn place() -> io::Result<PathBuf> {
        let state = home::state_folder().map_err(io::Error::other)?;
        Ok(state.join("open"))
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The socket gets its name only once it listens, or a caller might take it for a dead one.
    pub fn listen(&self, common: &Path) -> io::Result<(UnixListener, PathBuf)> {
        let own = random_hex(8);
        let unnamed = self.folder.join(&own);
        let named = self
            .folder
            .join(format!("{}{own}{SUFFIX}", prefix(common)?));
        let listener = UnixListener::bind(&unnamed)?;
        fs::rename(&unnamed, &named)?;
        Ok((listener, named))
    }

    /// Connects to each engine of this very program that is open on the repository, in turn.
    pub fn call(&self, common: &Path) -> io::Result<impl Iterator<Item = UnixStream>> {
        let sockets = self.starting_with(&prefix(common)?)?;
        Ok(sockets.into_iter().filter_map(|it| connect(&it).ok()))
    }

    /// Removes the sockets of engines that were killed.
    pub fn sweep(&self) -> io::Result<()> {
        for socket in self.starting_with("")? {
            drop(connect(&socket));
        }
        Ok(())
    }

    fn starting_with(&self, prefix: &str) -> io::Result<Vec<PathBuf>> {
        let mut sockets = Vec::new();
        for entry in fs::read_dir(&self.folder)? {
            let name = entry?.file_name();
            let text = name.to_string_lossy();
            if text.starts_with(prefix) && text.ends_with(SUFFIX) {
                sockets.push(self.folder.join(name));
            }
        }
        Ok(sockets)
    }
}

/// Names the repository and the build, so that two versions never speak to each other.
fn prefix(common: &Path) -> io::Result<String> {
    let program = fs::metadata("/proc/self/exe")?;
    let mut hasher = DefaultHasher::new();
    (common, env!("CARGO_PKG_VERSION")).hash(&mut hasher);
    (program.len(), program.modified()?).hash(&mut hasher);
    Ok(format!("{:016x}-", hasher.finish()))
}

/// Removes the socket if nothing listens on it any more.
fn connect(path: &Path) -> io::Result<UnixStream> {
    let socket = Socket::new(Domain::UNIX, Type::STREAM, None)?;
    match socket.connect_timeout(&SockAddr::unix(path)?, TIME_TO_CONNECT) {
        Ok(()) => Ok(socket.into()),
        Err(error) => {
            if error.kind() == io::ErrorKind::ConnectionRefused {
                fs::remove_file(path)?;
            }
            Err(error)
        }
    }
}
