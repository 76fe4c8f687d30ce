//! What happened in a checkout, for the history.

use serde::Serialize;

use super::Time;

/// One line of the timeline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct HistoryEntry {
    pub ts: Time,
    /// The recorded name, such as `question.resolved`.
    pub event: String,
    pub task_id: Option<String>,
    /// What happened, in one sentence for a person.
    pub summary: String,
    /// The other recorded fields.
    #[serde(flatten)]
    pub fields: serde_json::Map<String, serde_json::Value>,
}
