//! A branch finds its request however it was pushed, and does not take another's.

use super::support::{Dialect, Fake, observation};

/// Clones on the branch `billing`, whose commit fails in request 7, from this branch and repository.
fn failing(branch: &'static str, source: &'static str) -> impl Iterator<Item = Fake> {
    Fake::each(2).inspect(move |forge| {
        forge.propose(7, "billing");
        forge.edit(7, |pull| {
            pull.branch = branch.into();
            pull.source = Some(source);
            pull.check = Some("failure");
        });
    })
}

fn fork_url(forge: &Fake) -> String {
    format!("{}/me/shop.git", forge.server.url)
}

#[test]
fn the_config_finds_a_request_whose_commit_the_clone_has_never_seen() {
    let ways: [(_, _, &[_]); 7] = [
        (
            "ann/pay",
            "ann/shop",
            &[
                ("branch.billing.remote", "origin"),
                ("branch.billing.merge", "refs/heads/ann/pay"),
            ],
        ),
        (
            "ann/billing",
            "ann/shop",
            &[("remote.origin.push", "refs/heads/*:refs/heads/ann/*")],
        ),
        ("billing", "me/shop", &[("remote.origin.pushurl", "FORK")]),
        (
            "billing",
            "me/shop",
            &[("branch.billing.pushRemote", "FORK")],
        ),
        ("billing", "me/shop", &[("remote.pushDefault", "FORK")]),
        (
            "pay",
            "me/shop",
            &[
                ("branch.billing.remote", "FORK"),
                ("branch.billing.merge", "refs/heads/pay"),
            ],
        ),
        (
            "pay",
            "bo/shop",
            &[
                ("branch.billing.remote", "origin"),
                ("branch.billing.merge", "refs/pull/7/head"),
            ],
        ),
    ];
    for (branch, source, config) in ways {
        println!("{config:?}");
        for forge in failing(branch, source) {
            for (key, value) in config {
                forge
                    .repo
                    .git(["config", key, &value.replace("FORK", &fork_url(&forge))]);
            }
            assert_eq!(forge.ci(), "fail");
            forge.edit(7, |pull| pull.check = Some("success"));
            assert_eq!(forge.ci(), "pass");
            forge.edit(7, |pull| pull.head = "f".repeat(40));
            assert_eq!(forge.ci(), "queued");
        }
    }
}

#[test]
fn the_commit_finds_a_request_that_left_no_config() {
    // The second is what Gitea calls the branch of a request that was pushed by AGit.
    for branch in ["pay", "refs/pull/7/head"] {
        for forge in failing(branch, "ann/shop") {
            assert_eq!(forge.ci(), "fail");
            forge.edit(7, |pull| pull.check = Some("success"));
            assert_eq!(forge.ci(), "pass");
            forge
                .repo
                .git(["commit", "--amend", "--allow-empty", "-m", "Better"]);
            assert_eq!(forge.ci(), "queued");
        }
    }
}

#[test]
fn a_branch_that_is_renamed_keeps_its_request_until_the_next_refresh_too() {
    for forge in failing("billing", "ann/shop") {
        assert_eq!(forge.ci(), "fail");
        forge.repo.sh("git branch -m invoices");
        forge.repo.answers("ci", "fail");
    }
}

#[test]
fn another_checkouts_damaged_head_or_branch_hides_no_failure() {
    for forge in failing("pay", "ann/shop") {
        forge.repo.worktree("bad");
        forge
            .repo
            .sh(": >.git/worktrees/bad/HEAD; : >.git/refs/heads/bad");
        assert_eq!(forge.ci(), "fail");
    }
}

#[test]
fn an_unknown_fork_can_fail_our_commit_but_not_pass_it() {
    for forge in failing("pay", "me/shop") {
        assert_eq!(forge.ci(), "fail");
        forge.edit(7, |pull| pull.check = Some("success"));
        assert_eq!(forge.ci(), "not asked");
    }
}

#[test]
fn the_request_that_it_was_pushed_to_outranks_one_that_has_its_name() {
    for forge in failing("pay", "ann/shop") {
        forge.edit(8, |pull| pull.branch = "billing".into());
        assert_eq!(forge.ci(), "fail");
    }
}

#[test]
fn a_branch_does_not_take_the_request_of_the_one_that_it_builds_on() {
    for forge in failing("billing", "ann/shop") {
        forge
            .repo
            .git(["update-ref", "refs/remotes/origin/billing", "HEAD"]);
        forge
            .repo
            .git(["switch", "--create", "invoices", "origin/billing"]);
        assert_eq!(forge.ci(), "not asked");
        forge.repo.commit("Invoices");
        assert_eq!(forge.ci(), "not asked");
    }
}

#[test]
fn a_request_from_the_trunk_is_not_that_of_every_branch_which_follows_it() {
    let forge = Fake::new(Dialect::GraphQl, 1);
    forge.edit(1, |pull| pull.branch = "main".into());
    forge
        .repo
        .git(["update-ref", "refs/remotes/origin/main", "HEAD"]);
    forge.repo.git(["switch", "--create", "billing"]);
    forge
        .repo
        .git(["branch", "--set-upstream-to", "origin/main"]);
    forge.repo.commit("Billing");
    assert_eq!(forge.ci(), "not asked");
}

#[test]
fn an_observation_without_matched_branches_is_read_by_name() {
    let forge = Fake::new(Dialect::GraphQl, 0);
    forge.repo.write(
        ".git/donedeck/observation.json",
        r#"{"schema": 1, "observed_at": "2026-01-01T00:00:00Z", "complete": true, "pulls": [{"number": 7,
            "title": "Bill", "author": null, "branch": "billing", "foreign": false, "head": null,
            "base": "main", "draft": false, "created_at": null, "url": null, "checks": "failed",
            "review": null}]}"#,
    );
    assert_eq!(
        observation(&forge.repo).pull_for("billing").unwrap().number,
        7
    );
}
