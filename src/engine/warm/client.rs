//! The side of a command.

use std::env;
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::Duration;

use super::address::Sockets;
use super::{GREETING, IS_POSSIBLE, PATIENCE, Reply, Request};
use crate::engine::Query;
use crate::model::RepoState;
use crate::repo::Repo;

/// All that a suspended cockpit costs a command.
const TIME_TO_GREET: Duration = Duration::from_millis(20);

/// What a cold reading would give, if a live engine can vouch for it.
pub fn ask(repo: &Repo, query: &Query) -> Option<Arc<RepoState>> {
    let is_forbidden = env::var_os("DONEDECK_COLD").is_some_and(|it| !it.is_empty());
    if !IS_POSSIBLE || is_forbidden || !query.is_from_own_start() {
        return None;
    }
    let sockets = Sockets::existing().ok()?;
    for engine in sockets.call(repo.common()).ok()? {
        match converse(&engine, repo, query) {
            Ok(Ok(state)) => {
                tracing::debug!("a warm answer");
                return Some(Arc::new(state));
            }
            Ok(Err(refusal)) => tracing::debug!(?refusal, "no warm answer"),
            Err(error) => tracing::debug!(%error, "no warm answer"),
        }
    }
    None
}

fn converse(mut engine: &UnixStream, repo: &Repo, query: &Query) -> io::Result<Reply> {
    let mut request = serde_json::to_vec(&Request {
        checkout: repo.root().to_owned(),
        query: query.clone(),
        settings: repo.settings_digest(),
    })?;
    request.push(b'\n');
    engine.set_write_timeout(Some(TIME_TO_GREET))?;
    engine.write_all(&request)?;

    engine.set_read_timeout(Some(TIME_TO_GREET))?;
    engine.read_exact(&mut [0; GREETING.len()])?;

    engine.set_read_timeout(Some(PATIENCE + TIME_TO_GREET))?;
    let mut reply = Vec::with_capacity(16 << 10);
    engine.read_to_end(&mut reply)?;
    Ok(serde_json::from_slice(&reply)?)
}
