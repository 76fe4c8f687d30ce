//! Every test of the binary. A file that has no `mod` line here is not run.

mod agent;
mod cli;
mod forge;
mod live;
mod store;
pub mod support;
mod tui;
