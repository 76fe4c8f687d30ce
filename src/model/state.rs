//! The one word that sums up a checkout.

use serde::{Deserialize, Serialize};

/// `judge::state` takes the first that holds.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum State {
    Missing,
    Waiting,
    Stuck,
    Working,
    Unknown,
    Trunk,
    Empty,
    Landed,
    Failing,
    Conflicts,
    Unfinished,
    Review,
    Ready,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    pub state: State,
    /// A few words on one line, such as `rebasing, 1 conflict`.
    pub reason: String,
}

/// What a checkout has done beside the trunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OwnWork {
    pub position: Position,
    /// Also those that have landed.
    pub has_commits: bool,
    pub stashes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Position {
    OnTrunk,
    OffTrunk,
    NoTrunk,
}
