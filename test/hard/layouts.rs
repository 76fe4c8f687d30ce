//! Other ways to store a repository give the same answers.

use serde_json::{Value, json};

use super::statuses;
use crate::support::{Ran, Repo};

/// What a document says, without hashes, dates and folders.
fn gist(repo: &Repo) -> Value {
    let document = repo.json();
    let items = ["scope", "committed", "no-new-debt", "no-new-markers"].map(|id| {
        document["questions"]
            .as_array()
            .unwrap()
            .iter()
            .find(|done| done["id"] == id)
            .map(|done| &done["items"])
    });
    json!([
        statuses(&document),
        items,
        document["branch"],
        document["branches"],
        document["worktrees"]["total"]
    ])
}

/// A task from its start to the clean-up, with the gist at each stage.
fn story(init: &[&str], config: &str) -> Vec<Value> {
    let repo = Repo::init(init);
    repo.sh(&format!(
        "{config}\nexport GIT_COMMITTER_DATE=2020-01-01T00:00:00Z; mkdir -p .ai/repo
                      echo a >.ai/repo/lint-baseline.txt; git add -A; git commit -qm First; git branch old"
    ));
    let colleague = repo.share();
    repo.sh("donedeck start first --scope lib; git branch -c old copied; git tag copied");
    colleague.save("theirs.py", "a  # noqa").sh("git push -q");
    repo.write("stray", "x")
        .save("lib/a.rs", "todo!()")
        .sh("git pull -q --rebase; donedeck verify 'test -s stray'");
    let mut stages = vec![gist(&repo)];

    let oauth = repo.at("../oauth");
    repo.sh("GIT_COMMITTER_DATE=2021-01-01T00:00:00Z git worktree add -q ../oauth");
    oauth
        .save(".ai/repo/lint-baseline.txt", "a\nb\n")
        .write("dirt", "x");
    stages.push(gist(&oauth));
    oauth.sh("rm dirt");
    repo.sh("git merge -q --squash oauth; git commit -qm Squash; git switch -q --detach");
    stages.push(gist(&repo));
    repo.run(["clean", "--landed"])
        .succeeds()
        .says("removed oauth")
        .says("removed copied");
    assert!(
        repo.sh("cd $(git rev-parse --git-dir); cat donedeck/archive/*oauth*/branch.reflog")
            .contains("commit: Work")
    );
    stages.push(gist(&repo));
    stages
}

#[test]
fn reftable_sha256_and_other_index_formats_change_no_answer() {
    let ordinary = story(&[], "");
    assert_eq!(ordinary[0][1], json!([["stray"], [], [], ["lib/a.rs:1"]]));
    assert_eq!(story(&["--object-format=sha256"], ""), ordinary);
    assert_eq!(story(&[], "git config feature.manyFiles true"), ordinary);
    assert_eq!(
        story(
            &["--separate-git-dir=../store"],
            "git config core.splitIndex true"
        ),
        ordinary
    );
    // git has had reftables since 2.45.
    let repo = Repo::new();
    if Ran::of(
        repo.program("git")
            .args(["clone", "--ref-format=reftable", ".", "../table"]),
    )
    .code
        == Some(0)
    {
        assert_eq!(story(&["--ref-format=reftable"], ""), ordinary);
        let damaged = repo.at("../table");
        damaged.sh("donedeck start first; git branch new; for table in .git/reftable/*.ref; do echo >$table; done");
        damaged.answers("nothing-accumulated", "unknown");
    }
}

#[test]
fn a_bare_repository_works_in_each_worktree_and_names_them_at_the_top() {
    let repo = Repo::new();
    repo.sh(
        "mkdir ../top; cd ../top; git clone -q --bare ../shop .bare; echo 'gitdir: ./.bare' >.git
             git worktree add -q main; git worktree add -q oauth",
    );
    let (top, main, oauth) = (
        repo.at("../top"),
        repo.at("../top/main"),
        repo.at("../top/oauth"),
    );
    top.run(["--once"]).refuses(2, "top/oauth");
    top.at(".bare").run(["--once"]).refuses(2, "top/main");

    oauth.sh("donedeck start first --scope lib");
    oauth.save("stray", "x").answers("scope", "fail");
    oauth.answers("integrated", "queued");
    assert_eq!(main.json()["other_checkouts"].as_array().unwrap().len(), 1);
    oauth.sh("donedeck finish --outcome partial");
    main.sh("git merge -q oauth; donedeck clean oauth");
    assert!(!oauth.has("."));
}

