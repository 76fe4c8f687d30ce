//! `mcp`, `serve` and `setup`.

use super::exit::Exit;
use super::out::Out;
use crate::agent::setup::{self, Agent};
use crate::agent::{http, mcp};
use crate::error::Result;
use crate::ops::Checkout;

pub fn mcp(checkout: Checkout, out: &mut Out) -> Result<Exit> {
    out.progress("Speaking MCP on stdin and stdout. donedeck setup AGENT shows how to register this command.");
    mcp::serve(checkout).map(|()| Exit::Success)
}

pub fn serve(
    checkout: &Checkout,
    since: Option<String>,
    port: Option<u16>,
    out: &mut Out,
) -> Result<Exit> {
    let server = http::Server::bind(checkout, since, port.unwrap_or(0))?;
    out.line(server.url());
    out.finish()?;
    out.progress("Serving until Ctrl-c.");
    server.run().map(|()| Exit::Success)
}

pub fn setup(agent: Agent, out: &mut Out) -> Exit {
    setup::steps(agent).lines().for_each(|line| out.line(line));
    Exit::Success
}
