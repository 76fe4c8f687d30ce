//! What an agent waits for.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;

use crate::fixture::{Fixture, Fixtures};
use crate::process::Process;
use crate::timing::{heading, medians, ms, ratio, row, run};

pub fn all(fixtures: &Fixtures) {
    let columns = [
        "Shape",
        "From starting `resolve` to the answer",
        "CPU while waiting",
        "MCP `completion`",
        "HTTP",
    ];
    heading(
        "Agents; MCP and HTTP with how many times faster than the baseline",
        &columns,
    );
    for fixture in fixtures.each() {
        let (answer, load) = fixture.borrowing_records(|| wait(&fixture));
        let (mut mcp, mut http) = (
            Server::start(&fixture, "mcp"),
            Server::start(&fixture, "serve"),
        );
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}});
        mcp.call("initialize", &hello);
        mcp.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        let url = url::Url::parse(http.line().trim()).unwrap();
        let completion = json!({"name": "completion", "arguments": {}});
        let [baseline, served @ ..] = medians(|_| {
            [
                run(&mut fixture.baseline()),
                mcp.call("tools/call", &completion),
                get(&url),
            ]
        });
        let served = served.map(|time| format!("{}, {}", ms(time), ratio(baseline, time)));
        row(
            &fixture.name,
            [ms(answer), format!("{load:.3}%")]
                .into_iter()
                .chain(served),
        );
    }
}

fn wait(fixture: &Fixture) -> (Duration, f64) {
    let mut load = 0.0;
    let [answer] = medians(|round| {
        let text = format!("Is probe {round} right?");
        run(&mut fixture.donedeck(&["question", "add", &text]));
        let mut waiter = Server::of(fixture, &["question", "wait", &text]);
        let process = Process(waiter.child.id());
        process.settle();
        if round == 0 {
            load = process.load_over(Duration::from_secs(3));
        }
        let began = Instant::now();
        let mut resolver = fixture
            .donedeck(&["question", "resolve", &text, "--answer", "Yes"])
            .spawn()
            .unwrap();
        assert_eq!(waiter.line(), "Yes\n");
        let took = began.elapsed();
        assert!(resolver.wait().unwrap().success());
        [took]
    });
    (answer, load)
}

fn get(url: &url::Url) -> Duration {
    let (began, host) = (Instant::now(), url.authority());
    let mut stream = TcpStream::connect(host).unwrap();
    let request = format!(
        "GET {} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n",
        &url[url::Position::BeforePath..]
    );
    stream.write_all(request.as_bytes()).unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    assert!(reply.contains("blockers"), "{reply}");
    began.elapsed()
}

/// A donedeck that stays running.
struct Server {
    child: Child,
    output: BufReader<std::process::ChildStdout>,
}

impl Server {
    fn start(fixture: &Fixture, command: &str) -> Self {
        Self::of(fixture, &[command])
    }

    fn of(fixture: &Fixture, args: &[&str]) -> Self {
        let mut child = fixture
            .donedeck(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        Self {
            output: BufReader::new(child.stdout.take().unwrap()),
            child,
        }
    }

    fn line(&mut self) -> String {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        line
    }

    fn send(&mut self, message: &serde_json::Value) {
        self.child
            .stdin
            .as_ref()
            .unwrap()
            .write_all(format!("{message}\n").as_bytes())
            .unwrap();
    }

    fn call(&mut self, method: &str, params: &serde_json::Value) -> Duration {
        let began = Instant::now();
        self.send(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        let reply = self.line();
        assert!(reply.contains("\"result\""), "{reply}");
        began.elapsed()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
