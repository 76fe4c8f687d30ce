//! `regression-tested` and `handover`, which are asked only where the rules require them.

use super::PASSES;
use crate::support::Repo;

#[test]
fn neither_is_asked_by_default() {
    let repo = Repo::with_task("first");
    repo.answers("regression-tested", "not asked");
    repo.answers("handover", "not asked");
}

#[test]
fn a_regression_test_is_a_touched_test_that_still_exists() {
    let repo = Repo::new();
    repo.write("tests/old.py", "x")
        .ruled("require = ['regression-tested']")
        .sh("donedeck start first; rm tests/old.py");
    repo.write("lib/latest.rs", "x")
        .write("contest/a.py", "x")
        .write("tests/README.md", "x");
    repo.answers("regression-tested", "queued");
    repo.complete(PASSES)
        .exits(10)
        .says("FAIL regression-tested");

    let tests = [
        "a/test_b.py",
        "b_test.go",
        "src/BTest.java",
        "tests/c.rs",
        "web/d.spec.ts",
    ];
    tests.iter().for_each(|path| _ = repo.write(path, "x"));
    repo.answers("regression-tested", "pass").names(&tests);
    repo.complete(PASSES).succeeds();
}

#[test]
fn a_handover_counts_for_the_task_that_wrote_it() {
    let repo = Repo::new();
    repo.ruled("require = ['handover']")
        .sh("donedeck start first");
    repo.answers("handover", "queued");
    repo.pipe("Half done.", ["handover"]).succeeds();
    repo.complete(PASSES).succeeds();
    repo.sh("donedeck start second");
    repo.answers("handover", "queued");
}
