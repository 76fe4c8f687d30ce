//! What happened in a checkout, for the history.

use serde::Serialize;

use super::{Author, Time};

/// One line of the timeline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct HistoryEntry {
    pub ts: Time,
    /// The recorded name, such as `question.resolved`.
    pub event: String,
    pub task_id: Option<String>,
    /// Unknown if another tool or an older donedeck wrote it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<Author>,
    /// What happened, in one sentence for a person.
    pub summary: String,
    /// The other recorded fields.
    #[serde(flatten)]
    pub fields: serde_json::Map<String, serde_json::Value>,
}
