//! A donedeck that stays running, and the ways in which an agent asks it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use url::{Position, Url};

use crate::process::Process;

pub struct Server {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Server {
    pub fn start(mut command: Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        Self { child, output }
    }

    pub fn process(&self) -> Process {
        Process(self.child.id())
    }

    pub fn line(&mut self) -> String {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        line
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

pub struct Mcp(Server);

impl Mcp {
    pub fn start(command: Command) -> Self {
        let mut mcp = Self(Server::start(command));
        let client = json!({"name": "bench", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        mcp.call("initialize", &hello);
        mcp.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        mcp
    }

    pub fn completion(&mut self) -> Duration {
        self.call(
            "tools/call",
            &json!({"name": "completion", "arguments": {}}),
        )
    }

    fn call(&mut self, method: &str, params: &Value) -> Duration {
        let began = Instant::now();
        self.send(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        let reply = self.0.line();
        assert!(reply.contains("\"result\""), "{reply}");
        began.elapsed()
    }

    fn send(&mut self, message: &Value) {
        let mut input = self.0.child.stdin.as_ref().unwrap();
        input.write_all(format!("{message}\n").as_bytes()).unwrap();
    }
}

pub struct Http {
    url: Url,
    _server: Server,
}

impl Http {
    pub fn start(command: Command) -> Self {
        let mut _server = Server::start(command);
        let url = Url::parse(_server.line().trim()).unwrap();
        Self { url, _server }
    }

    pub fn get(&self) -> Duration {
        let (began, host) = (Instant::now(), self.url.authority());
        let mut stream = TcpStream::connect(host).unwrap();
        let path = &self.url[Position::BeforePath..];
        let request = format!("GET {path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n");
        stream.write_all(request.as_bytes()).unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        assert!(reply.contains("blockers"), "{reply}");
        began.elapsed()
    }
}
