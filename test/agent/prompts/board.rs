//! What `watch --json` shows, so that every state here has come about without anyone asking again.

use serde_json::Value;

use crate::agent::Running;
use crate::support::{Ran, Repo};

pub struct Board {
    pub watch: Running,
    pub document: Value,
    repo: Repo,
}

impl Board {
    pub fn of(repo: &Repo) -> Self {
        let watch = Running::start(repo, &["watch", "--all", "--json"]);
        Self {
            document: watch.json(),
            watch,
            repo: repo.clone(),
        }
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, holds: impl Fn(&Value) -> bool) -> &Value {
        while let Some(newer) = self.watch.line_if_ready() {
            self.document = serde_json::from_str(&newer).unwrap();
        }
        while !holds(&self.document) {
            let Some(newer) = self.watch.line_in_time() else {
                let (agents, prompts) = (&self.document["agents"], &self.document["prompts"]);
                panic!("gave up waiting until {what}:\n{agents:#}\n{prompts:#}");
            };
            self.document = serde_json::from_str(&newer).unwrap();
        }
        &self.document
    }

    /// Waits until the only agent is in this checkout and this state, and gives it.
    #[track_caller]
    pub fn has_agent(&mut self, checkout: &Repo, state: &str) -> Value {
        let is_so = |document: &Value| match document["agents"].as_array().unwrap().as_slice() {
            [agent] => {
                agent["state"] == state && agent["checkout"].as_str() == checkout.root().to_str()
            }
            _ => false,
        };
        self.until(&format!("the agent is {state}"), is_so)["agents"][0].clone()
    }

    /// Waits until the only agent is idle, having said this.
    #[track_caller]
    pub fn hears(&mut self, message: &str) {
        let has_said = |it: &Value| {
            it["agents"][0]["last_message"]
                .as_str()
                .is_some_and(|it| it.contains(message))
        };
        self.until(&format!("the agent has said {message:?}"), has_said);
    }

    #[track_caller]
    pub fn has_no_agent(&mut self) {
        let is_empty = |list: &Value| list.as_array().is_some_and(Vec::is_empty);
        self.until("no agent is left", |it| {
            is_empty(&it["agents"]) && is_empty(&it["prompts"])
        });
    }

    /// Waits until the only prompt holds this text, and gives it.
    #[track_caller]
    pub fn has_prompt(&mut self, text: &str) -> Value {
        let is_so = |it: &Value| {
            it["prompts"][1].is_null()
                && it["prompts"][0]["text"]
                    .as_str()
                    .is_some_and(|it| it.contains(text))
        };
        self.until(&format!("a prompt holds {text:?}"), is_so)["prompts"][0].clone()
    }

    #[track_caller]
    pub fn has_no_prompt(&mut self) {
        self.until("no prompt is left", |it| it["prompts"][0].is_null());
    }

    /// Waits until a linked worktree's row is in this state, and gives its reason.
    #[track_caller]
    pub fn has_row(&mut self, state: &str) -> String {
        let is_so = |it: &Value| it["other_checkouts"][0]["state"] == state;
        let row = &self.until(&format!("the row is {state}"), is_so)["other_checkouts"][0];
        row["reason"].as_str().unwrap().to_owned()
    }

    /// `donedeck reply`, as a person.
    pub fn reply(&self, prompt: &Value, flags: &[&str]) -> Ran {
        let mut reply = self.repo.command(["reply", prompt["id"].as_str().unwrap()]);
        Ran::of(reply.args(flags).env("DONEDECK_PERSON", "ann"))
    }
}

pub fn tell(checkout: &Repo, text: &str) -> Ran {
    Ran::of(
        checkout
            .command(["tell", text])
            .env("DONEDECK_PERSON", "ann"),
    )
}
