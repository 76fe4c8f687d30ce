//! Landing a checkout's work on the trunk. The trunk gets only content that has been verified.

mod act;
mod plan;
mod stacked;
mod trunk;

pub use act::{LandRequest, land};
pub use plan::{Candidate, only_if_shown, plan_landing, plan_ready, worktree_to_land};
