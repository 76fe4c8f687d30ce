//! What happened in a checkout.

use super::Checkout;
use crate::error::Result;
use crate::model::HistoryEntry;

/// Oldest first. It is read as it is consumed, so a ledger of any length costs no memory.
pub fn history(checkout: &Checkout) -> Result<impl Iterator<Item = Result<HistoryEntry>> + use<>> {
    let store = checkout.store.clone();
    let latest = store
        .task()
        .ok()
        .and_then(|record| record.latest().cloned());
    // The ledger knows a task only by its id.
    let titled = move |mut entry: HistoryEntry| {
        let id = entry
            .task_id
            .as_deref()
            .filter(|_| entry.event == "task.started");
        if let Some(task) = id.and_then(|id| {
            latest
                .clone()
                .filter(|task| task.id == id)
                .or_else(|| store.archived_task(id))
        }) {
            entry.summary += &format!(": {}", task.title);
        }
        entry
    };
    Ok(checkout
        .store
        .history()?
        .map(move |entry| Ok(titled(entry?))))
}
