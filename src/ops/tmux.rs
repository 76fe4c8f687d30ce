//! Reaching an agent's terminal in tmux.

use std::env;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::error::{Doing, Error, Result};
use crate::model::{AgentState, Pane};
use crate::roster::Roster;
use crate::text::{is_obeyed, shell_word};

/// The pane that these values of `TMUX` and `TMUX_PANE` name.
pub fn pane_named(tmux: &str, pane: &str) -> Option<Pane> {
    let is_id = pane.strip_prefix('%')?.parse::<u32>().is_ok();
    is_id.then_some(Pane {
        server: server_named(tmux)?.into(),
        id: pane.to_owned(),
    })
}

/// `TMUX` holds the socket, the server's pid and the session's number.
fn server_named(tmux: &str) -> Option<&Path> {
    tmux.rsplitn(3, ',').nth(2).map(Path::new)
}

/// Brings the pane to the front. From outside its tmux, that takes a command, which is returned.
pub fn go_to_pane(pane: &Pane) -> Result<Option<String>> {
    let id = pane.id.as_str();
    run(
        pane,
        &["select-window", "-t", id, ";", "select-pane", "-t", id],
        "",
    )?;
    let own = env::var("TMUX").unwrap_or_default();
    if server_named(&own) == Some(&pane.server)
        && run(pane, &["switch-client", "-t", id], "").is_ok()
    {
        return Ok(None);
    }
    let server = pane.server.to_string_lossy();
    Ok(Some(format!(
        "tmux -S {} attach -t {id}",
        shell_word(&server)
    )))
}

/// Pastes text at the prompt of the idle agent in this pane, and does not press Enter.
pub fn paste(pane: &Pane, text: &str) -> Result<()> {
    // A dialog would take the text for keys, and a shell that is left there for commands.
    let agents = Roster::of_person()?.agents()?;
    let mut there = agents
        .iter()
        .filter(|it| it.pane.as_ref() == Some(pane))
        .peekable();
    if there.peek().is_none() || there.any(|it| it.agent().state != AgentState::Idle) {
        return Err(
            Error::conflict("the agent is no longer idle, so nothing was pasted")
                .hint("the message still waits for it"),
        );
    }
    let is_text = |c: &char| matches!(c, '\n' | '\t') || !is_obeyed(*c);
    let text: String = text.trim().chars().filter(is_text).collect();
    let buffer = format!("donedeck-{}", std::process::id());
    let load = ["load-buffer", "-b", &buffer, "-"];
    // -p brackets it as a paste, -r keeps its line breaks from becoming Enter, -d drops the buffer.
    let paste = [
        "paste-buffer",
        "-p",
        "-r",
        "-d",
        "-b",
        &buffer,
        "-t",
        &pane.id,
    ];
    run(pane, &[&load[..], &[";"], &paste].concat(), &text)
}

fn run(pane: &Pane, arguments: &[&str], input: &str) -> Result<()> {
    let mut tmux = Command::new("tmux");
    tmux.arg("-S").arg(&pane.server).args(arguments);
    tmux.stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped());
    let mut child = tmux.spawn().doing("run tmux")?;
    if let Some(mut stdin) = child.stdin.take() {
        // If tmux has left without reading, its exit code says why.
        stdin.write_all(input.as_bytes()).ok();
    }
    let ended = child.wait_with_output().doing("run tmux")?;
    if ended.status.success() {
        return Ok(());
    }
    let cause = String::from_utf8_lossy(&ended.stderr);
    Err(
        Error::missing(format!("cannot reach the agent's pane: {}", cause.trim()))
            .hint("go to its terminal yourself"),
    )
}
