//! The side of a live engine. Its threads sleep until somebody calls.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;
use std::{fs, thread};

use super::address::Sockets;
use super::{GREETING, IS_POSSIBLE, Refusal, Reply, Request};
use crate::engine::Query;
use crate::engine::core::Core;

const LONGEST_REQUEST: u64 = 64 << 10;
/// A caller that is silent for this long has been suspended.
const LONGEST_SILENCE: Duration = Duration::from_secs(5);

/// One socket for each repository. They are removed when this is dropped.
#[derive(Default)]
pub struct Server {
    sockets: Vec<PathBuf>,
}

/// What each connection needs.
#[derive(Clone)]
struct Desk {
    core: Weak<Core>,
    common: Arc<Path>,
    /// Where the watcher is put to the test.
    folder: Arc<Path>,
}

impl Server {
    /// Where it cannot listen, commands read cold.
    pub fn start(core: &Arc<Core>) -> Self {
        let mut server = Self::default();
        if IS_POSSIBLE
            && core.query == Query::everything(None)
            && let Err(error) = server.listen(core)
        {
            tracing::debug!(%error, "no command can ask this engine");
        }
        server
    }

    fn listen(&mut self, core: &Arc<Core>) -> io::Result<()> {
        let sockets = Sockets::made()?;
        sockets.sweep()?;
        // A watcher tells of changes by their real paths.
        let folder: Arc<Path> = sockets.folder().canonicalize()?.into();
        let mut repositories = Vec::new();
        core.each_site(|site| repositories.push(Arc::clone(&site.repo.common)));
        for common in repositories {
            let (listener, socket) = sockets.listen(&common)?;
            self.sockets.push(socket);
            let desk = Desk {
                core: Arc::downgrade(core),
                folder: Arc::clone(&folder),
                common,
            };
            spawn(move || desk.take_calls(&listener))?;
        }
        Ok(())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        for socket in &self.sockets {
            // One that stays is removed by the next caller.
            fs::remove_file(socket).ok();
        }
    }
}

impl Desk {
    fn take_calls(&self, listener: &UnixListener) {
        for caller in listener.incoming().map_while(Result::ok) {
            let desk = self.clone();
            let serve = move || {
                if let Err(error) = desk.serve(&caller) {
                    tracing::debug!(%error, "a caller got no answer");
                }
            };
            // Without a thread the caller is hung up on, and reads cold.
            spawn(serve).ok();
        }
    }

    fn serve(&self, mut caller: &UnixStream) -> io::Result<()> {
        caller.set_read_timeout(Some(LONGEST_SILENCE))?;
        caller.set_write_timeout(Some(LONGEST_SILENCE))?;
        caller.write_all(GREETING)?;
        let mut line = String::new();
        BufReader::new(caller.take(LONGEST_REQUEST)).read_line(&mut line)?;
        let reply = self.answer(&serde_json::from_str(&line)?);
        caller.write_all(&serde_json::to_vec(&reply)?)
    }

    fn answer(&self, request: &Request) -> Reply {
        let core = self.core.upgrade().ok_or(Refusal::NotRead)?;
        let mut reply = Err(Refusal::NotRead);
        core.each_site(|site| {
            if site.repo.common == self.common {
                let asked = site.prove_current(request, &self.folder);
                reply = asked.and_then(|asked| site.lend(&asked, &request.query));
            }
        });
        reply
    }
}

fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let thread = thread::Builder::new().name("answers".to_owned());
    thread.spawn(work).map(drop)
}
