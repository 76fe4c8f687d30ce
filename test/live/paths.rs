//! Reading again only the paths that changed gives what a whole pass gives, however much the
//! watcher tells. No watcher runs here, so the outcome does not depend on timing.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use donedeck::repo::{self, Status};
use proptest::prelude::*;

use super::steps::{bursts, take, workshop};
use super::unshrunk;
use crate::support::Repo;

/// For each path from the root, what tells whether it has changed.
type Stamps = BTreeMap<PathBuf, (u64, i64, i64)>;

fn stamps(root: &Path) -> Stamps {
    let (mut stamps, mut folders) = (Stamps::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap().flatten() {
            let (path, file) = (entry.path(), entry.metadata().unwrap());
            let inside = path.strip_prefix(root).unwrap().to_owned();
            if !file.is_dir() {
                stamps.insert(inside, (file.ino(), file.ctime(), file.ctime_nsec()));
            } else if entry.file_name() != ".git" {
                stamps.insert(inside, (file.ino(), 0, 0));
                folders.push(path);
            }
        }
    }
    stamps
}

fn changed_between(before: &Stamps, after: &Stamps) -> BTreeSet<PathBuf> {
    let paths = before.keys().chain(after.keys());
    let changed = paths.filter(|path| before.get(*path) != after.get(*path));
    changed.cloned().collect()
}

fn whole_pass(repo: &Repo) -> Status {
    let opened = repo::Repo::at(repo.root()).unwrap();
    opened.status(None).unwrap()
}

/// Takes up the new index, and then the paths one by one, as if each event came alone.
fn caught_up(status: Status, repo: &Repo, paths: BTreeSet<PathBuf>) -> Status {
    let opened = repo::Repo::at(repo.root()).unwrap();
    let mut status = status.follow_index(&opened, None).unwrap();
    for path in paths {
        status.refresh(&[path].into(), None).unwrap();
    }
    status
}

fn findings(status: &Status) -> (Vec<String>, Vec<PathBuf>) {
    (status.changed(), status.ignored())
}

#[test]
fn an_ignored_folder_stays_one_entry_whatever_happens_inside_it() {
    let repo = Repo::new();
    repo.write(".gitignore", "out/\n")
        .commit("Ignore the build");
    let mut status = whole_pass(&repo);
    for step in [
        "mkdir -p out/deep; touch out/a out/deep/b",
        "git add -f out/deep/b",
        "git rm -q --cached out/deep/b",
        "touch out/deep/c",
    ] {
        let before = stamps(repo.root());
        repo.sh(step);
        let paths = changed_between(&before, &stamps(repo.root()));
        status = caught_up(status, &repo, paths);
        assert_eq!(findings(&status), findings(&whole_pass(&repo)), "{step}");
    }
    assert_eq!(status.ignored(), [Path::new("out/")]);
}

proptest! {
    #![proptest_config(unshrunk(8))]

    #[test]
    fn the_changed_paths_are_all_that_has_to_be_read_again(bursts in bursts(20)) {
        let repo = workshop();
        let exclude = || fs::read(repo.path(".git/info/exclude")).ok();
        let mut status = whole_pass(&repo);
        for burst in bursts {
            let (before, excluded) = (stamps(repo.root()), exclude());
            take(&repo, &burst);
            let mut paths = changed_between(&before, &stamps(repo.root()));
            // The engine has everything read for this file too.
            paths.extend((exclude() != excluded).then(PathBuf::new));
            status = caught_up(status, &repo, paths);
            prop_assert_eq!(findings(&status), findings(&whole_pass(&repo)));
        }
    }
}
