//! GitHub's REST protocol, and Gitea's and Forgejo's, which are modelled on it.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::client::{Client, PAGE_SIZE};
use super::failure::Failure;
use super::listing::{self, Listed, MAX_PAGES, Page, Protocol, Source};
use super::signal;
use super::target::Forge;
use crate::model::{CiStatus, Pull, Review};

pub struct Rest;

#[derive(Serialize, Deserialize)]
struct Request {
    number: u64,
    title: String,
    user: Option<User>,
    head: Option<Side>,
    base: Option<Side>,
    draft: Option<bool>,
    created_at: Option<String>,
    html_url: Option<String>,
    requested_reviewers: Option<Vec<Option<Anyone>>>,
    requested_teams: Option<Vec<Anyone>>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct User {
    pub login: String,
}

#[derive(Serialize, Deserialize)]
pub struct Anyone {}

#[derive(Default, Serialize, Deserialize)]
struct Side {
    #[serde(rename = "ref")]
    branch: Option<String>,
    sha: Option<String>,
    repo: Option<Repository>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Repository {
    full_name: String,
}

#[derive(Serialize, Deserialize)]
struct Statuses {
    /// Gitea has `null` for none. A reply without the key is not about statuses, and must not read as none.
    #[serde(deserialize_with = "Option::deserialize")]
    statuses: Option<Vec<Status>>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Status {
    context: Option<String>,
    #[serde(alias = "status")]
    state: String,
}

#[derive(Serialize, Deserialize)]
struct CheckRuns {
    check_runs: Vec<CheckRun>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct CheckRun {
    id: Option<u64>,
    name: Option<String>,
    started_at: Option<String>,
    app: Option<Numbered>,
    /// One run of one workflow.
    check_suite: Option<Numbered>,
    status: String,
    conclusion: Option<String>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Numbered {
    id: Option<u64>,
}

/// The single checks of a commit.
#[derive(Default)]
pub struct Checks {
    /// The state of each that counts.
    pub states: Vec<String>,
    /// Some do not count, as they were run again.
    pub some_superseded: bool,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Opinion {
    id: Option<u64>,
    user: Option<User>,
    state: String,
    dismissed: Option<bool>,
    /// Gitea's word for a review of changes that have been replaced since.
    stale: Option<bool>,
}

impl Protocol for Rest {
    fn page(&self, client: &mut Client, cursor: Option<&str>) -> Result<Page, Failure> {
        let target = client.target;
        // Gitea sorts by creation, newest first, unless it is told otherwise, and has no word for that order.
        let order = if target.forge == Forge::GitHub {
            "&sort=created&direction=desc"
        } else {
            ""
        };
        let query = format!("state=open{order}&{}", page_size(target.forge));
        let url = listing::page_url(
            cursor,
            target.url(&target.repository, &["pulls"], Some(&query)),
        );
        Ok(Page::of(client.get(&url)?, |request: Request| {
            request.read(target.forge)
        }))
    }

    fn fork_key(&self, client: &mut Client, repository: &str) -> Result<String, Failure> {
        let url = client.target.url(repository, &[], None);
        Ok(client
            .get::<Repository>(&url)?
            .body
            .full_name
            .to_lowercase())
    }

    fn checks(&self, client: &mut Client, pull: &Pull) -> Result<Option<CiStatus>, Failure> {
        Ok(signal::sum_up(Checks::of(client, pull)?.states))
    }

    fn review(&self, client: &mut Client, pull: &Pull) -> Result<Option<Review>, Failure> {
        let mut latest = BTreeMap::new();
        for opinion in every(
            client,
            &["pulls", &pull.number.to_string(), "reviews"],
            |page: Vec<Opinion>| page,
        )? {
            let review = match opinion.state.as_str() {
                "APPROVED" if opinion.stale == Some(true) => None,
                "APPROVED" => Some(Review::Approved),
                "CHANGES_REQUESTED" | "REQUEST_CHANGES" => Some(Review::ChangesRequested),
                "REQUEST_REVIEW" => Some(Review::Awaited),
                "DISMISSED" => None,
                _ => continue,
            };
            latest.insert(
                opinion.user,
                review.filter(|_| opinion.dismissed != Some(true)),
            );
        }
        let stands = |review: &Review| latest.values().any(|latest| *latest == Some(*review));
        Ok(
            [Review::ChangesRequested, Review::Approved, Review::Awaited]
                .into_iter()
                .find(stands)
                .or(pull.review),
        )
    }
}

impl Request {
    fn read(self, forge: Forge) -> Listed {
        let (head, base) = (self.head.unwrap_or_default(), self.base.unwrap_or_default());
        let source = match &head.repo {
            None => Source::Deleted,
            Some(_) if head.repo == base.repo => Source::Base,
            Some(fork) => Source::Fork(fork.full_name.to_lowercase()),
        };
        let asked = self.requested_reviewers.map_or(0, |all| all.len())
            + self.requested_teams.map_or(0, |all| all.len());
        let pull = Pull {
            number: self.number,
            title: self.title,
            author: self.user.map(|user| user.login),
            branch: head.branch,
            foreign: true,
            head: head.sha.filter(|sha| !sha.is_empty()),
            base: base.branch,
            draft: self.draft == Some(true),
            created_at: listing::time(self.created_at),
            url: listing::link(self.html_url),
            // Gitea goes on listing a reviewer who has answered.
            review: (forge == Forge::GitHub && asked > 0).then_some(Review::Awaited),
            ..Pull::default()
        };
        Listed { pull, source }
    }
}

impl Checks {
    pub fn of(client: &mut Client, pull: &Pull) -> Result<Self, Failure> {
        let mut checks = Self::default();
        let Some(head) = &pull.head else {
            return Ok(checks);
        };
        // The combined state is of no use: it says "pending" where there are no statuses at all.
        let statuses = every(client, &["commits", head, "status"], |page: Statuses| {
            page.statuses.unwrap_or_default()
        })?;
        checks
            .states
            .extend(statuses.into_iter().map(|status| status.state));
        if client.target.forge != Forge::GitHub {
            return Ok(checks);
        }
        let runs = every(
            client,
            &["commits", head, "check-runs"],
            |page: CheckRuns| page.check_runs,
        )?;
        for run in &runs {
            if runs.iter().any(|other| other.supersedes(run)) {
                checks.some_superseded = true;
            } else {
                checks.states.push(run.state().to_owned());
            }
        }
        Ok(checks)
    }
}

impl CheckRun {
    fn state(&self) -> &str {
        match &self.conclusion {
            Some(conclusion) if self.status == "completed" => conclusion,
            _ => &self.status,
        }
    }

    /// Two workflows may each have a job called `test`. So a run that came to a result gives way
    /// only to a later one in its own suite.
    fn supersedes(&self, earlier: &Self) -> bool {
        let is_same_check =
            self.name.is_some() && self.name == earlier.name && self.app == earlier.app;
        let is_later = (self.id, &self.started_at) > (earlier.id, &earlier.started_at);
        let was_cut_short = matches!(earlier.state(), "cancelled" | "stale");
        is_same_check
            && is_later
            && !signal::is_skipped(self.state())
            && (was_cut_short || self.check_suite == earlier.check_suite)
    }
}

fn page_size(forge: Forge) -> String {
    format!(
        "{}={PAGE_SIZE}",
        if forge == Forge::GitHub {
            "per_page"
        } else {
            "limit"
        }
    )
}

/// The items of every page. A part of them would not do: the one failed check may be the last.
fn every<P: Serialize + DeserializeOwned, T: PartialEq>(
    client: &mut Client,
    path: &[&str],
    items_of: impl Fn(P) -> Vec<T>,
) -> Result<Vec<T>, Failure> {
    let target = client.target;
    let mut all = Vec::new();
    for number in 1..=MAX_PAGES {
        let query = format!("{}&page={number}", page_size(target.forge));
        let reply = client.get(&target.url(&target.repository, path, Some(&query)))?;
        let items = items_of(reply.body);
        let more = match target.forge {
            // Gitea cuts these pages to its own size and gives them no `Link`, so only a page with nothing new ends them.
            Forge::Gitea => !all.ends_with(&items),
            _ => reply.next.is_some() || items.len() >= PAGE_SIZE,
        };
        all.extend(items);
        if !more {
            return Ok(all);
        }
    }
    Err(Failure::Unexpected(format!(
        "more than {MAX_PAGES} pages of checks or reviews"
    )))
}
