//! What happened in a checkout.

use super::Deck;
use crate::error::Result;
use crate::model::Happening;

/// Oldest first. It is read as it is consumed, so a ledger of any length costs no memory.
pub fn history(deck: &Deck) -> Result<impl Iterator<Item = Result<Happening>> + use<>> {
    let store = deck.store.clone();
    let latest = store.task().ok().and_then(|record| record.latest().cloned());
    // The ledger knows a task only by its id.
    let titled = move |mut happening: Happening| {
        let id = happening.task_id.as_deref().filter(|_| happening.event == "task.started");
        if let Some(task) =
            id.and_then(|id| latest.clone().filter(|task| task.id == id).or_else(|| store.archived_task(id)))
        {
            happening.summary += &format!(": {}", task.title);
        }
        happening
    };
    Ok(deck.store.history()?.map(move |happening| Ok(titled(happening?))))
}
