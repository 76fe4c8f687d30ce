//! The open pull requests as a reading finds them.

use super::Observation;

/// What is known of the forge.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Backlog {
    /// `git config donedeck.forge none`.
    Off,
    NotObserved,
    Observed(Observation),
}
