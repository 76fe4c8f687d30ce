//! What an agent's own files give away where it sends no event, above all after Esc.
//!
//! Neither file is documented. One that is missing or has changed its form gives no sign.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use chrono::DateTime;
use serde::Deserialize;

use crate::model::{AgentKind, Time};

/// A cancellation is followed only by a few short lines.
const TRANSCRIPT_TAIL: u64 = 4 << 10;

/// What the agent has been doing since that time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    Busy(Time),
    AtDialog(Time),
    Idle(Time),
}

impl Sign {
    pub(super) fn read(kind: AgentKind, file: &Path) -> Option<Self> {
        match kind {
            AgentKind::Claude => claude_status(file),
            AgentKind::Gemini => gemini_cancellation(file),
            AgentKind::Codex => None,
        }
    }
}

/// `~/.claude/sessions/PID.json`.
fn claude_status(file: &Path) -> Option<Sign> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Session {
        status: String,
        status_updated_at: i64,
    }
    let session: Session = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
    let since = DateTime::from_timestamp_millis(session.status_updated_at)?;
    match session.status.as_str() {
        "busy" => Some(Sign::Busy(since)),
        "waiting" => Some(Sign::AtDialog(since)),
        // With "shell", the turn is over and a command goes on in the background.
        "idle" | "shell" => Some(Sign::Idle(since)),
        _ => None,
    }
}

fn gemini_cancellation(transcript: &Path) -> Option<Sign> {
    #[derive(Deserialize)]
    struct Entry {
        r#type: String,
        content: String,
        timestamp: Time,
    }
    let mut file = File::open(transcript).ok()?;
    let start = file.metadata().ok()?.len().saturating_sub(TRANSCRIPT_TAIL);
    file.seek(SeekFrom::Start(start)).ok()?;
    let mut tail = Vec::new();
    file.read_to_end(&mut tail).ok()?;
    tail.rsplit(|&byte| byte == b'\n')
        .filter_map(|line| serde_json::from_slice::<Entry>(line).ok())
        .find(|entry| entry.r#type == "info" && entry.content == "Request cancelled.")
        .map(|entry| Sign::Idle(entry.timestamp))
}
