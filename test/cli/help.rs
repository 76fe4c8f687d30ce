//! The help, the completions, and the reference in the docs, all held against the parser.

use clap::{Arg, Command, CommandFactory};
use donedeck::cli::Cli;

use crate::support::Repo;

/// Every command, with the words that call it.
fn commands(path: &str, command: &Command) -> Vec<(String, Command)> {
    let path = format!("{path} {}", command.get_name()).trim().to_owned();
    let inner = command
        .get_subcommands()
        .flat_map(|inner| commands(&path, inner));
    std::iter::once((path.clone(), command.clone()))
        .chain(inner)
        .collect()
}

fn examples(command: &Command) -> Vec<String> {
    let help = command
        .get_after_help()
        .map(ToString::to_string)
        .unwrap_or_default();
    help.lines()
        .skip(1)
        .map(|line| line.trim().to_owned())
        .collect()
}

#[test]
fn every_command_has_examples_and_they_parse() {
    Cli::command().debug_assert();
    for (path, command) in commands("", &Cli::command()) {
        let examples = examples(&command);
        assert!(
            examples.iter().any(|example| example.contains(&path)),
            "{path} has no example"
        );
        for words in examples
            .iter()
            .map(|example| shlex::split(example).unwrap())
        {
            let call = words.iter().skip_while(|word| *word != "donedeck");
            let call = call.take_while(|word| !["|", "<", ">", "&"].contains(&word.as_str()));
            Cli::command()
                .try_get_matches_from(call)
                .unwrap_or_else(|error| panic!("{words:?}: {error}"));
        }
    }
}

#[test]
fn help_and_completions_need_no_repository() {
    let repo = Repo::new();
    let outside = repo.at(repo.beside("home"));
    outside
        .run(["question", "resolve", "--help"])
        .succeeds()
        .says("Examples:");
    outside
        .run(["--version"])
        .succeeds()
        .says(env!("CARGO_PKG_VERSION"));
    for shell in ["bash", "zsh", "fish"] {
        outside
            .run(["completions", shell])
            .succeeds()
            .says("verify-command");
    }
}

fn row(argument: &Arg) -> String {
    let name = || argument.get_id().as_str().to_uppercase();
    let value = argument
        .get_value_names()
        .map_or_else(name, |names| names[0].to_string());
    let short = argument
        .get_short()
        .map(|short| format!("-{short}, "))
        .unwrap_or_default();
    let spelled = match argument.get_long() {
        Some(long) if argument.get_action().takes_values() => format!("{short}--{long} {value}"),
        Some(long) => format!("{short}--{long}"),
        None => value,
    };
    let choices = if argument.get_action().takes_values() {
        argument.get_possible_values()
    } else {
        Vec::new()
    };
    let choices: Vec<_> = choices
        .iter()
        .map(|it| format!("`{}`", it.get_name()))
        .collect();
    let choices = if choices.is_empty() {
        String::new()
    } else {
        format!(" ({})", choices.join(", "))
    };
    format!(
        "| `{}` | {}{choices} |\n",
        spelled.replace('|', "\\|"),
        argument.get_help().expect("it has help")
    )
}

fn section((path, command): &(String, Command)) -> String {
    let rows: String = command.get_arguments().map(row).collect();
    let table = if rows.is_empty() {
        rows
    } else {
        format!("| Argument | Meaning |\n|---|---|\n{rows}\n")
    };
    let (about, examples) = (
        command.get_about().expect("it has help"),
        examples(command).join("\n"),
    );
    format!("\n### `{path}`\n\n{about}.\n\n{table}```sh\n{examples}\n```\n")
}

#[test]
fn the_reference_in_the_docs_is_the_help() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/commands.md");
    let page = std::fs::read_to_string(path).unwrap();
    let (prose, _) = page.split_once("## Reference\n").unwrap();
    let mut all = commands("", &Cli::command());
    all.retain(|(path, command)| path == "donedeck" || !command.has_subcommands());
    let expected = format!(
        "{prose}## Reference\n{}",
        all.iter().map(section).collect::<String>()
    );
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &expected).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == expected,
        "out of date; run: UPDATE_DOCS=1 cargo test reference"
    );
}

#[test]
fn words_without_quotes_get_the_hint_to_add_them() {
    let repo = Repo::new();
    repo.run(["verify", "make", "test"])
        .refuses(2, "'test'")
        .says("in quotes");
    repo.run(["check", "--nothing"])
        .refuses(2, "--nothing")
        .never_says("in quotes");
}
