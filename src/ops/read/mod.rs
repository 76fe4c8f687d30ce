//! Takes the readings and has them judged. The parts do not depend on each other: one reading takes them side by
//! side, and a live one takes again only those that a change can affect.

pub mod backlog;
mod context;
mod files;
pub mod inbox;
mod parts;
pub mod refs;
mod relations;
mod rules;
mod start;
pub mod visit;

pub use context::{CheckContext, Shared};
pub use files::{Files, FilesPart};
pub use parts::{Frame, Parts};
pub use relations::TrunkRelations;
