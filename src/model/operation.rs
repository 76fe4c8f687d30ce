//! A git command that stopped half way, and waits to be continued or aborted.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Operation {
    pub kind: OperationKind,
    /// How many files still have a conflict.
    pub conflicts: usize,
}

/// Each is displayed as the git command that continues it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum OperationKind {
    Merge,
    Rebase,
    CherryPick,
    Revert,
    Bisect,
    /// `git am`, which applies a series of patches.
    Am,
}

impl OperationKind {
    /// Its name after "a", as in "a rebase is in progress".
    pub fn noun(self) -> &'static str {
        match self {
            Self::Merge => "merge",
            Self::Rebase => "rebase",
            Self::CherryPick => "cherry-pick",
            Self::Revert => "revert",
            Self::Bisect => "bisection",
            Self::Am => "`git am`",
        }
    }
}
