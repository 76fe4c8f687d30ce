//! A kill between any two writes loses nothing, and the next command works.
//!
//! strace delivers each kill as a system call begins. Where it cannot, they come at a spread of moments.

use std::process::{Command, Stdio};
use std::time::Duration;

use crate::support::{BINARY, Ran, Repo, installed};

/// Each write ends with one of these: a file is put in place, a line is added, or git has done its part.
const WRITES: [&str; 3] = ["?rename,?renameat,?renameat2", "fdatasync", "wait4"];

fn can_trace(repo: &Repo) -> bool {
    installed("strace").is_some()
        && Ran::of(repo.program("strace").args(["-o", "/dev/null", "true"])).code == Some(0)
}

/// A shell that runs its arguments. A git that outlives a kill inherits descriptor 3, so it is
/// waited for too.
fn outlived(repo: &Repo) -> Command {
    let mut shell = repo.program("sh");
    shell.args(["-c", "exec \"$@\" 3>&1", "sh"]);
    shell
}

/// Runs a command again and again on a fresh copy of a fixture, killing it later each time, and has each end checked.
fn at_every_kill(repo: &Repo, args: &[&str], check: impl Fn()) {
    let (top, traced) = (repo.at(repo.beside(".")), can_trace(repo));
    if !traced {
        crate::support::left_out("a kill at each single write, which takes strace");
    }
    top.sh("mkdir pristine; for folder in shop oauth; do [ ! -d $folder ] || cp -Rp $folder pristine; done");
    let mut kills = 0;
    for calls in if traced { &WRITES[..] } else { &WRITES[..1] } {
        for nth in 1.. {
            top.sh("rm -rf shop oauth; cp -Rp pristine/* .");
            let ended = if traced {
                let inject = format!("inject={calls}:signal=KILL:when={nth}");
                let mut strace = outlived(repo);
                strace.args(["strace", "-o", "/dev/null", "-e", &inject, BINARY]);
                Ran::of(strace.args(args))
            } else {
                let mut shell = outlived(repo);
                shell.arg(BINARY).args(args);
                let mut child = shell
                    .stdout(Stdio::piped())
                    .stderr(Stdio::piped())
                    .spawn()
                    .unwrap();
                std::thread::sleep(Duration::from_millis(nth * nth - 1));
                child
                    .kill()
                    .and_then(|()| child.wait_with_output())
                    .unwrap()
                    .into()
            };
            check();
            if ended.code.is_some() {
                ended.succeeds();
                break;
            }
            kills += 1;
        }
    }
    assert!(kills > 0);
}

#[test]
fn start_leaves_the_old_task_or_the_new_one_whole() {
    let repo = Repo::with_task("first");
    repo.sh("donedeck question add Why?; donedeck finish --outcome blocked; echo dirty >notes");
    at_every_kill(&repo, &["start", "second", "--scope", "lib"], || {
        let started = repo.json()["task"]["title"] == "second";
        repo.run(["start", "second", "--scope", "lib"])
            .exits(if started { 15 } else { 0 });
        repo.answers("scope", "pass");
        repo.answers("blockers", "fail").says("Why?");
        repo.sh("grep first .ai/local/state/archive/*.yaml");
    });
}

#[test]
fn finish_leaves_the_task_active_or_finished_with_its_note_and_its_record() {
    let repo = Repo::with_task("first");
    repo.write("../note.md", "All done.");
    let finish = [
        "finish",
        "--outcome",
        "completed",
        "--verify-command",
        "test -s README.md",
        "--note",
        "../note.md",
    ];
    at_every_kill(&repo, &finish, || {
        let finished = repo.json()["task"]["outcome"] == "completed";
        repo.run(finish).exits(if finished { 15 } else { 0 });
        repo.sh(
            "cd .ai/local/state; grep 'All done.' completed/*.md; grep task.finished ledger.jsonl",
        );
    });
}

#[test]
fn no_kill_followed_by_git_clean_loses_what_was_recorded_before() {
    let repo = Repo::with_task("first");
    repo.sh("donedeck question add Why?; echo Note | donedeck handover; donedeck finish --outcome blocked");
    at_every_kill(&repo, &["start", "second", "--scope", "lib"], || {
        repo.git(["clean", "-fdx"]);
        let started = repo.json()["task"]["title"] == "second";
        repo.run(["start", "second", "--scope", "lib"])
            .exits(if started { 15 } else { 0 });
        repo.answers("scope", "pass");
        repo.answers("blockers", "fail").says("Why?");
        repo.run(["history"]).says(": first").says("as blocked");
        let handover = &repo.store().handovers().unwrap()[0];
        assert!(repo.read(&handover.path).contains("Note"));
    });
}

#[test]
fn a_kill_while_records_are_put_back_loses_and_repeats_nothing() {
    let erasures = [
        "donedeck question resolve 1 --answer Because; donedeck scope add docs; git clean -fdx",
        "git stash --all; donedeck question resolve 1 --answer Because; donedeck scope add docs
         git stash pop",
    ];
    for erasure in erasures {
        let repo = Repo::new();
        repo.sh("donedeck start first --scope lib; donedeck question add Why?");
        repo.sh(erasure);
        let is_whole = || {
            let history = repo.run(["history"]).succeeds().stdout;
            for once in ["started", "asked: Why?", "Because", "widened"] {
                assert_eq!(history.matches(&format!(" {once}")).count(), 1, "{history}");
            }
            assert_eq!(
                repo.json()["task"]["scope"],
                serde_json::json!(["lib", "docs"])
            );
            repo.run(["question", "list"]).never_says("Why?");
        };
        at_every_kill(&repo, &["question", "add", "Next?"], || {
            is_whole();
            repo.run(["question", "add", "Next?"]).succeeds();
            is_whole();
            repo.sh("cd .ai/local/state; grep docs current.yaml; grep Because open-questions.md ledger.jsonl");
        });
    }
}

#[test]
fn clean_leaves_the_work_in_place_or_kept_and_can_be_repeated() {
    let repo = Repo::with_task("first");
    let oauth = repo.worktree("oauth");
    let tip = oauth.write("auth", "work").commit("Work");
    oauth.sh("donedeck question add Why?; donedeck question resolve 1 --answer Because");
    repo.sh("git merge -q --squash oauth; git commit -qm Squash");
    at_every_kill(&repo, &["clean", "oauth"], || {
        repo.run(["clean", "--landed"])
            .succeeds()
            .never_says("kept");
        assert!(!oauth.has(".") && !repo.has_branch("oauth"));
        assert!(
            repo.git(["for-each-ref", "refs/donedeck/removed"])
                .contains(&tip)
        );
        repo.sh("grep -r Because .git/donedeck/archive");
    });
}

#[test]
fn land_leaves_the_trunk_where_it_was_or_fully_landed_and_can_be_repeated() {
    let repo = Repo::new();
    repo.ruled("verify = \"test -s auth\"\n");
    let oauth = repo.worktree("oauth");
    oauth.save("auth", "work");
    let before = repo.write("seats", "x").commit("Move on");
    repo.write("notes", "mine");
    at_every_kill(&repo, &["land", "oauth"], || {
        let has_landed = repo.git(["rev-parse", "main"]) != before;
        assert_eq!(repo.has("auth"), has_landed);
        assert_eq!(repo.git(["status", "--porcelain"]), "?? notes");
        repo.run(["land", "oauth"])
            .exits(if has_landed { 15 } else { 0 });
        assert_eq!(repo.sh("git diff main oauth; cat auth notes"), "workmine");
    });
}
