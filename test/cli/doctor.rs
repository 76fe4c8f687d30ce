//! `doctor`.

use super::ask;
use crate::store::{LEDGER, STORE, TASK};
use crate::support::Repo;

#[test]
fn a_fresh_repository_is_sound_and_stays_untouched() {
    let repo = Repo::new();
    repo.run(["doctor"])
        .succeeds()
        .says("git version")
        .says("remedy: ")
        .never_says("FAIL");
    assert!(!repo.path(".ai").exists() && !repo.path(".git/donedeck").exists());
}

#[test]
fn each_damaged_record_is_named_and_the_others_are_still_checked() {
    for (path, content, named) in [
        (
            STORE,
            "\n- [unresolved] oops\n",
            "line 2: no ' — ' after the task id",
        ),
        (TASK, "id: [", "counts as no task"),
        (
            TASK,
            "id: t-1\noutcome: active\nstarted_at: soon\n",
            "\"soon\", is not a time",
        ),
        (".ai/local/state/donedeck/runs.json", "{", "runs.json"),
        (
            ".ai/repo/donedeck.toml",
            "verfy = 'make'",
            "line 1: unknown field `verfy`",
        ),
        (
            ".git/donedeck/observation.json",
            "{\"schema\":9}",
            "newer donedeck",
        ),
    ] {
        let ran = Repo::new()
            .write(path, content)
            .run(["doctor"])
            .exits(10)
            .says(named)
            .says("git version");
        assert_eq!(ran.stdout.matches("FAIL").count(), 1, "{}", ran.stdout);
    }
}

#[test]
fn what_mends_itself_is_only_noted() {
    let repo = Repo::new();
    ask(&repo, "Still open?");
    repo.write(STORE, "").append(LEDGER, "{\"ts\":\"20");
    repo.run(["doctor"])
        .succeeds()
        .says("only the safety copy still has 1 open question")
        .says("1 torn line");
}

#[test]
fn a_ledger_line_that_no_kill_explains_is_malformed() {
    let repo = Repo::with_task("first");
    repo.append(LEDGER, "a note to self\n")
        .run(["doctor"])
        .exits(10)
        .says("ledger.jsonl, line 2");
    repo.run(["history"]).succeeds().says("task.started");
}
