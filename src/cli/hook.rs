//! `hook stop`. An agent takes a failing exit code for an order to go on, so here nothing may end in one.

use std::env;
use std::io::{self, IsTerminal};
use std::path::Path;

use clap::CommandFactory;

use super::Cli;
use super::exit::Exit;
use super::out::Out;
use crate::agent::hook;
use crate::error::{Doing, Error, Result};

const ALLOW: &str = "{}";

pub fn stop(dir: &Path, out: &mut Out) -> Result<Exit> {
    if io::stdin().is_terminal() {
        return Err(Error::usage("the hook reads an agent's JSON from stdin")
            .hint("try it: echo {} | donedeck hook stop"));
    }
    match hook::stop(io::stdin(), dir)? {
        Some(block) => out.json_text(&serde_json::to_string(&block).doing("write the JSON")?),
        None => out.json_text(ALLOW),
    }
    Ok(Exit::Success)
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
        || words.ends_with(&["hook".into(), "stop".into()]),
        |command| command == "hook",
    )
}
