//! What outlives any one screen.

mod context;
mod drafts;
mod forges;
mod place;
mod runs;

pub use context::{Context, Effect, Job, Outbox, Pending, Routine, Toast, Update};
pub use drafts::{CodePlace, Drafts, KeptDraft, Purpose, Subject};
pub use place::{Place, foothold, relative_path};
pub use runs::{Ending, RunLog};
