//! Watches on single folders. A recursive watch would also cover build output, and cost an event for each file of it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::{io, mem};

use notify::event::ModifyKind;
use notify::{
    Config, ErrorKind, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher,
};

use super::engine::Engine;
use super::route::route;
use crate::repo::Watch;
use crate::sync::locked;

pub struct Watches {
    engine: Arc<Engine>,
    /// `None` once it has failed.
    watcher: Mutex<Option<RecommendedWatcher>>,
    /// The folders whose watch is known to be alive. notify's thread takes this lock, so it is never held across a call
    /// to notify.
    alive: Arc<Mutex<BTreeSet<PathBuf>>>,
}

impl Watches {
    pub fn new(engine: &Arc<Engine>) -> Self {
        let alive = Arc::<Mutex<_>>::default();
        let (to_engine, to_alive) = (Arc::clone(engine), Arc::clone(&alive));
        // By default opening a file is an event too, and each reading would cause the next.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let watcher =
            RecommendedWatcher::new(move |event| receive(&to_engine, &to_alive, event), config);
        let watcher = watcher.inspect_err(|error| fall_back(engine, error)).ok();
        Self {
            engine: Arc::clone(engine),
            watcher: Mutex::new(watcher),
            alive,
        }
    }

    /// Watches a folder if there is one, and says whether that watch is new.
    pub fn cover(&self, folder: &Path) -> bool {
        if locked(&self.alive).contains(folder) || !folder.is_dir() {
            return false;
        }
        let mut slot = locked(&self.watcher);
        let Some(watcher) = &mut *slot else {
            return false;
        };
        // It is noted first, so that an event which ends the watch at once also takes the note back.
        let folder: PathBuf = folder.components().collect();
        locked(&self.alive).insert(folder.clone());
        let Err(error) = watcher.watch(&folder, RecursiveMode::NonRecursive) else {
            return true;
        };
        locked(&self.alive).remove(&folder);
        if !is_about_the_folder(&error) {
            // Watches are rationed for each user, and half a set is of no use to us.
            *slot = None;
            fall_back(&self.engine, &error);
        }
        false
    }
}

impl Watch for Watches {
    fn enter(&self, folder: &Path) {
        self.cover(folder);
    }

    fn ignored(&self, folder: &Path) {
        for folder in forget(&self.alive, folder) {
            // A watch that is gone already is what we want.
            locked(&self.watcher)
                .as_mut()
                .map(|watcher| watcher.unwatch(&folder));
        }
    }
}

/// It vanished or is closed to us. The reading will say so, and its parent's watch will tell when that changes.
pub fn is_about_the_folder(error: &notify::Error) -> bool {
    use io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};
    match &error.kind {
        ErrorKind::Io(cause) => matches!(cause.kind(), NotFound | NotADirectory | PermissionDenied),
        kind => matches!(kind, ErrorKind::PathNotFound),
    }
}

fn receive(engine: &Engine, alive: &Mutex<BTreeSet<PathBuf>>, event: notify::Result<Event>) {
    match event {
        Err(error) => fall_back(engine, &error),
        // Events were lost, among them perhaps those of folders that came and went.
        Ok(event) if event.need_rescan() => {
            drop(mem::take(&mut *locked(alive)));
            engine.read_everything();
            engine.visit_all();
        }
        Ok(event) => {
            let replaced = matches!(
                event.kind,
                EventKind::Create(_)
                    | EventKind::Remove(_)
                    | EventKind::Modify(ModifyKind::Name(_))
            );
            for path in &event.paths {
                let is_folder = replaced && (!forget(alive, path).is_empty() || path.is_dir());
                route(engine, path, is_folder);
            }
        }
    }
}

/// Takes a folder and all below it off the list, and gives them.
fn forget(alive: &Mutex<BTreeSet<PathBuf>>, top: &Path) -> Vec<PathBuf> {
    let mut alive = locked(alive);
    let below: Vec<_> = alive
        .range(top.to_owned()..)
        .take_while(|folder| folder.starts_with(top))
        .cloned()
        .collect();
    for folder in &below {
        alive.remove(folder);
    }
    below
}

fn fall_back(engine: &Engine, error: &notify::Error) {
    if !engine.polling.swap(true, Ordering::Relaxed) {
        let cause = match &error.kind {
            ErrorKind::MaxFilesWatch => "the system's limit of watches is reached".to_owned(),
            _ => error.to_string(),
        };
        engine.update(|parts| {
            parts.notice = Some(format!("polling for changes, as watching failed: {cause}"))
        });
        engine.layout.poke();
    }
}
