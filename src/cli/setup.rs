//! `setup`.

use strum::VariantArray;

use super::args::Setup;
use super::exit::Exit;
use super::out::{BOLD, Out, styled};
use crate::error::{Error, Result};
use crate::model::AgentKind;
use crate::ops::setup;

pub fn run(args: &Setup, out: &mut Out) -> Result<Exit> {
    let mut kinds = args.agent.map_or_else(setup::found, |kind| vec![kind]);
    if kinds.is_empty() && args.install {
        return Err(Error::missing("none of claude, codex and gemini is found")
            .hint("name one, as in: donedeck setup claude --install"));
    }
    if kinds.is_empty() {
        kinds = AgentKind::VARIANTS.to_vec();
    }
    // One agent's broken settings do not keep the others from being connected.
    let mut exit = Exit::Success;
    for kind in kinds {
        let done = match (args.install, args.uninstall) {
            (true, _) => install(kind, out),
            (_, true) => uninstall(kind, out),
            _ => print(kind, out),
        };
        if let Err(error) = done {
            out.error(&error);
            exit = Exit::Error(error.kind);
        }
    }
    Ok(exit)
}

fn install(kind: AgentKind, out: &mut Out) -> Result<()> {
    let changed = setup::install(kind)?;
    if changed.is_empty() {
        out.line(format_args!("{} is already connected.", kind.name()));
        return Ok(());
    }
    let next = match kind {
        AgentKind::Codex => "Restart it, and trust the new hooks when it asks.",
        _ => "Restart it if it is running.",
    };
    out.line(format_args!("{} is connected. {next}", kind.name()));
    for path in changed {
        out.line(format_args!("  wrote {}", path.display()));
    }
    Ok(())
}

fn uninstall(kind: AgentKind, out: &mut Out) -> Result<()> {
    let changed = setup::uninstall(kind)?;
    let state = if changed.is_empty() {
        "was not connected"
    } else {
        "is disconnected"
    };
    out.line(format_args!("{} {state}.", kind.name()));
    for path in changed {
        let verb = if path.exists() { "wrote" } else { "deleted" };
        out.line(format_args!("  {verb} {}", path.display()));
    }
    Ok(())
}

fn print(kind: AgentKind, out: &mut Out) -> Result<()> {
    let heading = format!(
        "To connect {}, run: donedeck setup {kind} --install",
        kind.name()
    );
    out.spans(&[styled(BOLD, heading)]);
    for (path, text) in setup::additions(kind)? {
        out.line("");
        out.line(format_args!("It adds this to {}:", path.display()));
        out.line("");
        text.lines().for_each(|line| out.line(line));
    }
    out.line("");
    Ok(())
}
