//! GitHub's GraphQL protocol. It needs a token, and gives the checks and review of every request with the list.

use std::cell::Cell;
use std::thread::sleep;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::client::{Client, PAGE_SIZE};
use super::failure::Failure;
use super::listing::{self, Listed, Page, Protocol, Source};
use super::rest::{Checks, Rest, User};
use super::signal;
use crate::model::{CiStatus, Pull, Review};

const QUERY: &str = "
query($owner: String!, $name: String!, $first: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequests(states: OPEN, first: $first, after: $after, orderBy: {field: CREATED_AT, direction: DESC}) {
      totalCount
      pageInfo { hasNextPage endCursor }
      nodes {
        number title url isDraft createdAt reviewDecision
        author { login }
        baseRefName headRefName headRefOid isCrossRepository
        headRepository { nameWithOwner }
        commits(last: 1) { nodes { commit { oid statusCheckRollup { state } } } }
      }
    }
  }
}";

/// GitHub gives up on a query after ten seconds, which many checks on a page can take.
const PAGE_SIZES: [usize; 4] = [PAGE_SIZE, 25, 10, 5];
const PAUSE_AFTER_FAULT: Duration = Duration::from_millis(250);

#[derive(Default)]
pub struct GraphQl {
    /// An index into [`PAGE_SIZES`]: how often the forge has failed to fill a page.
    faults: Cell<usize>,
}

#[derive(Deserialize)]
struct Answer {
    data: Option<Data>,
    errors: Option<Vec<Complaint>>,
}

#[derive(Default, Deserialize)]
struct Complaint {
    #[serde(rename = "type")]
    kind: Option<String>,
    message: Option<String>,
    /// The names and indexes that lead to the field which it is about.
    path: Option<Vec<Value>>,
}

