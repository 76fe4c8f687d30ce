//! The steps of `finish --outcome completed`.

use std::os::unix::fs::symlink;
use std::process::Stdio;

use serde_json::{Value, json};

use super::PASSES;
use crate::support::{BINARY, Ran, Repo, eventually, installed};

const COMPLETE: [&str; 3] = ["finish", "--outcome", "completed"];

fn last_event(repo: &Repo) -> Value {
    serde_json::from_str(
        repo.read(".ai/local/state/ledger.jsonl")
            .lines()
            .last()
            .unwrap(),
    )
    .unwrap()
}

#[test]
fn success_shows_the_output_then_what_is_owed_and_is_recorded() {
    let repo = Repo::with_task("first");
    let id = repo.json()["task"]["id"].as_str().unwrap().to_owned();
    let command = "cat README.md && test -d .git";
    let ran = repo
        .write("lib/a", "x")
        .at("lib")
        .complete(command)
        .succeeds()
        .says("# Shop");
    let ending =
        format!("done: committed=queued backlog-not-grown=unknown\nfinish: {id} completed\n");
    assert!(ran.stdout.ends_with(&ending), "{}", ran.stdout);

    let event = last_event(&repo);
    assert_eq!(
        event["contract"],
        json!({"blockers": "pass", "scope": "skipped", "tested": "pass", "tests-kept": "pass"})
    );
    assert_eq!(
        (&event["verify"]["command"], &event["verify"]["exit"]),
        (&json!(command), &json!(0))
    );
    repo.complete(command).refuses(15, "already finished");
    Repo::new().complete(command).refuses(12, "no task");
}

#[test]
fn an_unmet_gate_refuses_before_anything_runs() {
    let repo = Repo::new();
    repo.sh("donedeck start first --scope lib; donedeck question add Why?; touch stray");
    repo.complete("touch ../ran")
        .exits(10)
        .says("FAIL blockers t-")
        .says("— 1 file")
        .says("finish: refused, 2 unmet");
    assert!(!repo.has("../ran"));
    let event = last_event(&repo);
    assert_eq!(
        (&event["event"], &event["refused"]),
        (&json!("task.refused"), &json!(["blockers", "scope"]))
    );
    assert_eq!(
        event["contract"],
        json!({"blockers": "fail", "scope": "fail", "tested": "skipped", "tests-kept": "skipped"})
    );
}

#[test]
fn the_command_is_the_rules_with_the_flags_else_the_flags_else_the_last() {
    let repo = Repo::with_task("first");
    repo.run(COMPLETE).exits(10).says("no verify command");
    repo.complete("test -s a").exits(10).says("FAIL tested");
    repo.write("a", "x")
        .run(COMPLETE)
        .succeeds()
        .says("test -s a");

    repo.ruled("verify = 'test -s b'")
        .sh("donedeck start second");
    repo.complete(PASSES).exits(10);
    repo.write("b", "x").complete("test -s c").exits(10);
    repo.write("b", "y")
        .run(COMPLETE)
        .succeeds()
        .never_says("test -s c");
}

#[test]
fn a_command_that_cannot_fail_is_none() {
    let repo = Repo::with_task("first");
    for trivial in [
        "true",
        ":",
        "exit 0",
        "echo 'a; make'",
        "/bin/true && (echo ok | :)",
        "{ true; } # make",
        "CI=1 true",
        "true &>/dev/null",
        "echo ok >&2",
        " ",
    ] {
        repo.complete(trivial).exits(10).says("no verify command");
    }
    repo.run(["verify", "true"]).refuses(2, "cannot fail");
    repo.complete("echo testing && CI=1 test -s README.md")
        .succeeds();
}

#[test]
fn a_failure_in_a_pipe_is_a_failure_and_an_earlier_pass_spares_no_run() {
    let repo = Repo::with_task("first");
    repo.sh("echo x >>README.md; donedeck verify 'test -s README.md'; git stash -q");
    repo.complete("false | tail")
        .exits(10)
        .says("exited with 1");
    repo.complete("kill -9 $$")
        .exits(10)
        .says("exited with 137");
    repo.sh("touch ../flag; donedeck verify 'test -e ../flag'; rm ../flag");
    repo.run(COMPLETE).exits(10);
}

#[test]
fn without_bash_it_runs_under_sh() {
    let repo = Repo::with_task("first");
    let folder = repo.beside("home");
    symlink(installed("sh").unwrap(), folder.join("sh")).unwrap();
    Ran::of(
        repo.command(COMPLETE)
            .args(["--verify-command", "test $0 = sh"])
            .env("PATH", folder),
    )
    .succeeds();
}

#[test]
fn a_file_that_changes_or_vanishes_during_the_run_spoils_it() {
    let repo = Repo::with_task("first");
    for command in [
        "cat a >>README.md",
        "rm a",
        "chmod +x a",
        "cat a >>README.md; git commit -qam Sly",
    ] {
        repo.write("a", "x")
            .complete(command)
            .exits(10)
            .says("FAIL tested")
            .says("changed");
    }
}

#[test]
fn files_that_merely_appear_are_named_and_not_held_against_it() {
    let repo = Repo::new();
    repo.ruled("require = ['committed', 'no-new-markers']")
        .sh("donedeck start first --scope lib");
    repo.complete("mkdir out && echo '# noqa' >out/report.py")
        .succeeds()
        .says("out/report.py");
}

#[test]
fn a_question_that_arrives_during_the_run_refuses() {
    let repo = Repo::with_task("first");
    let ask = format!("'{BINARY}' question add 'Just in time?'");
    repo.complete(&ask)
        .exits(10)
        .says("FAIL blockers")
        .says("Just in time?");
    assert_eq!(repo.json()["task"]["outcome"], "active");
}

#[test]
fn a_task_that_started_during_the_run_is_not_the_one_that_is_finished() {
    let repo = Repo::with_task("first");
    let swap = format!("d='{BINARY}'; \"$d\" finish --outcome failed && \"$d\" start second");
    repo.complete(&swap).exits(15);
    assert_eq!(repo.json()["task"]["outcome"], "active");
}

#[test]
fn output_is_harmless_and_a_daemon_does_not_hold_it_up() {
    let repo = Repo::with_task("first");
    let command = r"sleep 600 & printf '\033]0;title\007\033[31mred\377\n'; cat";
    repo.complete(command)
        .succeeds()
        .says("red")
        .never_says("\u{1b}");
}

#[test]
fn the_command_does_not_outlive_a_kill() {
    let repo = Repo::with_task("first");
    let command = "sleep 600 & echo $! >../new; mv ../new ../pid; wait $!";
    let mut finish = repo
        .command(COMPLETE)
        .args(["--verify-command", command])
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let pid = eventually("the command runs", || {
        std::fs::read_to_string(repo.beside("pid")).ok()
    });
    finish.kill().and_then(|()| finish.wait()).unwrap();
    let is_over = || {
        let state =
            std::fs::read_to_string(format!("/proc/{}/stat", pid.trim())).unwrap_or_default();
        state.contains(") Z") || repo.sh(&format!("kill -0 {} || echo gone", pid.trim())) == "gone"
    };
    eventually("the command has ended", || is_over().then_some(()));
    repo.answers("tested", "queued");
}
