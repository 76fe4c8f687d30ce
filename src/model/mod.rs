//! Plain data. Nothing here touches a disk, a clock or a terminal.

mod author;
mod backlog;
mod branch;
mod checkout;
mod debt;
pub mod diff;
mod event;
mod limits;
mod look;
mod operation;
mod pull;
mod question;
mod reading;
mod removal;
mod rules;
mod run;
mod size;
mod snapshot;
mod task;
mod verdict;

pub use author::*;
pub use backlog::*;
pub use branch::*;
pub use checkout::*;
pub use debt::*;
pub use event::*;
pub use limits::*;
pub use look::*;
pub use operation::*;
pub use pull::*;
pub use question::*;
pub use reading::*;
pub use removal::*;
pub use rules::*;
pub use run::*;
pub use size::*;
pub use snapshot::*;
pub use task::*;
pub use verdict::*;

pub type Time = chrono::DateTime<chrono::Utc>;
