//! Reading another checkout's files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use chrono::Utc;

use super::{Basis, Parts, Shared, Standings};
use crate::model::{Time, Visit, id};
use crate::ops::{Deck, Query};
use crate::repo::Repo;

/// Only whether it is dirty, which ends at the first change.
pub fn glance(path: &Path) -> Visit {
    Visit { at: Utc::now(), dirty: Repo::at(path).and_then(|repo| repo.is_dirty()), done: None, active_at: None }
}

/// Its done questions, measured from its own start.
pub fn judge(path: &Path, only: Option<Vec<String>>, shared: &Arc<Shared>, standings: &Standings) -> Visit {
    let at = Utc::now();
    let deck = match Repo::at(path) {
        Ok(repo) => Deck::from(repo),
        Err(why) => return Visit { at, dirty: Err(why.clone()), done: Some(Err(why)), active_at: None },
    };
    let basis = Basis::new(deck.clone(), Query { only, ..Query::default() }, Arc::clone(shared));
    let snapshot = Parts::take(&Arc::new(basis), standings, &[]).snapshot();

    let changed = snapshot.done.iter().filter(|done| done.id == id::COMMITTED).flat_map(|done| &done.items);
    let records = [deck.repo.git_dir().join("logs/HEAD"), deck.repo.git_dir().join("index"), deck.store.ledger_path()];
    let written = |path: PathBuf| Some(Time::from(path.symlink_metadata().ok()?.modified().ok()?));
    let active_at = changed.map(|file| path.join(file)).chain(records).filter_map(written).max();
    let dirty = snapshot.dirty.unwrap_or_else(|| deck.repo.is_dirty());
    Visit { at, dirty, done: Some(Ok(snapshot.done)), active_at }
}
