//! The library behind the `donedeck` binary. `docs/architecture.md` shows how the modules fit.

pub mod agent;
pub mod cli;
pub mod config;
mod configured_trees;
pub mod engine;
pub mod error;
pub mod forge;
mod home;
pub mod judge;
pub mod model;
pub mod ops;
pub mod repo;
pub mod roster;
mod scratch;
pub mod store;
pub mod suite;
pub mod sync;
pub mod text;
pub mod tui;
mod watch;
