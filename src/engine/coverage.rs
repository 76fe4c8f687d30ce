//! What is under watch. Each job asks for the folders that it is about to read, so that nothing is
//! missed in between.
//!
//! Where the system runs out of watches, records and git folders keep theirs, then the files of the
//! most recently active checkouts. The other checkouts are polled.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};
use std::time::Instant;

use super::read::{Place, SharedFacts, last_git_activity};
use super::slots::{CheckoutSlot, RepoSlot};
use crate::model::{CheckoutId, Time};
use crate::repo::Watch;
use crate::store::visit_shared_folders;
use crate::sync::locked;
use crate::text::count;
use crate::watch::{Change, Mailbox, OutOfWatches, Purpose, Strategy, Watcher};

pub struct Coverage {
    watcher: Watcher,
    shares: Mutex<HashMap<CheckoutId, Share>>,
    /// Held while watches are asked for, so that none is refused while room is being made.
    asking: Mutex<()>,
    /// Wakes the clock when polling has to begin.
    pub alarm: Mailbox<()>,
}

/// One checkout's claim to watches on its files.
#[derive(Default)]
struct Share {
    active_at: Option<Time>,
    mode: Mode,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Mode {
    /// Its files have not been read yet.
    #[default]
    Unused,
    Watched,
    /// It did not fit, and tries again once it has been active.
    Polled,
    /// It gave way to another or has been active since, so the next poll tries again.
    Hopeful,
}

impl Coverage {
    pub fn new(tell: impl Fn(Change) + Send + 'static) -> Self {
        Self {
            watcher: Watcher::new(Strategy::chosen(), tell),
            shares: Mutex::default(),
            asking: Mutex::default(),
            alarm: Mailbox::default(),
        }
    }

    pub fn close(&self) {
        self.alarm.close();
        self.watcher.close();
    }

    /// Watches the git folder and the shared records. Says whether any watch is new.
    pub fn cover_repository(&self, repo: &RepoSlot) -> bool {
        let common = &*repo.common;
        self.cover_tree(&repo.opened.id);
        self.cover_tree(common);
        self.watcher.ignore(common, &Purpose::Records);

        let mut is_new = false;
        for folder in ["", "info", "logs", "reftable", "refs"] {
            is_new |= self.cover(&common.join(folder));
        }
        is_new |= self.cover_below(&common.join("refs/heads"), usize::MAX);
        is_new |= self.cover_below(&common.join("refs/remotes"), usize::MAX);
        is_new |= self.cover_below(&common.join("worktrees"), 1);
        // Dropping a stash other than the newest changes only its log.
        is_new |= self.cover(&common.join("logs/refs"));
        // A reflog that expires changes the age of its branch.
        is_new |= self.cover_below(&common.join("logs/refs/heads"), usize::MAX);
        visit_shared_folders(common, |folder| is_new |= self.cover(folder));
        is_new
    }

    /// Watches the person's git config and ignore files. Says whether they are others than before.
    pub fn cover_settings(&self, repo: &RepoSlot, facts: &SharedFacts) -> bool {
        let Ok(git) = facts.repo() else { return false };
        let settings = git.outside_settings();
        for folder in settings.iter().filter_map(|file| file.parent()) {
            self.cover(folder);
        }
        let mut known = locked(&repo.settings);
        let differs = !known.is_empty() && *known != settings;
        *known = settings;
        differs
    }

    /// Watches a checkout's records and its own git files. Says whether any watch is new.
    pub fn cover_records(&self, checkout: &CheckoutSlot) -> bool {
        let mut is_new = false;
        if let Place::Registered(worktree) = checkout.place() {
            for folder in ["", "logs", "reftable"] {
                is_new |= self.cover(&worktree.git_dir.join(folder));
            }
            self.note_activity(&checkout.id, last_git_activity(&worktree.git_dir));
            // Only the folder around it can tell when it comes back.
            if worktree.missing {
                is_new |= checkout.id.parent().is_some_and(|it| self.cover(it));
            }
        }
        self.cover_tree(&checkout.id);
        for folder in checkout.store.record_folders() {
            is_new |= self.cover(&folder);
        }
        is_new
    }

    /// What a pass over a checkout's files asks for its watches.
    pub fn watch_for(self: &Arc<Self>, checkout: &Arc<CheckoutSlot>) -> Arc<dyn Watch> {
        let mut shares = locked(&self.shares);
        let share = shares.entry(checkout.id.clone()).or_default();
        if share.mode == Mode::Unused {
            share.mode = Mode::Watched;
        }
        Arc::new(FileWatch {
            coverage: Arc::clone(self),
            id: checkout.id.clone(),
            checkout: Arc::downgrade(checkout),
        })
    }

    pub fn forget(&self, checkout: &CheckoutId) {
        locked(&self.shares).remove(checkout);
        self.watcher.release(&Purpose::Files(checkout.clone()));
    }

    pub fn note_activity(&self, checkout: &CheckoutId, active_at: Option<Time>) {
        let mut shares = locked(&self.shares);
        let share = shares.entry(checkout.clone()).or_default();
        if active_at > share.active_at {
            share.active_at = active_at;
            if share.mode == Mode::Polled {
                share.mode = Mode::Hopeful;
            }
        }
    }

