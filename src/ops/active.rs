//! The task that an operation needs, or why there is none.

use super::Checkout;
use crate::error::{Error, Result};
use crate::model::{Task, TaskRecord, TaskState};

pub(super) fn active_task(checkout: &Checkout) -> Result<Task> {
    let none = match checkout.store.task()? {
        TaskRecord::Present(task) if task.state == TaskState::Active => return Ok(*task),
        TaskRecord::Present(task) => Error::conflict(format!(
            "task {} is already finished, as {}",
            task.id,
            task.state.name()
        )),
        TaskRecord::Unusable(why) => Error::missing(why),
        TaskRecord::Absent => Error::missing("no task is active"),
    };
    Err(none.hint("start one: donedeck start TITLE"))
}
