//! `mcp` and `serve`.

use std::io::{self, IsTerminal};
use std::path::Path;

use super::exit::Exit;
use super::out::Out;
use crate::agent::{http, mcp};
use crate::error::Result;
use crate::ops::Checkout;

pub fn mcp(dir: &Path, out: &mut Out) -> Result<Exit> {
    // A connected agent starts this wherever it runs, and would complain of a server that fails.
    let is_by_hand = io::stdin().is_terminal() || dir != Path::new(".");
    let home = match Checkout::open(dir) {
        Err(error) if is_by_hand => return Err(error),
        opened => opened,
    };
    out.progress(
        "Speaking MCP on stdin and stdout. donedeck setup --install registers this command.",
    );
    mcp::serve(home).map(|()| Exit::Success)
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
