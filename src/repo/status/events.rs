//! From the paths that file events name to the paths that have to be read again.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use gix::bstr::{BString, ByteSlice};
use rustix::fs::CWD;

use super::names::Folding;
use super::{Status, Toolbox, index, listing, os_path};
use crate::model::Reading;

/// A change to one of these can change how everything in its folder is read.
const GOVERNING: [&str; 3] = [".git", ".gitignore", ".gitattributes"];

/// The names in one folder as a full pass spells them, by their folded key.
type Spellings = HashMap<Vec<u8>, BTreeSet<Vec<u8>>>;

/// The fewest paths whose reading takes in all of these changes.
pub fn paths_to_read(
    status: &Status,
    tools: &Toolbox,
    changed: &BTreeSet<PathBuf>,
) -> Reading<Vec<BString>> {
    let mut events = Events {
        status,
        tools,
        folding: Folding::of(&status.repo)?,
        folders: HashMap::default(),
    };
    let mut paths: Vec<_> = changed.iter().map(|it| events.affected_by(it)).collect();
    paths.sort();
    paths.dedup_by(|below, above| below.starts_with(above));
    let as_bytes = |path: &PathBuf| path.as_os_str().as_bytes().into();
    Ok(paths.iter().map(as_bytes).collect())
}

struct Events<'a> {
    status: &'a Status,
    tools: &'a Toolbox<'a>,
    folding: Folding,
    folders: HashMap<PathBuf, Spellings>,
}

impl Events<'_> {
    /// The smallest path whose reading takes in a change at `path`.
    fn affected_by(&mut self, path: &Path) -> PathBuf {
        let mut affected = PathBuf::new();
        for name in path {
            if !self.is_plain_folder(&affected) {
                break;
            }
            let key = self.folding.key(name.as_bytes());
            if GOVERNING.iter().any(|special| key == special.as_bytes()) {
                break;
            }
            match self.spelling(&affected, name) {
                Some(name) => affected.push(name),
                None => break,
            }
        }
        affected
    }

    /// The root, or a folder that a whole pass lists: no repository of its own, not out of reach,
    /// and not ignored as a whole.
    fn is_plain_folder(&self, path: &Path) -> bool {
        if path.as_os_str().is_empty() {
            return true;
        }
        let folder = self.status.repo.root.join(path);
        let path = path.as_os_str().as_bytes();
        folder.symlink_metadata().is_ok_and(|it| it.is_dir())
            && !folder.join(".git").exists()
            && !self.status.found.unread.contains_key(path.as_bstr())
            && !self.is_or_was_ignored_whole(path)
    }

    /// An ignored folder is looked into only while it holds a tracked file.
    fn is_or_was_ignored_whole(&self, folder: &[u8]) -> bool {
        let Status { index, found, .. } = self.status;
        let prefix = BString::from([folder, b"/"].concat());
        let holds_tracked_files = || index.prefixed_entries(prefix.as_bstr()).is_some();
        found.ignored.contains_key(&prefix)
            || (!holds_tracked_files() && self.tools.is_ignored(folder, true) != Ok(false))
    }

    /// An event may spell a name as the program that opened the file did. `None` if it could mean
    /// several, as after a rename from `a` to `A`.
    fn spelling(&mut self, folder: &Path, name: &OsStr) -> Option<PathBuf> {
        if !self.folding.is_on() {
            return Some(name.into());
        }
        if !self.folders.contains_key(folder) {
            let spellings = self.spellings_in(folder)?;
            self.folders.insert(folder.to_owned(), spellings);
        }
        match self.folders[folder].get(&self.folding.key(name.as_bytes())) {
            None => Some(name.into()),
            Some(names) if names.len() == 1 => Some(os_path(names.first()?).to_owned()),
            Some(_) => None,
        }
    }

    /// What the index has there, what the last pass found there, and what is there now.
    fn spellings_in(&self, folder: &Path) -> Option<Spellings> {
        let Status { repo, index, .. } = self.status;
        let mut prefix = folder.as_os_str().as_bytes().to_owned();
        if !prefix.is_empty() {
            prefix.push(b'/');
        }
        let entries = index.prefixed_entries(prefix.as_bstr()).unwrap_or_default();
        let tracked: Vec<_> = index::children(index, entries, prefix.len()).collect();
        let opened = listing::open_folder(CWD, repo.root.join(folder).as_os_str().as_bytes());
        let strangers = self.folding.strangers(opened.ok()??.as_fd(), &tracked);
        let strangers = strangers.ok()?;
        let found = self.status.found.paths().filter_map(|path| {
            let below = path.strip_prefix(&prefix[..])?;
            below.split_str("/").next()
        });

        let mut spellings = Spellings::default();
        let tracked_names = tracked.iter().map(|child| child.name);
        let stranger_names = strangers.iter().map(|stranger| &stranger.name[..]);
        for name in tracked_names.chain(stranger_names).chain(found) {
            let alike = spellings.entry(self.folding.key(name)).or_default();
            alike.insert(name.to_owned());
        }
        Some(spellings)
    }
}
