//! The front ends for coding agents and other programs: MCP, the stop hook and HTTP, and how to set them up.

pub mod hook;
pub mod http;
pub mod mcp;
mod runtime;
pub mod setup;