#[derive(Deserialize)]
struct Data {
    repository: Option<Repository>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Repository {
    pull_requests: Option<Requests>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Requests {
    total_count: Option<usize>,
    page_info: PageInfo,
    nodes: Vec<Option<Request>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageInfo {
    has_next_page: bool,
    end_cursor: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    number: u64,
    title: String,
    url: Option<String>,
    is_draft: bool,
    created_at: Option<String>,
    review_decision: Option<String>,
    author: Option<User>,
    base_ref_name: Option<String>,
    head_ref_name: Option<String>,
    head_ref_oid: Option<String>,
    is_cross_repository: bool,
    head_repository: Option<Fork>,
    commits: Option<Commits>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fork {
    name_with_owner: String,
}

#[derive(Deserialize)]
struct Commits {
    nodes: Option<Vec<Option<CommitNode>>>,
}

#[derive(Deserialize)]
struct CommitNode {
    commit: Option<Commit>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Commit {
    oid: String,
    status_check_rollup: Option<Rollup>,
}

#[derive(Deserialize)]
struct Rollup {
    state: String,
}

impl Protocol for GraphQl {
    fn page(&self, client: &mut Client, cursor: Option<&str>) -> Result<Page, Failure> {
        loop {
            let faults = self.faults.get();
            let page = match query(client, cursor, PAGE_SIZES[faults]) {
                // The client waits out a short limit, and sends nothing during a long one.
                Err(Failure::RateLimited(_)) => query(client, cursor, PAGE_SIZES[faults]),
                page => page,
            };
            if !matches!(page, Err(Failure::Down(_))) || faults + 1 == PAGE_SIZES.len() {
                return page;
            }
            self.faults.set(faults + 1);
            sleep(PAUSE_AFTER_FAULT);
        }
    }

    fn fork_key(&self, client: &mut Client, repository: &str) -> Result<String, Failure> {
        Rest.fork_key(client, repository)
    }

    /// The rollup counts a skipped check as a success, and a cancelled run as a failure even after
    /// it was run again. The single checks put that right, if the token may read them.
    fn checks(&self, client: &mut Client, pull: &Pull) -> Result<Option<CiStatus>, Failure> {
        if !matches!(pull.checks, Some(CiStatus::Passed | CiStatus::Failed)) {
            return Ok(pull.checks);
        }
        let single = match Checks::of(client, pull) {
            Ok(single) => single,
            Err(Failure::Refused(_) | Failure::NotFound) => return Ok(pull.checks),
            Err(failure) => return Err(failure),
        };
        let none_ran = !single.states.is_empty()
            && single.states.iter().all(|state| signal::is_skipped(state));
        let rollup_misleads =
            single.some_superseded || none_ran && pull.checks == Some(CiStatus::Passed);
        Ok(if rollup_misleads {
            signal::sum_up(single.states)
        } else {
            pull.checks
        })
    }

    /// There is no `reviewDecision` where the branch's rules ask for no review.
    fn review(&self, client: &mut Client, pull: &Pull) -> Result<Option<Review>, Failure> {
        if pull.review.is_some() {
            Ok(pull.review)
        } else {
            Rest.review(client, pull)
        }
    }
}

fn query(client: &mut Client, cursor: Option<&str>, size: usize) -> Result<Page, Failure> {
    let target = client.target;
    let (owner, name) = target
        .repository
        .split_once('/')
        .expect("a repository has an owner");
    let variables = json!({"owner": owner, "name": name, "first": size, "after": cursor});
    let (answer, headers): (Answer, _) = client.post(
        &target.graphql(),
        &json!({"query": QUERY, "variables": variables}),
    )?;
    let complaints = answer.errors.unwrap_or_default();
    let Some(requests) = answer.data.and_then(|data| data.repository?.pull_requests) else {
        let complaint = complaints.into_iter().next().unwrap_or_default();
        if complaint.is_about_a_limit() || headers.contains_key("retry-after") {
            return Err(client.limited(&headers));
        }
        return Err(complaint.failure(client));
    };
    if let Some(complaint) = complaints
        .iter()
        .find(|complaint| complaint.asks_for_less())
    {
        return Err(complaint.failure(client));
    }
    let mut items: Vec<_> = requests
        .nodes
        .into_iter()
        .map(|node| node.map(Request::read))
        .collect();
    // Errors beside a list are about single fields, which are null then.
    for (index, item) in items.iter_mut().enumerate() {
        if let Some(Listed { pull, .. }) = item
            && let Some(complaint) = complaints
                .iter()
                .find(|complaint| complaint.is_about_checks_of(index))
            && pull.checks.is_none()
        {
            pull.checks_unread = Some(complaint.failure(client).for_checks(target));
        }
    }
    let PageInfo {
        has_next_page,
        end_cursor,
    } = requests.page_info;
    if has_next_page && end_cursor.is_none() {
        return Err(Failure::Unexpected(
            "word of a next page, and no cursor for it".into(),
        ));
    }
    Ok(Page {
        items,
        next: end_cursor.filter(|_| has_next_page),
        total: requests.total_count,
    })
}

impl Complaint {
    fn says(&self, words: &str) -> bool {
        self.message
            .as_ref()
            .is_some_and(|message| message.contains(words))
    }

    fn is_about_a_limit(&self) -> bool {
        matches!(self.kind.as_deref(), Some("RATE_LIMITED" | "RATE_LIMIT"))
            || self.says("rate limit")
    }

    fn asks_for_less(&self) -> bool {
        self.kind.as_deref() == Some("RESOURCE_LIMITS_EXCEEDED")
            || self.says("timeout")
            || self.says("Something went wrong while executing")
    }

    /// Such a path goes `repository, pullRequests, nodes, INDEX, commits`. With none, it may be about any.
    fn is_about_checks_of(&self, index: usize) -> bool {
        match self.path.as_deref() {
            Some([_, _, _, node, field, ..]) => *node == index && *field == "commits",
            Some(_) => false,
            None => true,
        }
    }

    fn failure(&self, client: &Client) -> Failure {
        let said = client.quote(self.message.as_deref().unwrap_or("no reason given"));
        match self.kind.as_deref() {
            Some("NOT_FOUND") => Failure::NotFound,
            Some("FORBIDDEN" | "INSUFFICIENT_SCOPES") => Failure::Refused(said),
            _ if self.asks_for_less() => Failure::Down(said),
            _ => Failure::Unexpected(format!("an error in the place of the data ({said})")),
        }
    }
}

impl Request {
    fn read(self) -> Listed {
        let source = match self.head_repository {
            None => Source::Deleted,
            Some(_) if !self.is_cross_repository => Source::Base,
            Some(fork) => Source::Fork(fork.name_with_owner.to_lowercase()),
        };
        let commits = self
            .commits
            .and_then(|commits| commits.nodes)
            .into_iter()
            .flatten()
            .flatten();
        // Just after a push, the list of commits can lag behind the head.
        let head = commits
            .filter_map(|node| node.commit)
            .find(|commit| Some(&commit.oid) == self.head_ref_oid.as_ref());
        let pull = Pull {
            number: self.number,
            title: self.title,
            author: self.author.map(|author| author.login),
            branch: self.head_ref_name,
            foreign: true,
            head: self.head_ref_oid,
            base: self.base_ref_name,
            draft: self.is_draft,
            created_at: listing::time(self.created_at),
            url: listing::link(self.url),
            checks: signal::sum_up(
                head.and_then(|commit| commit.status_check_rollup)
                    .map(|rollup| rollup.state),
            ),
            review: match self.review_decision.as_deref() {
                Some("APPROVED") => Some(Review::Approved),
                Some("CHANGES_REQUESTED") => Some(Review::ChangesRequested),
                Some("REVIEW_REQUIRED") => Some(Review::Awaited),
                _ => None,
            },
            ..Pull::default()
        };
        Listed { pull, source }
    }
}
