//! Removing branches and worktrees whose work has landed. There is no way to force it.

mod elsewhere;
mod hazards;
mod ignored;
mod lasting;
mod plan;
mod remove;
mod residents;
mod survey;

pub use plan::{plan_landed, plan_removal};
pub use remove::remove;
