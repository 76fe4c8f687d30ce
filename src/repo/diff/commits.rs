//! The commits that a branch has of its own.

use gix::objs::FindExt;

use crate::model::diff::CommitSummary;
use crate::model::{OrUnread, Reading, Time};
use crate::repo::open::chain;
use crate::repo::{Id, Repo};

impl Repo {
    /// The newest `limit` commits that `tip` has and none of `hidden` has, and how many there are.
    pub fn commits(
        &self,
        tip: Id,
        hidden: &[Id],
        limit: usize,
    ) -> Reading<(Vec<CommitSummary>, usize)> {
        if hidden.contains(&tip) {
            return Ok((Vec::new(), 0));
        }
        let ids = self.graph()?.range(tip, hidden)?;
        let (gix, mut buffer, mut commits) = (self.local(), Vec::new(), Vec::new());
        for id in ids.iter().take(limit) {
            let commit = gix.objects.find_commit(id, &mut buffer).map_err(chain);
            let commit = commit.reading(format_args!("commit {}", id.to_hex_with_len(7)))?;
            let (message, author) = (commit.message(), commit.author().ok());
            commits.push(CommitSummary {
                id: id.to_string(),
                subject: message.summary().to_string(),
                body: message.body.unwrap_or_default().to_string(),
                author: author.map(|it| it.name.to_string()).unwrap_or_default(),
                at: author.and_then(|it| Time::from_timestamp(it.seconds(), 0)),
            });
        }
        Ok((commits, ids.len()))
    }

    pub fn first_parent(&self, commit: Id) -> Reading<Option<Id>> {
        Ok(self.objects().commit(commit)?.parents.first().copied())
    }
}
