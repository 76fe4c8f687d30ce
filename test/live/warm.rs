//! Commands take their reading from a running `watch`, and it is the one that they would make.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::Command;

use proptest::prelude::*;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use super::limit::watching_within;
use super::steps::{bursts, take, workshop};
use super::{Watching, difference, status, unshrunk};
use crate::support::{BINARY, Ran, Repo, eventually};

const EVERYTHING: &[&str] = &["--once", "--json", "--all"];
const READINGS: &[&[&str]] = &[
    EVERYTHING,
    &["--once", "--json"],
    &["check", "--json"],
    &["--json", "--only", "scope,committed,no-new-markers,pushed"],
    &["--json", "--all", "--only", "committed"],
    &["--once"],
    &["--once", "--all"],
    &["--only", "scope,tested"],
    &["--line"],
    &["--line", "--all"],
    &["check"],
];

struct Answer {
    is_warm: bool,
    /// The document without its time, or else the lines.
    said: Value,
}

fn answer(repo: &Repo, command: &mut Command, input: &str) -> Answer {
    let log = repo.beside("debug.log");
    fs::remove_file(&log).ok();
    let ran = Ran::fed(command.env("DONEDECK_LOG", &log), input.as_bytes());
    let mut said = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| ageless(&ran.stdout));
    if let Some(document) = said.as_object_mut() {
        document.remove("taken_at");
    }
    let logged = fs::read_to_string(log).unwrap_or_default();
    Answer {
        is_warm: logged.contains(" a warm answer"),
        said: serde_json::json!({"stdout": said, "stderr": ran.stderr, "exit": ran.code}),
    }
}

/// The words of each line, less the ages in seconds.
fn ageless(text: &str) -> Value {
    let is_age = |word: &str| {
        word.strip_suffix('s')
            .is_some_and(|it| it.parse::<u8>().is_ok())
    };
    let lines = text.lines().map(|line| {
        let words = line.split_whitespace().filter(|word| !is_age(word));
        Vec::from_iter(words).join(" ")
    });
    lines.collect()
}

fn ask(repo: &Repo, args: &[&str]) -> Answer {
    answer(repo, &mut repo.command(args), "")
}

/// Asks at once, and then cold. Says whether the first answer was warm.
#[track_caller]
fn agrees_with_cold(repo: &Repo, args: &[&str]) -> bool {
    let first = ask(repo, args);
    let cold = answer(repo, repo.command(args).env("DONEDECK_COLD", "1"), "");
    assert!(!cold.is_warm);
    let apart = difference(&cold.said, &first.said);
    assert!(first.said == cold.said, "{args:?}: {apart}");
    first.is_warm
}

/// On a busy machine any one answer may be cold.
#[track_caller]
fn is_answered_warm(repo: &Repo, args: &[&str]) {
    eventually("a warm answer", || {
        agrees_with_cold(repo, args).then_some(())
    });
}

fn warm_document(repo: &Repo) -> Value {
    is_answered_warm(repo, EVERYTHING);
    ask(repo, EVERYTHING).said["stdout"].take()
}

fn socket_folder(repo: &Repo) -> PathBuf {
    let home = repo.sh("echo $HOME");
    PathBuf::from(home.trim()).join(".local/state/donedeck/open")
}

fn sockets(repo: &Repo) -> usize {
    fs::read_dir(socket_folder(repo)).unwrap().count()
}

proptest! {
    #![proptest_config(unshrunk(10))]

    #[test]
    fn an_answer_right_after_a_change_is_the_cold_one(
        strategy in prop::sample::select(&["folders", "recursive"][..]),
        bursts in bursts(14),
        readings in prop::collection::vec((0..3usize, prop::sample::select(READINGS)), 14),
    ) {
        let repo = workshop();
        let places = [repo.at("."), repo.at("../left"), repo.at(".claude/worktrees/inner")];
        let _watching = Watching::with(&repo, strategy);
        is_answered_warm(&repo, EVERYTHING);
        for (burst, (place, args)) in bursts.iter().zip(readings) {
            take(&repo, burst);
            let exists = places[place].root().join(".git").exists();
            agrees_with_cold(if exists { &places[place] } else { &repo }, args);
        }
    }
}

#[test]
fn every_reading_is_answered_in_every_checkout() {
    let repo = workshop();
    repo.sh("git branch old; git branch older");
    let left = repo.at("../left");
    left.run(["start", "second", "--scope", "docs"]).succeeds();
    left.write("lib/b.rs", "todo!()\n").commit("Leave a marker");
    left.git(["worktree", "lock", "."]);
    left.write("stray", "").git(["branch", "newer"]);
    repo.run(["question", "add", "Which?"]).succeeds();
    let _watching = Watching::of(repo.command(["watch", "--json"]));
    for args in READINGS {
        is_answered_warm(&repo, args);
        is_answered_warm(&left, args);
    }
}

#[test]
fn the_stop_hook_blocks_on_a_warm_answer() {
    let repo = workshop();
    let _watching = Watching::start(&repo);
    let mut strays = 0..;
    eventually("a warm block", || {
        repo.run(["finish", "--outcome", "partial"]).succeeds();
        repo.run(["start", "next", "--scope", "lib"]).succeeds();
        let stray = format!("stray-{}", strays.next()?);
        repo.write(&stray, "");
        let hook = answer(&repo, &mut repo.command(["hook", "stop"]), "{}");
        assert!(hook.said["stdout"]["reason"].to_string().contains(&stray));
        hook.is_warm.then_some(())
    });
}

