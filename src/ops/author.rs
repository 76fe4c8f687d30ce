//! Tells a person from an agent, and keeps what is a person's to decide from anyone else.

use std::env;
use std::io::{self, IsTerminal};

use crate::error::{Error, Result};
use crate::model::Author;

/// Claude Code, Codex and Gemini CLI set these in the shells that they start.
const AGENT_VARIABLES: [&str; 4] = ["CLAUDECODE", "AI_AGENT", "CODEX_THREAD_ID", "GEMINI_CLI"];

/// Who runs this process. What comes through MCP or a hook is an agent's whatever this says.
pub fn author_of_process() -> Author {
    if AGENT_VARIABLES
        .into_iter()
        .any(|name| variable(name).is_some())
    {
        return Author::Agent;
    }
    if let Some(name) = variable("DONEDECK_PERSON") {
        return Author::Person { name };
    }
    // An answer may be piped in and the output piped on, so any one stream at a terminal will do.
    if io::stdin().is_terminal() || io::stdout().is_terminal() || io::stderr().is_terminal() {
        let name = variable("USER").unwrap_or_else(|| "a person".to_owned());
        return Author::Person { name };
    }
    Author::Script
}

/// `action` completes "only a person may …", as in `"accept"`.
pub fn require_person(author: &Author, action: &str) -> Result<()> {
    if matches!(author, Author::Person { .. }) {
        return Ok(());
    }
    let refusal = format!("only a person may {action}, and this comes from {author}");
    Err(Error::conflict(refusal).hint("leave it to the person who supervises you, or ask them"))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.trim().is_empty())
}
