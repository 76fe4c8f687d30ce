//! One observation: walk the list until it holds still, find our own requests, and read their checks.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use chrono::{SubsecRound, Utc};

use super::aliases::Aliases;
use super::client::Client;
use super::failure::Failure;
use super::github_graphql::GraphQl;
use super::gitlab::GitLab;
use super::listing::{Listed, MAX_PAGES, Protocol};
use super::matching::Matcher;
use super::merged;
use super::rest::Rest;
use super::target::Forge;
use crate::model::{CiStatus, ClosedPull, LocalBranch, Observation, Pull};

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

/// What the clone brings to an observation.
pub struct Local {
    pub branches: Vec<LocalBranch>,
    pub aliases: Aliases,
    /// The requests of the last observation of this repository.
    pub earlier: Vec<Pull>,
    pub earlier_closed: Vec<ClosedPull>,
}

pub fn observe(
    client: &mut Client,
    mut local: Local,
    progress: &mut dyn FnMut(Progress),
) -> Result<Observed, Failure> {
    let observed_at = Utc::now().trunc_subsecs(0);
    let protocol: &dyn Protocol = match client.target.forge {
        Forge::GitHub if client.access.secret().is_some() => &GraphQl::default(),
        Forge::GitHub | Forge::Gitea => &Rest,
        Forge::GitLab => &GitLab,
    };
    let (listed, gap) = list(client, protocol, progress)?;
    let mut matched =
        Matcher::new(client, protocol, &mut local.aliases).match_up(listed, &local.branches)?;
    let mut warnings = Vec::new();
    if let Some(why) = &gap {
        warnings.push(format!("the list is incomplete: {why}"));
    }
    warnings.extend(read_details(client, protocol, &mut matched.pulls, &local));
    Ok(Observed {
        observation: Observation {
            observed_at,
            complete: gap.is_none(),
            closed: merged::follow(client, &matched.pulls, &local),
            pulls: matched.without_strangers_passes(),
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

/// Reads the checks and reviews of the requests that are checked out, and gives the warnings.
fn read_details(
    client: &mut Client,
    protocol: &dyn Protocol,
    pulls: &mut [Pull],
    local: &Local,
) -> Vec<String> {
    let (mut wanted, others): (Vec<_>, Vec<_>) = pulls
        .iter_mut()
        .partition(|pull| local.has_checked_out(pull));
    // A rate limit may cut this short, so checks come before reviews, and open results first.
    wanted.sort_by_key(|pull| {
        matches!(
            local.known_checks(pull),
            Some(CiStatus::Passed | CiStatus::Failed)
        )
    });
    let mut warnings = Vec::new();
    for pull in &mut wanted {
        read_checks(client, protocol, pull, local.known_checks(pull));
        if let Some(why) = &pull.checks_unread {
            warnings.push(format!("cannot read the checks of #{}: {why}", pull.number));
        }
    }
    if warnings.is_empty()
        && let Some(why) = others.iter().find_map(|pull| pull.checks_unread.as_ref())
    {
        warnings.push(format!("cannot read the checks: {why}"));
    }
    for pull in wanted {
        match protocol.review(client, pull) {
            Ok(review) => pull.review = review,
            Err(failure) => {
                pull.review = pull
                    .review
                    .or(local.earlier_state(pull).and_then(|earlier| earlier.review));
                let host = client.target.host();
                warnings.push(format!(
                    "cannot read the reviews of #{}: {host} {failure}",
                    pull.number
                ));
            }
        }
    }
    warnings
}

/// `known` is what the last observation had for this commit. A failure stands until the forge says
/// otherwise. Any other result outlasts only a rate limit, which ends by itself.
fn read_checks(
    client: &mut Client,
    protocol: &dyn Protocol,
    pull: &mut Pull,
    known: Option<CiStatus>,
) {
    let is_failure = |checks: &CiStatus| *checks == CiStatus::Failed;
    match protocol.checks(client, pull) {
        Ok(None) if pull.checks_unread.is_some() => pull.checks = known.filter(is_failure),
        Ok(checks) => pull.checks = checks,
        Err(failure) => {
            let listed_failure = pull.checks.filter(is_failure);
            pull.checks = listed_failure.or(match failure {
                Failure::RateLimited(_) => known,
                _ => known.filter(is_failure),
            });
            pull.checks_unread = Some(failure.for_checks(client.target));
        }
    }
}

impl Local {
    pub(super) fn has_checked_out(&self, pull: &Pull) -> bool {
        let mut checked_out = self.branches.iter().filter(|branch| branch.checked_out);
        checked_out.any(|branch| pull.local_branches.contains(&branch.name))
    }

    /// The request in the last observation, if it was at the same commit then.
    fn earlier_state(&self, pull: &Pull) -> Option<&Pull> {
        self.earlier
            .iter()
            .find(|earlier| earlier.number == pull.number && earlier.head == pull.head)
    }

    fn known_checks(&self, pull: &Pull) -> Option<CiStatus> {
        self.earlier_state(pull)?.checks
    }
}