#[test]
fn the_folder_of_a_nested_worktree_counts_for_the_checkout_around_it() {
    let repo = workshop();
    repo.commit("Add the worktree by mistake");
    let _watching = Watching::start(&repo);
    repo.sh("rm -rf .claude/worktrees/inner");
    assert_eq!(status(&warm_document(&repo), "committed"), "queued");
    repo.sh("mkdir .claude/worktrees/inner");
    assert_eq!(status(&warm_document(&repo), "committed"), "pass");
}

#[test]
fn a_finish_reads_cold() {
    let repo = workshop();
    let _watching = Watching::start(&repo);
    is_answered_warm(&repo, &["check"]);
    let finish = ask(
        &repo,
        &[
            "finish",
            "--outcome",
            "completed",
            "--verify-command",
            "test -d lib",
        ],
    );
    assert_eq!((finish.is_warm, &finish.said["exit"]), (false, &0.into()));
}

#[test]
fn what_the_engine_has_not_judged_is_read_cold() {
    let repo = workshop();
    repo.ruled("skip = [\"no-new-markers\"]");
    repo.as_person(["accept"]).succeeds();
    let _watching = Watching::start(&repo);
    is_answered_warm(&repo, &["--only", "scope"]);
    for args in [
        &["--only", "no-new-markers"],
        &["--only", "nonsense"],
        &["--since", "HEAD"],
    ] {
        assert!(!agrees_with_cold(&repo, args), "{args:?}");
    }
    repo.write(".ai/repo/donedeck.toml", "skip = [");
    assert!(!agrees_with_cold(&repo, &["check"]));
}

#[test]
fn other_git_settings_are_read_cold() {
    let repo = workshop();
    repo.write("scratch", "");
    let ignore = repo.beside("ignore");
    fs::write(&ignore, "scratch\n").unwrap();
    let _watching = Watching::start(&repo);
    assert_eq!(status(&warm_document(&repo), "scope"), "fail");

    let mut command = repo.command(EVERYTHING);
    command.env("GIT_CONFIG_COUNT", "1");
    command.env("GIT_CONFIG_KEY_0", "core.excludesFile");
    let other = answer(&repo, command.env("GIT_CONFIG_VALUE_0", &ignore), "");
    assert!(!other.is_warm);
    assert_eq!(status(&other.said["stdout"], "scope"), "pass");

    // What agents set in their shells changes no reading.
    eventually("a warm answer", || {
        let mut command = repo.command(EVERYTHING);
        command.envs([
            ("GIT_EDITOR", "true"),
            ("TERM", "dumb"),
            ("https_proxy", "x"),
        ]);
        answer(&repo, &mut command, "").is_warm.then_some(())
    });
}

#[test]
fn settings_that_change_where_nothing_watches_are_found() {
    let repo = workshop();
    repo.write("scratch", "");
    let ignore = repo.beside("not/yet/ignore");
    repo.git([
        "config".as_ref(),
        "core.excludesFile".as_ref(),
        ignore.as_os_str(),
    ]);
    let _watching = Watching::start(&repo);
    assert_eq!(status(&warm_document(&repo), "scope"), "fail");
    repo.write(&ignore, "scratch\n");
    assert_eq!(status(&warm_document(&repo), "scope"), "pass");
}

#[test]
fn a_record_behind_a_link_is_not_missed() {
    let repo = workshop();
    let rules = repo.beside("elsewhere/rules.toml");
    repo.write(&rules, "");
    symlink(&rules, repo.path(".ai/repo/donedeck.toml")).unwrap();
    let _watching = Watching::start(&repo);
    agrees_with_cold(&repo, EVERYTHING);
    repo.write(&rules, "require = [\"handover\"]");
    agrees_with_cold(&repo, EVERYTHING);
}

#[test]
fn a_suspended_or_killed_engine_is_passed_over() {
    let repo = workshop();
    let mut watching = Watching::start(&repo);
    is_answered_warm(&repo, EVERYTHING);

    let pid = Pid::from_child(&watching.child);
    kill_process(pid, Signal::STOP).unwrap();
    repo.write("stray", "");
    assert!(!agrees_with_cold(&repo, EVERYTHING));
    kill_process(pid, Signal::CONT).unwrap();
    assert_eq!(status(&warm_document(&repo), "scope"), "fail");

    watching.child.kill().unwrap();
    watching.child.wait().unwrap();
    assert!(!agrees_with_cold(&repo, EVERYTHING));
    assert_eq!(sockets(&repo), 0);
}

#[test]
fn another_build_is_not_asked() {
    let repo = workshop();
    let _watching = Watching::start(&repo);
    is_answered_warm(&repo, EVERYTHING);
    let other = repo.beside("donedeck");
    repo.sh(&format!("cp '{BINARY}' '{}'", other.display()));
    let answer = answer(&repo, repo.program(other).args(EVERYTHING), "");
    assert!(!answer.is_warm);
    assert_eq!(answer.said["stdout"]["branch"], "main");
}

#[test]
fn sockets_that_others_could_reach_are_not_used() {
    let repo = workshop();
    let _watching = Watching::start(&repo);
    is_answered_warm(&repo, EVERYTHING);
    let folder = socket_folder(&repo);
    assert_eq!(
        folder.metadata().unwrap().permissions().mode() & 0o777,
        0o700
    );
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o777)).unwrap();
    assert!(!agrees_with_cold(&repo, EVERYTHING));
}

#[test]
fn a_checkout_that_is_polled_is_read_cold() {
    let repo = workshop();
    (0..60).for_each(|n| _ = repo.write(format!("../left/more/{n}/file"), ""));
    let Some(watching) = watching_within(&repo, 60) else {
        return;
    };
    watching.shows("that it polls", |it| {
        it["warnings"].to_string().contains("polling")
    });
    assert!(!agrees_with_cold(&repo, EVERYTHING));
    assert!(!agrees_with_cold(&repo.at("../left"), &["check"]));
}
