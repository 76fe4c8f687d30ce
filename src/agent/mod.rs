//! The front ends for coding agents and other programs: their hooks, MCP and HTTP.

pub mod events;
pub mod hook;
pub mod http;
pub mod mcp;
mod runtime;
