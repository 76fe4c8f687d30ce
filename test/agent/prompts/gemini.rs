//! Gemini CLI, which can only be observed.

use serde_json::json;

use super::{COMMAND, LAST_MESSAGE, StandIn, shop};

#[test]
fn its_dialogs_are_shown_until_the_tool_has_run_or_its_transcript_tells_of_esc() {
    let (repo, billing, mut board) = shop();
    let mut gemini = StandIn::start("gemini", &billing);
    gemini.does("BeforeAgent");
    board.has_agent(&billing, "working");

    gemini.does("BeforeTool ask_user");
    gemini.does("Notification ask_user");
    let prompt = board.has_prompt("Keep the old URL?");
    assert_eq!(prompt["questions"][0]["options"], json!(["Keep", "Drop"]));
    assert_eq!(repo.json()["prompts"], json!([prompt]));
    board
        .reply(&prompt, &["--answer", "Keep"])
        .refuses(15, "its own terminal");
    gemini.does("AfterTool ask_user");
    board.has_agent(&billing, "working");

    gemini.does("Notification exec");
    assert_eq!(board.has_prompt(COMMAND)["answerable"], false);
    gemini.does("Notification edit");
    board.has_prompt("+hello");

    let transcript = gemini.event("BeforeAgent")["transcript_path"].take();
    let cancelled =
        json!({"timestamp": chrono::Utc::now(), "type": "info", "content": "Request cancelled."});
    repo.append(
        transcript.as_str().unwrap(),
        format!("{cancelled}\n{{\"$rewindTo\":\"a\"}}\n"),
    );
    board.has_agent(&billing, "idle");

    gemini.does("BeforeAgent");
    board.has_agent(&billing, "working");
    gemini.does("AfterAgent");
    board.hears(LAST_MESSAGE);
    gemini.does("SessionEnd");
    board.has_no_agent();
}
