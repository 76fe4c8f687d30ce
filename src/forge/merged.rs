//! What became of the requests of checked-out branches that have left the list of open ones.

use serde::{Deserialize, Serialize};

use super::client::Client;
use super::failure::Failure;
use super::observe::Local;
use super::target::Forge;
use crate::model::{ClosedPull, Fate, Pull};

/// One request, in the words of any of the forges.
#[derive(Serialize, Deserialize)]
struct Request {
    state: String,
    /// GitLab has a state for this.
    merged: Option<bool>,
    merge_commit_sha: Option<String>,
    squash_commit_sha: Option<String>,
    /// GitLab's name for the head.
    sha: Option<String>,
    head: Option<Head>,
}

#[derive(Serialize, Deserialize)]
struct Head {
    sha: Option<String>,
}

/// Each is asked for until the forge has answered once, and kept while its branch is checked out.
pub fn follow(client: &mut Client, open: &[Pull], local: &Local) -> Vec<ClosedPull> {
    let just_closed = local.earlier.iter().map(|pull| ClosedPull {
        pull: pull.clone(),
        fate: Fate::NotKnown,
    });
    let mut closed: Vec<_> = local
        .earlier_closed
        .iter()
        .cloned()
        .chain(just_closed)
        .collect();
    closed.retain_mut(|ClosedPull { pull, fate }| {
        if !local.has_checked_out(pull) || open.iter().any(|it| it.number == pull.number) {
            return false;
        }
        if *fate == Fate::NotKnown {
            match ask(client, pull) {
                Ok(Some(merged)) => *fate = merged,
                Ok(None) => return false,
                Err(failure) => tracing::debug!(pull.number, %failure, "its fate is not known"),
            }
        }
        true
    });
    closed
}

/// `None` unless it was merged. It may have been pushed to since it was last listed.
fn ask(client: &mut Client, pull: &mut Pull) -> Result<Option<Fate>, Failure> {
    let target = client.target;
    let list = match target.forge {
        Forge::GitHub | Forge::Gitea => "pulls",
        Forge::GitLab => "merge_requests",
    };
    let url = target.url(&target.repository, &[list, &pull.number.to_string()], None);
    let request: Request = client.get(&url)?.body;
    if request.merged != Some(true) && request.state != "merged" {
        return Ok(None);
    }
    let head = request.head.and_then(|head| head.sha).or(request.sha);
    pull.head = head.filter(|head| !head.is_empty()).or(pull.head.take());
    let commit = request.merge_commit_sha.or(request.squash_commit_sha);
    Ok(Some(Fate::Merged { commit }))
}
