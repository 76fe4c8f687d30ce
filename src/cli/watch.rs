//! `watch`: the status line or the JSON documents, at first and whenever they change.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use std::{io, thread};

use rustix::event::{PollFd, PollFlags, poll};

use super::args::Watch;
use super::exit::Exit;
use super::once::warnings;
use super::out::Out;
use super::tally::Tally;
use crate::engine::{Agents, Engine, Query};
use crate::error::{Doing, Result};
use crate::model::{CheckoutId, Workspace};
use crate::ops;
use crate::watch::{Delivery, Mailbox};

pub fn run(dirs: &[PathBuf], since: Option<String>, args: &Watch, out: &mut Out) -> Result<Exit> {
    // It holds one workspace, so a slow reader gets the newest and no queue.
    let newest = Arc::<Mailbox<Workspace>>::default();
    let (to_fill, to_close) = (Arc::clone(&newest), Arc::clone(&newest));
    let everything = Query::everything(since.clone());
    let _engine = Engine::live(dirs, everything.clone(), move |it| to_fill.post(it))?;
    let sentry = move || reader_leaves().then(|| to_close.close());
    let thread = thread::Builder::new().name("stdout".to_owned());
    thread.spawn(sentry).doing("start a thread")?;

    let mut printer = Printer {
        query: if args.all {
            everything
        } else {
            Query {
                agents: Agents::WithTexts,
                ..Query::panes(since)
            }
        },
        line: String::new(),
        documents: HashMap::new(),
        warnings: Vec::new(),
    };
    while !out.is_closed()
        && let Delivery::Message(workspace) = newest.wait(Duration::MAX)
    {
        if args.json {
            printer.print_documents(&workspace, out)?;
        } else {
            printer.print_line(&workspace, out);
        }
        out.flush();
        printer.warn(&workspace, out);
    }
    Ok(Exit::Success)
}

/// Remembers what it has printed, and prints only what differs.
struct Printer {
    query: Query,
    line: String,
    /// The last one of each repository, without its time.
    documents: HashMap<CheckoutId, String>,
    warnings: Vec<String>,
}

impl Printer {
    fn print_line(&mut self, workspace: &Workspace, out: &mut Out) {
        let line = Tally::of(workspace, &self.query).to_string();
        if line != self.line && workspace.repos.iter().all(|repo| repo.is_read()) {
            out.line(&line);
            self.line = line;
        }
    }

    fn print_documents(&mut self, workspace: &Workspace, out: &mut Out) -> Result<()> {
        let json = |document| serde_json::to_string(&document).doing("write the JSON");
        for repo in workspace.repos.iter().filter(|repo| repo.is_read()) {
            let undated = json(ops::document(repo, &self.query).undated())?;
            if self.is_news(&repo.opened.id, undated) {
                out.json_text(&json(ops::document(repo, &self.query))?);
            }
        }
        for broken in &workspace.broken {
            if self.is_news(&broken.id, broken.error.to_string()) {
                out.json_text(&ops::broken_document(broken).to_string());
            }
        }
        Ok(())
    }

    fn is_news(&mut self, repo: &CheckoutId, content: String) -> bool {
        let is_news = self.documents.get(repo) != Some(&content);
        self.documents.insert(repo.clone(), content);
        is_news
    }

    fn warn(&mut self, workspace: &Workspace, out: &mut Out) {
        let warnings = warnings(workspace);
        out.warn(warnings.iter().filter(|it| !self.warnings.contains(it)));
        self.warnings = warnings;
    }
}

/// Sleeps until nobody reads stdout any more, which a write would show only at the next change.
/// False if it cannot be told.
fn reader_leaves() -> bool {
    let stdout = io::stdout();
    let mut polled = [PollFd::new(&stdout, PollFlags::HUP)];
    let waited = rustix::io::retry_on_intr(|| poll(&mut polled, None));
    waited.is_ok()
        && polled[0]
            .revents()
            .intersects(PollFlags::HUP | PollFlags::ERR)
}
