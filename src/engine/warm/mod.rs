//! Lets a command take its reading from a cockpit that is open on the same repository.
//!
//! A live engine listens on a socket (`server`, `address`). Before it answers, it proves that it has
//! read every change made before the request (`proof`). It then hands what it has read to an engine
//! for one reading, which adds it up as it would its own (`loan`). If anything is in doubt there is
//! no answer, and the command (`client`) reads cold.

mod address;
mod client;
mod loan;
mod proof;
mod server;

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use self::client::ask;
pub use self::server::Server;
use super::Query;
use crate::model::RepoState;

/// Only inotify is known to keep the events of all folders in one order, which the proof needs.
const IS_POSSIBLE: bool = cfg!(target_os = "linux");
/// How long an engine may take to catch up. A cold reading seldom takes longer.
const PATIENCE: Duration = Duration::from_millis(250);
/// Sent as soon as a connection is taken, so that a suspended engine is not waited for.
const GREETING: &[u8; 1] = b"\n";

/// One line of JSON.
#[derive(Serialize, Deserialize)]
struct Request {
    checkout: PathBuf,
    query: Query,
    /// The digest of the git settings under which the command would read.
    settings: u64,
}

/// JSON, up to the end of the connection.
type Reply = Result<RepoState, Refusal>;

/// Why a command has to read cold.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Refusal {
    /// The engine has not read what is asked for, or has failed to.
    NotRead,
    /// A change there could go unnoticed.
    NotWatched,
    /// It did not catch up in time.
    Behind,
    OtherSettings,
}
