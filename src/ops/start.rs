//! Starting a task.

use std::path::PathBuf;

use chrono::{SubsecRound, Utc};

use super::{Checkout, outset, scope};
use crate::error::{Error, Result};
use crate::model::{Census, Question, TEXT_LIMIT, Task, TaskRecord, TaskState, Time};
use crate::store::{Event, majordomus, new_task_id};
use crate::text::one_line;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NewTask {
    pub title: String,
    pub scope: Vec<String>,
    pub owner: Option<String>,
    pub profile: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Started {
    pub task: Task,
    /// The questions that earlier tasks left open. They block this one too.
    pub open: Vec<Question>,
    /// The latest handover note.
    pub handover: Option<PathBuf>,
    pub warnings: Vec<String>,
}

pub fn start(checkout: &Checkout, new: NewTask) -> Result<Started> {
    let title = filled("title", &new.title)?;
    let profile = filled(
        "profile",
        new.profile.as_deref().unwrap_or("implementation"),
    )?;
    let user = || {
        std::env::var("USER")
            .ok()
            .filter(|user| !user.trim().is_empty())
    };
    let owner = filled(
        "owner",
        &new.owner
            .or_else(user)
            .unwrap_or_else(|| "unknown".to_owned()),
    )?;
    let scope = scope::normalise(&new.scope)?;
    if new.scope.is_empty() && checkout.store.is_governed() {
        return Err(majordomus::needs_scope());
    }
    refuse_if_active(&checkout.store.task()?)?;

    // The clock is read first, so that whatever the census misses is also new by its date.
    let now = Utc::now().trunc_subsecs(0);
    let head = checkout.repo.last_head()?;
    let census = census(checkout, now, &scope)?;
    let task = Task {
        id: new_task_id(now),
        title,
        profile,
        owner,
        scope,
        started_at: Ok(now),
        state: TaskState::Active,
        branch: head.branch.clone(),
        head: Ok(checkout.repo.last_checked_out()?.map(|id| id.to_string())),
        dirty: !census.dirty.is_empty(),
        author: Some(checkout.author().clone()),
    };

    let locked = checkout.store.lock()?;
    let previous = checkout.store.task()?;
    refuse_if_active(&previous)?;
    locked.begin(&task, &census)?;
    let event = Event::TaskStarted {
        profile: task.profile.clone(),
        owner: task.owner.clone(),
        scope: task.scope.join(" "),
    };
    let unlogged = locked.log(&head, Some(&task.id), event).err();

    let (questions, handovers) = (checkout.store.questions(), checkout.store.handovers());
    let mut warnings = locked.warnings();
    warnings.extend(unlogged.map(|error| error.message));
    warnings.extend(
        [questions.as_ref().err(), handovers.as_ref().err()]
            .into_iter()
            .flatten()
            .map(ToString::to_string),
    );
    warnings.dedup();
    if let TaskRecord::Unusable(why) = previous {
        warnings.push(format!("{why}; it is now in the archive"));
    }
    Ok(Started {
        task,
        open: questions
            .iter()
            .flat_map(|questions| questions.open().cloned())
            .collect(),
        handover: handovers
            .ok()
            .and_then(|mut notes| notes.pop())
            .map(|note| note.path),
        warnings,
    })
}

fn filled(what: &str, typed: &str) -> Result<String> {
    match one_line(typed) {
        line if line.is_empty() => {
            Err(Error::usage(format!("the {what} is blank"))
                .hint(format!("give the task its {what}")))
        }
        line if line.len() as u64 > TEXT_LIMIT => Err(Error::too_long(what, TEXT_LIMIT)),
        line => Ok(line),
    }
}

fn refuse_if_active(record: &TaskRecord) -> Result<()> {
    let Some(Task { id, title, .. }) = record.active() else {
        return Ok(());
    };
    Err(
        Error::conflict(format!("task {id} is still active: {title}"))
            .hint("end it first: donedeck finish --outcome completed, or partial"),
    )
}

fn census(checkout: &Checkout, now: Time, scope: &[String]) -> Result<Census> {
    let repo = &checkout.repo;
    let (status, branches) = rayon::join(|| repo.status_for_record(), || repo.branch_names());
    let (branches, status) = (branches?, status?);
    let mut census = Census {
        branches,
        worktrees: repo
            .worktrees()?
            .iter()
            .filter(|tree| tree.linked)
            .map(|tree| Census::spelling(&tree.path))
            .collect(),
        // Too low a count only holds more against the task.
        steps_before: repo.steps_from(now).unwrap_or(0),
        ..status.census_of_files()
    };
    census.outset = Some(outset::take(checkout, &status, &census, scope));
    Ok(census)
}
