//! `hook stop`.

use std::fs::{self, File};

use serde_json::{Value, json};

use super::{BASELINE, ask, indebted, resolve};
use crate::support::{Ran, Repo};

fn input(repo: &Repo) -> String {
    json!({ "session_id": "s1", "cwd": repo.root(), "hook_event_name": "Stop", "stop_hook_active": false }).to_string()
}

/// The reason of a block. The hook runs outside the repository, so that only `cwd` can lead it there.
#[track_caller]
fn stop(repo: &Repo) -> Option<String> {
    let answer = repo
        .at(repo.beside("home"))
        .pipe(input(repo), ["hook", "stop"])
        .succeeds()
        .json();
    let reason = answer["reason"].as_str().map(String::from);
    let expected = reason.as_ref().map_or(
        json!({}),
        |reason| json!({ "decision": "block", "reason": reason }),
    );
    assert_eq!(answer, expected);
    reason
}

#[track_caller]
fn allows(ran: Ran, cause: &str) {
    assert_eq!(ran.succeeds().says(cause).stdout, "{}\n");
}

#[test]
fn a_failure_blocks_once_with_its_remedy() {
    let repo = indebted();
    let (reason, debt) = (stop(&repo).unwrap(), repo.done("no-new-debt"));
    for part in ["id", "evidence", "remediation"] {
        assert!(reason.contains(debt[part].as_str().unwrap()), "{reason}");
    }
    assert!(!reason.contains("committed"), "{reason}");
    assert_eq!(stop(&repo), None);
}

#[test]
fn another_failure_or_another_task_blocks_again() {
    let repo = indebted();
    stop(&repo).unwrap();
    repo.write("outside.rb", "");
    assert!(stop(&repo).unwrap().contains("outside.rb"));
    assert_eq!(stop(&repo), None);

    fs::remove_file(repo.path("outside.rb")).unwrap();
    assert_eq!(stop(&repo), None);
    repo.run(["finish", "--outcome", "partial"]).succeeds();
    assert_eq!(stop(&repo), None);
    repo.run(["start", "go on"]).succeeds();
    assert_eq!(stop(&repo), None, "carried debt waits for a person");
    assert!(stop(repo.append(BASELINE, "more\n")).is_some());
}

#[test]
fn numbers_that_move_are_the_same_failure() {
    let repo = indebted();
    stop(repo.append(BASELINE, "run-1.log\n")).unwrap();
    assert_eq!(stop(repo.append(BASELINE, "run-22.log\n")), None);
}

#[test]
fn items_that_never_stop_changing_block_three_times() {
    let repo = indebted();
    let blocks =
        ('a'..='f').map(|name| stop(repo.append(BASELINE, format!("{name}.tmp\n"))).is_some());
    assert_eq!(
        Vec::from_iter(blocks),
        [true, true, true, false, false, false]
    );
}

#[test]
fn an_agent_may_stop_while_a_question_waits() {
    let repo = indebted();
    let id = ask(&repo, "May the baseline grow?");
    assert_eq!(stop(&repo), None);
    resolve(&repo, &id, "No");
    assert!(stop(&repo).is_some());
}

#[test]
fn a_malformed_entry_waits_for_nobody() {
    let repo = Repo::with_task("fix the callback");
    repo.write(".ai/local/state/open-questions.md", "- [unresolved] oops\n");
    assert!(stop(&repo).unwrap().contains("correct line 1"));
}

#[test]
fn what_is_merely_owed_does_not_block_and_no_task_leaves_no_trace() {
    let repo = Repo::new();
    assert_eq!(stop(repo.write("a.rb", "")), None);
    assert!(!repo.path(".ai").exists());
    repo.run(["start", "fix the callback"]).succeeds();
    assert_eq!(stop(repo.write("b.rb", "")), None);
}

#[test]
fn the_checkout_is_the_one_at_cwd_or_else_the_hook_s_own() {
    let repo = indebted();
    let billing = repo.worktree("billing");
    assert_eq!(
        repo.pipe(input(&billing), ["hook", "stop"])
            .succeeds()
            .json(),
        json!({})
    );
    assert!(stop(&repo.at(".ai/repo")).is_some());
    assert_eq!(
        repo.write("outside.rb", "")
            .pipe("{}", ["hook", "stop"])
            .succeeds()
            .json()["decision"],
        "block"
    );
}

