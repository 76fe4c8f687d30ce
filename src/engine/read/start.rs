//! Which commit and moment the readings are measured from.

use std::sync::Arc;

use super::relations::{Against, Asker};
use crate::model::{Head, Reading, Start, StartedFrom, TaskRecord, Time, Unread};
use crate::repo::{Id, Repo};

pub fn find(
    asker: Asker,
    since: Option<&str>,
    task: &Reading<TaskRecord>,
    head: &Reading<Head>,
    trunk: &Reading<Option<Arc<Against>>>,
) -> Option<Start> {
    let repo = asker.repo;
    if let Some(revision) = since {
        let absent = || Unread::new(format!("--since {revision}: there is no such commit"));
        let commit = repo
            .resolve(revision)
            .and_then(|commit| commit.ok_or_else(absent));
        let at = commit.clone().and_then(|commit| repo.commit_time(commit));
        return Some(Start {
            from: StartedFrom::Since,
            head: commit.map(|commit| Some(commit.to_string())),
            at,
        });
    }
    match task.as_ref().map(TaskRecord::latest) {
        Err(why) => Some(unreadable(StartedFrom::Task, why)),
        Ok(Some(task)) => Some(Start {
            from: StartedFrom::Task,
            head: task.head.clone(),
            at: task.started_at.clone(),
        }),
        Ok(None) => match (head, trunk) {
            (Err(why), _) | (_, Err(why)) => Some(unreadable(StartedFrom::Branch, why)),
            (Ok(head), Ok(Some(against)))
                if head.branch.as_ref() != Some(&against.trunk().name) =>
            {
                Some(fork(asker, head, against))
            }
            _ => None,
        },
    }
}

fn unreadable(from: StartedFrom, why: &Unread) -> Start {
    Start {
        from,
        head: Err(why.clone()),
        at: Err(why.clone()),
    }
}

/// Where the branch left the trunk, and when it was created.
fn fork(asker: Asker, head: &Head, against: &Against) -> Start {
    let base = head.commit.as_deref().map_or(Ok(None), |commit| {
        against.merge_base(asker, Repo::id(commit)?)
    });
    let at = created(asker.repo, head, &base);
    Start {
        from: StartedFrom::Branch,
        head: base.map(|base| base.map(|base| base.to_string())),
        at,
    }
}

fn created(repo: &Repo, head: &Head, base: &Reading<Option<Id>>) -> Reading<Time> {
    let log = head.branch.as_ref().map_or_else(
        || "HEAD".to_owned(),
        |branch| format!("refs/heads/{branch}"),
    );
    match (repo.birth(&log)?.time(), base) {
        (Some(born), _) => Ok(born),
        // No branch is older than its base, and a start that is too early can only hold back a pass.
        (None, Ok(Some(base))) => repo.commit_time(*base),
        (None, _) => Err(Unread::new("no reflog says when this branch was created")),
    }
}
