//! What the readings are measured from, and which of them are taken.

use serde_json::{Value, json};

use super::long_ago;
use crate::support::Repo;

fn ids(questions: &Value) -> Vec<&str> {
    questions
        .as_array()
        .unwrap()
        .iter()
        .map(|question| question["id"].as_str().unwrap())
        .collect()
}

#[test]
fn on_the_trunk_with_no_task_there_is_no_start() {
    let repo = Repo::new();
    assert_eq!(repo.json()["start"], Value::Null);
    assert_eq!(repo.json()["branches"]["new"], Value::Null);
    repo.answers("tested", "queued");
    for id in [
        "no-new-debt",
        "no-new-markers",
        "nothing-accumulated",
        "backlog-not-grown",
    ] {
        repo.answers(id, "unknown").says("no start");
    }
}

#[test]
fn off_the_trunk_it_is_the_merge_base_and_the_creation_of_the_branch() {
    let repo = Repo::new();
    let base = repo.git(["rev-parse", "HEAD"]);
    long_ago(&repo, "git branch oauth");
    repo.save("later.txt", "on the trunk")
        .sh("git switch -q oauth");
    repo.save("a.py", "import os  # noqa\n");
    assert_eq!(
        repo.json()["start"],
        json!({"from": "branch", "head": base, "at": "2020-01-01T00:00:00Z"})
    );
    repo.answers("no-new-markers", "queued").names(&["a.py:1"]);
}

#[test]
fn a_task_is_the_start_also_after_it_finished_and_since_outranks_it() {
    let repo = Repo::new();
    long_ago(
        &repo,
        "git commit -q --allow-empty -m Old; git tag -am Old old",
    );
    let (old, head) = (
        repo.git(["rev-parse", "HEAD"]),
        repo.write("a.rs", "todo!()").commit("Put it off"),
    );
    repo.sh("donedeck start first; donedeck finish --outcome partial; git commit -q --allow-empty -m Later");
    let start = &repo.json()["start"];
    assert_eq!([&start["from"], &start["head"]], ["task", &head]);
    repo.answers("no-new-markers", "pass");

    let since = repo
        .run([
            "--once",
            "--json",
            "--since",
            "old",
            "--only",
            "no-new-markers",
        ])
        .exits(11)
        .json();
    assert_eq!(
        since["start"],
        json!({"from": "since", "head": old, "at": "2020-01-01T00:00:00Z"})
    );
    assert_eq!(since["questions"][0]["items"], json!(["a.rs:1"]));
    repo.run(["--once", "--since", "nowhere"])
        .refuses(2, "nowhere");
}

#[test]
fn the_ci_recipe_holds_a_branch_to_what_it_added() {
    let repo = Repo::new();
    let colleague = repo.save(".ai/repo/lint-baseline.txt", "a\nb\n").share();
    repo.sh("git switch -qc oauth; git commit -q --allow-empty -m Work; git push -q origin oauth");
    colleague
        .save(".ai/repo/lint-baseline.txt", "a\n")
        .sh("git push -q");
    let ci = || {
        repo.sh("rm -rf ../ci; git clone -q ../origin.git ../ci; git -C ../ci checkout -q --detach origin/oauth");
        let ci = repo.at("../ci");
        let base = ci.git(["merge-base", "origin/main", "HEAD"]);
        ci.run([
            "--once",
            "--since",
            &base,
            "--only",
            "no-new-debt,no-new-markers",
        ])
    };
    ci().succeeds();
    repo.save("a.go", "t.Skip()").sh("git push -q origin oauth");
    ci().exits(11).says("a.go:1");
    repo.save(".ai/repo/lint-baseline.txt", "a\nb\nc\n")
        .sh("git push -q origin oauth");
    ci().exits(10).says("2 -> 3 (+1)");
}

#[test]
fn only_asks_just_those_questions_and_leaves_out_the_panes() {
    let repo = Repo::with_task("first");
    repo.write(".git/index", "not needed");
    let document = repo
        .run(["--once", "--json", "--only", "nothing-accumulated,blockers"])
        .succeeds()
        .json();
    assert_eq!(
        ids(&document["questions"]),
        ["blockers", "nothing-accumulated"]
    );
    for key in ["branches", "worktrees", "backlog", "other_checkouts"] {
        assert!(document.get(key).is_none(), "{key}");
    }
    repo.run(["--once", "--only", "tsted"]).refuses(2, "tsted");
}

#[test]
fn the_other_checkouts_are_listed_and_with_all_judged_from_their_own_starts() {
    let repo = Repo::new();
    let billing = repo.worktree("billing");
    billing
        .write("a.rs", "todo!()")
        .run(["question", "add", "Drop the table?"])
        .succeeds();

    let other = &repo.json()["other_checkouts"][0];
    assert_eq!(
        [&other["path"], &other["branch"]],
        [billing.root().to_str().unwrap(), "billing"]
    );
    assert_eq!(other["open_questions"][0]["text"], "Drop the table?");
    assert_eq!(
        (&other["task"], &other["malformed"], other.get("questions")),
        (&Value::Null, &json!([]), None)
    );
    repo.answers("blockers", "pass");

    let all = repo.run(["--once", "--json", "--all"]).exits(10).json();
    assert_eq!(
        all["other_checkouts"][0]["questions"],
        billing.json()["questions"]
    );
    assert_eq!(billing.json()["other_checkouts"][0]["branch"], "main");
}

#[test]
fn the_trunk_is_the_rules_then_the_remotes_head_then_main_or_master() {
    let repo = Repo::new();
    repo.sh("git branch -m master");
    repo.answers("integrated", "pass").says("on master");
    repo.sh("git branch main; git branch develop; git branch stable");
    repo.answers("integrated", "pass").says("on main");
    repo.share();
    repo.sh("git fetch -q; git remote set-head origin develop");
    repo.answers("integrated", "pass").says("on develop");
    repo.write(".ai/repo/donedeck.toml", "trunk = 'stable'")
        .answers("integrated", "pass")
        .says("on stable");
    repo.write(".ai/repo/donedeck.toml", "trunk = 'stabel'")
        .answers("integrated", "unknown")
        .says("stabel");
}
