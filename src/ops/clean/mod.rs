//! Removing branches and worktrees whose work has landed. There is no way to force it.

mod hazards;
mod plan;
mod remove;
mod residents;

pub use plan::{plan_landed, plan_removal};
pub use remove::{check_removal, remove};
