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
