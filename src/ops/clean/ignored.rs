//! The ignored files of a worktree: those that a tool can make again, and the others.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::model::LOCAL_DIR;

const CACHE_NAMES: [&str; 2] = ["node_modules", "__pycache__"];
const CACHE_MARKERS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

/// Paths from the root of the worktree.
#[derive(Default)]
pub struct Ignored {
    /// They are deleted with the worktree.
    pub caches: BTreeSet<PathBuf>,
    /// They may be the only copy, so they go to the archive.
    pub others: Vec<PathBuf>,
}

impl Ignored {
    /// Sorts the ignored files and folders that a status has listed.
    pub fn sort(root: &Path, listed: &[PathBuf]) -> Self {
        let listing = Listing {
            root,
            listed: listed.iter().map(PathBuf::as_path).collect(),
        };
        let mut sorted = Self::default();
        for path in listed {
            if path.ancestors().any(|above| sorted.caches.contains(above)) {
                continue;
            }
            match listing.cache_around(path) {
                Some(cache) => drop(sorted.caches.insert(cache.to_owned())),
                None if listing.holds_only_our_records(path) => {}
                None => sorted.others.push(path.clone()),
            }
        }
        sorted
    }
}

struct Listing<'a> {
    root: &'a Path,
    listed: BTreeSet<&'a Path>,
}

impl Listing<'_> {
    /// A cache that ignores itself with a `.gitignore` of its own, as pytest's does, is listed
    /// file by file.
    fn cache_around<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        let below_root = path.ancestors().filter(|it| !it.as_os_str().is_empty());
        let marked = below_root.filter(|it| self.is_cache(it) && self.is_wholly_ignored(it));
        marked
            .last()
            .or_else(|| self.holds_only_caches(path).then_some(path))
    }

    fn is_cache(&self, path: &Path) -> bool {
        let folder = self.root.join(path);
        let is_named = CACHE_NAMES.iter().any(|name| path.ends_with(name));
        let is_marked = || CACHE_MARKERS.iter().any(|it| folder.join(it).is_file());
        (is_named && folder.is_dir()) || is_marked()
    }

    /// A folder of the project stays one, even if somebody has made a virtual environment in it.
    fn is_wholly_ignored(&self, path: &Path) -> bool {
        self.listed.contains(path) || self.all_entries(path, |it| self.is_wholly_ignored(it))
    }

    fn holds_only_caches(&self, path: &Path) -> bool {
        self.all_entries(path, |it| self.is_cache(it) || self.holds_only_caches(it))
    }

    /// Where git ignores all of `.ai/`, our records in it are archived in any case.
    fn holds_only_our_records(&self, path: &Path) -> bool {
        self.all_entries(path, |it| it == Path::new(LOCAL_DIR))
            && Path::new(LOCAL_DIR).starts_with(path)
    }

    /// False for anything but a real folder that can be read.
    fn all_entries(&self, path: &Path, holds: impl Fn(&Path) -> bool) -> bool {
        let folder = self.root.join(path).components().collect::<PathBuf>();
        match fs::read_dir(&folder) {
            Ok(mut entries) if !folder.is_symlink() => {
                entries.all(|entry| entry.is_ok_and(|entry| holds(&path.join(entry.file_name()))))
            }
            _ => false,
        }
    }
}
