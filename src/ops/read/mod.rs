//! Takes the readings and has them judged. The parts do not depend on each other: one reading takes them side by
//! side, and a live one takes again only those that a change can affect.

pub mod backlog;
mod basis;
mod files;
pub mod inbox;
mod parts;
pub mod refs;
mod rules;
mod standings;
mod start;
pub mod visit;

pub use basis::{Basis, Shared};
pub use files::{Files, FilesPart};
pub use parts::{Frame, Parts};
pub use standings::Standings;
