//! The forge's open pull requests, as last observed.

use serde::{Deserialize, Serialize};

use super::Time;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Observation {
    /// When the walk over the pages began.
    pub observed_at: Time,
    /// False when the list could not be taken whole.
    pub complete: bool,
    pub pulls: Vec<Pull>,
    /// Requests of checked-out branches that were open in an earlier observation.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub closed: Vec<ClosedPull>,
}

/// One that was closed without being merged is forgotten.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClosedPull {
    pub pull: Pull,
    pub fate: Fate,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    NotKnown,
    /// With the commit that its base got, if the forge names one.
    Merged {
        commit: Option<String>,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pull {
    pub number: u64,
    pub title: String,
    pub author: Option<String>,
    /// The name of its source branch.
    pub branch: Option<String>,
    /// The source branch lives in a repository that this clone does not push to, so a local branch of that name is another.
    pub foreign: bool,
    /// The local branches that it was found to belong to, whatever their names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub local_branches: Vec<String>,
    /// The commit that `checks` is about.
    pub head: Option<String>,
    pub base: Option<String>,
    pub draft: bool,
    /// `None` when the date could not be read.
    pub created_at: Option<Time>,
    pub url: Option<String>,
    /// `None` when the forge reported none, or was not asked.
    pub checks: Option<CiStatus>,
    /// Why the forge did not give the checks this time. Any `checks` are then an earlier reading.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checks_unread: Option<String>,
    pub review: Option<Review>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CiStatus {
    Passed,
    Failed,
    Running,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Review {
    Approved,
    ChangesRequested,
    Awaited,
}

impl Pull {
    /// The local branch that this request would be for.
    pub fn local_branch(&self) -> Option<&str> {
        match self.local_branches.first() {
            Some(branch) => Some(branch),
            None => self.branch.as_deref().filter(|_| !self.foreign),
        }
    }

    /// Whether it comes from a branch of this name in one of the clone's remotes.
    pub fn is_named_after(&self, branch: &str) -> bool {
        !self.foreign && self.branch.as_deref() == Some(branch)
    }

    pub fn opened_since(&self, start: Time) -> bool {
        self.created_at.is_some_and(|created| created >= start)
    }
}

impl Observation {
    /// The open request for a local branch. Of several for one commit, one whose checks did not pass.
    pub fn pull_for(&self, branch: &str) -> Option<&Pull> {
        let is_matched = |pull: &&Pull| pull.local_branches.iter().any(|name| name == branch);
        let mut pulls: Vec<_> = self.pulls.iter().filter(is_matched).collect();
        if pulls.is_empty() {
            // The branch may be younger than the observation.
            pulls.extend(self.pulls.iter().filter(|pull| pull.is_named_after(branch)));
        }
        let newest = *pulls.first()?;
        pulls
            .into_iter()
            .filter(|pull| pull.head == newest.head)
            .min_by_key(|pull| pull.checks == Some(CiStatus::Passed))
    }
}

/// What git knows of a local branch that helps to find its request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LocalBranch {
    pub name: String,
    pub tip: String,
    /// Only the request of a branch that is in a worktree is worth further calls.
    pub checked_out: bool,
    /// The commits that were made on it in this clone, if it is checked out.
    pub own_commits: Vec<String>,
    pub pushed_to: Vec<RemoteRef>,
}

/// A ref in another repository.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RemoteRef {
    pub url: String,
    /// In full, such as `refs/heads/billing`.
    pub name: String,
}

impl LocalBranch {
    /// Whether the request's head was made on this branch.
    pub fn made(&self, pull: &Pull) -> bool {
        let head = pull.head.as_ref();
        head.is_some_and(|head| self.own_commits.contains(head))
    }

    /// Whether the request asks to be merged into this branch.
    pub fn is_base_of(&self, pull: &Pull) -> bool {
        pull.base.as_ref() == Some(&self.name)
    }
}

/// The git settings that decide which forge is asked. None of them comes with a clone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ForgeSettings {
    /// `donedeck.forge`
    pub kind: Option<String>,
    /// `donedeck.apiUrl`
    pub api_url: Option<String>,
    /// `donedeck.remote`
    pub remote: Option<String>,
    pub remotes: Vec<Remote>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remote {
    pub name: String,
    /// The fetch URL, after `insteadOf`.
    pub url: Option<String>,
    /// The value of `remote.<name>.gh-resolved`.
    pub gh_resolved: Option<String>,
}

impl ForgeSettings {
    pub fn is_off(&self) -> bool {
        self.kind
            .as_deref()
            .is_some_and(|kind| kind.trim().eq_ignore_ascii_case("none"))
    }

    /// The remote that stands for the project. A `donedeck.remote` that names none gives none.
    pub fn chosen_remote(&self) -> Option<&Remote> {
        let named = |name: &str| self.remotes.iter().find(|remote| remote.name == name);
        if let Some(name) = &self.remote {
            return named(name);
        }
        let resolved = self
            .remotes
            .iter()
            .find(|remote| remote.gh_resolved.is_some());
        let only = self.remotes.first().filter(|_| self.remotes.len() == 1);
        resolved
            .or_else(|| named("upstream"))
            .or_else(|| named("origin"))
            .or(only)
    }
}
