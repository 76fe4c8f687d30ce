//! `tell`.

use serde_json::{Value, json};

use super::{StandIn, kept, shop, tell};

fn context(answer: &Value) -> &str {
    answer["hookSpecificOutput"]["additionalContext"]
        .as_str()
        .unwrap_or_default()
}

#[test]
fn a_message_waits_for_a_turn_there_outlasts_its_agent_and_arrives_once() {
    let (repo, billing, mut board) = shop();
    tell(&billing, " ").refuses(2, "empty");
    tell(&billing, "Rebase — then:\n  test")
        .succeeds()
        .says("No agent runs there");
    let mut first = StandIn::start("claude", &billing);
    tell(&billing, "And push").succeeds().says("Claude is idle");
    first.is_killed();
    board.until("both wait", |it| it["messages"][1]["arrived"] == false);

    assert_eq!(
        StandIn::start("claude", &repo).does("UserPromptSubmit"),
        json!({})
    );
    let unattended = [("CLAUDE_CODE_SESSION_ATTENDED", "0")];
    assert_eq!(
        StandIn::start_with("claude", &billing, &unattended).does("UserPromptSubmit"),
        json!({})
    );

    let mut gemini = StandIn::start("gemini", &billing);
    assert!(context(&gemini.does("BeforeAgent")).ends_with("Rebase — then:\n  test\n\nAnd push"));
    board.until("both have arrived", |it| {
        it["messages"][1]["arrived"] == true
    });
    assert_eq!(gemini.does("AfterAgent"), json!({}));
    board.until("they are forgotten", |it| it["messages"] == json!([]));
    assert!(!kept(&repo).contains("Rebase"));
}

#[test]
fn an_agent_at_work_gets_it_as_its_turn_ends_and_a_pasted_one_is_not_repeated() {
    let (_repo, billing, mut board) = shop();
    let mut claude = StandIn::start("claude", &billing);
    claude.does("UserPromptSubmit");
    tell(&billing, "Also the docs")
        .succeeds()
        .says("when its turn ends");
    let stop = claude.does("Stop");
    assert_eq!(stop["decision"], "block");
    assert!(stop["reason"].as_str().unwrap().ends_with("Also the docs"));
    assert_eq!(billing.json()["agents"][0]["state"], "working");
    assert_eq!(claude.does("Stop"), json!({}));

    tell(&billing, "Now\nthe tests").succeeds();
    tell(&billing, "no").succeeds();
    let mut turn = claude.event("UserPromptSubmit");
    turn["prompt"] = json!("Do nothing else. Now\r\nthe tests");
    let given = claude.sends(&turn);
    assert!(context(&given).ends_with(":\n\nno"), "{given}");
    board.until("both have arrived", |it| {
        it["messages"][0]["arrived"] == true && it["messages"][1]["arrived"] == true
    });
}
