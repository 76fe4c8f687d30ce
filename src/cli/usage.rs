//! What clap has to say, in the shape of every other error: a one-line cause and a hint.

use clap::CommandFactory;
use clap::error::ErrorKind;

use super::Cli;
use super::exit::Exit;
use crate::error::{Error, Kind, Result};

/// Prints the help or the version if that is what was asked for.
pub fn explain(refusal: &clap::Error) -> Result<Exit> {
    if !refusal.use_stderr()
        || refusal.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand
    {
        // The only failure is a reader that has left.
        refusal.print().ok();
        return Ok(if refusal.use_stderr() {
            Exit::Error(Kind::Usage)
        } else {
            Exit::Success
        });
    }
    let rendered = refusal.to_string();
    let cause = rendered
        .trim_start_matches("error: ")
        .lines()
        .take_while(|line| !line.is_empty());
    let cause = cause.map(str::trim).collect::<Vec<_>>().join(" ");
    let tip = rendered
        .lines()
        .find_map(|line| line.trim().strip_prefix("tip: "));
    let is_stray_word = refusal.kind() == ErrorKind::UnknownArgument && !cause.contains("'-");
    let quote = if is_stray_word {
        "; a text of several words goes in quotes"
    } else {
        ""
    };
    Err(Error::usage(cause).hint(tip.map_or_else(
        || format!("{} --help{quote}", command_typed()),
        String::from,
    )))
}

/// As much of the command line as names a command.
fn command_typed() -> String {
    let root = Cli::command();
    let (mut command, mut typed) = (&root, root.get_name().to_owned());
    for argument in std::env::args_os().skip(1) {
        if let Some(inner) = command.find_subcommand(argument) {
            (command, typed) = (inner, format!("{typed} {}", inner.get_name()));
        }
    }
    typed
}