#[test]
fn a_sparse_checkout_has_the_changes_that_git_lists() {
    for index in ["--sparse-index", "--no-sparse-index"] {
        let repo = Repo::new();
        repo.write("in/a", "1")
            .write("out/deep/b", "1")
            .write("out/c", "1")
            .save(".ai/repo/a-baseline.txt", "a\n");
        repo.sh(&format!(
            "git sparse-checkout set --cone {index} in; donedeck start first --scope in"
        ));
        repo.sh("donedeck verify 'test -s in/a'");
        repo.answers("committed", "pass");
        repo.answers("no-new-debt", "pass").says("1 baseline");

        repo.write("in/a", "2")
            .write("out/deep/b", "2")
            .write("out/new", "2");
        repo.answers("committed", "queued")
            .names(&["in/a", "out/deep/b", "out/new"]);
        repo.answers("scope", "fail")
            .names(&["out/deep/b", "out/new"]);
        repo.answers("tested", "queued");
        // Before 2.36, git itself misses the edit outside the cone.
        let listed = repo.git(["status", "--porcelain", "-uall"]);
        assert_eq!(listed.replace(" M out/deep/b\n", ""), " M in/a\n?? out/new");
    }
}

#[test]
fn a_shallow_clone_is_unknown_only_where_its_history_ends() {
    let repo = Repo::new();
    repo.worktree("oauth").save("a", "1").save("a", "2");
    repo.save("b", "1")
        .save("b", "2")
        .sh("git clone -q --depth 1 --no-single-branch \"file://$PWD\" ../shallow");
    let shallow = repo.at("../shallow");
    shallow.sh("git switch -qc work; donedeck start first --scope lib");
    shallow.save("lib/a", "x").answers("integrated", "queued");
    shallow.answers("scope", "pass");

    shallow.sh("git switch -q oauth; rm -r .ai .git/donedeck");
    for id in ["integrated", "no-new-debt", "no-new-markers"] {
        shallow.answers(id, "unknown").says("shallow");
    }
    shallow.answers("committed", "pass");
    shallow.answers("pushed", "pass");
    shallow.sh("git switch -q main");
    shallow.run(["clean", "oauth"]).exits(15).says("shallow");
}

#[test]
fn a_partial_clone_fetches_nothing_and_is_unknown_only_for_a_missing_blob() {
    let repo = Repo::new();
    repo.save(".ai/repo/lint-baseline.txt", "a\n")
        .save(".ai/repo/lint-baseline.txt", "a\nb\n");
    repo.sh("git config uploadpack.allowFilter true; git clone -q --filter=blob:none \"file://$PWD\" ../partial");
    let partial = repo.at("../partial");
    let objects = partial.git(["count-objects", "-v"]);
    let answers = statuses(&partial.run(["--once", "--json", "--since", "HEAD~"]).json());
    assert_eq!(
        ["no-new-debt", "no-new-markers", "committed"].map(|id| &answers[id]),
        ["unknown", "pass", "pass"]
    );
    assert_eq!(partial.git(["count-objects", "-v"]), objects);
}

#[test]
fn the_variables_of_a_git_hook_mislead_no_reading_and_no_command() {
    let repo = Repo::with_task("first");
    let oauth = repo.worktree("oauth");
    oauth
        .save("a", "1")
        .write("dirt", "x")
        .sh("donedeck start second");
    let in_hook = |checkout: &Repo, args: &[&str]| {
        let mut command = checkout.command(args);
        command
            .env("GIT_DIR", repo.path(".git"))
            .env("GIT_INDEX_FILE", repo.path(".git/index"));
        Ran::of(command.env("GIT_WORK_TREE", repo.root()))
    };
    let all = ["--once", "--json", "--all"];
    for checkout in [&repo, &oauth] {
        let (hooked, plain) = (in_hook(checkout, &all).json(), checkout.run(all).json());
        for key in ["branch", "questions", "other_checkouts"] {
            assert_eq!(hooked[key], plain[key]);
        }
    }
    in_hook(
        &oauth,
        &["verify", "git branch --show-current | grep oauth"],
    )
    .succeeds();
}
