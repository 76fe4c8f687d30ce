//! `regression-tested`: the task's tests fail on the old code, in a copy where they pass on the new.

use super::*;

const ID: &str = "regression-tested";

/// The bug is there, and no test shows it.
fn untested_bug() -> Repo {
    let repo = red_project("require = ['regression-tested']");
    repo.save("tests/add.sh", ". ./calc.sh; test $(add 2 0) = 2\n")
        .sh("donedeck start first");
    repo.write("calc.sh", MENDED);
    repo
}

#[test]
fn a_files_name_does_not_earn_it() {
    let repo = untested_bug();
    repo.write("latest.sh", "true\n")
        .write("tests/README.md", "# Tests\n");
    repo.answers(ID, "queued").says("no test");
    repo.write("tests/regression.sh", "true\n");
    repo.answers(ID, "queued")
        .says("not run on the old code")
        .names(&["tests/regression.sh"]);
    finish(&repo).exits(10).says("pass on the old code too");
}

#[test]
fn a_test_that_fails_on_the_old_code_earns_it() {
    for path in ["tests/regression.sh", "tests/add.sh"] {
        let repo = untested_bug();
        repo.append(path, TEST);
        finish(&repo).succeeds().says("on the old code");
        repo.answers(ID, "pass").names(&[path]);
    }
}

#[test]
fn a_test_that_fails_only_because_of_the_copy_does_not() {
    let repo = untested_bug();
    repo.write("../neighbour", "")
        .write("tests/regression.sh", "test -e ../neighbour\n");
    finish(&repo).exits(10);
    repo.answers(ID, "unknown");
}

#[test]
fn new_code_is_not_part_of_the_old() {
    let repo = untested_bug();
    repo.write("sub.sh", "sub() { :; }\n")
        .write("tests/sub.sh", ". ./sub.sh\n");
    finish(&repo).succeeds();
}
