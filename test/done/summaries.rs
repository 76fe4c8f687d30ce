//! A run that exits with 0 although its test runner reported failures.

use donedeck::judge::Summaries;
use donedeck::model::Progress;

use crate::support::Repo;

fn failure(outputs: &[&str]) -> Option<String> {
    let mut summaries = Summaries::default();
    for output in outputs {
        let (id, command) = ("tested".into(), "make test".into());
        summaries.follow(&Progress::Started { id, command });
        for line in output.lines() {
            summaries.follow(&Progress::Line(line.into()));
        }
    }
    summaries.failure()
}

#[test]
fn each_runner_is_understood_whether_it_passed_or_failed() {
    for (passed, failed, said) in [
        (
            "3 passed, 1 xfailed, 2 warnings in 0.35s",
            "8 failed, 131 passed in 0.35s",
            "8 failed",
        ),
        (
            "===== 3 passed, 4 subtests passed in 61.02s (0:01:01) =====",
            "===== 2 passed, 1 error in 0.10s =====",
            "1 error",
        ),
        (
            "OK (skipped=1, expected failures=2)",
            "FAILED (failures=1, errors=2)",
            "FAILED (failures=1, errors=2)",
        ),
        (
            "test result: ok. 9 passed; 0 failed; 0 ignored",
            "test result: FAILED. 9 passed; 10 failed; 0 ignored",
            "10 failed",
        ),
        (
            "Tests:       4 passed, 4 total\nTime:        1 s",
            "Tests:       1 failed, 3 passed, 4 total\nTime:        1 s",
            "1 failed",
        ),
        (
            "      Tests  4 passed (4)",
            "      Tests  1 failed | 3 passed (4)",
            "1 failed",
        ),
        (
            "  4 passing (9ms)\n  1 pending",
            "  3 passing (9ms)\n  1 failing\n\n  1) adds",
            "1 failing",
        ),
        ("# pass 4\n# fail 0", "ℹ pass 3\nℹ fail 1", "fail 1"),
        (
            "4 examples, 0 failures",
            "4 runs, 9 assertions, 0 failures, 2 errors, 0 skips",
            "2 errors",
        ),
        (
            "ok      shop/cart    (cached)",
            "FAIL    shop/cart    0.01s",
            "FAIL    shop/cart",
        ),
    ] {
        assert_eq!(failure(&[passed]), None, "{passed}");
        assert_eq!(failure(&[failed]).as_deref(), Some(said));
        let second_attempt = format!("{failed}\n{passed}");
        assert_eq!(failure(&[&second_attempt]), None, "{passed}");
        assert_eq!(failure(&[failed, passed]).as_deref(), Some(said));
    }
}

#[test]
fn a_line_that_only_speaks_of_failures_is_no_summary() {
    for line in [
        "test_reports_3_failed PASSED",
        "  ✓ prints 1 failed, 2 passed in 0.1s",
        "WARNING: 2 failed attempts to connect",
        "FAILED to open the cache, going on",
        "Found 3 errors (3 fixed, 0 remaining).",
        "should fail 3",
    ] {
        assert_eq!(failure(&[line]), None, "{line}");
    }
}

#[test]
fn it_waits_for_a_person_who_accepts_that_many_failures_once() {
    let repo = Repo::new();
    repo.save("said", "2 failed, 5 passed in 0.11s\n")
        .ruled("verify = \"grep passed said\"\n");
    let agent = repo.worktree("fix");
    agent.save("a.txt", "work").agent_sh("donedeck start fix");
    agent
        .run(["finish", "--outcome", "completed"])
        .exits(10)
        .says("tested: exited with 0, but the tests reported \"2 failed\"");
    assert_eq!(agent.answers("tested", "queued").0["acceptable"], true);
    assert_eq!(agent.json()["state"], "review");

    agent.sh("DONEDECK_PERSON=Ann donedeck accept");
    agent.answers("tested", "pass").says("Ann accepted");
    agent.save("said", "2 failed, 6 passed in 0.12s\n");
    agent.run(["verify"]).succeeds();
    agent.answers("tested", "pass");

    agent.save("said", "3 failed, 5 passed in 0.12s\n");
    agent.run(["verify"]).succeeds();
    agent.answers("tested", "queued").says("3 failed");
}

#[test]
fn a_landing_whose_run_reports_failures_leaves_the_trunk_alone() {
    let repo = Repo::new();
    repo.save("said", "5 passed in 0.11s\n")
        .ruled("verify = \"grep passed said\"\n");
    let agent = repo.worktree("fix");
    agent.save("said", "1 failed, 4 passed in 0.11s\n");
    repo.run(["land", "fix"]).exits(15).says("1 failed");
    assert_eq!(repo.read("said"), "5 passed in 0.11s\n");
}
