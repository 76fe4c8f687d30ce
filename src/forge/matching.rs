//! Which open requests belong to which local branches.

use std::collections::{HashMap, HashSet};

use super::aliases::Aliases;
use super::client::Client;
use super::failure::Failure;
use super::listing::{Listed, Protocol, Source};
use super::target::Forge;
use crate::model::{CiStatus, LocalBranch, Pull, RemoteRef};

/// The requests, each with its local branches.
pub struct Matched {
    pub pulls: Vec<Pull>,
    /// Requests from a fork that the clone does not know, which only a commit ties to a branch.
    guessed: HashSet<(u64, String)>,
}

impl Matched {
    /// Whoever owns a fork decides what its checks run. So an unknown fork's request can show that
    /// our commit fails, and never that it passes.
    pub fn without_strangers_passes(mut self) -> Vec<Pull> {
        for pull in &mut self.pulls {
            if !matches!(pull.checks, Some(CiStatus::Failed | CiStatus::Running)) {
                pull.local_branches
                    .retain(|branch| !self.guessed.contains(&(pull.number, branch.clone())));
            }
        }
        self.pulls
    }
}

pub struct Matcher<'a, 'c> {
    client: &'a mut Client<'c>,
    protocol: &'a dyn Protocol,
    aliases: &'a mut Aliases,
    /// What the forge calls each repository that it was asked about; `None` if it has no such one.
    fork_keys: HashMap<String, Option<String>>,
}

impl<'a, 'c> Matcher<'a, 'c> {
    pub fn new(
        client: &'a mut Client<'c>,
        protocol: &'a dyn Protocol,
        aliases: &'a mut Aliases,
    ) -> Self {
        Self {
            client,
            protocol,
            aliases,
            fork_keys: HashMap::new(),
        }
    }

    pub fn match_up(
        mut self,
        mut listed: Vec<Listed>,
        branches: &[LocalBranch],
    ) -> Result<Matched, Failure> {
        for item in &mut listed {
            item.pull.foreign = !self.is_in_a_remote(item, branches)?;
        }
        let mut guessed = HashSet::new();
        for branch in branches {
            let configured = self.by_config(&listed, branch)?;
            let mut numbers = by_surest_sign(&listed, branch, &configured, branches);
            if numbers.is_empty() {
                numbers = numbers_where(&listed, |item| {
                    item.pull.foreign && branch.made(&item.pull) && !branch.is_base_of(&item.pull)
                });
                guessed.extend(numbers.iter().map(|number| (*number, branch.name.clone())));
            }
            for Listed { pull, .. } in &mut listed {
                if numbers.contains(&pull.number) {
                    pull.local_branches.push(branch.name.clone());
                }
            }
        }
        let pulls = listed.into_iter().map(|item| item.pull).collect();
        Ok(Matched { pulls, guessed })
    }

    fn is_in_a_remote(&mut self, item: &Listed, branches: &[LocalBranch]) -> Result<bool, Failure> {
        let target = self.client.target;
        if let Source::Fork(key) = &item.source {
            if target.remotes.contains(key) {
                return Ok(true);
            }
            // GitLab names a fork by its id. The others name it as our remote does, unless it has
            // been renamed since, and to find that out is worth a call only for work in progress.
            let is_in_progress = branches.iter().any(|branch| {
                branch.checked_out
                    && (item.pull.branch.as_ref() == Some(&branch.name) || branch.made(&item.pull))
            });
            if target.forge != Forge::GitLab && !is_in_progress {
                return Ok(false);
            }
        }
        for remote in &target.remotes {
            if self.is_in(&item.source, remote)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The requests for the refs that the branch is pushed to.
    fn by_config(&mut self, listed: &[Listed], branch: &LocalBranch) -> Result<Vec<u64>, Failure> {
        let target = self.client.target;
        let mut numbers = Vec::new();
        for RemoteRef { url, name } in &branch.pushed_to {
            let address = self.aliases.address(url);
            let Some(repository) = address.and_then(|address| target.repository_at(&address))
            else {
                continue;
            };
            for Listed { pull, source } in listed {
                let belongs = match name.strip_prefix("refs/heads/") {
                    Some(name) => {
                        pull.branch.as_deref() == Some(name) && self.is_in(source, &repository)?
                    }
                    None => request_number(name) == Some(pull.number) && target.is(&repository),
                };
                if belongs {
                    numbers.push(pull.number);
                }
            }
        }
        Ok(numbers)
    }

    fn is_in(&mut self, source: &Source, repository: &str) -> Result<bool, Failure> {
        let is_base = self.client.target.is(repository);
        Ok(match source {
            Source::Base => is_base,
            Source::Fork(key) if key == repository => true,
            Source::Fork(key) => !is_base && self.fork_key(repository)? == Some(key),
            Source::Deleted => false,
        })
    }

    fn fork_key(&mut self, repository: &str) -> Result<Option<&String>, Failure> {
        if !self.fork_keys.contains_key(repository) {
            let key = match self.protocol.fork_key(self.client, repository) {
                Ok(key) => Some(key),
                Err(Failure::NotFound) => None,
                // To go on would drop the `ci` check of a branch whose checks may have failed.
                Err(failure) => return Err(failure),
            };
            self.fork_keys.insert(repository.to_owned(), key);
        }
        Ok(self.fork_keys[repository].as_ref())
    }
}

/// The requests that the first of several signs finds. `configured` are those that the config names.
fn by_surest_sign(
    listed: &[Listed],
    branch: &LocalBranch,
    configured: &[u64],
    all: &[LocalBranch],
) -> Vec<u64> {
    let is_configured = |pull: &Pull| configured.contains(&pull.number);
    let is_at_its_tip = |pull: &Pull| pull.head.as_ref() == Some(&branch.tip);
    let may_be_its = |pull: &Pull| !pull.foreign && !branch.is_base_of(pull);
    // A branch that is stacked on another shares commits with that one's request.
    let is_anothers = |pull: &Pull| all.iter().any(|other| pull.is_named_after(&other.name));
    let signs: [&dyn Fn(&Pull) -> bool; 4] = [
        &|pull| {
            is_at_its_tip(pull) && (is_configured(pull) || may_be_its(pull) && branch.made(pull))
        },
        &is_configured,
        &|pull| pull.is_named_after(&branch.name),
        &|pull| {
            (is_at_its_tip(pull) || branch.made(pull)) && may_be_its(pull) && !is_anothers(pull)
        },
    ];
    signs
        .iter()
        .map(|sign| numbers_where(listed, |item| sign(&item.pull)))
        .find(|numbers| !numbers.is_empty())
        .unwrap_or_default()
}

fn numbers_where(listed: &[Listed], fits: impl Fn(&Listed) -> bool) -> Vec<u64> {
    let found = listed.iter().filter(|item| fits(item));
    found.map(|item| item.pull.number).collect()
}

/// `gh pr checkout` and its kin make such a ref the upstream where they cannot push to the fork.
fn request_number(reference: &str) -> Option<u64> {
    let rest = reference
        .strip_prefix("refs/pull/")
        .or_else(|| reference.strip_prefix("refs/merge-requests/"))?;
    rest.strip_suffix("/head")?.parse().ok()
}
