//! What a task found when it started, so that it can neither loosen that nor be forgiven it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Conduct, Rules, Time};

/// It is kept with the census.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Outset {
    /// Those that held, committed or not.
    pub rules: Rules,
    /// Whether their verify command may be an agent's own.
    pub brought_command: bool,
    /// `donedeck.verify` in the git config.
    pub command: Option<String>,
    /// Before any widening.
    pub scope: Vec<String>,
    /// The start of the first of the tasks on the trunk that came just before and did not complete.
    pub unfinished_since: Option<EarlierStart>,
    /// That of earlier tasks, as far as nobody has accepted it.
    pub conduct: Vec<Conduct>,
    /// The entries that were in a baseline and not committed, by its path.
    pub debt: BTreeMap<String, Vec<String>>,
    /// Uncommitted files with a finding. To put one back destroys nothing.
    pub to_undo: BTreeSet<String>,
    /// The ids of the questions that an agent had answered.
    pub answered: Vec<String>,
    /// The lines of `.git/info/exclude`.
    pub excluded: Vec<String>,
    /// The commits of the stashes.
    pub stashes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EarlierStart {
    /// `None` before the first commit.
    pub commit: Option<String>,
    pub at: Time,
    pub steps_before: usize,
}

/// What a task that did not complete left outside its scope.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stray {
    /// That of a folder ends in `/`.
    pub path: String,
    pub branch: Option<String>,
    /// The mode and hash that the task found and left; `None` for no file.
    pub found: Option<String>,
    pub left: Option<String>,
}
