//! Codex.

use super::rig::Rig;
use crate::agent::prompts::{COMMAND, LAST_MESSAGE, tell};
use crate::agent::resolve;

const PERMISSION: &str = "Would you like to run";

fn started() -> Option<Rig> {
    let mut rig = Rig::new("codex")?;
    rig.setup("--install");
    rig.start("");
    rig.closes("› 1. Review hooks", "2")
        .closes("Trust all and continue", "Enter");
    rig.sees("Ask Codex");
    Some(rig)
}

#[test]
fn real_codex_is_followed_and_answered_from_outside() {
    let Some(mut rig) = started() else { return };
    let billing = rig.billing.clone();
    rig.board.has_agent(&billing, "idle");

    rig.types("play:shell");
    let prompt = rig.board.has_prompt(COMMAND);
    assert!(
        rig.requests()
            .iter()
            .any(|it| it.contains("donedeck question wait ID"))
    );
    rig.closes(PERMISSION, "Enter");
    rig.board.hears("Done.");
    rig.board.reply(&prompt, &["--deny"]).exits(12);
    rig.types("play:shell");
    rig.board.has_prompt(COMMAND);
    rig.closes(PERMISSION, "Escape");
    rig.board.has_agent(&billing, "idle");

    let mut cockpit = rig.repo.cockpit();
    rig.types("play:shell").sees(PERMISSION);
    Rig::opens(&mut cockpit, "Codex wants to run")
        .press("y")
        .sees("Allowed");
    rig.model_is_sent("play:shell", "42");
    rig.board.hears("Done.");

    rig.types("play:patch");
    let prompt = rig.board.has_prompt("+hello");
    rig.board
        .reply(&prompt, &["--deny", "--answer", "Not there"])
        .succeeds();
    rig.model_is_sent("play:patch", "Not there");
    rig.board.hears("Done.");

    rig.types("play:finish");
    let prompt = rig.board.has_prompt("outcome: partial");
    rig.board.reply(&prompt, &["--allow"]).succeeds();
    rig.model_is_sent("play:finish", "no task");
    rig.board.hears("Done.");

    // A message is a turn of its own, and asking through MCP needs no permission.
    tell(&billing, "play:mcp-ask").succeeds();
    rig.model_is_sent("play:mcp-ask", "q-");
    resolve(&billing, "Asked through MCP?", "Yes");
    tell(&billing, "play:prose").succeeds();
    rig.board.hears(LAST_MESSAGE);

    rig.tmux(&["send-keys", "-t", &rig.pane, "-l", "/plan"]);
    rig.closes("› /plan", "Enter");
    rig.sees("Plan mode").types("play:ask").sees("Redirect it");
    Rig::opens(&mut cockpit, "Codex asks")
        .press("Until 4.0\r")
        .sees("Answered");
    rig.model_is_sent("play:ask", "Until 4.0");
    rig.board.hears("Done.");

    rig.kill_agent();
    rig.board.has_no_agent();
}

#[test]
fn real_codex_works_as_before_when_we_fail() {
    let Some(rig) = started() else { return };
    rig.works_without_us(PERMISSION);
    rig.setup("--uninstall");
    let config = rig.home.read(".codex/config.toml");
    assert!(
        !config.contains("donedeck") && !config.contains("hooks"),
        "{config}"
    );
    assert!(!rig.home.path(".codex/hooks.json").exists());
}