    /// The checkout's next whole pass asks for watches again, if it may get them now.
    pub fn try_again_if_due(&self, checkout: &CheckoutId) {
        if let Some(share) = locked(&self.shares).get_mut(checkout)
            && share.mode == Mode::Hopeful
        {
            share.mode = Mode::Unused;
        }
    }

    /// Whether nothing at all is watched.
    pub fn is_blind(&self) -> bool {
        self.watcher.failure().is_some()
    }

    pub fn is_polled(&self, checkout: &CheckoutId) -> bool {
        locked(&self.shares)
            .get(checkout)
            .is_some_and(Share::is_polled)
    }

    pub fn watches_files(&self, checkout: &CheckoutId) -> bool {
        let shares = locked(&self.shares);
        shares
            .get(checkout)
            .is_some_and(|it| it.mode == Mode::Watched)
    }

    /// Waits until the job for every change made so far has been posted. It writes into `folder`.
    pub fn has_told_all(&self, folder: &Path, deadline: Instant) -> bool {
        self.cover(folder);
        !self.is_blind() && self.watcher.has_told_all(folder, deadline)
    }

    pub fn polls_anything(&self) -> bool {
        self.is_blind() || locked(&self.shares).values().any(Share::is_polled)
    }

    pub fn warning(&self, checkouts: &[Arc<CheckoutSlot>]) -> Option<String> {
        if let Some(cause) = self.watcher.failure() {
            return Some(format!("polling for changes, as watching failed: {cause}"));
        }
        let polled = checkouts.iter().filter(|it| self.is_polled(&it.id)).count();
        (polled > 0).then(|| format!("polling {}, as {OutOfWatches}", count(polled, "checkout")))
    }

    fn cover_tree(&self, root: &Path) {
        self.watcher.cover_tree(root);
        self.raise_alarm_if_blind();
    }

    pub fn cover(&self, folder: &Path) -> bool {
        let _asking = locked(&self.asking);
        loop {
            match self.watcher.cover(folder, &Purpose::Records) {
                Ok(is_new) => {
                    self.raise_alarm_if_blind();
                    return is_new;
                }
                Err(OutOfWatches) if self.make_room(None) => {}
                Err(refusal) => self.watcher.give_up(&refusal.to_string()),
            }
        }
    }

    fn cover_below(&self, top: &Path, depth: usize) -> bool {
        let mut is_new = self.cover(top);
        if depth > 0 {
            for entry in fs::read_dir(top).into_iter().flatten().flatten() {
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    is_new |= self.cover_below(&entry.path(), depth - 1);
                }
            }
        }
        is_new
    }

    fn cover_files(&self, checkout: &CheckoutId, folder: &Path) {
        let _asking = locked(&self.asking);
        let purpose = Purpose::Files(checkout.clone());
        while !self.is_polled(checkout) && self.watcher.cover(folder, &purpose).is_err() {
            if !self.make_room(Some(checkout)) {
                self.start_polling(checkout, Mode::Polled);
            }
        }
        self.raise_alarm_if_blind();
    }

    /// Takes the watches of the least recently active checkout, unless that is the one that asks.
    fn make_room(&self, asking: Option<&CheckoutId>) -> bool {
        let least_active = {
            let shares = locked(&self.shares);
            let watched = shares.iter().filter(|(_, it)| it.mode == Mode::Watched);
            let least = watched.min_by_key(|(id, share)| (share.active_at, *id));
            least.map(|(id, _)| id.clone())
        };
        let Some(victim) = least_active.filter(|id| Some(id) != asking) else {
            return false;
        };
        self.start_polling(&victim, Mode::Hopeful);
        true
    }

    fn start_polling(&self, checkout: &CheckoutId, mode: Mode) {
        tracing::debug!(?checkout, "out of watches");
        locked(&self.shares)
            .entry(checkout.clone())
            .or_default()
            .mode = mode;
        self.watcher.release(&Purpose::Files(checkout.clone()));
        self.alarm.post(());
    }

    fn raise_alarm_if_blind(&self) {
        if self.is_blind() {
            self.alarm.post(());
        }
    }
}

impl Share {
    fn is_polled(&self) -> bool {
        matches!(self.mode, Mode::Polled | Mode::Hopeful)
    }
}

struct FileWatch {
    coverage: Arc<Coverage>,
    id: CheckoutId,
    checkout: Weak<CheckoutSlot>,
}

impl Watch for FileWatch {
    fn enter(&self, folder: &Path) {
        let inside = folder.strip_prefix(&*self.id);
        let is_working_folder = inside.is_ok_and(|path| !path.iter().any(|name| name == ".git"));
        if !is_working_folder && let Some(checkout) = self.checkout.upgrade() {
            locked(&checkout.nested_git_folders).insert(folder.to_owned());
        }
        self.coverage.cover_files(&self.id, folder);
    }

    fn prepare(&self, folders: Vec<PathBuf>) {
        if folders.len() > 1 {
            let _asking = locked(&self.coverage.asking);
            if !self.coverage.is_polled(&self.id) {
                let purpose = Purpose::Files(self.id.clone());
                self.coverage.watcher.cover_in_one_go(folders, &purpose);
            }
        }
    }

    fn ignored(&self, folder: &Path) {
        let purpose = Purpose::Files(self.id.clone());
        self.coverage.watcher.ignore(folder, &purpose);
    }
}
