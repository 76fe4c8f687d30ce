//! git at its fastest: with its file-watching daemon and its cache of untracked files.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use crate::fixture::Fixture;
use crate::timing::run;

const SETTINGS: [[&str; 2]; 3] = [
    ["core.fsmonitor", "true"],
    ["core.untrackedCache", "true"],
    ["status.showUntrackedFiles", "all"],
];

pub fn git_version() -> String {
    build_options().lines().next().unwrap().to_owned()
}

pub fn is_in_git() -> bool {
    build_options().contains("fsmonitor--daemon")
}

fn build_options() -> String {
    let mut git = Command::new("git");
    let printed = git.args(["version", "--build-options"]).output().unwrap();
    String::from_utf8(printed.stdout).unwrap()
}

/// A daemon in each worktree. Dropping it leaves the repository as plain git had it.
pub struct Fsmonitor<'a> {
    fixture: &'a Fixture,
    daemons: Vec<(PathBuf, Child)>,
}

impl<'a> Fsmonitor<'a> {
    pub fn start(fixture: &'a Fixture) -> Self {
        let daemons = Vec::new();
        let mut monitor = Self { fixture, daemons };
        for worktree in fixture.worktrees() {
            monitor.watch(worktree);
        }
        for [key, value] in SETTINGS {
            run(&mut fixture.git(&["config", key, value]));
        }
        // A file that is as young as the index is read again by every status.
        sleep(Duration::from_millis(1100));
        for (worktree, _) in &monitor.daemons {
            for _ in 0..3 {
                run(&mut monitor.git(worktree, &["status"]));
            }
        }
        monitor
    }

    /// The daemon is our child and not detached, so an interrupt ends it too.
    fn watch(&mut self, worktree: PathBuf) {
        let mut daemon = self.git(&worktree, &["fsmonitor--daemon", "run"]);
        let mut status = self.git(&worktree, &["fsmonitor--daemon", "status"]);
        daemon.stderr(Stdio::piped());
        self.daemons.push((worktree, daemon.spawn().unwrap()));
        let (_, daemon) = self.daemons.last_mut().unwrap();
        while !status.status().unwrap().success() {
            if daemon.try_wait().unwrap().is_some() {
                let why = std::io::read_to_string(daemon.stderr.take().unwrap()).unwrap();
                panic!("fsmonitor has ended: {why}");
            }
            sleep(Duration::from_millis(20));
        }
    }

    /// Unlike what is timed, this git may write its caches into the index.
    fn git(&self, worktree: &Path, args: &[&str]) -> Command {
        let mut git = self.fixture.command("git", args);
        git.current_dir(worktree).stderr(Stdio::null());
        git
    }
}

impl Drop for Fsmonitor<'_> {
    fn drop(&mut self) {
        for [key, _] in SETTINGS {
            self.fixture.git(&["config", "--unset", key]).status().ok();
        }
        for (worktree, mut daemon) in std::mem::take(&mut self.daemons) {
            let forget = ["update-index", "--no-fsmonitor", "--no-untracked-cache"];
            for args in [&["fsmonitor--daemon", "stop"][..], &forget] {
                self.git(&worktree, args).status().ok();
            }
            daemon.kill().ok();
            daemon.wait().ok();
        }
    }
}
