//! The bare command: the cockpit, or one reading of it as text, JSON or a line.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use super::args::View;
use super::exit::Exit;
use super::out::Out;
use super::tally::Tally;
use super::{panes, prs};
use crate::engine::{self, Agents, Others, Query};
use crate::error::{Doing, Result};
use crate::judge::Selection;
use crate::model::{CheckId, Workspace};
use crate::ops::{self, Checkout};
use crate::tui;

pub fn show(dirs: &[PathBuf], view: View, since: Option<String>, out: &mut Out) -> Result<Exit> {
    if view.refresh {
        observe_forges(dirs, out)?;
    }
    let is_headless = view.once || view.json || view.line || view.only.is_some();
    if !is_headless && io::stdout().is_terminal() {
        let options = tui::Options {
            theme: view.theme,
            ascii: view.ascii,
            since,
        };
        tui::run(dirs, options)?;
        return Ok(Exit::Success);
    }

    let query = query(&view, since);
    let workspace = engine::look(dirs, &query)?;
    let tally = Tally::of(&workspace, &query);
    if view.line {
        out.line(&tally);
    } else if !view.json {
        panes::print(&workspace, &query, out);
    } else if let ([repo], false) = (&workspace.repos[..], engine::stands_for_several(dirs)) {
        out.json(&ops::document(repo, &query))?;
    } else {
        print_documents(&workspace, &query, out)?;
    }
    out.warn(warnings(&workspace));
    Ok(tally.exit())
}

fn query(view: &View, since: Option<String>) -> Query {
    let is_whole = view.only.is_none();
    let checks = match &view.only {
        Some(ids) => Selection::Only(ids.iter().map(|id| CheckId::from(&**id)).collect()),
        None => Selection::Usual,
    };
    let others = if view.all {
        Others::Judge
    } else if is_whole || view.line {
        Others::Inbox
    } else {
        Others::Skip
    };
    let agents = if is_whole || view.line {
        Agents::WithTexts
    } else {
        Agents::Skip
    };
    Query {
        since,
        agents,
        checks,
        others,
        panes: is_whole && !view.line,
        ..Query::default()
    }
}

fn observe_forges(dirs: &[PathBuf], out: &mut Out) -> Result<()> {
    let nothing = Query {
        checks: Selection::Only(Vec::new()),
        ..Query::default()
    };
    for repo in engine::read(dirs, &nothing)?.repos {
        let failure = prs::observe(&Checkout::open(&repo.opened.id)?, out).err();
        out.warn(failure.map(|error| format!("the forge was not observed: {error}")));
    }
    Ok(())
}

/// One document a line.
fn print_documents(workspace: &Workspace, query: &Query, out: &mut Out) -> Result<()> {
    for repo in &workspace.repos {
        let document = serde_json::to_string(&ops::document(repo, query));
        out.json_text(&document.doing("write the JSON")?);
    }
    for broken in &workspace.broken {
        out.json_text(&ops::broken_document(broken).to_string());
    }
    Ok(())
}

pub fn warnings(workspace: &Workspace) -> Vec<String> {
    let mut warnings = Vec::new();
    for repo in &workspace.repos {
        warnings.extend(repo.opened.warnings.iter().chain(&repo.warnings).cloned());
    }
    warnings.extend(workspace.broken.iter().map(|it| it.error.message.clone()));
    warnings
}
