//! Tells of changes in folders. This is the only module that imports notify.

mod book;
mod cookies;
mod file_systems;
mod mailbox;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Instant;
use std::{env, io};

use notify::event::ModifyKind;
use notify::{
    Config, ErrorKind, Event, EventKind, EventKindMask, PathOp, RecommendedWatcher, RecursiveMode,
    Watcher as _,
};
use rustix::process::{Resource, getrlimit, setrlimit};

use self::book::Book;
use self::cookies::Cookies;
pub use self::file_systems::tells_of_every_writer;
pub use self::mailbox::{Delivery, Mailbox};
use crate::model::CheckoutId;
use crate::sync::locked;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// A watch on each folder that matters, so that build output costs neither watches nor events.
    Folders,
    /// One recursive watch on each checkout. macOS allows few watches, and restarts all for each.
    Recursive,
}

impl Strategy {
    /// The one that suits the system, unless `DONEDECK_WATCH` names the other.
    pub fn chosen() -> Self {
        match env::var("DONEDECK_WATCH").as_deref() {
            Ok("folders") => Self::Folders,
            Ok("recursive") => Self::Recursive,
            _ if cfg!(target_os = "macos") => Self::Recursive,
            _ => Self::Folders,
        }
    }
}

#[derive(Debug)]
pub enum Change<'a> {
    File(&'a Path),
    /// A folder came or went. The watches on it and below it have ended.
    Folder(&'a Path),
    /// Events were lost. Every watch has to be asked for again.
    Unknown,
}

/// What a folder is watched for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Records, git's own files or settings. These are few, and come first.
    Records,
    Files(CheckoutId),
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the system's limit of watches is reached")]
pub struct OutOfWatches;

pub struct Watcher {
    strategy: Strategy,
    /// `None` once it has failed or is closed.
    notify: Mutex<Option<RecommendedWatcher>>,
    /// notify's thread takes this lock, so it is never held across a call to notify.
    book: Arc<Mutex<Book>>,
    cookies: Arc<Cookies>,
}

impl Watcher {
    /// `tell` runs on a thread of the watcher's, and must not ask for a watch.
    pub fn new(strategy: Strategy, tell: impl Fn(Change) + Send + 'static) -> Self {
        if cfg!(target_os = "macos") {
            allow_more_watches();
        }
        let book = Arc::<Mutex<Book>>::default();
        let cookies = Arc::new(Cookies::new());
        let (its_book, its_cookies) = (Arc::clone(&book), Arc::clone(&cookies));
        // By default opening a file is an event too, and each reading would cause the next.
        // Closing it is the only sign of what was written through a memory map.
        let kinds = EventKindMask::CORE | EventKindMask::ACCESS_CLOSE;
        let handler = move |event| receive(event, &its_book, &its_cookies, &tell);
        let notify = RecommendedWatcher::new(handler, Config::default().with_event_kinds(kinds));
        if let Err(error) = &notify {
            locked(&book).failure = Some(error.to_string());
        }
        Self {
            strategy,
            notify: Mutex::new(notify.ok()),
            book,
            cookies,
        }
    }

    /// Why changes can go unnoticed, if they can. The caller then has to poll.
    pub fn failure(&self) -> Option<String> {
        locked(&self.book).failure.clone()
    }

    /// Waits until every change made so far has been told of. It makes a file in `folder`, which has
    /// to be watched.
    pub fn has_told_all(&self, folder: &Path, deadline: Instant) -> bool {
        self.cookies.go_round(folder, deadline).unwrap_or(false)
    }

    /// Ends every watch. They are rationed for each user, and half a set is of no use to us.
    pub fn give_up(&self, cause: &str) {
        locked(&self.book)
            .failure
            .get_or_insert_with(|| cause.to_owned());
        self.close();
    }

    pub fn close(&self) {
        let notify = locked(&self.notify).take();
        drop(notify);
    }

    /// Announces a checkout or a git folder, before the folders in it are asked for.
    pub fn cover_tree(&self, root: &Path) {
        if self.strategy == Strategy::Folders || !root.is_dir() {
            return;
        }
        let is_inside_another = {
            let mut book = locked(&self.book);
            let is_inside_another = book.is_in_a_tree(root);
            book.trees.insert(root.to_owned());
            is_inside_another
        };
        if !is_inside_another && self.watch(root, RecursiveMode::Recursive) != Ok(true) {
            locked(&self.book).trees.remove(root);
        }
    }

    /// Watches what is directly in a folder, if there is one. Says whether that watch is new.
    pub fn cover(&self, folder: &Path, purpose: &Purpose) -> Result<bool, OutOfWatches> {
        if locked(&self.book).add_purpose(folder, purpose) || !folder.is_dir() {
            return Ok(false);
        }
        // It is noted first, so that an event which ends the watch at once also takes the note back.
        let folder: PathBuf = folder.components().collect();
        let is_in_a_tree = locked(&self.book).add_folder(&folder, purpose);
        let watched = if is_in_a_tree {
            self.catch_up();
            Ok(true)
        } else {
            self.watch(&folder, RecursiveMode::NonRecursive)
        };
        if watched != Ok(true) {
            locked(&self.book).forget(&folder);
        }
        watched
    }

    /// Each request to notify is a round trip to its thread, so this asks for many folders at once.
    /// Those that it fails on are left for [`cover`](Self::cover), which deals with the cause.
    pub fn cover_in_one_go(&self, mut folders: Vec<PathBuf>, purpose: &Purpose) {
        if self.strategy == Strategy::Recursive {
            return;
        }
        folders.retain(|folder| {
            !locked(&self.book).has_folder(folder)
                && folder.symlink_metadata().is_ok_and(|it| it.is_dir())
        });
        if folders.is_empty() {
            return;
        }
        for folder in &folders {
            locked(&self.book).add_folder(folder, purpose);
        }
        let requests = folders.iter().map(PathOp::watch_non_recursive).collect();
        let outcome = locked(&self.notify)
            .as_mut()
            .map(|it| it.update_paths(requests));
        let watched = match outcome {
            Some(Ok(())) => folders.len(),
            Some(Err(error)) if error.origin.is_some() => folders.len() - 1 - error.remaining.len(),
            _ => 0,
        };
        for folder in &folders[watched..] {
            locked(&self.book).forget(folder);
        }
    }

    /// Stops telling of what is below a folder, apart from the folders that are asked for by name.
    pub fn ignore(&self, folder: &Path, purpose: &Purpose) {
        let needless = locked(&self.book).ignore(folder, purpose);
        self.unwatch(&needless);
    }

    /// Gives back the watches that served only this purpose.
    pub fn release(&self, purpose: &Purpose) {
        let needless = locked(&self.book).release_below(Path::new("/"), purpose);
        self.unwatch(&needless);
    }

    /// False if the folder has vanished or is closed to us. A reading will say so, and its parent's
    /// watch will tell when that changes.
    fn watch(&self, folder: &Path, mode: RecursiveMode) -> Result<bool, OutOfWatches> {
        let watched = locked(&self.notify)
            .as_mut()
            .map(|it| it.watch(folder, mode));
        match watched {
            None => Ok(false),
            Some(Ok(())) => Ok(true),
            Some(Err(error)) if is_about_the_folder(&error) => Ok(false),
            Some(Err(error)) if mode == RecursiveMode::NonRecursive && is_the_limit(&error) => {
                Err(OutOfWatches)
            }
            Some(Err(error)) => {
                self.give_up(&error.to_string());
                Ok(false)
            }
        }
    }

    fn unwatch(&self, folders: &[PathBuf]) {
        if let Some(notify) = &mut *locked(&self.notify) {
            for folder in folders {
                // A watch that is gone already is what we want.
                notify.unwatch(folder).ok();
            }
        }
    }

    /// On Linux a recursive watch takes in a new folder only after it has told of it. Any request
    /// to notify returns when that is done.
    fn catch_up(&self) {
        if let Some(notify) = &mut *locked(&self.notify) {
            notify.configure(Config::default()).ok();
        }
    }
}

fn receive(
    event: notify::Result<Event>,
    book: &Mutex<Book>,
    cookies: &Cookies,
    tell: &impl Fn(Change),
) {
    let event = match event {
        Ok(event) if !event.need_rescan() => event,
        lost => {
            let failure = lost.err().map(|error| error.to_string());
            tracing::debug!(failure, "events were lost");
            locked(book).start_over(failure);
            return tell(Change::Unknown);
        }
    };
    let came_or_went = matches!(
        event.kind,
        EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
    );
    for path in &event.paths {
        if cookies.hear(path) || locked(book).is_ignored(path) {
            continue;
        }
        let was_a_folder = came_or_went && locked(book).forget(path);
        if was_a_folder || (came_or_went && path.is_dir()) {
            tell(Change::Folder(path));
        } else {
            tell(Change::File(path));
        }
    }
}

fn is_the_limit(error: &notify::Error) -> bool {
    matches!(error.kind, ErrorKind::MaxFilesWatch)
}

fn is_about_the_folder(error: &notify::Error) -> bool {
    use io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};
    match &error.kind {
        ErrorKind::Io(cause) => matches!(cause.kind(), NotFound | NotADirectory | PermissionDenied),
        kind => matches!(kind, ErrorKind::PathNotFound),
    }
}

/// On macOS notify allows one watch for every twelve open files, which is 21 by default.
fn allow_more_watches() {
    const MOST_OPEN_FILES: u64 = 10_240;
    let mut limit = getrlimit(Resource::Nofile);
    let wanted = limit.maximum.unwrap_or(u64::MAX).min(MOST_OPEN_FILES);
    limit.current = limit.current.map(|current| current.max(wanted));
    // With the old limit, a repository of many worktrees is polled.
    setrlimit(Resource::Nofile, limit).ok();
}
