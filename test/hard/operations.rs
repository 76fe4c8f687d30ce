//! Rebases, merges and the like that have stopped half way.

use donedeck::model::{Operation, OperationKind};

use crate::support::Repo;

/// On the branch `topic`, whose one commit conflicts with the newest of `main`.
fn diverged(options: &[&str]) -> Repo {
    let repo = Repo::init(options);
    repo.save("README.md", "# Shop\n").share();
    repo.sh("git switch -qc topic");
    repo.save("README.md", "topic\n").sh("git switch -q main");
    repo.save("README.md", "main\n")
        .save("theirs.rs", "todo!()\n");
    repo.sh("git push -q; git switch -q topic");
    repo
}

#[test]
fn in_a_stopped_rebase_or_bisection_it_is_the_branch_that_is_judged() {
    for stop in [
        "! git rebase main",
        "! git rebase --apply main",
        "GIT_SEQUENCE_EDITOR='echo break >' git rebase -i main",
        "git bisect start; git checkout -q --detach main",
    ] {
        let repo = diverged(&[]);
        let tip = repo.git(["rev-parse", "topic"]);
        repo.sh(stop);
        let document = repo.json();
        assert_eq!(document["branch"], "topic", "{stop}");
        assert!(tip.starts_with(document["head"].as_str().unwrap()));
        repo.answers("integrated", "queued");
        repo.answers("pushed", "queued");
    }
}

#[test]
fn a_bisection_is_not_ready_on_a_run_of_another_commit() {
    let repo = Repo::new();
    let topic = repo.worktree("topic");
    topic.save("new", "untested");
    topic.sh("git bisect start; git checkout -q --detach main; donedeck verify 'test ! -e new'");
    repo.run(["--once", "--all"])
        .says("bisecting")
        .never_says("ready");
}

#[test]
fn a_rebase_of_a_detached_head_is_judged_by_the_commit_that_it_left() {
    let repo = diverged(&[]);
    repo.sh("git switch -q --detach; ! git rebase main");
    repo.answers("integrated", "queued");
}

#[test]
fn each_operation_is_named_with_its_conflicts() {
    for format in ["--ref-format=files", "--ref-format=reftable"] {
        let repo = diverged(&[format]);
        let operation = || {
            let read = donedeck::repo::Repo::at(repo.root()).unwrap();
            read.operation().unwrap()
        };
        for (stop, kind, conflicts) in [
            ("! git merge main", OperationKind::Merge, 1),
            ("! git rebase main", OperationKind::Rebase, 1),
            ("! git cherry-pick main~", OperationKind::CherryPick, 1),
            ("! git revert main~", OperationKind::Revert, 1),
            (
                "git format-patch -1 --stdout main~ >../patch; ! git am ../patch",
                OperationKind::Am,
                0,
            ),
        ] {
            repo.sh(stop);
            assert_eq!(operation(), Some(Operation { kind, conflicts }), "{stop}");
            repo.sh(&format!("git {kind} --abort"));
            assert_eq!(operation(), None);
        }
    }
}

#[test]
fn nothing_passes_and_no_hint_commits_conflict_markers_while_an_operation_has_stopped() {
    for stop in [
        "! git rebase main",
        "git switch -q main; ! git merge topic",
        "git switch -q main; ! git cherry-pick topic; git checkout HEAD README.md",
        "git switch -q main; GIT_SEQUENCE_EDITOR='echo break >' git rebase -i HEAD~",
        "git switch -q main; git bisect start",
    ] {
        let repo = diverged(&[]);
        repo.sh(&format!("git push -q origin topic; {stop}"));
        for id in ["committed", "pushed", "integrated"] {
            let hint = repo.answers(id, "queued").0["remediation"].to_string();
            assert!(hint.contains("--abort") || hint.contains("bisect reset"));
        }
    }
    let repo = diverged(&[]);
    repo.sh("echo stashed >README.md; git stash -q; git switch -q main; ! git stash pop");
    let answer = repo.answers("committed", "queued").says("conflict");
    assert!(!answer.0["remediation"].to_string().contains("git commit"));
}