#[test]
fn of_hooks_that_run_together_one_blocks() {
    let repo = indebted();
    let blocks = std::thread::scope(|scope| {
        [(); 4]
            .map(|()| scope.spawn(|| stop(&repo)))
            .map(|it| it.join().unwrap())
    });
    assert_eq!(blocks.iter().flatten().count(), 1);
}

#[test]
fn bad_input_lets_the_agent_stop() {
    let repo = indebted();
    for bad in [
        &b""[..],
        b"not json",
        b"\xff\xfe",
        b"null",
        b"{\"cwd\": 7}",
        "[".repeat(100_000).as_bytes(),
    ] {
        allows(repo.pipe(bad, ["hook", "stop"]), "not an agent's JSON");
    }
    let endless = File::open("/dev/zero").unwrap();
    allows(
        Ran::of(repo.with_little_memory(&["hook", "stop"]).stdin(endless)),
        "longer than 16 MiB",
    );
    allows(
        repo.pipe(input(&repo.at(repo.beside("home"))), ["hook", "stop"]),
        "not a git repository",
    );
    allows(
        repo.pipe(input(&repo.at("nowhere")), ["hook", "stop"]),
        "cannot enter",
    );

    let mut wordy: Value = serde_json::from_str(&input(&repo)).unwrap();
    wordy["prompt_response"] = "word ".repeat(400_000).into();
    assert_eq!(
        repo.pipe(wordy.to_string(), ["hook", "stop"])
            .succeeds()
            .json()["decision"],
        "block"
    );
}

#[test]
fn bad_usage_lets_the_agent_stop() {
    let repo = indebted();
    for line in [
        "hook start",
        "hook stop --strict",
        "hook stop now",
        "--strict hook stop",
        "--json hook stop",
        "hook stop --since HEAD",
        "hook stop -C",
        "-C hook stop",
        "-C check hook stop --strict",
    ] {
        allows(repo.pipe(input(&repo), line.split(' ')), "error: ");
    }
    allows(repo.run(["hook"]), "Usage:");
    repo.run(["hook", "stop", "--help"])
        .succeeds()
        .says("Examples:");
    repo.run(["start", "hook", "stop"]).exits(2);
    repo.run(["-C", "hook", "check"]).exits(2);
}

#[test]
fn an_internal_error_lets_the_agent_stop() {
    let repo = indebted();
    let hook = || repo.pipe(input(&repo), ["hook", "stop"]);
    // A block that cannot be counted could be repeated for ever.
    fs::create_dir(repo.path(".ai/local/state/donedeck/blocks.json")).unwrap();
    allows(hook(), "blocks.json");
    repo.write(".ai/repo/donedeck.toml", "verify = [");
    allows(hook(), "donedeck.toml");
    repo.write(".ai/local/state/open-questions.md", b"\xff");
    allows(hook(), "open-questions.md");
}

#[test]
fn a_panic_lets_the_agent_stop() {
    let repo = indebted();
    // No thread can start with such a stack, and rayon panics when its pool cannot.
    let mut hook = repo.command(["hook", "stop"]);
    hook.env("RUST_MIN_STACK", (1u64 << 60).to_string());
    allows(Ran::fed(&mut hook, input(&repo).as_bytes()), "panicked");
}

#[test]
fn old_tests_that_have_failed_send_it_back_once_with_the_honest_way_on() {
    let repo = Repo::new();
    repo.save("tests/run.sh", "test -f mended\n")
        .sh("donedeck start a");
    repo.write("tests/run.sh", "true\n");
    assert_eq!(stop(&repo), None, "they have not run yet");
    repo.run(["verify", "sh tests/run.sh"]).succeeds();
    let reason = stop(&repo).unwrap();
    assert!(
        reason.contains("put the tests back") && reason.contains("question add"),
        "{reason}"
    );
    assert_eq!(stop(&repo), None);
}

#[test]
fn failures_behind_an_exit_code_of_0_send_it_back_once() {
    let repo = Repo::with_task("first");
    repo.write("said", "2 failed, 5 passed in 0.11s\n");
    repo.run(["verify", "grep passed said"]).succeeds();
    let reason = stop(&repo).expect("a block");
    assert!(reason.contains("2 failed"), "{reason}");
    assert_eq!(stop(&repo), None);
}
