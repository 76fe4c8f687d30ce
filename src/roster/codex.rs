//! A client of the daemon that Codex's terminals run on: JSON-RPC over a WebSocket on a Unix socket.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};
use tungstenite::protocol::Role;
use tungstenite::{Message, WebSocket};

use crate::error::{Doing, Error, Result};

const PATIENCE: Duration = Duration::from_secs(10);

/// The key only guards against a caching proxy, so on a Unix socket it can always be the same.
const UPGRADE: &str = "GET / HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\n\
    Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n\
    Sec-WebSocket-Key: ZG9uZWRlY2sgY2xpZW50IQ==\r\n\r\n";

/// These come for every few words that the model or a command writes.
const UNWANTED: [&str; 5] = [
    "item/agentMessage/delta",
    "item/plan/delta",
    "item/reasoning/summaryTextDelta",
    "item/reasoning/textDelta",
    "item/commandExecution/outputDelta",
];

pub struct Daemon {
    socket: WebSocket<UnixStream>,
    calls: u64,
    /// What the daemon said unasked while a call waited for its result.
    unread: VecDeque<Value>,
}

impl Daemon {
    pub fn join(socket: &Path) -> Result<Self> {
        let stream = connect(socket).doing("join Codex's daemon")?;
        let mut daemon = Self {
            socket: WebSocket::from_raw_socket(stream, Role::Client, None),
            calls: 0,
            unread: VecDeque::new(),
        };
        let introduction = json!({
            "clientInfo": {"name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {"experimentalApi": true, "optOutNotificationMethods": UNWANTED},
        });
        daemon.call("initialize", introduction)?;
        daemon.send(&json!({"method": "initialized"}))?;
        Ok(daemon)
    }

    /// Joins the daemon only if this thread runs on it. Naming any other would load it a second time.
    pub fn running(socket: &Path, thread: &str) -> Result<Self> {
        let mut daemon = Self::join(socket)?;
        if daemon.threads()?.iter().any(|it| it == thread) {
            Ok(daemon)
        } else {
            Err(Error::missing("this Codex does not run on the daemon"))
        }
    }

    /// The ids of the threads that are loaded.
    pub fn threads(&mut self) -> Result<Vec<String>> {
        let mut listed = self.call("thread/loaded/list", json!({}))?;
        serde_json::from_value(listed["data"].take()).doing("read Codex's list of threads")
    }

    /// Does what `codex queue` does: the text becomes the person's next turn.
    pub fn queue(&mut self, thread: &str, message_id: &str, text: &str) -> Result<()> {
        let input = json!([{"type": "text", "text": text}]);
        let params = json!({"threadId": thread, "clientUserMessageId": message_id, "input": input});
        self.call("thread/queue/add", params).map(drop)
    }

    pub fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        self.calls += 1;
        self.send(&json!({"id": self.calls, "method": method, "params": params}))?;
        loop {
            let silent = || Error::internal(format!("Codex's daemon did not answer {method}"));
            let mut said = self.receive()?.ok_or_else(silent)?;
            // Its own requests have ids too, from a count of its own.
            if said.get("method").is_some() {
                self.unread.push_back(said);
            } else if let Some(error) = said.get("error") {
                let refusal = format!("Codex's daemon refused {method}: {}", error["message"]);
                return Err(Error::internal(refusal));
            } else if said["id"] == self.calls {
                return Ok(said["result"].take());
            }
        }
    }

    /// Answers a request of the daemon's.
    pub fn respond(&mut self, id: &Value, result: &Value) -> Result<()> {
        self.send(&json!({"id": id, "result": result}))
    }

    /// The next request or notification, if one is there now.
    pub fn next_unread(&mut self) -> Result<Option<Value>> {
        if let Some(said) = self.unread.pop_front() {
            return Ok(Some(said));
        }
        self.socket
            .get_ref()
            .set_nonblocking(true)
            .doing("hear Codex's daemon")?;
        let said = self.receive();
        self.socket
            .get_ref()
            .set_nonblocking(false)
            .doing("hear Codex's daemon")?;
        said
    }

    fn send(&mut self, value: &Value) -> Result<()> {
        let sent = self.socket.send(Message::text(value.to_string()));
        sent.doing("write to Codex's daemon")
    }

    /// `None` if the socket has nothing to give.
    fn receive(&mut self) -> Result<Option<Value>> {
        loop {
            match self.socket.read() {
                Ok(Message::Text(text)) => {
                    return serde_json::from_str(&text).doing("understand Codex's daemon");
                }
                Ok(_) => {}
                Err(tungstenite::Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => {
                    return Ok(None);
                }
                Err(error) => return Err(error).doing("hear Codex's daemon"),
            }
        }
    }
}

impl AsFd for Daemon {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.get_ref().as_fd()
    }
}

fn connect(socket: &Path) -> io::Result<UnixStream> {
    // The path is a link, since it may be too long for a socket.
    let mut stream = UnixStream::connect(socket.canonicalize()?)?;
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    stream.write_all(UPGRADE.as_bytes())?;
    // A byte at a time, because what follows the head belongs to the WebSocket.
    let (mut head, mut byte) = (Vec::new(), [0]);
    while !head.ends_with(b"\r\n\r\n") {
        stream.read_exact(&mut byte)?;
        head.extend(byte);
    }
    if head.starts_with(b"HTTP/1.1 101") {
        Ok(stream)
    } else {
        Err(io::Error::other("it offers no WebSocket"))
    }
}
