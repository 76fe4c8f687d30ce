//! The open pull requests as a reading finds them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Observation;

/// What is known of the forge.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Backlog {
    /// `git config donedeck.forge none`.
    Off,
    /// No remote is on a forge, which is no error.
    NoForge,
    NotObserved,
    Observed(Arc<Observation>),
}
