//! `setup`: what it prints is pasted here as a person would paste it.

use std::fs;

use serde_json::Value;

use super::indebted;
use crate::support::{Ran, Repo};

fn hook_command(steps: &str, event: &str) -> String {
    let entry: Value = serde_json::from_str(
        steps
            .split("\n\n")
            .find(|block| block.starts_with('{'))
            .unwrap(),
    )
    .unwrap();
    let hook = &entry["hooks"][event][0]["hooks"][0];
    assert_eq!(hook["type"], "command");
    hook["command"].as_str().unwrap().to_owned()
}

#[test]
fn each_agent_is_told_its_own_command_file_and_event() {
    let repo = Repo::new();
    let installed = std::path::Path::new(env!("CARGO_BIN_EXE_donedeck"))
        .parent()
        .unwrap();
    for (agent, register, file, event) in [
        (
            "claude",
            "claude mcp add --transport stdio donedeck -- donedeck mcp",
            ".claude/settings.json",
            "Stop",
        ),
        (
            "codex",
            "codex mcp add donedeck -- donedeck mcp",
            ".codex/hooks.json",
            "Stop",
        ),
        (
            "gemini",
            "gemini mcp add donedeck donedeck mcp",
            ".gemini/settings.json",
            "AfterAgent",
        ),
    ] {
        let ran = Ran::of(repo.command(["setup", agent]).env("PATH", installed));
        let steps = ran
            .succeeds()
            .says(&format!("\n{register}\n"))
            .says(file)
            .says("AGENTS.md")
            .stdout;
        assert_eq!(hook_command(&steps, event), "donedeck hook stop");
    }
    assert_eq!(repo.git(["status", "--porcelain", "--ignored"]), "");
    assert_eq!(fs::read_dir(repo.beside("home")).unwrap().count(), 1);
    repo.run(["setup", "vim"])
        .refuses(2, "claude, codex, gemini");
}

#[test]
fn a_program_that_is_not_on_the_path_is_named_in_full() {
    let repo = indebted();
    let program = repo.beside("ann's \"$tools\"");
    Ran::of(
        repo.program("cp")
            .arg(env!("CARGO_BIN_EXE_donedeck"))
            .arg(&program),
    )
    .succeeds();
    let outside = repo.at(repo.beside("home"));
    let steps = Ran::of(
        outside
            .program(&program)
            .args(["setup", "claude"])
            .env("PATH", ""),
    )
    .succeeds()
    .stdout;
    let pasted = Ran::fed(
        repo.program("sh")
            .args(["-c", &hook_command(&steps, "Stop")]),
        b"{}",
    );
    assert_eq!(pasted.succeeds().json()["decision"], "block");
}
