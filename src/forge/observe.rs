//! One observation: walk the list until it holds still, find our own requests, and read their checks.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use chrono::{SubsecRound, Utc};

use super::client::Client;
use super::failure::Failure;
use super::github_graphql::GraphQl;
use super::gitlab::GitLab;
use super::listing::{Listed, MAX_PAGES, Protocol, Source};
use super::rest::Rest;
use super::target::Forge;
use crate::model::{Observation, Pull};

const MAX_WALKS: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Observed {
    pub observation: Observation,
    /// What is missing from it and why, a line each.
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// Another process is observing the forge.
    Waiting,
    /// After each page of a list that has several. `again` while a further walk confirms the first.
    Listing {
        seen: usize,
        total: Option<usize>,
        again: bool,
    },
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::Listing { seen, total, again } = self else {
            return f.write_str("waiting for another donedeck");
        };
        let verb = if *again { "confirming" } else { "listing" };
        match total {
            Some(total) => write!(f, "{verb} {seen} of {total}"),
            None => write!(f, "{verb} {seen} so far"),
        }
    }
}

/// One pass over the pages.
struct Walk {
    listed: BTreeMap<u64, Listed>,
    pages: usize,
    end: End,
}

#[derive(PartialEq)]
enum End {
    Reached,
    /// The forge counts or hints at requests that it did not show.
    Short,
    /// The pages went round in a circle or past the limit, which they would do again.
    Endless,
}

/// `checked_out` names the branches whose requests are worth further calls.
pub fn observe(
    client: &mut Client,
    checked_out: &[String],
    progress: &mut dyn FnMut(Progress),
) -> Result<Observed, Failure> {
    let observed_at = Utc::now().trunc_subsecs(0);
    let protocol: &dyn Protocol = match client.target.forge {
        Forge::GitHub if client.access.secret().is_some() => &GraphQl,
        Forge::GitHub | Forge::Gitea => &Rest,
        Forge::GitLab => &GitLab,
    };
    let (listed, gap) = list(client, protocol, progress)?;
    let mut pulls = claim(client, protocol, listed, checked_out)?;
    let complete = gap.is_none();
    let mut warnings: Vec<_> = gap
        .map(|why| format!("the list is incomplete: {why}"))
        .into_iter()
        .collect();
    let here = |pull: &&mut Pull| {
        pull.local_branch()
            .is_some_and(|branch| checked_out.iter().any(|b| b == branch))
    };
    for pull in pulls.iter_mut().filter(here) {
        if let Err((what, failure)) = detail(client, protocol, pull) {
            warnings.push(format!(
                "cannot read the {what} of #{}: {} {failure}",
                pull.number,
                client.target.host()
            ));
        }
    }
    Ok(Observed {
        observation: Observation {
            observed_at,
            complete,
            ours: true,
            pulls,
        },
        warnings,
    })
}

/// The open requests, newest first, and the reason if they may not be all.
///
/// A request that closes between two pages shifts the rest, so that one which is still open is on neither.
/// Only a second walk that finds the same numbers shows that this did not happen.
fn list(
    client: &mut Client,
    protocol: &dyn Protocol,
    progress: &mut dyn FnMut(Progress),
) -> Result<(Vec<Listed>, Option<String>), Failure> {
    let mut last = walk(client, protocol, None, progress)?;
    let mut settled = last.pages == 1 && last.end == End::Reached;
    for _ in 1..MAX_WALKS {
        if settled || last.end == End::Endless {
            break;
        }
        let next = walk(client, protocol, Some(&last), progress)?;
        settled = next.listed.keys().eq(last.listed.keys());
        last = next;
    }
    let gap = match last.end {
        End::Endless => Some(format!(
            "there was no last page among the first {}",
            last.pages
        )),
        End::Short => Some("the forge has open requests that it did not show".into()),
        End::Reached => (!settled)
            .then(|| format!("it changed during each of {MAX_WALKS} walks over its pages")),
    };
    Ok((last.listed.into_values().rev().collect(), gap))
}

fn walk(
    client: &mut Client,
    protocol: &dyn Protocol,
    earlier: Option<&Walk>,
    progress: &mut dyn FnMut(Progress),
) -> Result<Walk, Failure> {
    let (mut listed, mut hidden) = (BTreeMap::new(), false);
    let (mut cursor, mut visited) = (None, HashSet::new());
    loop {
        let page = protocol.page(client, cursor.as_deref())?;
        visited.insert(cursor);
        hidden |= page.items.iter().any(Option::is_none);
        listed.extend(
            page.items
                .into_iter()
                .flatten()
                .map(|item| (item.pull.number, item)),
        );
        let end = match page.next {
            None if hidden || page.total.is_some_and(|total| total > listed.len()) => End::Short,
            None => End::Reached,
            Some(_) if visited.contains(&page.next) || visited.len() == MAX_PAGES => End::Endless,
            Some(_) => {
                let total = page.total.or(earlier.map(|earlier| earlier.listed.len()));
                progress(Progress::Listing {
                    seen: listed.len(),
                    total,
                    again: earlier.is_some(),
                });
                cursor = page.next;
                continue;
            }
        };
        return Ok(Walk {
            listed,
            pages: visited.len(),
            end,
        });
    }
}

/// Marks the requests whose branch lives in one of this clone's remotes.
fn claim(
    client: &mut Client,
    protocol: &dyn Protocol,
    listed: Vec<Listed>,
    checked_out: &[String],
) -> Result<Vec<Pull>, Failure> {
    let target = client.target;
    let base = target.repository.to_lowercase();
    let mut ours = target.remotes.clone();
    // GitLab names a fork by its id. The others name it as our remote does, unless it has been renamed since.
    let in_doubt = |item: &Listed| {
        let here = item
            .pull
            .branch
            .as_ref()
            .is_some_and(|branch| checked_out.contains(branch));
        matches!(&item.source, Source::Fork(key) if !ours.contains(key))
            && (here || target.forge == Forge::GitLab)
    };
    if listed.iter().any(in_doubt) {
        for remote in target.remotes.iter().filter(|remote| **remote != base) {
            match protocol.fork_key(client, remote) {
                Ok(key) => ours.push(key),
                Err(Failure::NotFound) => {}
                // To go on would drop the `ci` question of a branch whose checks may have failed.
                Err(failure) => return Err(failure),
            }
        }
    }
    let claimed = |Listed { pull, source }| {
        let foreign = match source {
            Source::Base => !ours.contains(&base),
            Source::Fork(key) => !ours.contains(&key),
            Source::Deleted => true,
        };
        Pull { foreign, ..pull }
    };
    Ok(listed.into_iter().map(claimed).collect())
}

fn detail(
    client: &mut Client,
    protocol: &dyn Protocol,
    pull: &mut Pull,
) -> Result<(), (&'static str, Failure)> {
    pull.checks = protocol
        .checks(client, pull)
        .map_err(|failure| ("checks", failure))?;
    pull.review = protocol
        .review(client, pull)
        .map_err(|failure| ("reviews", failure))?;
    Ok(())
}
