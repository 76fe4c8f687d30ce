//! Which jobs a change at a path can affect.

use std::path::Path;
use std::sync::Arc;

use super::core::{Core, Site};
use super::jobs::Task;
use super::queue::Urgency;
use super::read::Place;
use super::slots::{CheckoutSlot, Stale};
use crate::store::Record;
use crate::sync::locked;
use crate::watch::Change;

impl Core {
    pub fn route(&self, change: &Change) {
        tracing::debug!(?change);
        self.each_site(|site| match change {
            Change::Unknown => site.reread(),
            Change::File(path) => site.changed(path),
            Change::Folder(path) => {
                site.folder_came_or_went(path);
                site.changed(path);
            }
        });
        if let (Change::Unknown, Some(coverage)) = (change, &self.coverage) {
            coverage.alarm.post(());
        }
    }
}

impl Site<'_> {
    fn folder_came_or_went(&self, path: &Path) {
        if path.starts_with(&self.repo.common) || self.repo.common.starts_with(path) {
            self.post(Task::WatchGit, Urgency::Now);
        }
        // A folder that moves takes its reflogs along, with no word of any.
        if path.starts_with(self.repo.common.join("logs")) {
            self.all_changed(Stale::Refs);
        }
        // A folder that moves takes the worktrees inside it along, and ends their watches.
        let mut moved = self.repo.checkouts();
        moved.retain(|checkout| checkout.id.starts_with(path));
        if !moved.is_empty() {
            self.all_changed(Stale::Refs);
        }
        for checkout in moved {
            self.invalidate(&checkout, Stale::Everything, Urgency::Now);
        }
    }

    fn changed(&self, path: &Path) {
        if locked(&self.repo.settings).contains(path) {
            return self.all_changed(Stale::Everything);
        }
        let checkouts = self.repo.checkouts();
        if let Some(around) = checkouts.iter().find(|it| has_nested_git_file(it, path)) {
            // When a submodule's branch has moved, the lock on its HEAD is the last thing to go.
            self.invalidate(around, Stale::Everything, Urgency::Now);
            // A worktree of our own is a nested repository until git's list has it in that place.
            if !path.starts_with(self.repo.common.join("worktrees")) {
                return;
            }
        }
        if let Some(record) = Record::shared(&self.repo.common, path) {
            return self.shared_record_changed(&record, &checkouts);
        }
        if let Ok(inside) = path.strip_prefix(&self.repo.common) {
            return self.git_file_changed(path, inside, &checkouts);
        }
        // Comparing bytes is much quicker than comparing paths, and rules out most.
        let may_hold = |it: &&Arc<CheckoutSlot>| bytes(path).starts_with(bytes(&it.id));
        let around = checkouts.iter().filter(may_hold);
        let around = around.filter_map(|it| Some((it, path.strip_prefix(&*it.id).ok()?)));
        let mut around = Vec::from_iter(around);
        around.sort_by_key(|(_, inside)| inside.as_os_str().len());
        for (checkout, inside) in around {
            self.changed_in_checkout(checkout, inside);
            // The folder of a nested worktree is also a file of the checkout around it.
            if !inside.as_os_str().is_empty() {
                break;
            }
        }
    }

    fn changed_in_checkout(&self, checkout: &CheckoutSlot, path: &Path) {
        if path == Path::new(".git") {
            self.all_changed(Stale::Refs);
            return self.invalidate(checkout, Stale::Everything, Urgency::Now);
        }
        match Record::in_checkout(path) {
            None => self.file_changed(checkout, path),
            Some(Record::Rules) => {
                self.file_changed(checkout, path);
                self.invalidate(checkout, Stale::Records, Urgency::Now);
            }
            Some(Record::Questions) => self.questions_changed(checkout),
            Some(Record::Other | Record::SafetyCopy(_)) => {
                self.invalidate(checkout, Stale::Records, Urgency::Now);
            }
            Some(Record::Unread) => {}
        }
    }

    fn shared_record_changed(&self, record: &Record, checkouts: &[Arc<CheckoutSlot>]) {
        match record {
            Record::Unread => {}
            Record::SafetyCopy(folder) => {
                let owner = checkouts.iter().find(|it| it.safe_dir == *folder);
                if let Some(owner) = owner {
                    self.questions_changed(owner);
                }
                // One that git has forgotten is listed only while a question of its own is open.
                if owner.is_none_or(|owner| owner.place() == Place::Forgotten) {
                    self.post(Task::List, Urgency::Now);
                }
            }
            _ => self.all_changed(Stale::Records),
        }
    }

    /// `inside` is the path from the folder that all checkouts share.
    fn git_file_changed(&self, path: &Path, inside: &Path, checkouts: &[Arc<CheckoutSlot>]) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.ends_with(".lock") {
            return;
        }
        if inside.starts_with("refs") || inside.starts_with("logs/refs") {
            let logged = inside.strip_prefix("logs/refs/heads").ok();
            self.ref_changed(logged.map(Path::to_string_lossy).as_deref());
            // A commit or a push shows first in the checkout that made it.
            for checkout in checkouts.iter().filter(|it| is_on_branch(it, inside)) {
                self.invalidate(checkout, Stale::Refs, Urgency::Now);
            }
            return;
        }
        if inside.starts_with("info") || inside == Path::new("config") {
            return self.all_changed(Stale::Everything);
        }

        let owner = checkouts.iter().find(|it| it.place().holds_git_file(path));
        let stale = match &*name {
            "COMMIT_EDITMSG" => return,
            "index" => Stale::Index,
            "config.worktree" => Stale::Everything,
            _ => Stale::Records,
        };
        if inside.starts_with("reftable") {
            // It holds the reflogs too.
            self.all_changed(Stale::Refs);
        } else if stale != Stale::Index {
            self.ref_changed(None);
        }
        match owner {
            Some(owner) => self.invalidate(owner, stale, Urgency::Now),
            // Until the checkouts are listed, it may be the opened one's.
            None if self.repo.opened.place() == Place::Unlisted => {
                self.invalidate(&self.repo.opened, stale, Urgency::Now);
            }
            None => {}
        }
    }
}

fn has_nested_git_file(checkout: &CheckoutSlot, path: &Path) -> bool {
    let folders = locked(&checkout.nested_git_folders);
    !folders.is_empty() && path.ancestors().take(2).any(|it| folders.contains(it))
}

/// `path` is that of a ref or a reflog, local or remote.
fn is_on_branch(checkout: &CheckoutSlot, path: &Path) -> bool {
    let parts = locked(&checkout.parts);
    let head = parts.records.as_ref().and_then(|it| it.head.as_ref().ok());
    let branch = head.and_then(|head| head.branch.as_ref());
    branch.is_some_and(|branch| path.ends_with(branch))
}

fn bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}
