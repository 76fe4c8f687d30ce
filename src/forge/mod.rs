//! The only network client: finds the forge behind a remote and observes its open pull requests.

mod address;
mod aliases;
mod cache;
mod client;
mod failure;
mod github_graphql;
mod gitlab;
mod headers;
mod listing;
mod matching;
mod merged;
mod observe;
mod rest;
mod signal;
mod target;
mod token;
mod unattended;

pub use address::{Address, without_credentials};
pub use aliases::Aliases;
pub use cache::Cache;
pub use client::Client;
pub use failure::Failure;
pub use observe::{Local, Observed, Progress, observe};
pub use target::{Forge, Target, may_exist};
pub use token::{Access, TokenSource};
pub use unattended::run_unattended;
