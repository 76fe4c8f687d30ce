//! From the folders that a person named to the repositories that are read.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::slots::RepoSlot;
use super::{CheckContext, Query};
use crate::error::Result;
use crate::model::BrokenRepo;
use crate::repo::Repo;

pub type Opened = std::result::Result<Repo, BrokenRepo>;
pub type Source = std::result::Result<Arc<RepoSlot>, BrokenRepo>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    OneReading,
    Watching,
}

/// Whether these folders may hold more than one repository, so that output has to suit several.
pub fn stands_for_several(dirs: &[PathBuf]) -> bool {
    dirs.len() > 1 || dirs.iter().any(|dir| !inner_repositories(dir).is_empty())
}

/// Opens each repository once.
pub fn repositories(dirs: &[PathBuf]) -> Vec<Opened> {
    let mut folders = Vec::new();
    for dir in dirs {
        match inner_repositories(dir) {
            inner if inner.is_empty() => folders.push(dir.clone()),
            inner => folders.extend(inner),
        }
    }
    let mut all = Vec::<Opened>::new();
    for folder in &folders {
        let opened = one(folder);
        let is_same = |other: &Repo| {
            opened
                .as_ref()
                .is_ok_and(|it| it.common() == other.common())
        };
        if !all.iter().flatten().any(is_same) {
            all.push(opened);
        }
    }
    all
}

/// A repository that is broken is an error only if no other can be shown.
pub fn sources(opened: Vec<Opened>, query: &Query, purpose: Purpose) -> Result<Vec<Source>> {
    let alone = opened.len() == 1;
    let source = |opened: Opened| source(&opened?, query, purpose, alone);
    let sources: Vec<_> = opened.into_iter().map(source).collect();
    match sources.first() {
        Some(Err(broken)) if sources.iter().all(Source::is_err) => Err(broken.error.clone()),
        _ => Ok(sources),
    }
}

pub fn again(broken: &BrokenRepo, query: &Query) -> Source {
    source(&one(&broken.id)?, query, Purpose::Watching, false)
}

/// The first reading starts from a context that the caller has taken.
pub fn seeded(context: &Arc<CheckContext>) -> Source {
    Ok(Arc::new(RepoSlot::seeded(context)))
}

fn one(folder: &Path) -> Opened {
    Repo::discover(folder).map_err(|error| {
        let path = std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned());
        let id = path.canonicalize().unwrap_or(path).as_path().into();
        BrokenRepo { id, error }
    })
}

fn source(repo: &Repo, query: &Query, purpose: Purpose, alone: bool) -> Source {
    let broken = |error| BrokenRepo {
        id: repo.root().into(),
        error,
    };
    if purpose == Purpose::Watching {
        if query.since.is_some() {
            let context = CheckContext::of(repo, query);
            context.check_since().map_err(broken)?;
        }
        return Ok(Arc::new(RepoSlot::new(repo)));
    }
    let context = Arc::new(CheckContext::of(repo, query));
    // Among several, bad rules stand as a gate that is `unknown`, and hide nobody's questions.
    if alone {
        context.check_rules().map_err(broken)?;
    }
    context.check_query().map_err(broken)?;
    seeded(&context)
}

/// Nothing for a folder that is in a repository itself. Main working trees come first, so that a
/// repository is opened there and not in a worktree that lies beside it.
fn inner_repositories(dir: &Path) -> Vec<PathBuf> {
    let has_git = |folder: &Path| folder.join(".git").symlink_metadata().is_ok();
    let Ok(dir) = dir.canonicalize() else {
        return Vec::new();
    };
    if dir.ancestors().any(has_git) {
        return Vec::new();
    }
    let entries = fs::read_dir(&dir).into_iter().flatten().flatten();
    let mut folders: Vec<_> = entries.map(|entry| entry.path()).collect();
    folders.retain(|folder| has_git(folder));
    folders.sort_by_cached_key(|folder| (!folder.join(".git").is_dir(), folder.clone()));
    folders
}
