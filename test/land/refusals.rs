//! Whatever goes wrong in a landing, the trunk stays where it was and no file is lost.

use std::process::Stdio;

use donedeck::ops::{self, Checkout, Consent, LandRequest, Stop};
use donedeck::repo::Terminal;

use super::{edit_line, project, ready, tip};
use crate::support::{Ran, Repo};

/// The trunk's commit, index and files, and the worktree's files that git does not hold.
fn inventory(repo: &Repo) -> String {
    repo.sh("git rev-parse main; git ls-files --stage; git stash list
             find . -type f ! -path './.git/*' ! -path './.ai/local/*' -exec cksum {} + | sort
             cd ../wrap; git status --porcelain; cat .env 2>/dev/null || :")
}

fn with_wrap() -> (Repo, Repo) {
    let repo = project();
    let edit = format!("{}; mkdir lib; touch lib/new", edit_line(1, "wrap"));
    let wrap = ready(&repo, "wrap", &edit);
    (repo, wrap)
}

/// Runs `script` in the trunk's checkout, and expects `land` to refuse then.
#[track_caller]
fn refused_after(script: &str, flags: &[&str], reason: &str) {
    let (repo, _) = with_wrap();
    repo.sh(script);
    let before = inventory(&repo);
    let land = ["land", "wrap"].into_iter().chain(flags.iter().copied());
    repo.run(land).exits(15).says(reason);
    assert_eq!(inventory(&repo), before);
}

const TRUNK_MOVES: &str = "touch far; git add far; git commit -qm Far";

fn hook(name: &str, body: &str) -> String {
    format!("cat >.git/hooks/{name} <<'END'\n#!/bin/sh\n{body}\nEND\nchmod +x .git/hooks/{name}")
}

#[test]
fn a_checkout_that_is_not_ready() {
    refused_after("touch ../wrap/draft", &[], "uncommitted");
    refused_after("donedeck -C ../wrap question add Why?", &[], "Why?");
    refused_after("cd ../wrap; ! git rebase -qx false HEAD~", &[], "rebase");
    let near = format!("{}; git commit -qam Near", edit_line(1, "near"));
    refused_after(&near, &[], "conflicts with main in list");

    let (repo, _) = with_wrap();
    repo.worktree("fresh");
    repo.sh("git branch spare wrap");
    repo.run(["land", "fresh"]).refuses(15, "no work yet");
    repo.run(["land", "main"]).refuses(15, "the trunk");
    repo.run(["land", "spare"]).refuses(15, "no worktree");
    repo.run(["land", "warp"]).refuses(12, "warp");
    repo.run(["land"]).exits(2);
    repo.run(["land", "--ready", "--anyway"]).exits(2);
}

#[test]
fn uncommitted_work_in_the_way() {
    let edit = edit_line(9, "mine");
    refused_after(&edit, &[], "uncommitted work");
    refused_after(
        &format!("{edit}; git config merge.autoStash true; git add list"),
        &[],
        "list",
    );
    refused_after(
        &format!("{edit}; git update-index --assume-unchanged list"),
        &[],
        "list",
    );
    refused_after("mkdir lib; echo mine >lib/new", &["--squash"], "lib/new");
    refused_after("echo mine >lib", &[], "lib");
    refused_after(
        "echo lib >.git/info/exclude; mkdir lib; echo mine >lib/new",
        &[],
        "lib/new",
    );
    refused_after(
        "echo mine >../wrap/.env; echo theirs >.env; git add -f .env; git commit -qm Env",
        &[],
        "its ignored .env",
    );

    // A file of the trunk would take the place of a folder that has an ignored file in it.
    let repo = project();
    repo.save("conf/main", "x");
    let wrap = ready(&repo, "wrap", "touch new; echo mine >conf/.env");
    repo.sh("git rm -rq conf; touch conf; git add conf; git commit -qm File");
    repo.run(["land", "wrap"]).refuses(15, "conf/.env");
    assert_eq!(wrap.read("conf/.env"), "mine\n");
}

#[test]
fn a_trunk_that_is_behind_its_remote_or_busy() {
    refused_after(
        &format!(
            "git init -q --bare ../origin; git remote add origin ../origin
             {TRUNK_MOVES}; git push -q origin main; git reset -q --hard @~"
        ),
        &[],
        "1 commit behind origin/main",
    );
    refused_after("! git rebase -qx false HEAD~", &[], "rebase is in progress");
    refused_after("touch .git/refs/heads/main.lock", &[], "main.lock");
    refused_after("touch .git/index.lock", &[], "index.lock");
}

#[test]
fn a_git_hook_that_refuses() {
    let no = "echo not today >&2; exit 1";
    for name in ["pre-merge-commit", "commit-msg"] {
        refused_after(
            &format!("{TRUNK_MOVES}; {}", hook(name, no)),
            &[],
            "not today",
        );
    }
    refused_after(&hook("pre-commit", no), &["--squash"], "not today");
    let guard = format!("[ $1 = prepared ] && grep -q refs/heads/main || exit 0; {no}");
    refused_after(&hook("reference-transaction", &guard), &[], "not today");
    let unsigned = "git config commit.gpgSign true; git config gpg.program false";
    refused_after(unsigned, &["--squash"], "sign");
}

#[test]
fn a_trunk_or_a_branch_that_moves_during_the_run() {
    let commit = "commit -q --allow-empty -m Meanwhile";
    for (during, reason) in [
        (format!("git -C ../shop {commit}"), "main moved"),
        ("git -C ../shop reset -q --hard @~".into(), "main moved"),
        (format!("git {commit}"), "wrap moved"),
        ("git switch -qc other".into(), "wrap moved"),
        ("echo x >>list".into(), "uncommitted"),
        ("echo mine >../shop/new".into(), "uncommitted work"),
    ] {
        let repo = project();
        repo.write("../during", "")
            .ruled("verify = \"sh ../during\"\n");
        ready(&repo, "wrap", "touch new");
        repo.write("../during", &during).sh(TRUNK_MOVES);
        repo.run(["land", "wrap"]).exits(15).says(reason);
        assert_eq!(repo.git(["ls-tree", "main", "new"]), "", "after {during}");
    }
}

#[test]
fn a_yes_covers_only_the_commit_that_was_shown() {
    let (repo, wrap) = with_wrap();
    let (checkout, before) = (Checkout::open(repo.root()).unwrap(), tip(&repo));
    let shown = ops::plan_landing(&checkout, wrap.root(), false).unwrap();
    wrap.save("unseen", "x").sh("donedeck verify");
    let request = LandRequest {
        consent: Consent::Plain,
        note: None,
        terminal: Terminal::Withheld,
    };
    let refusal = ops::land(&checkout, &shown, &request, &Stop::default(), &mut drop);
    assert!(refusal.unwrap_err().message.contains("changed since"));
    assert_eq!(tip(&repo), before);
}

#[test]
fn two_landings_at_once_take_turns() {
    for (second, codes) in [("right", [0, 10]), ("other", [0, 0]), ("left", [0, 15])] {
        let repo = project();
        for name in ["left", "right", "other"] {
            ready(&repo, name, &format!("touch {name}"));
        }
        let running = ["left", second].map(|name| {
            let mut land = repo.command(["land", name]);
            land.stdout(Stdio::piped()).stderr(Stdio::piped());
            land.spawn().unwrap()
        });
        let mut ended = running.map(|it| Ran::from(it.wait_with_output().unwrap()));
        ended.sort_by_key(|ran| ran.code);
        assert_eq!(
            ended.each_ref().map(|ran| ran.code),
            codes.map(Some),
            "{ended:?}"
        );
        assert_eq!(repo.sh("sh check; git status --porcelain"), "");
        assert_eq!(repo.has("other"), second == "other");
    }
}

#[test]
fn git_itself_killed_between_the_files_and_the_branch() {
    let (repo, wrap) = with_wrap();
    let before = tip(&repo);
    repo.sh(&hook(
        "reference-transaction",
        "[ $1 = prepared ] && grep -q refs/heads/main || exit 0; kill -9 $(cat ../pid) $PPID",
    ));
    let killed = Ran::of(&mut repo.after_shell("echo $$ >../pid", &["land", "wrap"]));
    assert_eq!((killed.code, tip(&repo)), (None, before));
    repo.sh("rm .git/hooks/reference-transaction; find .git -name HEAD.lock -delete -o -name main.lock -delete");
    repo.run(["land", "wrap"]).succeeds();
    assert_eq!(tip(&repo), tip(&wrap));
    assert_eq!(repo.sh("git status --porcelain"), "");
}
