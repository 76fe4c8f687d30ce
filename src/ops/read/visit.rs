//! Reading another checkout's files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use chrono::Utc;

use super::{CheckContext, Parts, Shared, TrunkRelations};
use crate::model::{Time, Visit, id};
use crate::ops::{Checkout, Query};
use crate::repo::Repo;

/// Only whether it is dirty, which ends at the first change.
pub fn glance(path: &Path) -> Visit {
    Visit {
        at: Utc::now(),
        dirty: Repo::at(path).and_then(|repo| repo.is_dirty()),
        done: None,
        active_at: None,
    }
}

/// Its done questions, measured from its own start.
pub fn judge(
    path: &Path,
    only: Option<Vec<String>>,
    shared: &Arc<Shared>,
    relations: &TrunkRelations,
) -> Visit {
    let at = Utc::now();
    let checkout = match Repo::at(path) {
        Ok(repo) => Checkout::from(repo),
        Err(why) => {
            return Visit {
                at,
                dirty: Err(why.clone()),
                done: Some(Err(why)),
                active_at: None,
            };
        }
    };
    let context = CheckContext::new(
        checkout.clone(),
        Query {
            only,
            ..Query::default()
        },
        Arc::clone(shared),
    );
    let snapshot = Parts::take(&Arc::new(context), relations, &[]).snapshot();

    let changed = snapshot
        .done
        .iter()
        .filter(|done| done.id == id::COMMITTED)
        .flat_map(|done| &done.items);
    let records = [
        checkout.repo.git_dir().join("logs/HEAD"),
        checkout.repo.git_dir().join("index"),
        checkout.store.ledger_path(),
    ];
    let written = |path: PathBuf| Some(Time::from(path.symlink_metadata().ok()?.modified().ok()?));
    let active_at = changed
        .map(|file| path.join(file))
        .chain(records)
        .filter_map(written)
        .max();
    let dirty = snapshot.dirty.unwrap_or_else(|| checkout.repo.is_dirty());
    Visit {
        at,
        dirty,
        done: Some(Ok(snapshot.done)),
        active_at,
    }
}
