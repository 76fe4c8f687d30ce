//! What every front end calls. A key, a command and an MCP tool share one function here.

mod active;
mod deck;
mod refresh;

pub use deck::Deck;
pub use refresh::{Refreshed, fetch, forge_plan, refresh};
mod handover;
mod history;
mod questions;
pub mod scope;

pub use deck::Deck;
pub use handover::{HandedOver, handover};
pub use history::history;
pub use questions::{Asked, Resolved, ask, checkout_of, find_question, resolve};
pub use scope::{Widened, widen_scope};
