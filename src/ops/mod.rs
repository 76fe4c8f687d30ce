//! What every front end calls. A key, a command and an MCP tool share one function here.

mod active;
mod deck;
mod handover;
mod history;
mod questions;
mod refresh;
pub mod scope;

pub use deck::Deck;
pub use handover::{HandedOver, handover};
pub use history::history;
pub use questions::{Asked, Resolved, ask, checkout_of, find_question, resolve};
pub use refresh::{Refreshed, fetch, forge_plan, refresh};
pub use scope::{Widened, widen_scope};
