//! Every test of the binary. A file that has no `mod` line here is not run.

mod agent;
mod board;
mod clean;
mod cli;
mod done;
mod forge;
mod hard;
mod kept;
mod land;
mod live;
mod modules;
mod review;
mod store;
pub mod support;
mod tui;
