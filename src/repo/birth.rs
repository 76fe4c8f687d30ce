//! Dating branches and worktrees by their reflogs, for a start that has no census.

use super::{Repo, Step, Worktree};
use crate::model::{Age, Reading, Time};

/// Seconds by which a file's time may lag behind the clock.
const FILE_TIME_SLACK: i64 = 2;

/// What a reflog says about when something was created. Times are seconds since 1970.
#[derive(Clone, Copy, Debug)]
pub enum Birth {
    At(i64),
    /// The log does not begin at the beginning, and this is the date of its first entry.
    Before {
        first_entry: i64,
        /// git would have logged the creation, so that entry has expired: it is weeks old.
        expired: bool,
    },
    Unlogged,
}

impl Birth {
    pub fn time(self) -> Option<Time> {
        match self {
            Self::At(seconds) => Time::from_timestamp(seconds, 0),
            Self::Before { .. } | Self::Unlogged => None,
        }
    }

    pub fn age(self, start: Time) -> Age {
        match self {
            Self::At(born) if born >= start.timestamp() => Age::New,
            Self::At(_) | Self::Before { expired: true, .. } => Age::Older,
            Self::Before { first_entry, .. } if first_entry < start.timestamp() => Age::Older,
            Self::Before { .. } | Self::Unlogged => Age::Unknown,
        }
    }
}

impl Repo {
    /// The birth of a ref, by its full name.
    pub fn birth(&self, name: &str) -> Reading<Birth> {
        Ok(self.birth_in(&self.reflog(name)?))
    }

    fn birth_in(&self, log: &[Step]) -> Birth {
        // `git branch -c` copies the source's whole log, and then notes that it did.
        let is_copy = |step: &&Step| step.message.starts_with("Branch: copied");
        if let Some(copy) = log.iter().rfind(is_copy) {
            return Birth::At(copy.seconds);
        }
        let Some(first) = log.first() else {
            return Birth::Unlogged;
        };
        // git does not tell the old ids of a reftable's log, but only a first commit creates a ref.
        let builds_on_commit = first.is_commit() && first.action() != "commit (initial)";
        if first.old.is_none() && !builds_on_commit {
            return Birth::At(first.seconds);
        }
        Birth::Before {
            first_entry: first.seconds,
            expired: self.logs_every_creation(),
        }
    }

    fn logs_every_creation(&self) -> bool {
        let local = self.local();
        let setting = local.config_snapshot().boolean("core.logAllRefUpdates");
        setting.unwrap_or(!self.layout.bare)
    }

    /// With `since`, a birth that surely lies before it may be given too late, but still before it. That spares opening
    /// the log of every branch that nobody has touched.
    pub fn branch_births<'a>(
        &self,
        branches: impl Iterator<Item = &'a String>,
        since: Option<Time>,
    ) -> Reading<Vec<Birth>> {
        let names: Vec<_> = branches.map(|name| format!("refs/heads/{name}")).collect();
        let bounds = match since {
            Some(since) => self.logs_written_before(&names, since.timestamp() - FILE_TIME_SLACK),
            None => vec![None; names.len()],
        };
        let unsure: Vec<_> = names
            .into_iter()
            .zip(&bounds)
            .filter(|(_, bound)| bound.is_none())
            .map(|(name, _)| name)
            .collect();
        let read = self.reflogs(&unsure, |log| self.birth_in(log))?;
        let mut read = read.into_iter();
        let births = bounds.into_iter().filter_map(|bound| match bound {
            Some(last_written) => Some(Birth::At(last_written)),
            None => read.next(),
        });
        Ok(births.collect())
    }

    pub fn worktree_births(&self, trees: &[Worktree]) -> Reading<Vec<Birth>> {
        let names: Vec<_> = trees.iter().map(Worktree::head_name).collect();
        self.reflogs(&names, |log| self.birth_in(log))
    }
}
