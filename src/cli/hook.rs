//! `hook`. An agent takes a failing exit code for an order to go on, so here nothing may end in one.

use std::env;
use std::io::{self, IsTerminal, Stdin};
use std::path::Path;

use clap::CommandFactory;
use serde_json::{Value, json};

use super::Cli;
use super::args::Hook;
use super::exit::Exit;
use super::out::Out;
use crate::agent::{events, hook};
use crate::error::{Error, Result};
use crate::model::AgentKind;

const ALLOW: &str = "{}";

pub fn run(which: &Hook, dir: &Path, out: &mut Out) -> Result<Exit> {
    let answer = match which {
        Hook::Stop => hook::stop(stdin()?, dir)?.map_or(json!({}), |block| json!(block)),
        Hook::Claude => event(AgentKind::Claude, dir, out)?,
        Hook::Codex => event(AgentKind::Codex, dir, out)?,
        Hook::Gemini => event(AgentKind::Gemini, dir, out)?,
        Hook::Relay { agent } => {
            events::relay(agent).inspect_err(|error| tracing::debug!(%error, "the relay ends"))?;
            return Ok(Exit::Success);
        }
    };
    out.json_text(&answer.to_string());
    Ok(Exit::Success)
}

fn event(kind: AgentKind, dir: &Path, out: &mut Out) -> Result<Value> {
    let mut faults = Vec::new();
    let answer = events::answer(kind, stdin()?, dir, &mut faults);
    out.warn(faults);
    answer
}

fn stdin() -> Result<Stdin> {
    if io::stdin().is_terminal() {
        return Err(Error::usage("the hook reads an agent's JSON from stdin")
            .hint("try it: echo {} | donedeck hook stop"));
    }
    Ok(io::stdin())
}

/// Under `hook`, turns any failure into leave to stop. Its cause is on stderr by now.
pub fn excuse(exit: Exit) -> Exit {
    if exit == Exit::Success || !is_called() {
        return exit;
    }
    let mut out = Out::new();
    out.json_text(ALLOW);
    out.flush();
    Exit::Success
}

/// Whether `hook` is the first command named, on a command line that may not parse.
fn is_called() -> bool {
    let (root, words) = (Cli::command(), env::args_os().collect::<Vec<_>>());
    let unclaimed = words.windows(2).filter(|pair| {
        !["-C", "--repo", "--since"]
            .iter()
            .any(|flag| pair[0] == *flag)
    });
    let first = unclaimed
        .map(|pair| &pair[1])
        .find(|word| root.find_subcommand(word).is_some());
    // A flag whose value was an empty variable takes `hook` in its place.
    first.map_or_else(
        || words.iter().nth_back(1).is_some_and(|word| word == "hook"),
        |command| command == "hook",
    )
}
