//! Gemini CLI.

use super::rig::Rig;
use crate::agent::prompts::{COMMAND, LAST_MESSAGE, tell};

const PERMISSION: &str = "Allow once";

fn started() -> Option<Rig> {
    let mut rig = Rig::new("gemini")?;
    rig.setup("--install");
    rig.start("");
    rig.sees("Type your message").sees("1 MCP server");
    Some(rig)
}

#[test]
fn real_gemini_is_followed() {
    let Some(mut rig) = started() else { return };
    let billing = rig.billing.clone();
    rig.board.has_agent(&billing, "idle");

    rig.types("play:ask");
    assert_eq!(
        rig.board.has_prompt("Keep the old URL?")["answerable"],
        false
    );
    assert!(
        rig.requests()
            .iter()
            .any(|it| it.contains("donedeck question wait ID"))
    );
    rig.tmux(&["new-window", "cat"]);
    let mut cockpit = rig.repo.cockpit();
    cockpit
        .sees("Gemini asks: Keep the old URL?")
        .press("t")
        .sees("Its pane is selected");
    assert_eq!(rig.tmux(&["display-message", "-p", "#{pane_id}"]), rig.pane);
    rig.closes("Redirect it", "Enter");
    rig.board.hears("Done.");

    rig.types("play:shell");
    rig.board.has_prompt(COMMAND);
    cockpit.sees("Gemini wants to run");
    rig.closes(PERMISSION, "Escape");
    rig.board.has_agent(&billing, "idle");

    rig.types("play:mcp-ask")
        .model_is_sent("play:mcp-ask", "q-");
    rig.board.hears("Done.");
    tell(&billing, "Mind the docs").succeeds();
    rig.types("play:prose")
        .model_is_sent("play:prose", "Mind the docs");
    rig.board.hears(LAST_MESSAGE);

    rig.kill_agent();
    rig.board.has_no_agent();
}

#[test]
fn real_gemini_works_as_before_when_we_fail() {
    let Some(rig) = started() else { return };
    rig.works_without_us(PERMISSION);
    rig.setup("--uninstall");
    assert!(!rig.home.path(".gemini/extensions/donedeck").exists());
}
