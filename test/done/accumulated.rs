//! `nothing-accumulated`.

use serde_json::json;

use super::long_ago;
use crate::support::Repo;

const ACCUMULATED: &str = "nothing-accumulated";

#[test]
fn the_census_tells_new_from_older_and_gone() {
    let repo = Repo::new();
    let old = repo.worktree("old");
    repo.sh(
        "git branch spike; donedeck start first; git branch -qD spike; git worktree remove ../old",
    );
    repo.answers(ACCUMULATED, "pass");
    let document = repo.json();
    assert_eq!(
        [
            &document["branches"]["gone"],
            &document["worktrees"]["gone"]
        ],
        [&json!(["spike"]), &json!([old.root()])]
    );

    let new = repo.worktree("new");
    repo.sh("git switch -qc own");
    let answer = repo
        .answers(ACCUMULATED, "queued")
        .says("4 branches and 1 worktree");
    answer.names(&["new", "own", new.root().to_str().unwrap()]);
}

#[test]
fn no_way_of_making_a_branch_escapes_the_census() {
    let repo = Repo::new();
    long_ago(
        &repo,
        "git branch old; donedeck start first; git branch backdated; git branch -c old copied",
    );
    repo.sh("git tag twin; git branch twin; git -c core.logAllRefUpdates=false branch unlogged; git pack-refs --all");
    repo.answers(ACCUMULATED, "queued")
        .names(&["backdated", "copied", "twin", "unlogged"]);
}

#[test]
fn the_trunk_is_never_new() {
    let repo = Repo::init(&[]);
    repo.sh("donedeck start first; git commit -q --allow-empty -m First");
    repo.answers(ACCUMULATED, "pass");
}

#[test]
fn without_a_census_the_reflogs_date_them() {
    let repo = Repo::new();
    long_ago(&repo, "git branch old; git worktree add -q ../older");
    repo.sh(
        "donedeck start first; rm -r .ai/local/state/donedeck/census .git/donedeck; git branch -m old renamed",
    );
    repo.answers(ACCUMULATED, "pass");
    assert!(repo.json()["branches"]["gone"].is_null());

    repo.sh("git -c core.logAllRefUpdates=false branch unlogged");
    repo.answers(ACCUMULATED, "unknown").names(&["unlogged"]);
    repo.sh("git branch -c renamed copied; git worktree add -q --detach ../new");
    repo.answers(ACCUMULATED, "queued")
        .names(&["copied", repo.beside("new").to_str().unwrap()]);
}

#[test]
fn with_no_task_the_branch_itself_is_new() {
    let repo = Repo::new();
    long_ago(&repo, "git branch old");
    repo.sh("git switch -qc oauth");
    repo.answers(ACCUMULATED, "queued").names(&["oauth"]);
}

#[test]
fn without_a_census_each_checkout_dates_an_untouched_log_by_its_own_start() {
    let repo = Repo::new();
    repo.sh("export GIT_COMMITTER_DATE=2020-01-01T00:00:00Z; git worktree add -q ../early");
    repo.sh("export GIT_COMMITTER_DATE=2021-01-01T00:00:00Z; git branch between");
    repo.sh("touch -t 202201010000 .git/logs/refs/heads/*");
    let late = repo.worktree("late");

    let document = late
        .run(["--once", "--json", "--all", "--only", "nothing-accumulated"])
        .json();
    let new = |checkout: &serde_json::Value| checkout["questions"][0]["items"].to_string();
    assert!(
        new(&document).contains("\"late\"") && !new(&document).contains("between"),
        "{document}"
    );
    assert!(
        new(&document["other_checkouts"][1]).contains("between"),
        "{document}"
    );
}
