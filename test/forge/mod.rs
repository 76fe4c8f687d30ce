//! Observing a forge. Every request goes to a server on loopback that the test itself started.

mod addresses;
mod aliases;
mod checks;
mod failures;
mod fetch;
mod gitea;
mod graphql;
mod listing;
mod matching;
mod merged;
mod rate_limits;
mod secrets;
mod sharing;
pub mod support;
mod targets;
