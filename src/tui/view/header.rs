//! The top line: where this is, what the task is, and whether it can be finished.

use donedeck_widgets::{Role, spread};
use ratatui::text::Span;

use super::pen::{Pen, Text};
use crate::config::Action;
use crate::model::{Head, Outcome, Snapshot, Status, TaskState, id};
use crate::text::{count, short};
use crate::tui::list::folder_name;

/// The cells that the names keep before the verdict may use its long form.
const ROOM_FOR_NAMES: usize = 36;

impl Pen<'_> {
    pub(super) fn header(&self, width: usize) -> Text {
        let Some(snapshot) = &self.state.snapshot else {
            return spread(
                self.ink(Role::Strong, "donedeck").into(),
                self.muted("… reading").into(),
                width,
            );
        };
        let here = &snapshot.here;
        let mut parts = vec![self.ink(Role::Strong, folder_name(&here.path))];
        parts.extend(
            here.head
                .iter()
                .map(|head| self.ink(Role::Accent, head_name(head))),
        );
        if let Some(task) = here.task.as_ref().ok().and_then(|record| record.latest()) {
            let active = task.state == TaskState::Active;
            parts.push(self.ink(if active { Role::Text } else { Role::Muted }, &task.title));
            parts.extend(
                task.started_at
                    .iter()
                    .filter(|_| active)
                    .map(|&at| self.muted(self.age(at).replace("now", "just started"))),
            );
        }
        let [long, brief] = self.verdict(snapshot);
        let verdict = if long.width() + ROOM_FOR_NAMES <= width {
            long
        } else {
            brief
        };
        spread(self.dotted(parts), verdict.into(), width)
    }

    /// In a long and a brief form.
    fn verdict(&self, snapshot: &Snapshot) -> [Span<'static>; 2] {
        let marked =
            |status, long: &str, brief| [long, brief].map(|text| self.marked(status, text));
        let muted = |long, brief| [long, brief].map(|text: &str| self.muted(text));
        if snapshot.here.gone {
            return marked(Status::Fail, "checkout removed", "removed");
        }
        let Ok(record) = &snapshot.here.task else {
            return marked(Status::Unknown, "the task cannot be read", "task unread");
        };
        let waiting = snapshot.here.waiting();
        let owed = snapshot.done.len() - snapshot.count(Status::Pass);
        match (
            record.latest().map(|task| task.state),
            &snapshot.blocking[..],
        ) {
            (Some(TaskState::Active), [gate]) if gate == id::BLOCKERS && waiting > 0 => {
                let verb = if waiting == 1 { "blocks" } else { "block" };
                marked(
                    Status::Fail,
                    &format!("{} {verb} finish", count(waiting, "question")),
                    "blocked",
                )
            }
            (Some(TaskState::Active), gates @ [_, ..]) => marked(
                Status::Fail,
                &format!("unmet gates: {}", gates.join(", ")),
                "blocked",
            ),
            (Some(TaskState::Active), [])
                if !snapshot.pending.is_empty() || snapshot.done.is_empty() =>
            {
                muted("… reading", "… reading")
            }
            (Some(TaskState::Active), []) if owed == 0 => {
                marked(Status::Pass, "ready to finish", "ready")
            }
            (Some(TaskState::Active), []) => {
                let worst = snapshot
                    .done
                    .iter()
                    .map(|done| done.status)
                    .fold(Status::Pass, Ord::min);
                marked(
                    worst,
                    &format!("{owed} still owed"),
                    &format!("{owed} owed"),
                )
            }
            (Some(TaskState::Finished(Outcome::Completed)), _) => {
                marked(Status::Pass, "task completed", "completed")
            }
            (Some(ended), _) => muted(&format!("task ended as {}", ended.name()), "ended"),
            (None, _) => muted("no task", "no task"),
        }
    }

    /// A line under the header for what must not be missed.
    pub(super) fn banner(&self) -> Option<Text> {
        let snapshot = self.state.snapshot.as_ref()?;
        if snapshot.here.gone {
            let key = self.state.keys.label(Action::Switch);
            return Some(
                self.ink(
                    Role::Bad,
                    format!("This checkout was removed. {key} switches to another."),
                )
                .into(),
            );
        }
        let more = snapshot.warnings.len().checked_sub(1)?;
        let more = if more > 0 {
            format!("(1 of {}) ", more + 1)
        } else {
            String::new()
        };
        Some(
            self.ink(Role::Caution, format!("! {more}{}", snapshot.warnings[0]))
                .into(),
        )
    }
}

fn head_name(head: &Head) -> String {
    let detached = || {
        format!(
            "detached at {}",
            short(head.commit.as_deref().unwrap_or_default())
        )
    };
    head.branch.clone().unwrap_or_else(detached)
}
