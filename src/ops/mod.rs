//! What every front end calls. A key, a command and an MCP tool share one function here.

mod deck;
mod refresh;

pub use deck::Deck;
pub use refresh::{Refreshed, fetch, forge_plan, refresh};
