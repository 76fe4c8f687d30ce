//! A reading in a few counts.

use std::fmt;

use super::exit::Exit;
use crate::engine::{Others, Query};
use crate::model::{RepoState, Status, Workspace};

/// Questions wait in any checkout. Checks count for the opened ones, and with `--all` for every one.
#[derive(Default)]
pub struct Tally {
    waiting: usize,
    more_may_wait: bool,
    fail: usize,
    queued: usize,
    unknown: usize,
}

impl Tally {
    pub fn of(workspace: &Workspace, query: &Query) -> Self {
        let mut tally = Self {
            waiting: workspace.waiting(),
            more_may_wait: !workspace.broken.is_empty(),
            unknown: workspace.broken.len(),
            ..Self::default()
        };
        for repo in &workspace.repos {
            tally.add(repo, query);
        }
        tally
    }

    fn add(&mut self, repo: &RepoState, query: &Query) {
        let counts_all = query.others == Others::Judge;
        self.more_may_wait |= repo.has_unread_questions();
        self.unknown += usize::from(counts_all && repo.listed.failure().is_some());
        for checkout in &repo.checkouts {
            if counts_all || checkout.id == repo.opened.id {
                self.fail += checkout.count(Status::Fail);
                self.queued += checkout.count(Status::Queued);
                self.unknown += checkout.count(Status::Unknown);
            }
        }
    }

    pub fn exit(&self) -> Exit {
        if self.fail > 0 {
            Exit::Failing
        } else if self.queued + self.unknown > 0 {
            Exit::Pending
        } else {
            Exit::Success
        }
    }
}

/// `3 waiting · 1 fail · 2 queued`. These three keep their places, for whoever cuts the line up.
impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let waiting = waiting(self.waiting, self.more_may_wait);
        write!(f, "{waiting} · {} fail · {} queued", self.fail, self.queued)?;
        if self.unknown > 0 {
            write!(f, " · {} unknown", self.unknown)?;
        }
        Ok(())
    }
}

/// `3 waiting`, or `3+ waiting` if some could not be counted.
pub fn waiting(counted: usize, more_may_wait: bool) -> String {
    format!("{counted}{} waiting", if more_may_wait { "+" } else { "" })
}
