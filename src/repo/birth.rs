//! Dating branches and worktrees by their reflogs, for a start that has no census.

use super::{Ref, Repo, Step, Worktree};
use crate::model::{Age, Reading, Time};

/// Seconds by which a file's time may lag behind the clock.
const FILE_TIME_SLACK: i64 = 2;

/// When a reflog says that something was created, if it says so.
#[derive(Clone, Copy, Debug)]
pub struct Birth(Option<i64>);

impl Birth {
    fn of(log: &[Step]) -> Self {
        // `git branch -c` copies the source's whole log, and then notes that it did.
        let copied = log
            .iter()
            .filter(|step| step.message.starts_with("Branch: copied"));
        Self(
            log.first()
                .into_iter()
                .chain(copied)
                .map(|step| step.seconds)
                .max(),
        )
    }

    pub fn time(self) -> Option<Time> {
        Time::from_timestamp(self.0?, 0)
    }

    pub fn age(self, start: Time) -> Age {
        match self.0 {
            Some(born) if born >= start.timestamp() => Age::New,
            Some(_) => Age::Older,
            None => Age::Unknown,
        }
    }
}

impl Repo {
    /// The birth of a ref, by its full name.
    pub fn birth(&self, name: &str) -> Reading<Birth> {
        Ok(Birth::of(&self.reflog(name)?))
    }

    /// With `since`, a birth that surely lies before it may be given too late, but still before it. That spares opening
    /// the log of every branch that nobody has touched.
    pub fn branch_births(&self, branches: &[Ref], since: Option<Time>) -> Reading<Vec<Birth>> {
        let names: Vec<_> = branches
            .iter()
            .map(|branch| format!("refs/heads/{}", branch.name))
            .collect();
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
        let mut read = self.reflogs(&unsure, Birth::of)?.into_iter();
        Ok(bounds
            .into_iter()
            .map(|bound| Birth(bound.or_else(|| read.next()?.0)))
            .collect())
    }

    pub fn worktree_births(&self, trees: &[Worktree]) -> Reading<Vec<Birth>> {
        self.reflogs(
            &trees.iter().map(Worktree::head_name).collect::<Vec<_>>(),
            Birth::of,
        )
    }
}
