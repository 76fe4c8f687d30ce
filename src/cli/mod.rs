//! The command line: it parses, calls `ops` and prints.

mod accept;
mod agent;
mod args;
mod clean;
mod diff;
mod doctor;
mod exit;
mod finish;
mod history;
mod hook;
mod input;
mod land;
mod log;
mod once;
mod out;
mod panes;
mod prs;
mod question;
mod reply;
mod setup;
mod tally;
mod task;
mod usage;
mod wait;
mod watch;

use std::panic;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

pub use self::args::Cli;
use self::args::{Command, Prs, Scope, View};
use self::exit::Exit;
use self::out::Out;
use crate::error::{Error, Kind, Result};
use crate::ops::{Checkout, Demo};

pub fn main() -> ExitCode {
    // The report is built only when it is needed, so that no command pays for it.
    panic::set_hook(Box::new(|panic| {
        let (hook, _) = color_eyre::config::HookBuilder::new()
            .display_env_section(false)
            .into_hooks();
        eprintln!("{}", hook.panic_report(panic));
    }));
    hook::excuse(panic::catch_unwind(run).unwrap_or(Exit::Error(Kind::Internal))).into()
}

fn run() -> Exit {
    let mut out = Out::new();
    log::start(&mut out);
    let result = Cli::try_parse().map_or_else(
        |refusal| usage::explain(&refusal),
        |cli| dispatch(cli, &mut out),
    );
    result
        .and_then(|exit| out.finish().map(|()| exit))
        .unwrap_or_else(|error| {
            out.error(&error);
            Exit::Error(error.kind)
        })
}

fn dispatch(
    Cli {
        command,
        view,
        repo,
        since,
    }: Cli,
    out: &mut Out,
) -> Result<Exit> {
    let dirs = if repo.is_empty() {
        vec![PathBuf::from(".")]
    } else {
        repo
    };
    let Some(command) = command else {
        return once::show(&dirs, view, since, out);
    };
    refuse_idle_flags(&command, &view, since.is_some())?;
    if dirs.len() > 1 && !matches!(command, Command::Watch(_)) {
        let hint = "repeat -C only for the cockpit, --once and watch";
        return Err(Error::usage("this command works in one repository").hint(hint));
    }
    let dir = dirs[0].clone();
    let checkout = || Checkout::open(&dir);
    match command {
        Command::Demo(view) => once::show(&[Demo::build()?.path().to_owned()], view, since, out),
        Command::Watch(args) => watch::run(&dirs, since, &args, out),
        Command::Start(args) => task::start(&checkout()?, args, out),
        Command::Scope(Scope::Add { paths }) => task::widen_scope(&checkout()?, &paths, out),
        Command::Question(command) => question::run(&checkout()?, command, out),
        Command::Verify { command } => finish::verify(&checkout()?, command, out),
        Command::Check { json } => {
            finish::check(&checkout()?, since, json, Exit::Error(Kind::Missing), out)
        }
        Command::Finish(args) if args.check => {
            finish::check(&checkout()?, since, args.json, Exit::Success, out)
        }
        Command::Finish(args) => finish::finish(&checkout()?, args, out),
        Command::Accept(args) => accept::run(&checkout()?, args, out),
        Command::Handover { close } => task::handover(&checkout()?, close, out),
        Command::Prs(Prs::Refresh) => prs::refresh(&checkout()?, out),
        Command::Diff { name } => diff::run(&checkout()?, name.as_deref(), since.as_deref(), out),
        Command::Land(args) => land::run(&checkout()?, args, out),
        Command::Clean(args) => clean::run(&checkout()?, &args, out),
        Command::History { json } => history::run(&checkout()?, json, out),
        Command::Doctor => Ok(doctor::run(&checkout()?, out)),
        Command::Mcp => agent::mcp(&dir, out),
        Command::Hook(which) => hook::run(&which, &dir, out),
        Command::Serve { port } => agent::serve(&checkout()?, since, port, out),
        Command::Setup(args) => setup::run(&args, out),
        Command::Reply(args) => reply::reply(args, out),
        Command::Tell { text } => reply::tell(&checkout()?, text, out),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "donedeck", &mut script);
            out.verbatim(&String::from_utf8_lossy(&script));
            Ok(Exit::Success)
        }
    }
}

/// A flag that would change nothing is refused, so that nobody relies on it.
fn refuse_idle_flags(command: &Command, view: &View, since: bool) -> Result<()> {
    let measures = matches!(
        command,
        Command::Demo(_)
            | Command::Watch(_)
            | Command::Serve { .. }
            | Command::Diff { .. }
            | Command::Check { .. }
            | Command::Finish(args::Finish { check: true, .. })
    );
    if *view != View::default() {
        Err(
            Error::usage("only --repo and --since can come before a command")
                .hint("put the other flags after it"),
        )
    } else if since && !measures {
        Err(Error::usage("--since does not apply to this command")
            .hint("use it with the cockpit, --once, check, diff, watch or serve"))
    } else {
        Ok(())
    }
}
