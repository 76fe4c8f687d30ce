//! Keeps the git folders and every checkout's records under watch, as they come and go.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::engine::Engine;
use super::watches::Watches;
use crate::repo::Worktree;
use crate::store::shared_dir;
use crate::sync::locked;

const POLL: Duration = Duration::from_secs(2);
/// The age of the last fetch is part of an answer, and is given in hours.
const AGEING: Duration = Duration::from_secs(20 * 60);

/// From a checkout's root down, so that a watch is in place before what it would announce is looked for.
const RECORDS: [&str; 5] = [
    "",
    ".ai",
    ".ai/local",
    ".ai/local/state",
    ".ai/local/state/donedeck",
];
const OWN_RECORDS: [&str; 4] = [
    ".ai/repo",
    ".ai/local/state/donedeck/census",
    ".ai/local/state/handovers",
    ".ai/local/state/integration",
];

pub fn run(engine: &Arc<Engine>) {
    let watches = Watches::new(engine);
    cover(engine, &watches);
    engine.refs_changed();
    loop {
        let polling = || engine.polling.load(Ordering::Relaxed);
        match engine
            .layout
            .next_within(if polling() { POLL } else { AGEING })
        {
            None => return,
            // Whatever was written into a folder before its watch began is read now.
            Some(true) if cover(engine, &watches) => engine.refs_changed(),
            Some(true) => {}
            Some(false) if polling() => engine.read_everything(),
            Some(false) => engine.refs.poke(),
        }
    }
}

/// Says whether anything is new.
fn cover(engine: &Engine, watches: &Watches) -> bool {
    let common = &engine.common;
    let mut new = cover_each(watches, common, &["", "info", "worktrees", "refs"]);
    for top in [common.join("refs/heads"), common.join("refs/remotes")] {
        new |= cover_below(watches, &top, usize::MAX);
    }
    new |= watches.cover(&shared_dir(common));
    new |= cover_below(watches, &shared_dir(common).join("checkouts"), 1);
    new |= cover_below(watches, &common.join("worktrees"), 1);
    new |= cover_each(watches, &engine.root, &RECORDS)
        | cover_each(watches, &engine.root, &OWN_RECORDS);

    // The lanes that need these say so if they cannot be read.
    let Ok((trees, repo)) = engine.repo().and_then(|repo| Ok((repo.worktrees()?, repo))) else {
        return new;
    };
    let settings = repo.outside_settings();
    let other_settings =
        std::mem::replace(&mut *locked(&engine.settings), settings.clone()) != settings;
    settings
        .iter()
        .filter_map(|file| file.parent())
        .for_each(|folder| _ = watches.cover(folder));

    let before = std::mem::replace(&mut *locked(&engine.trees), trees.clone());
    for tree in &trees {
        let fresh = cover_each(watches, &tree.git_dir, &["logs", "reftable"])
            | cover_each(watches, &tree.path, &RECORDS);
        if fresh && !before.is_empty() {
            engine.visit_later([tree.path.clone()]);
        }
        new |= fresh;
    }
    let nested = |trees: &[Worktree]| -> Vec<PathBuf> {
        trees
            .iter()
            .map(|tree| tree.path.clone())
            .filter(|path| path.starts_with(&engine.root))
            .collect()
    };
    if other_settings || nested(&before) != nested(&trees) {
        engine.rescan();
    }
    new | cover_each(watches, common, &["logs", "reftable"]) | (before != trees)
}

fn cover_each(watches: &Watches, top: &Path, folders: &[&str]) -> bool {
    folders
        .iter()
        .fold(false, |new, folder| watches.cover(&top.join(folder)) | new)
}

fn cover_below(watches: &Watches, top: &Path, depth: usize) -> bool {
    let new = watches.cover(top);
    let Some(depth) = depth.checked_sub(1) else {
        return new;
    };
    let folders = fs::read_dir(top)
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| entry.file_type().is_ok_and(|it| it.is_dir()));
    folders.fold(new, |new, folder| {
        cover_below(watches, &folder.path(), depth) | new
    })
}
