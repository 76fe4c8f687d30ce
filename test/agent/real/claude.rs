//! Claude Code.

use super::rig::Rig;
use crate::agent::prompts::{COMMAND, LAST_MESSAGE, tell};

const PERMISSION: &str = "Do you want to proceed?";

#[test]
fn real_claude_is_followed_and_answered_from_outside() {
    let Some(mut rig) = Rig::new("claude") else {
        return;
    };
    let billing = rig.billing.clone();
    rig.setup("--install");
    rig.start("--permission-mode default");
    rig.sees("for shortcuts");
    rig.board.has_agent(&billing, "idle");

    // With no cockpit open, and answered in its own terminal.
    rig.types("play:slow");
    let prompt = rig.board.has_prompt("time.sleep");
    assert!(
        rig.requests()
            .iter()
            .any(|it| it.contains("donedeck question wait ID"))
    );
    rig.closes(PERMISSION, "Enter");
    rig.board.has_agent(&billing, "working");
    rig.board.reply(&prompt, &["--deny"]).exits(12);
    rig.tmux(&["send-keys", "-t", &rig.pane, "Escape"]);
    rig.board.has_agent(&billing, "idle");
    rig.types("play:ask");
    rig.board.has_prompt("Keep the old URL?");
    rig.closes("Redirect it", "Escape");
    rig.board.has_agent(&billing, "idle");

    let mut cockpit = rig.repo.cockpit();
    rig.types("play:ask-two").sees("Redirect it");
    Rig::opens(&mut cockpit, "Claude asks")
        .press("Until 4.0\r")
        .sees("2 of 2");
    cockpit.press("\t \x1b[B \r").sees("Answered");
    rig.model_is_sent("play:ask-two", "Until 4.0")
        .model_is_sent("play:ask-two", "Postgres, SQLite");
    rig.board.hears("Done.");

    rig.types("play:shell").sees(PERMISSION);
    Rig::opens(&mut cockpit, "Claude wants to run")
        .press("nUse bc\r")
        .sees("Denied");
    rig.model_is_sent("play:shell", "Use bc");
    rig.board.hears("Done.");

    rig.types("play:plan").sees("Exit plan mode?");
    Rig::opens(&mut cockpit, "Claude has a plan")
        .press("y")
        .sees("Allowed");
    rig.model_is_sent("play:plan", "approved");
    rig.board.hears("Done.");

    // A subagent in the background shows no dialog while the cockpit holds its prompt.
    rig.types("play:subagent");
    assert_eq!(rig.board.has_prompt(COMMAND)["answerable"], true);
    Rig::opens(&mut cockpit, "Claude wants to run")
        .press("y")
        .sees("Allowed");
    rig.board.hears("Done.");
    cockpit.press("q").exits(0);
    // With no cockpit, it shows one.
    rig.types("play:subagent");
    assert_eq!(rig.board.has_prompt(COMMAND)["answerable"], false);
    rig.closes(PERMISSION, "Enter");
    rig.board.hears("Done.");

    tell(&billing, "Mind the docs").succeeds();
    rig.types("play:prose")
        .model_is_sent("play:prose", "Mind the docs");
    rig.board.hears(LAST_MESSAGE);

    // Its MCP server stays where it started, and asking needs no permission.
    rig.types("play:enter-worktree")
        .model_is_sent("play:enter-worktree", "q-");
    let side = rig.repo.at(".claude/worktrees/side");
    rig.board.has_agent(&side, "idle");
    side.run(["question", "list"]).says("Asked through MCP?");

    rig.types("play:shell");
    rig.board.has_prompt(COMMAND);
    rig.start("--permission-mode default");
    rig.tmux(&["kill-pane", "-t", "%0"]);
    rig.sees("for shortcuts");
    rig.board.has_agent(&billing, "idle");
    rig.kill_agent();
    rig.board.has_no_agent();
}

#[test]
fn real_claude_works_as_before_when_we_fail() {
    let Some(mut rig) = Rig::new("claude") else {
        return;
    };
    rig.setup("--install");
    rig.start("--permission-mode default");
    rig.sees("for shortcuts").works_without_us(PERMISSION);
    rig.setup("--uninstall");
    assert!(!rig.home.path(".claude/skills").exists());
}
