//! What the forges' protocols have in common, once their replies are read.

use chrono::DateTime;
use url::Url;

use super::client::{Client, Reply};
use super::failure::Failure;
use super::target::web_url;
use crate::model::{CiStatus, Pull, Review, Time};

/// No list is followed further. It is 10,000 requests on a Gitea and 20,000 elsewhere.
pub const MAX_PAGES: usize = 200;

pub trait Protocol {
    /// The page at a cursor that an earlier page gave, or the first. The newest request comes first.
    fn page(&self, client: &mut Client, cursor: Option<&str>) -> Result<Page, Failure>;

    /// What [`Source::Fork`] would hold for this repository.
    fn fork_key(&self, client: &mut Client, repository: &str) -> Result<String, Failure>;

    /// The checks of the request's head. It may cost calls, so it is asked for a few requests only.
    fn checks(&self, client: &mut Client, pull: &Pull) -> Result<Option<CiStatus>, Failure>;

    /// Likewise for its review.
    fn review(&self, client: &mut Client, pull: &Pull) -> Result<Option<Review>, Failure>;
}

pub struct Page {
    /// `None` stands for a request that the forge has and could not show.
    pub items: Vec<Option<Listed>>,
    pub next: Option<String>,
    pub total: Option<usize>,
}

pub struct Listed {
    /// Foreign until its source has been compared with the remotes.
    pub pull: Pull,
    pub source: Source,
}

/// The repository that holds a request's branch.
pub enum Source {
    /// The one that the request was made to.
    Base,
    /// Its name in lower case, or on GitLab its id.
    Fork(String),
    Deleted,
}

impl Page {
    pub fn of<T>(reply: Reply<Vec<Option<T>>>, read: impl Fn(T) -> Listed) -> Self {
        let items = reply.body.into_iter().map(|item| item.map(&read)).collect();
        Self {
            items,
            next: reply.next.map(Into::into),
            total: reply.total,
        }
    }
}

/// A REST list's cursor is the URL of the page.
pub fn page_url(cursor: Option<&str>, first: Url) -> Url {
    cursor.map_or(first, |url| {
        Url::parse(url).expect("the cursor was made from a URL")
    })
}

pub fn time(text: Option<String>) -> Option<Time> {
    DateTime::parse_from_rfc3339(&text?).ok().map(Time::from)
}

/// The cockpit hands it to a browser, so it must be a web page and nothing that would run.
pub fn link(text: Option<String>) -> Option<String> {
    web_url(&text?).map(Into::into)
}
