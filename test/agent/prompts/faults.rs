//! A fault of ours never stops an agent.

use std::fs;

use serde_json::json;

use super::{StandIn, roster};
use crate::agent::indebted;
use crate::support::{Ran, Repo};

#[test]
fn outside_a_repository_the_hook_does_nothing() {
    let repo = Repo::new();
    let mut claude = StandIn::start("claude", &repo.at(repo.beside("home")));
    for event in [
        "SessionStart",
        "UserPromptSubmit",
        "PermissionRequest Bash",
        "Stop",
    ] {
        assert_eq!(claude.does(event), json!({}));
    }
    assert!(!repo.beside("home/.local").exists());
}

#[test]
fn with_nowhere_to_write_no_prompt_is_held_and_the_rest_still_works() {
    let repo = indebted();
    repo.write(roster(&repo), "a file in the way");
    let mut claude = StandIn::start("claude", &repo);
    assert!(
        claude
            .does("SessionStart")
            .to_string()
            .contains("question wait")
    );
    assert_eq!(claude.asks("PermissionRequest Bash").exits(0), ["{}"]);
    assert_eq!(claude.does("Stop")["decision"], "block");
    assert_eq!(
        StandIn::start("codex", &repo).does("PermissionRequest Bash"),
        json!({})
    );
    assert_eq!(repo.json()["agents"], json!([]));
}

#[test]
fn bad_input_and_a_torn_record_end_in_leave_to_go_on() {
    let repo = Repo::new();
    for agent in ["claude", "codex", "gemini", "cursor"] {
        for input in [
            "",
            "[]",
            "{}",
            "{\"hook_event_name\": 7}",
            "{\"hook_event_name\": \"New\"}",
        ] {
            assert_eq!(
                repo.pipe(input, ["hook", agent]).succeeds().json(),
                json!({})
            );
        }
    }
    let homeless = Ran::fed(
        repo.command(["hook", "codex"]).env("HOME", "nowhere"),
        b"{}",
    );
    assert_eq!(homeless.succeeds().json(), json!({}));

    let mut claude = StandIn::start("claude", &repo);
    for file in fs::read_dir(roster(&repo)).unwrap() {
        fs::write(file.unwrap().path(), "{\"id\":").unwrap();
    }
    assert_eq!(repo.json()["agents"], json!([]));
    claude.does("PreToolUse Bash");
    assert_eq!(repo.json()["agents"][0]["state"], "working");
}

#[test]
fn an_agent_is_on_the_row_of_a_submodules_checkout_and_not_of_an_unrelated_one() {
    let (repo, library) = (Repo::new(), Repo::new());
    repo.git([
        "submodule",
        "--quiet",
        "add",
        library.root().to_str().unwrap(),
        "library",
    ]);
    repo.git(["init", "--quiet", "unrelated"]);
    let _agents = ["library", "unrelated"].map(|folder| StandIn::start("codex", &repo.at(folder)));
    let agents = repo.json()["agents"].take();
    assert_eq!(agents.as_array().unwrap().len(), 1);
    assert_eq!(agents[0]["checkout"], json!(repo.root()));
    assert_eq!(
        repo.at("library").json()["agents"][0]["id"],
        agents[0]["id"]
    );
}

#[test]
fn a_wait_says_at_once_how_to_go_on_if_it_is_cut_short() {
    let repo = Repo::new();
    let waiting = crate::agent::Running::start(&repo, &["question", "add", "Keep it?", "--wait"]);
    waiting.remarks("cut short, go on with: donedeck question wait q-");
}
