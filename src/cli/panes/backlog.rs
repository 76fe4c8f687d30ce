//! The forge's open pull requests.

use std::cmp::Reverse;

use super::{Page, aside, new_mark, title, unread_pane};
use crate::cli::out::{BOLD, DIM, Out, Span, colour, plain, styled};
use crate::model::{Backlog, CiStatus, Load, Observation, Pull, Review, Status};

/// How many of the pull requests from before the start are listed.
const OLDER_PULLS: usize = 5;

pub fn print(page: &Page, out: &mut Out) {
    match &page.repo.backlog {
        Load::Ready(Backlog::Observed(observed)) => list(page, observed, out),
        Load::Ready(Backlog::Off) => title("Backlog", "off, as donedeck.forge is none", out),
        Load::Ready(Backlog::NoForge) => title("Backlog", "no forge", out),
        Load::Ready(Backlog::NotObserved) => {
            title("Backlog", "not observed", out);
            aside("To see the open pull requests: donedeck prs refresh", out);
        }
        Load::Failed(why) => unread_pane("Backlog", why, out),
        Load::NotAsked | Load::Pending => {}
    }
}

fn list(page: &Page, observed: &Observation, out: &mut Out) {
    let repo = page.repo;
    let new = repo.new_pulls.as_ref().map(|new| new.len());
    let summary = format!(
        "{}{} open{} · seen {} ago",
        observed.pulls.len(),
        if observed.complete { "" } else { " or more" },
        new.map(|new| format!(", {new} new")).unwrap_or_default(),
        page.age(Some(observed.observed_at)),
    );
    title("Backlog", summary, out);

    let mut pulls: Vec<_> = observed.pulls.iter().collect();
    pulls.sort_by_cached_key(|pull| Reverse((repo.is_new_pull(pull), pull.number)));
    let (listed, rest) = pulls.split_at(pulls.len().min(new.unwrap_or(0) + OLDER_PULLS));
    let rows: Vec<_> = listed.iter().map(|pull| row(page, pull)).collect();
    out.table(&rows);
    if !rest.is_empty() {
        aside(format_args!("and {} older", rest.len()), out);
    }
}

fn row(page: &Page, pull: &Pull) -> Vec<Span> {
    let ci = match pull.checks {
        Some(CiStatus::Passed) => styled(colour(Status::Pass), "passed"),
        Some(CiStatus::Failed) => styled(colour(Status::Fail), "failed"),
        Some(CiStatus::Running) => styled(colour(Status::Queued), "running"),
        None => plain(""),
    };
    let review = match pull.review {
        _ if pull.draft => "draft",
        Some(Review::Approved) => "approved",
        Some(Review::ChangesRequested) => "changes requested",
        Some(Review::Awaited) => "awaits review",
        None => "",
    };
    vec![
        new_mark(page.repo.is_new_pull(pull)),
        styled(BOLD, format_args!("#{}", pull.number)),
        styled(DIM, page.age(pull.created_at)),
        styled(DIM, pull.author.as_deref().unwrap_or_default()),
        ci,
        plain(review),
        plain(&pull.title),
    ]
}
