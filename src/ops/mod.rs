//! What every front end calls. A key, a command and an MCP tool share one function here.

mod deck;

pub use deck::Deck;
