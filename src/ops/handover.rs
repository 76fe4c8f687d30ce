//! Leaving a note for whoever goes on with a task.

use std::path::PathBuf;

use super::active::active_task;
use super::{Checkout, outset};
use crate::error::{Error, Result};
use crate::model::{NOTE_LIMIT, Questions, Reading, Task, TaskState};
use crate::store::{Event, Handover};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HandedOver {
    pub path: PathBuf,
    pub task_id: String,
    pub closed: bool,
    pub warnings: Vec<String>,
}

/// Stores the note for the latest task, which has to be active only if it is to be closed.
pub fn handover(checkout: &Checkout, note: &str, close: bool) -> Result<HandedOver> {
    if note.trim().is_empty() {
        return Err(
            Error::usage("the note is empty").hint("pipe it in: donedeck handover < note.md")
        );
    } else if note.len() as u64 > NOTE_LIMIT {
        return Err(Error::too_long("note", NOTE_LIMIT));
    }
    let latest = || -> Result<Task> {
        let finished = checkout.store.task()?.latest().filter(|_| !close).cloned();
        finished.map_or_else(|| active_task(checkout), Ok)
    };
    latest()?;
    let (head, changed_files) = (checkout.repo.head()?, checkout.changed_files()?);
    let strays = close.then(|| outset::strays_now(checkout)).transpose()?;
    let locked = checkout.store.lock()?;
    let task = latest()?;
    if let Some(strays) = strays {
        locked.set_strays(strays)?;
    }
    let note = format!(
        "{}{}",
        note.trim_end(),
        still_open(&checkout.store.questions())
    );
    let path = locked.write_handover(Handover {
        task: &task,
        head: &head,
        changed_files: &changed_files,
        note: &note,
    })?;
    let ended = close
        .then(|| locked.end(TaskState::HandedOver))
        .transpose()?;
    locked.log(
        &head,
        Some(&task.id),
        Event::TaskHandedOver {
            handover_path: Handover::path_from_root(&path),
            closed: close,
        },
    )?;
    if let Some(ended) = ended {
        ended.commit()?;
    }
    Ok(HandedOver {
        path,
        task_id: task.id,
        closed: close,
        warnings: locked.warnings(),
    })
}

/// The section under the note; empty if nothing waits.
fn still_open(questions: &Reading<Questions>) -> String {
    let lines: Vec<_> = match questions {
        Ok(questions) => {
            let open = questions.open().map(|question| {
                format!("- {}: {}", question.id, question.text.replace('\n', "\n  "))
            });
            let malformed = questions
                .malformed
                .iter()
                .map(|it| format!("- malformed line {}: {}", it.line, it.text));
            open.chain(malformed).collect()
        }
        Err(unread) => vec![format!("Unknown: {unread}")],
    };
    if lines.is_empty() {
        String::new()
    } else {
        format!("\n\n## Open questions\n\n{}", lines.join("\n"))
    }
}
