//! The four panes as plain text, one below the other. Nothing is cut short.

mod backlog;
mod branches;
mod done;
mod questions;

use std::fmt::Display;
use std::path::Path;

use super::out::{BOLD, DIM, Out, Span, colour, plain, styled};
use crate::engine::{Others, Query};
use crate::model::{
    CheckId, CheckoutState, RepoState, StartedFrom, State, Status, TaskState, Time, Unread,
    Workspace,
};
use crate::text;

/// One repository at one moment.
struct Page<'a> {
    repo: &'a RepoState,
    now: Time,
    /// Whether the other checkouts were judged too.
    all: bool,
}

pub fn print(workspace: &Workspace, query: &Query, out: &mut Out) {
    for (number, repo) in workspace.repos.iter().enumerate() {
        if number > 0 {
            out.line("");
        }
        let page = Page {
            repo,
            now: workspace.taken_at,
            all: query.others == Others::Judge,
        };
        header(&page, out);
        questions::print(&page, out);
        done::print(&page, query, out);
        branches::print(&page, out);
        backlog::print(&page, out);
    }
    for broken in &workspace.broken {
        out.line("");
        let name = styled(BOLD, broken.id.folder_name());
        let why = plain(format_args!(" · {}", broken.error));
        out.spans(&[name, plain(" · "), state(State::Unknown), why]);
    }
}

/// Which start the readings have.
pub fn measured_from(checkout: &CheckoutState) -> String {
    let Some(Some(start)) = checkout.start.ready() else {
        return "no start to measure from: donedeck start TITLE sets one".into();
    };
    let from = match start.from {
        StartedFrom::Since => "--since",
        StartedFrom::Task => "the start of the task",
        StartedFrom::Branch => "the start of the branch",
    };
    let commit = match &start.head {
        Ok(Some(commit)) => text::short(commit),
        Ok(None) => "no commit",
        Err(_) => "an unknown commit",
    };
    let time = start
        .at
        .clone()
        .map_or("an unknown time".into(), text::stamp);
    format!("measured from {from}: {commit}, {time}")
}

fn header(page: &Page, out: &mut Out) {
    let opened = &page.repo.opened;
    let task = match opened.latest_task() {
        Some(task) if task.state == TaskState::Active => {
            format!(
                "{} · {}",
                task.title,
                page.age(task.started_at.clone().ok())
            )
        }
        Some(task) => format!("{} · {}", task.title, task.state.name()),
        None if opened.task.is_ok() => "no task".into(),
        None => "task unknown".into(),
    };
    let branch = match opened.branch() {
        Some(branch) => branch,
        None if opened.head.is_ok() => "detached",
        None => "branch unknown",
    };
    let name = styled(BOLD, opened.id.folder_name());
    out.spans(&[name, plain(format_args!(" · {branch} · {task}"))]);
    if let Some(summary) = &opened.summary {
        out.spans(&[
            state(summary.state),
            plain(format_args!(" · {}", summary.reason)),
        ]);
    }
    out.spans(&[styled(DIM, measured_from(opened))]);
    if !opened.blocking.is_empty() {
        let gates: Vec<_> = opened.blocking.iter().map(CheckId::as_str).collect();
        let blocked = format!("finish is blocked by: {}", gates.join(", "));
        out.spans(&[styled(colour(Status::Fail), blocked)]);
    }
}

impl Page<'_> {
    fn age(&self, time: Option<Time>) -> String {
        time.map_or_else(|| "?".into(), |time| text::span(self.now - time))
    }

    /// A checkout's path as it would be typed from the opened one.
    fn place(&self, path: &Path) -> String {
        let here = &*self.repo.opened.id;
        if path == here {
            return "here".into();
        }
        let beside = here.parent().and_then(|it| path.strip_prefix(it).ok());
        match (path.strip_prefix(here), beside) {
            (Ok(inside), _) => inside.display().to_string(),
            (_, Some(beside)) => Path::new("..").join(beside).display().to_string(),
            _ => path.display().to_string(),
        }
    }
}

fn title(name: &str, summary: impl Display, out: &mut Out) {
    out.line("");
    let summary = plain(format_args!(" · {summary}"));
    out.spans(&[styled(BOLD.underline(), name), summary]);
}

fn unread_pane(name: &str, unread: &Unread, out: &mut Out) {
    title(name, Status::Unknown, out);
    aside(unread, out);
}

fn aside(text: impl Display, out: &mut Out) {
    out.table(&[vec![styled(DIM, text)]]);
}

fn status(status: Status) -> Span {
    styled(colour(status), status)
}

fn state(state: State) -> Span {
    let style = match state {
        State::Missing | State::Stuck | State::Failing | State::Conflicts => colour(Status::Fail),
        State::Waiting | State::Review | State::Unfinished => colour(Status::Queued),
        State::Unknown => colour(Status::Unknown),
        State::Landed | State::Ready => colour(Status::Pass),
        State::Working => BOLD,
        State::Trunk | State::Empty => DIM,
    };
    styled(style, state)
}

fn new_mark(is_new: bool) -> Span {
    styled(colour(Status::Queued), if is_new { "+" } else { "" })
}
