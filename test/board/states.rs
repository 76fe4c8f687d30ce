//! The state of a checkout, in the cases that are easily mistaken for another.

use serde_json::{Value, json};

use super::everything;
use crate::support::Repo;

const TESTS: &str = "test -f README.md";

/// The checkout's entry as the trunk sees it, which has to be what it says of itself.
#[track_caller]
fn seen_from(trunk: &Repo, checkout: &Repo) -> Value {
    let document = everything(trunk);
    let mut others = document["other_checkouts"].as_array().unwrap().iter();
    let other = others
        .find(|it| it["path"] == json!(checkout.root()))
        .unwrap();
    let own = everything(checkout);
    for key in ["state", "reason", "changes", "questions"] {
        assert_eq!(other[key], own[key], "{key}");
    }
    other.clone()
}

#[track_caller]
fn is(checkout: &Repo, state: &str, reason: &str) {
    let document = checkout.json();
    assert_eq!(document["state"], state, "{document:#}");
    assert!(
        document["reason"].as_str().unwrap().contains(reason),
        "{document:#}"
    );
}

#[test]
fn a_worktree_goes_from_empty_to_landed() {
    let trunk = Repo::new();
    let work = trunk.worktree("work");
    is(&trunk, "trunk", "nothing uncommitted");
    is(&work, "empty", "no work yet");
    work.write("a", "1\n2\n");
    is(&work, "unfinished", "uncommitted");
    work.commit("Add a");
    is(&work, "unfinished", "not run yet");
    work.run(["verify", "test -f b"]).exits(10);
    is(&work, "failing", "exited with 1");
    work.save("b", "3\n").run(["verify"]).succeeds();
    is(&work, "ready", "tested");

    work.write("README.md", "# Store\n");
    let changes = json!({"commits": 2, "files": 3, "added": 4, "removed": 1});
    assert_eq!(seen_from(&trunk, &work)["changes"], changes);
    work.sh("git checkout -q README.md");
    trunk.sh("git merge -q --squash work; git commit -qm Squash");
    is(&work, "landed", "merged");
}

#[test]
fn catching_up_with_the_trunk_or_throwing_work_away_is_not_landing() {
    let trunk = Repo::new();
    let work = trunk.worktree("work");
    trunk.save("a", "1");
    work.sh("git merge -q main");
    is(&work, "empty", "");
    work.save("b", "1").sh("git reset -q --hard main");
    is(&work, "empty", "");
    work.save("c", "1")
        .save("d", "1")
        .sh("git reset -q --hard HEAD~");
    trunk.sh("git merge -q work");
    is(&work, "landed", "");
}

#[test]
fn a_stash_counts_for_its_own_branch_alone() {
    let trunk = Repo::new();
    let (work, other) = (trunk.worktree("work"), trunk.worktree("work-more"));
    work.write("README.md", "changed").sh("git stash -q");
    is(&work, "unfinished", "only 1 stash");
    is(&other, "empty", "");
}

#[test]
fn a_task_that_gave_up_is_stuck_until_a_commit_an_answer_or_a_landing() {
    let trunk = Repo::new();
    let give_up = |name: &str, before: &str| {
        let work = trunk.worktree(name);
        work.save(name, "1").sh(&format!(
            "donedeck start '{name} it'; donedeck question add Early?
             donedeck question resolve 1 --answer Yes; {before}
             donedeck finish --outcome blocked"
        ));
        work
    };
    let committed = give_up("commit", ":");
    is(&committed, "stuck", "blocked: commit it");
    is(committed.save("more", "1"), "unfinished", "");

    let answered = give_up("answer", "donedeck question add Late?");
    is(&answered, "waiting", "asks: Late?");
    answered.sh("donedeck question resolve 1 --answer Yes");
    is(&answered, "unfinished", "");

    let landed = give_up("land", ":");
    trunk.sh("git merge -q land");
    is(&landed, "landed", "");
}

#[test]
fn an_honest_partial_report_or_a_handover_is_not_ready() {
    let trunk = Repo::new();
    for (name, ending) in [
        ("partial", "donedeck finish --outcome partial"),
        ("handed", "echo Note | donedeck handover --close"),
    ] {
        let work = trunk.worktree(name);
        work.sh("donedeck start it");
        work.save("a", "1").run(["verify", TESTS]).succeeds();
        is(&work, "ready", "");
        work.sh(ending);
        is(&work, "unfinished", name);
    }
}

#[test]
fn delivery_does_not_hold_a_worktree_back_and_other_gates_do() {
    let trunk = Repo::new();
    trunk.ruled("require = [\"integrated\", \"pushed\", \"handover\"]\n");
    let work = trunk.worktree("work");
    work.sh("donedeck start it");
    work.save("a", "1").run(["verify", TESTS]).succeeds();
    is(&work, "unfinished", "handover");
    work.sh("echo Note | donedeck handover");
    is(&work, "ready", "");
}

#[test]
fn the_trunk_is_judged_like_any_other_while_a_task_is_active() {
    let trunk = Repo::with_task("first");
    is(&trunk, "unfinished", "not run yet");
    trunk.complete(TESTS).succeeds();
    is(&trunk, "trunk", "");
}

#[test]
fn what_cannot_be_read_has_no_size_and_no_pass() {
    let trunk = Repo::new();
    let work = trunk.worktree("work");
    work.save("a", "1").run(["verify", TESTS]).succeeds();
    trunk.write(".git/worktrees/work/index", "torn");
    let other = seen_from(&trunk, &work);
    assert_eq!(
        (&other["state"], &other["changes"]),
        (&json!("unknown"), &Value::Null)
    );
}

#[test]
fn worktrees_whose_rules_name_different_trunks_get_the_same_answer_every_time() {
    let trunk = Repo::new();
    trunk.sh("git branch develop");
    for n in 0..4 {
        let work = trunk.worktree(&format!("work{n}"));
        let name = ["main", "develop"][n % 2];
        work.ruled(&format!("trunk = \"{name}\"\n"));
    }
    let first = everything(&trunk)["other_checkouts"].clone();
    assert!(!first.to_string().contains("trunk moved"));
    for _ in 0..10 {
        assert_eq!(everything(&trunk)["other_checkouts"], first);
    }
}

#[test]
fn with_all_the_line_and_the_exit_code_count_every_checkout() {
    let trunk = Repo::new();
    trunk
        .worktree("work")
        .run(["verify", "test -f nothing"])
        .exits(10);
    let line = |more: &[&str]| trunk.run(["--line", "--only", "tested"].iter().chain(more));
    assert_eq!(
        line(&[]).exits(11).stdout,
        "0 waiting · 0 fail · 1 queued\n"
    );
    assert_eq!(
        line(&["--all"]).exits(10).stdout,
        "0 waiting · 1 fail · 1 queued\n"
    );
}

#[test]
fn the_state_is_left_out_where_it_was_not_read() {
    let trunk = Repo::with_task("first");
    trunk.worktree("work");
    for args in [
        "check --json",
        "--json --only tested",
        "--json --all --only tested",
    ] {
        let printed = trunk.run(args.split(' '));
        printed.never_says("\"state\"").never_says("\"changes\"");
    }
    let document = trunk.json();
    assert_eq!(document.get("changes"), None);
    assert_eq!(document["other_checkouts"][0].get("state"), None);
    trunk
        .run(["--once"])
        .never_says("landed  work")
        .says("--all gives the state");
}
