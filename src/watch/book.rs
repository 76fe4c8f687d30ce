//! Which folders are watched, and what for.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::Purpose;

#[derive(Default)]
pub struct Book {
    /// The folders whose watch is known to be alive.
    folders: BTreeMap<PathBuf, Vec<Purpose>>,
    /// The roots that a recursive watch covers.
    pub trees: BTreeSet<PathBuf>,
    /// Folders in those trees whose events are dropped. Listing these, and not the folders that
    /// matter, means that a name which an event spells in another case costs work and not an event.
    ignored: BTreeSet<PathBuf>,
    pub failure: Option<String>,
}

impl Book {
    pub fn is_in_a_tree(&self, path: &Path) -> bool {
        !self.trees.is_empty() && path.ancestors().any(|above| self.trees.contains(above))
    }

    pub fn has_folder(&self, folder: &Path) -> bool {
        self.folders.contains_key(folder)
    }

    /// False if the folder is not watched yet.
    pub fn add_purpose(&mut self, folder: &Path, purpose: &Purpose) -> bool {
        let Some(purposes) = self.folders.get_mut(folder) else {
            return false;
        };
        if !purposes.contains(purpose) {
            purposes.push(purpose.clone());
            self.stop_ignoring(folder, purpose);
        }
        true
    }

    /// Says whether a recursive watch covers it.
    pub fn add_folder(&mut self, folder: &Path, purpose: &Purpose) -> bool {
        if !self.add_purpose(folder, purpose) {
            self.folders
                .insert(folder.to_owned(), vec![purpose.clone()]);
            self.stop_ignoring(folder, purpose);
        }
        self.is_in_a_tree(folder)
    }

    fn stop_ignoring(&mut self, folder: &Path, purpose: &Purpose) {
        if matches!(purpose, Purpose::Files(_)) {
            self.ignored.remove(folder);
        }
    }

    /// Gives the folders whose own watch is now needless.
    pub fn ignore(&mut self, folder: &Path, purpose: &Purpose) -> Vec<PathBuf> {
        if self.is_in_a_tree(folder) {
            self.ignored.insert(folder.to_owned());
        }
        match purpose {
            Purpose::Files(_) => self.release_below(folder, purpose),
            Purpose::Records => Vec::new(),
        }
    }

    pub fn is_ignored(&self, path: &Path) -> bool {
        let is_watched = |folder: &Path| self.folders.contains_key(folder);
        if self.ignored.is_empty() || is_watched(path) || path.parent().is_some_and(is_watched) {
            return false;
        }
        // A worktree may lie in a folder that the checkout around it ignores.
        for above in path.ancestors().skip(1) {
            if self.ignored.contains(above) {
                return true;
            }
            if self.trees.contains(above) {
                return false;
            }
        }
        false
    }

    /// Takes a purpose off a folder and all below it. Gives those whose own watch is now needless.
    pub fn release_below(&mut self, top: &Path, purpose: &Purpose) -> Vec<PathBuf> {
        let mut needless = Vec::new();
        for (folder, purposes) in self.folders.range_mut(top.to_owned()..) {
            if !folder.starts_with(top) {
                break;
            }
            purposes.retain(|other| other != purpose);
            if purposes.is_empty() {
                needless.push(folder.clone());
            }
        }
        for folder in &needless {
            self.folders.remove(folder);
        }
        needless.retain(|folder| !self.is_in_a_tree(folder));
        needless
    }

    /// Drops all that is noted of a folder and what is below it. Says whether any was watched.
    pub fn forget(&mut self, top: &Path) -> bool {
        let is_below = |path: &&PathBuf| path.starts_with(top);
        for set in [&mut self.trees, &mut self.ignored] {
            let below: Vec<_> = set
                .range(top.to_owned()..)
                .take_while(is_below)
                .cloned()
                .collect();
            for path in below {
                set.remove(&path);
            }
        }
        let from_top = self.folders.range(top.to_owned()..).map(|(path, _)| path);
        let below: Vec<_> = from_top.take_while(is_below).cloned().collect();
        for folder in &below {
            self.folders.remove(folder);
        }
        !below.is_empty()
    }

    /// After lost events, among them perhaps those of folders that came and went.
    pub fn start_over(&mut self, failure: Option<String>) {
        let failure = self.failure.take().or(failure);
        *self = Self {
            failure,
            ..Self::default()
        };
    }
}
