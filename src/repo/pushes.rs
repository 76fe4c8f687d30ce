//! Where the local branches are pushed, as far as git's config and reflogs tell.

use gix::remote::Direction;

use super::{Repo, Step};
use crate::model::{LocalBranch, Reading, RemoteRef};

impl Repo {
    /// What finds each local branch's pull request. `checked_out` names those in a worktree.
    pub fn local_branches(&self, checked_out: &[String]) -> Reading<Vec<LocalBranch>> {
        let git = self.local();
        let mut branches = Vec::new();
        for (name, tip) in self.branches()? {
            let Ok(tip) = tip else { continue };
            let checked_out = checked_out.contains(&name);
            let mut own_commits = Vec::new();
            if checked_out {
                let steps = self.steps_of(&name).into_iter().filter(makes_a_commit);
                own_commits.extend(steps.map(|step| step.new.to_string()));
            }
            let mut pushed_to = push_destinations(&git, &name);
            pushed_to.extend(self.upstream_of_its_own(&git, &name));
            branches.push(LocalBranch {
                name,
                tip: tip.to_string(),
                checked_out,
                own_commits,
                pushed_to,
            });
        }
        Ok(branches)
    }

    /// The upstream, unless that is only what the branch builds on, as after
    /// `git switch -c topic origin/main`.
    fn upstream_of_its_own(&self, git: &gix::Repository, branch: &str) -> Vec<RemoteRef> {
        let remote = setting(git, &format!("branch.{branch}.remote"));
        let merge = setting(git, &format!("branch.{branch}.merge"));
        let (Some(remote), Some(merge)) = (remote, merge) else {
            return Vec::new();
        };
        let pushes_to_upstream = matches!(
            setting(git, "push.default").as_deref(),
            Some("upstream" | "tracking")
        );
        if let Some(upstream) = merge.strip_prefix("refs/heads/")
            && upstream != branch
            && (self.is_default_branch(&remote, upstream)
                || !pushes_to_upstream && self.was_cut_from(branch, &remote, upstream))
        {
            return Vec::new();
        }
        let mut upstream = remote_refs(git, &remote, Direction::Fetch, &merge);
        upstream.extend(remote_refs(git, &remote, Direction::Push, &merge));
        upstream
    }

    fn is_default_branch(&self, remote: &str, branch: &str) -> bool {
        match self.points_at(&format!("refs/remotes/{remote}/HEAD")) {
            Ok(Some(default)) => default == format!("refs/remotes/{remote}/{branch}"),
            _ => matches!(branch, "main" | "master"),
        }
    }

    fn was_cut_from(&self, branch: &str, remote: &str, upstream: &str) -> bool {
        let steps = self.steps_of(branch);
        let origin = steps
            .first()
            .and_then(|step| step.message.strip_prefix("branch: Created from "));
        origin.is_some_and(|origin| origin.ends_with(&format!("{remote}/{upstream}")))
    }

    /// A reflog is only one of several ways to find a request, so an unreadable one counts as empty.
    fn steps_of(&self, branch: &str) -> Vec<Step> {
        self.reflog(&format!("refs/heads/{branch}"))
            .unwrap_or_default()
    }
}

fn makes_a_commit(step: &Step) -> bool {
    step.is_commit() || step.action().ends_with("(finish)") || step.message.contains("Merge made")
}

/// Where a plain `git push` would put the branch.
fn push_destinations(git: &gix::Repository, branch: &str) -> Vec<RemoteRef> {
    let remote = setting(git, &format!("branch.{branch}.pushRemote"))
        .or_else(|| setting(git, "remote.pushDefault"))
        .or_else(|| setting(git, &format!("branch.{branch}.remote")))
        .unwrap_or_else(|| "origin".to_owned());
    let local = format!("refs/heads/{branch}");
    let refspecs = git
        .config_snapshot()
        .strings(format!("remote.{remote}.push").as_str())
        .unwrap_or_default();
    let mapped = refspecs
        .iter()
        .find_map(|refspec| map_through(&refspec.to_string(), &local));
    remote_refs(git, &remote, Direction::Push, &mapped.unwrap_or(local))
}

/// The ref that a refspec such as `refs/heads/*:refs/heads/ann/*` pushes a local ref to.
fn map_through(refspec: &str, local: &str) -> Option<String> {
    let in_full = |name: &str| match name.starts_with("refs/") {
        true => name.to_owned(),
        false => format!("refs/heads/{name}"),
    };
    let (source, destination) = refspec.trim_start_matches('+').split_once(':')?;
    let (source, destination) = (in_full(source), in_full(destination));
    let Some((before, after)) = source.split_once('*') else {
        return (source == local).then_some(destination);
    };
    let starred = local.strip_prefix(before)?.strip_suffix(after)?;
    Some(destination.replace('*', starred))
}

/// A ref at each URL of a remote. Git's config may give a URL in the place of a remote's name.
fn remote_refs(
    git: &gix::Repository,
    remote: &str,
    direction: Direction,
    name: &str,
) -> Vec<RemoteRef> {
    let Ok(remote) = git.find_remote(remote).or_else(|_| git.remote_at(remote)) else {
        return Vec::new();
    };
    let at_url = |url: &gix::Url| RemoteRef {
        url: url.to_bstring().to_string(),
        name: name.to_owned(),
    };
    remote.urls(direction).map(at_url).collect()
}

fn setting(git: &gix::Repository, key: &str) -> Option<String> {
    Some(git.config_snapshot().string(key)?.to_string())
}
