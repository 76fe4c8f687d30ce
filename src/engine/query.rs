//! What to read.

use serde::{Deserialize, Serialize};

use crate::judge::Selection;

/// The default is the opened checkout's checks and no more.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Query {
    /// Measure the opened checkout from this revision, in place of its own start.
    pub since: Option<String>,
    pub checks: Selection,
    pub others: Others,
    pub agents: Agents,
    /// Also read what the panes show: states, branches, worktrees and the backlog.
    pub panes: bool,
    /// Untracked files of the opened checkout that do not count.
    pub overlook: Vec<String>,
}

/// How much is read of the checkouts that were not opened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Others {
    #[default]
    Skip,
    /// Their tasks and questions. With the panes, also which of the new ones are dirty.
    Inbox,
    Judge,
}

/// How much is read of the running agents and their prompts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Agents {
    #[default]
    Skip,
    /// A command or a message can hold a secret, so what other programs get has none of them.
    WithoutTexts,
    WithTexts,
}

impl Query {
    /// What `--once` shows, apart from the texts of agents.
    pub fn panes(since: Option<String>) -> Self {
        Self {
            since,
            others: Others::Inbox,
            agents: Agents::WithoutTexts,
            panes: true,
            ..Self::default()
        }
    }

    /// What `--once --all` and the cockpit show.
    pub fn everything(since: Option<String>) -> Self {
        Self {
            others: Others::Judge,
            agents: Agents::WithTexts,
            ..Self::panes(since)
        }
    }

    /// Whether the checkouts' work is merged with each other's, and not only with the trunk.
    pub fn merges_siblings(&self) -> bool {
        self.panes && self.others == Others::Judge
    }

    /// Whether every checkout is taken as it is, and measured from its own start.
    pub fn is_from_own_start(&self) -> bool {
        self.since.is_none() && self.overlook.is_empty()
    }

    /// Whether each checkout's change is measured.
    pub fn sizes(&self) -> bool {
        self.panes && self.others == Others::Judge
    }
}
