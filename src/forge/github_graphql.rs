//! GitHub's GraphQL protocol. It needs a token, and gives the checks and review of every request with the list.

use serde::Deserialize;
use serde_json::json;

use super::client::{Client, PAGE_SIZE};
use super::failure::Failure;
use super::listing::{self, Listed, Page, Protocol, Source};
use super::rest::{Rest, User};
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

pub struct GraphQl;

#[derive(Deserialize)]
struct Answer {
    data: Option<Data>,
    errors: Option<Vec<Complaint>>,
}

#[derive(Deserialize)]
struct Complaint {
    #[serde(rename = "type")]
    kind: Option<String>,
    message: Option<String>,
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
    commit: Commit,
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
        let target = client.target;
        let (owner, name) = target
            .repository
            .split_once('/')
            .expect("a repository has an owner");
        let variables = json!({"owner": owner, "name": name, "first": PAGE_SIZE, "after": cursor});
        let (answer, headers): (Answer, _) = client.post(
            &target.graphql(),
            &json!({"query": QUERY, "variables": variables}),
        )?;
        // Errors beside a list are about single fields, which are null then and read as not reported.
        let Some(requests) = answer.data.and_then(|data| data.repository?.pull_requests) else {
            let complaint = answer.errors.into_iter().flatten().next();
            let (kind, said) = complaint.map_or((None, None), |complaint| {
                (complaint.kind, complaint.message)
            });
            let said = client.quote(said.as_deref().unwrap_or("no reason given"));
            return Err(match kind.as_deref() {
                Some("RATE_LIMITED" | "RATE_LIMIT") => client.limited(&headers),
                Some("NOT_FOUND") => Failure::NotFound,
                Some("FORBIDDEN" | "INSUFFICIENT_SCOPES") => Failure::Refused(said),
                _ => Failure::Unexpected(format!("no list of pull requests ({said})")),
            });
        };
        let PageInfo {
            has_next_page,
            end_cursor,
        } = requests.page_info;
        let no_cursor = || Failure::Unexpected("word of a next page, and no cursor for it".into());
        Ok(Page {
            items: requests
                .nodes
                .into_iter()
                .map(|node| node.map(Request::read))
                .collect(),
            next: has_next_page
                .then(|| end_cursor.ok_or_else(no_cursor))
                .transpose()?,
            total: requests.total_count,
        })
    }

    fn fork_key(&self, client: &mut Client, repository: &str) -> Result<String, Failure> {
        Rest.fork_key(client, repository)
    }

    fn checks(&self, _: &mut Client, pull: &Pull) -> Result<Option<CiStatus>, Failure> {
        Ok(pull.checks)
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
            .map(|node| node.commit)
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
        };
        Listed { pull, source }
    }
}
