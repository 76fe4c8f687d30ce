//! Every test of the binary. A file that has no `mod` line here is not run.

mod cli;
mod store;
pub mod support;
