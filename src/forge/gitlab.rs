//! GitLab's REST protocol.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::client::{Client, PAGE_SIZE};
use super::failure::Failure;
use super::listing::{self, Listed, Page, Protocol, Source};
use super::rest::Anyone;
use super::signal;
use crate::model::{CiStatus, Pull, Review};

pub struct GitLab;

#[derive(Serialize, Deserialize)]
struct Request {
    iid: u64,
    title: String,
    author: Option<User>,
    source_branch: Option<String>,
    target_branch: Option<String>,
    source_project_id: Option<u64>,
    target_project_id: Option<u64>,
    sha: Option<String>,
    draft: Option<bool>,
    work_in_progress: Option<bool>,
    created_at: Option<String>,
    web_url: Option<String>,
    detailed_merge_status: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct User {
    username: String,
}

#[derive(Serialize, Deserialize)]
struct Project {
    id: u64,
}

#[derive(Serialize, Deserialize)]
struct Detail {
    head_pipeline: Option<Pipeline>,
}

#[derive(Serialize, Deserialize)]
struct Pipeline {
    sha: String,
    #[serde(rename = "ref")]
    reference: Option<String>,
    status: String,
}

#[derive(Serialize, Deserialize)]
struct Commit {
    parent_ids: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Approvals {
    approved_by: Vec<Anyone>,
    approvals_left: Option<u64>,
}

impl Protocol for GitLab {
    fn page(&self, client: &mut Client, cursor: Option<&str>) -> Result<Page, Failure> {
        let target = client.target;
        let query = format!("state=opened&order_by=created_at&sort=desc&per_page={PAGE_SIZE}");
        let url = listing::page_url(
            cursor,
            target.url(&target.repository, &["merge_requests"], Some(&query)),
        );
        Ok(Page::of(client.get(&url)?, Request::read))
    }

    fn fork_key(&self, client: &mut Client, repository: &str) -> Result<String, Failure> {
        let url = client.target.url(repository, &[], None);
        Ok(client.get::<Project>(&url)?.body.id.to_string())
    }

    fn checks(&self, client: &mut Client, pull: &Pull) -> Result<Option<CiStatus>, Failure> {
        let detail: Detail = get(client, &["merge_requests", &pull.number.to_string()])?;
        let (Some(pipeline), Some(head)) = (detail.head_pipeline, &pull.head) else {
            return Ok(None);
        };
        // After a push, the head pipeline is the old commit's until a new one starts, which it may never do.
        let is_for_head = pipeline.sha == *head
            || pipeline.runs_on_a_merge()
                && get::<Commit>(client, &["repository", "commits", &pipeline.sha])?
                    .parent_ids
                    .contains(head);
        Ok(signal::sum_up(is_for_head.then_some(pipeline.status)))
    }

    fn review(&self, client: &mut Client, pull: &Pull) -> Result<Option<Review>, Failure> {
        // Approvals are shown only to those who are signed in.
        if pull.review == Some(Review::ChangesRequested) || client.access.secret().is_none() {
            return Ok(pull.review);
        }
        let approvals: Approvals = get(
            client,
            &["merge_requests", &pull.number.to_string(), "approvals"],
        )?;
        Ok(match approvals.approvals_left {
            Some(1..) => Some(Review::Awaited),
            _ if approvals.approved_by.is_empty() => pull.review,
            _ => Some(Review::Approved),
        })
    }
}

impl Request {
    fn read(self) -> Listed {
        let source = match self.source_project_id {
            None => Source::Deleted,
            Some(_) if self.source_project_id == self.target_project_id => Source::Base,
            Some(id) => Source::Fork(id.to_string()),
        };
        let pull = Pull {
            number: self.iid,
            title: self.title,
            author: self.author.map(|author| author.username),
            branch: self.source_branch,
            foreign: true,
            head: self.sha,
            base: self.target_branch,
            draft: self.draft.or(self.work_in_progress) == Some(true),
            created_at: listing::time(self.created_at),
            url: listing::link(self.web_url),
            review: match self.detailed_merge_status.as_deref() {
                Some("requested_changes") => Some(Review::ChangesRequested),
                Some("not_approved") => Some(Review::Awaited),
                _ => None,
            },
            ..Pull::default()
        };
        Listed { pull, source }
    }
}

impl Pipeline {
    /// Merged-results pipelines and merge trains run on a commit that GitLab makes, with the head as a parent.
    fn runs_on_a_merge(&self) -> bool {
        let reference = self
            .reference
            .as_deref()
            .and_then(|name| name.strip_prefix("refs/merge-requests/"));
        reference.is_some_and(|name| name.ends_with("/merge") || name.ends_with("/train"))
    }
}

fn get<T: Serialize + DeserializeOwned>(client: &mut Client, path: &[&str]) -> Result<T, Failure> {
    let url = client.target.url(&client.target.repository, path, None);
    Ok(client.get(&url)?.body)
}
