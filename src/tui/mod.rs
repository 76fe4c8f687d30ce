//! The cockpit: [`update`] and [`view`] know no disk and no clock, and the runtime does what they ask.

mod dialog;
mod drafts;
mod event;
mod job;
mod list;
mod runtime;
mod state;
mod update;
mod view;

pub use event::{Effect, Event};
pub use runtime::{Options, run};
pub use state::State;
pub use update::update;
pub use view::{Look, view};
