//! States that a checkout can be in.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use serde_json::{Value, json};

use crate::support::Repo;

#[test]
fn before_the_first_commit_everything_is_compared_with_nothing() {
    let repo = Repo::init(&[]);
    assert_eq!(
        [&repo.json()["branch"], &repo.json()["head"]],
        [&json!("main"), &Value::Null]
    );
    repo.sh("donedeck start first --scope lib");
    repo.write("stray.rs", "todo!()").answers("scope", "fail");
    repo.commit("First");
    repo.answers("no-new-markers", "queued");
    repo.sh("mkdir lib; git mv stray.rs lib");
    repo.complete("test -d lib").succeeds();
}

#[test]
fn a_detached_head_is_measured_from_the_trunk_and_can_finish() {
    let repo = Repo::new();
    repo.sh("git switch -q --detach");
    repo.save("a.rs", "todo!()")
        .answers("no-new-markers", "queued");
    repo.answers("integrated", "queued");
    assert_eq!(repo.json()["branch"], Value::Null);
    repo.sh("donedeck start first");
    repo.complete("test -s a.rs").succeeds();
}

#[test]
fn a_task_can_start_and_finish_in_the_middle_of_a_conflict() {
    for operation in ["merge", "rebase"] {
        let repo = Repo::new();
        repo.worktree("other").save("README.md", "theirs\n");
        repo.save("README.md", "ours\n")
            .sh(&format!("! git {operation} other"));
        repo.answers("committed", "queued").names(&["README.md"]);
        repo.sh("donedeck start first --scope lib");
        repo.answers("scope", "pass");
        repo.write("README.md", "both\n").answers("scope", "fail");
        repo.sh("donedeck scope add README.md");
        repo.complete("grep both README.md").succeeds();
    }
}

#[test]
fn a_submodule_is_one_path_outside_and_a_checkout_of_its_own_inside() {
    let repo = Repo::new();
    repo.sh(
        "git clone -q . ../library; git submodule -q add ../library vendor; git commit -qm Vendor
             donedeck start first --scope lib",
    );
    repo.answers("committed", "pass");
    repo.worktree("unfilled").answers("committed", "pass");
    repo.write("vendor/new", "x")
        .answers("scope", "fail")
        .names(&["vendor"]);
    let inside = repo.at("vendor");
    inside.answers("committed", "queued").names(&["new"]);
    assert_eq!(
        (&inside.json()["task"], &inside.json()["other_checkouts"]),
        (&Value::Null, &json!([]))
    );
}

#[test]
fn a_nested_worktree_is_no_file_of_the_checkout_ignored_or_not() {
    for ignored in ["", ".claude\n"] {
        let repo = Repo::new();
        repo.save(".gitignore", ignored).sh(
            "donedeck start first --scope lib; donedeck verify 'test -s README.md'
                                             git worktree add -q .claude/worktrees/x",
        );
        let nested = repo.at(".claude/worktrees/x");
        nested
            .write("a.rs", "todo!()")
            .answers("committed", "queued");
        for id in ["scope", "tested", "committed", "no-new-markers"] {
            repo.answers(id, "pass");
        }
        repo.answers("nothing-accumulated", "queued")
            .says(".claude/worktrees/x");
    }
}

#[test]
fn a_worktree_that_lost_its_folder_or_its_git_file_is_missing_and_never_its_parent() {
    let repo = Repo::with_task("first");
    repo.sh("for name in a b c; do git worktree add -q $name; done; git worktree lock c; rm -r a b/.git c");
    let document = repo.run(["--once", "--json", "--all"]).json();
    let rows = document["worktrees"]["new"].as_array().unwrap().iter();
    let rows: Vec<_> = rows
        .map(|row| json!([row["branch"], row["missing"], row["locked"], row["dirty"]]))
        .collect();
    assert_eq!(
        json!(rows),
        json!([
            ["a", true, false, null],
            ["b", true, false, null],
            ["c", true, true, null]
        ])
    );
    assert!(
        document["other_checkouts"]
            .as_array()
            .unwrap()
            .iter()
            .all(|other| other["questions"].is_null())
    );
    repo.at("b").run(["--once"]).refuses(2, "lost its .git");
    repo.answers("committed", "pass");
}

#[test]
fn reading_writes_nothing_into_the_git_directory() {
    let repo = Repo::with_task("first");
    repo.worktree("oauth").save("a", "x");
    let files = "find . ../oauth -type f -exec cksum {} + | sort";
    let before = repo.sh(&format!("touch README.md; {files}"));
    repo.sh("donedeck --once --all || :; donedeck check; donedeck clean --landed --dry-run");
    assert_eq!(repo.sh(files), before);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "other systems refuse such a name")]
fn a_file_name_that_is_not_utf8_is_a_file_like_any_other() {
    let repo = Repo::new();
    let [one, other] = [b"caf\xe9.rs", b"caf\xe8.rs"].map(|name| OsStr::from_bytes(name));
    repo.write(one, "dirty")
        .sh("donedeck start first --scope lib; donedeck verify 'test -s README.md'");
    repo.answers("scope", "pass");
    repo.write(other, "todo!()").answers("scope", "fail");
    repo.answers("no-new-markers", "queued");
    repo.answers("tested", "queued");
}
