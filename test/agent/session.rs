//! An MCP client with no library: lines of JSON-RPC. Any other line on stdout fails the test.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::Running;
use crate::support::Repo;

pub struct Session {
    pub server: Running,
    /// What the server said of itself.
    pub greeting: Value,
    last_id: u64,
    /// The responses that overtook the one being waited for.
    early: HashMap<u64, Value>,
}

#[derive(Debug)]
pub struct Reply(Value);

impl Session {
    pub fn begin(repo: &Repo) -> Self {
        Self::with(Running::start(repo, &["mcp"]))
    }

    pub fn with(server: Running) -> Self {
        let mut session = Self {
            server,
            greeting: Value::Null,
            last_id: 0,
            early: HashMap::new(),
        };
        let client = json!({ "name": "test", "version": "1" });
        let id = session.request(
            "initialize",
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }),
        );
        session.greeting = session.response(id)["result"].take();
        session.notify("notifications/initialized", json!({}));
        session
    }

    pub fn request(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.server.send(
            json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params }),
        );
        self.last_id
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.server
            .send(json!({ "jsonrpc": "2.0", "method": method, "params": params }));
    }

    #[track_caller]
    pub fn response(&mut self, id: u64) -> Value {
        loop {
            if let Some(response) = self.early.remove(&id) {
                return response;
            }
            let message = self.server.json();
            assert_eq!(message["jsonrpc"], "2.0");
            self.early
                .extend(message["id"].as_u64().map(|id| (id, message)));
        }
    }

    pub fn send_call(&mut self, tool: &str, arguments: Value) -> u64 {
        self.request(
            "tools/call",
            json!({ "name": tool, "arguments": arguments }),
        )
    }

    #[track_caller]
    pub fn reply(&mut self, id: u64) -> Reply {
        Reply(self.response(id))
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Reply {
        let id = self.send_call(tool, arguments);
        self.reply(id)
    }
}

impl Reply {
    #[track_caller]
    pub fn text(&self) -> &str {
        self.ordinary()["content"][0]["text"].as_str().unwrap()
    }

    #[track_caller]
    pub fn fields(&self) -> &Value {
        &self.ordinary()["structuredContent"]
    }

    /// Expects an error that the model gets to see, and that holds `text`.
    #[track_caller]
    pub fn fails(&self, text: &str) {
        let result = &self.0["result"];
        assert!(
            result["isError"] == true
                && result["content"][0]["text"]
                    .as_str()
                    .unwrap()
                    .contains(text),
            "{}",
            self.0
        );
    }

    #[track_caller]
    fn ordinary(&self) -> &Value {
        assert_eq!(self.0["result"]["isError"], false, "{}", self.0);
        &self.0["result"]
    }
}
