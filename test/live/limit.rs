//! A system that runs out of watches. A user namespace has a limit of its own, so the machine's
//! stays as it is.

use super::{Watching, status};
use crate::support::{BINARY, Repo, left_out_for_rights};

/// `None` where no such namespace can be made.
pub fn watching_within(repo: &Repo, watches: usize) -> Option<Watching> {
    let limited = |then: &str| {
        let script = format!("echo {watches} >/proc/sys/user/max_inotify_watches && exec {then}");
        let mut command = repo.program("unshare");
        command.args(["--map-root-user", "sh", "-c", &script, BINARY]);
        command
    };
    if !cfg!(target_os = "linux") {
        return None;
    }
    if !limited("true").output().is_ok_and(|it| it.status.success()) {
        left_out_for_rights("the limit of watches, which takes a user namespace");
        return None;
    }
    Some(Watching::of(limited("\"$0\" watch --json --all")))
}

fn with_folders(count: usize) -> Repo {
    let repo = Repo::new();
    (0..count).for_each(|n| _ = repo.write(format!("{n}/file"), ""));
    repo.commit("Add folders");
    repo
}

#[test]
fn with_too_few_watches_for_anything_all_is_polled_and_it_says_so() {
    let repo = with_folders(3);
    repo.run(["start", "first"]).succeeds();
    let Some(watching) = watching_within(&repo, 3) else {
        return;
    };
    watching.shows("that it polls", |it| {
        it["warnings"].to_string().contains("polling for")
    });
    repo.write("2/new.rs", "todo!()\n");
    assert_eq!(
        status(&watching.agrees_with(&repo), "no-new-markers"),
        "queued"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn the_most_recently_active_worktree_keeps_its_watches_and_the_rest_are_polled() {
    use std::os::unix::fs::MetadataExt;

    let repo = with_folders(100);
    let (older, newer) = (repo.worktree("older"), repo.worktree("newer"));
    let Some(watching) = watching_within(&repo, 160) else {
        return;
    };
    let is_watched = |checkout: &Repo| {
        let inode = format!(" ino:{:x} ", checkout.path("99").metadata().unwrap().ino());
        let descriptors = std::fs::read_dir(format!("/proc/{}/fdinfo", watching.child.id()));
        let mut descriptors = descriptors.unwrap().flatten();
        descriptors.any(|it| std::fs::read_to_string(it.path()).is_ok_and(|it| it.contains(&inode)))
    };
    let polls_two = |it: &serde_json::Value| it["warnings"].to_string().contains("2 checkouts");
    watching.shows("that only the newer is watched", |it| {
        polls_two(it) && is_watched(&newer)
    });

    older.write("99/file", "changed\n");
    assert_eq!(
        watching.agrees_with(&repo)["other_checkouts"][1]["state"],
        "unfinished"
    );
    watching.shows("that the other is watched now", |it| {
        polls_two(it) && is_watched(&older)
    });
    assert!(!is_watched(&newer));
}
