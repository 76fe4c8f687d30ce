//! Sums up the single checks of a commit, in the words of any forge.

use crate::model::CiStatus;

/// The worst signal decides, so the order matters: a pass needs one success and nothing against it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Signal {
    Skipped,
    Passed,
    Unknown,
    Running,
    Failed,
}

impl Signal {
    fn of(state: &str) -> Self {
        match state.to_ascii_lowercase().as_str() {
            "skipped" | "neutral" => Self::Skipped,
            "success" => Self::Passed,
            "pending"
            | "expected"
            | "queued"
            | "requested"
            | "waiting"
            | "in_progress"
            | "created"
            | "preparing"
            | "running"
            | "scheduled"
            | "manual"
            | "waiting_for_resource"
            | "waiting_for_callback" => Self::Running,
            "failure" | "failed" | "error" | "timed_out" | "startup_failure"
            | "action_required" | "cancelled" | "canceled" | "canceling" => Self::Failed,
            _ => Self::Unknown,
        }
    }
}

/// Whether a check did not run, and so says nothing of the commit.
pub fn is_skipped(state: &str) -> bool {
    Signal::of(state) == Signal::Skipped
}

pub fn sum_up(states: impl IntoIterator<Item = impl AsRef<str>>) -> Option<CiStatus> {
    match states
        .into_iter()
        .map(|state| Signal::of(state.as_ref()))
        .max()?
    {
        Signal::Passed => Some(CiStatus::Passed),
        Signal::Running => Some(CiStatus::Running),
        Signal::Failed => Some(CiStatus::Failed),
        Signal::Skipped | Signal::Unknown => None,
    }
}
