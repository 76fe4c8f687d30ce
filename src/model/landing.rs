//! Conflicts before they happen, and the landing of a checkout's work on the trunk.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Pull;

/// The files in which a checkout's work would not merge with a branch's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conflict {
    /// A branch, or the folder of a checkout that is on none.
    pub with: String,
    pub files: Vec<String>,
}

/// What merging a checkout's work with the trunk would give.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TrunkMerge {
    pub conflict: Option<Conflict>,
    /// A commit has moved since it was tried, and the next try is under way.
    pub outdated: bool,
}

/// How the trunk gets a branch's content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum LandedBy {
    #[strum(to_string = "a fast-forward")]
    FastForward,
    #[strum(to_string = "a merge commit")]
    Merge,
    #[strum(to_string = "one squashed commit")]
    Squash,
}

/// What a landing would do, and what stands against it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Landing {
    pub worktree: PathBuf,
    /// `None` for a detached HEAD.
    pub branch: Option<String>,
    /// The commit that would land.
    pub tip: String,
    pub trunk: String,
    pub trunk_tip: String,
    pub commits: usize,
    /// How many commits of the trunk are merged into the branch first.
    pub behind: usize,
    pub by: LandedBy,
    /// The verify command, if it has yet to pass on the content that would land.
    pub run: Option<String>,
    pub open_pull: Option<Pull>,
    /// Why the checkout would not be ready even after that run. A person may land it anyway.
    pub not_ready: Option<String>,
    /// Each reason that refuses it, whatever a person says.
    pub hazards: Vec<String>,
}

impl Landing {
    /// Its branch, else its folder.
    pub fn name(&self) -> String {
        let folder = || self.worktree.display().to_string();
        self.branch.clone().unwrap_or_else(folder)
    }
}

/// A landing that took place, as the history keeps it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Landed {
    pub name: String,
    pub trunk: String,
    /// The trunk's commit before, and after.
    pub from: String,
    pub to: String,
    /// In a line of the history, `by` names the program that wrote it.
    #[serde(rename = "landed_by")]
    pub by: LandedBy,
    /// The shell command that puts the trunk back.
    pub undo: String,
    /// What did not pass, if it was landed anyway.
    pub owed: Vec<String>,
    pub note: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LandingEnd {
    Landed(Landed),
    /// A run failed on the content that would have landed. The trunk has not moved.
    Failed {
        evidence: String,
    },
}
