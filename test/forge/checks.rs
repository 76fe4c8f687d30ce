//! Whose request it is, and what its checks and reviews amount to.

use donedeck::model::Review;
use serde_json::{Value, json};

use super::support::{Dialect, Fake, Open, Reply, observation};

/// A clone on the branch `billing`, whose request 7 has one check that passed.
fn passing(dialect: Dialect) -> Fake {
    println!("{dialect:?}");
    let forge = Fake::new(dialect, 2);
    forge.propose(7, "billing");
    forge.edit(7, |pull| pull.check = Some("success"));
    forge
}

fn run(conclusion: &str) -> Value {
    json!({"status": "completed", "conclusion": conclusion})
}

#[test]
fn ci_follows_the_checks_also_when_the_list_is_not_modified() {
    for forge in Dialect::ALL.map(passing) {
        for (check, status) in [
            (Some("success"), "pass"),
            (Some("failure"), "fail"),
            (Some("pending"), "queued"),
            (None, "unknown"),
        ] {
            forge.edit(7, |pull| pull.check = check);
            assert_eq!(forge.ci(), status, "{:?} with {check:?}", forge.dialect);
        }
    }
}

#[test]
fn checks_that_passed_on_an_earlier_commit_are_no_pass() {
    for forge in Dialect::ALL.map(passing) {
        forge.repo.commit("One more thing");
        assert_eq!(forge.ci(), "queued");
    }
}

#[test]
fn a_branch_of_the_same_name_is_ours_only_in_a_fork_that_is_a_remote() {
    for forge in Dialect::ALL.map(passing) {
        forge.repo.git(["remote", "rename", "origin", "upstream"]);
        forge.repo.git([
            "remote",
            "add",
            "origin",
            &format!("{}/me/shop.git", forge.server.url),
        ]);
        for (source, status) in [
            (Some("Me/shop"), "pass"),
            (Some("stranger/shop"), "not asked"),
            (None, "not asked"),
        ] {
            forge.edit(7, |pull| pull.source = source);
            assert_eq!(forge.ci(), status, "{:?} from {source:?}", forge.dialect);
        }
    }
}

#[test]
fn our_fork_is_known_under_its_new_name() {
    let forge = passing(Dialect::GraphQl);
    forge.repo.git([
        "remote",
        "add",
        "mine",
        &format!("{}/me/old.git", forge.server.url),
    ]);
    forge.edit(7, |pull| {
        (pull.source, pull.check) = (Some("me/new"), Some("failure"))
    });
    forge.answer("/me/old", Reply::redirect("/api/v3/repos/me/new"));
    assert_eq!(forge.ci(), "fail");

    forge.answer("/me/old", Reply::error(403, "Not now"));
    forge.refresh().exits(12).says("Not now");
    assert_eq!(forge.repo.status("ci"), "fail");
}

#[test]
fn the_branches_of_other_worktrees_get_their_checks_too() {
    for forge in Dialect::ALL.map(passing) {
        let other = forge.repo.worktree("change-2");
        forge.edit(2, |pull| {
            (pull.head, pull.check) = (other.commit("Change it"), Some("failure"))
        });
        assert_eq!(forge.ci(), "pass");
        assert_eq!(other.status("ci"), "fail");
    }
}

#[test]
fn github_passes_only_when_check_runs_and_statuses_agree() {
    let forge = passing(Dialect::GitHubRest);
    let cases = [
        (
            Some("success"),
            json!([run("success"), run("skipped"), run("neutral")]),
            "pass",
        ),
        (None, json!([run("success")]), "pass"),
        (
            Some("success"),
            json!([run("success"), run("timed_out")]),
            "fail",
        ),
        (Some("error"), json!([run("success")]), "fail"),
        (Some("pending"), json!([run("cancelled")]), "fail"),
        (Some("pending"), json!([run("success")]), "queued"),
        (
            Some("success"),
            json!([{"status": "in_progress", "conclusion": null}]),
            "queued",
        ),
        (
            Some("success"),
            json!([{"status": "completed", "conclusion": null}]),
            "unknown",
        ),
        (Some("success"), json!([run("stale")]), "unknown"),
        (
            Some("a state of next year"),
            json!([run("success")]),
            "unknown",
        ),
        (None, json!([run("skipped")]), "unknown"),
    ];
    for (status, runs, expected) in cases {
        forge.edit(7, |pull| pull.check = status);
        forge.answer("/check-runs", Reply::json(json!({"check_runs": runs})));
        assert_eq!(forge.ci(), expected, "{status:?} and {runs}");
    }
}

#[test]
fn a_failed_check_run_on_the_second_page_counts() {
    let forge = passing(Dialect::GitHubRest);
    forge.twist(|request, usual, _| {
        match (
            request.path_ends_with("/check-runs"),
            request.is_for_a_later_page(),
        ) {
            (true, false) => Reply::json(json!({"check_runs": vec![run("success"); 100]})),
            (true, true) => Reply::json(json!({"check_runs": [run("failure")]})),
            (false, _) => usual,
        }
    });
    assert_eq!(forge.ci(), "fail");
}

#[test]
fn a_call_for_checks_that_fails_leaves_no_stale_pass() {
    let calls = [
        (Dialect::GitHubRest, "/status"),
        (Dialect::GitHubRest, "/check-runs"),
        (Dialect::GitLab, "/merge_requests/7"),
    ];
    for (dialect, call) in calls {
        let forge = passing(dialect);
        assert_eq!(forge.ci(), "pass");
        forge.answer(call, Reply::error(403, "Not for you"));
        forge
            .refresh()
            .succeeds()
            .says("cannot read the checks of #7")
            .says("Not for you");
        assert_eq!(forge.repo.status("ci"), "unknown");
    }
}

#[test]
fn statuses_that_cannot_be_read_are_not_taken_for_none() {
    let forge = passing(Dialect::GitHubRest);
    forge.twist(|request, usual, _| {
        if request.url.path().contains("/commits/") {
            Reply::json(json!({"check_runs": [run("success")]}))
        } else {
            usual
        }
    });
    assert_eq!(forge.ci(), "unknown");
}

#[test]
fn a_branch_with_two_requests_passes_only_if_both_do() {
    let forge = passing(Dialect::GitLab);
    let backport = Open {
        check: Some("failure"),
        ..forge.pulls()[&7].clone()
    };
    forge.pulls().insert(6, backport);
    assert_eq!(forge.ci(), "fail");
}

#[test]
fn a_rollup_that_lags_behind_the_head_is_not_the_heads() {
    let forge = passing(Dialect::GraphQl);
    forge.twist(|_, usual, pulls| {
        Reply::text(
            200,
            usual.body.replace(
                &format!("\"oid\":\"{}\"", pulls[&7].head),
                "\"oid\":\"0ld\"",
            ),
        )
    });
    assert_eq!(forge.ci(), "unknown");
}

#[test]
fn a_gitlab_pipeline_counts_only_if_it_ran_on_the_head_or_a_merge_of_it() {
    let forge = passing(Dialect::GitLab);
    let head = forge.repo.git(["rev-parse", "HEAD"]);
    let cases = [
        ("billing", head.as_str(), "unknown"),
        ("refs/merge-requests/7/merge", head.as_str(), "pass"),
        ("refs/merge-requests/7/merge", "0ld", "unknown"),
    ];
    for (reference, parent, expected) in cases {
        let detail =
            json!({"head_pipeline": {"sha": "fade", "ref": reference, "status": "success"}});
        let commit = json!({"parent_ids": ["ba5e", parent]});
        forge.twist(move |request, usual, _| {
            match request.url.path_segments().unwrap().next_back() {
                Some("7") => Reply::json(detail.clone()),
                Some("fade") => Reply::json(commit.clone()),
                _ => usual,
            }
        });
        assert_eq!(forge.ci(), expected, "{reference} with the parent {parent}");
    }
}

#[test]
fn an_approval_needs_someone_who_gave_it() {
    for forge in Dialect::ALL.map(passing) {
        for (approved, review) in [(false, None), (true, Some(Review::Approved))] {
            forge.edit(7, |pull| pull.approved = approved);
            forge.refresh().succeeds();
            assert_eq!(
                observation(&forge.repo).pulls[0].review,
                review,
                "{:?}",
                forge.dialect
            );
        }
    }
}

#[test]
fn each_reviewers_last_word_counts_and_a_wish_for_changes_outweighs_an_approval() {
    let forge = passing(Dialect::GitHubRest);
    let cases = [
        (
            [
                ("bo", "CHANGES_REQUESTED"),
                ("cy", "APPROVED"),
                ("bo", "COMMENTED"),
            ],
            Some(Review::ChangesRequested),
        ),
        (
            [
                ("bo", "CHANGES_REQUESTED"),
                ("bo", "APPROVED"),
                ("cy", "PENDING"),
            ],
            Some(Review::Approved),
        ),
        (
            [("bo", "APPROVED"), ("bo", "DISMISSED"), ("cy", "COMMENTED")],
            None,
        ),
    ];
    for (reviews, expected) in cases {
        let body = reviews
            .iter()
            .map(|(login, state)| json!({"user": {"login": login}, "state": state}));
        forge.answer("/reviews", Reply::json(body.collect()));
        forge.refresh().succeeds();
        assert_eq!(
            observation(&forge.repo).pulls[0].review,
            expected,
            "{reviews:?}"
        );
    }
}

#[test]
fn the_latest_run_of_a_check_counts_but_another_workflows_job_of_that_name_is_another_check() {
    let forge = passing(Dialect::GitHubRest);
    let run = |id, suite, conclusion| json!({"id": id, "name": "test", "check_suite": {"id": suite}, "status": "completed", "conclusion": conclusion});
    for (runs, expected) in [
        ([run(2, 2, "success"), run(1, 1, "cancelled")], "pass"),
        ([run(1, 1, "failure"), run(2, 1, "success")], "pass"),
        ([run(1, 1, "success"), run(2, 2, "cancelled")], "fail"),
        ([run(1, 1, "failure"), run(2, 2, "success")], "fail"),
        ([run(1, 1, "failure"), run(2, 1, "skipped")], "fail"),
    ] {
        forge.answer("/check-runs", Reply::json(json!({"check_runs": runs})));
        assert_eq!(forge.ci(), expected, "{runs:?}");
    }
}

#[test]
fn an_approval_of_changes_that_were_replaced_since_does_not_count() {
    let forge = passing(Dialect::GitHubRest);
    for (state, expected) in [
        ("APPROVED", None),
        ("REQUEST_CHANGES", Some(Review::ChangesRequested)),
    ] {
        let reviews = json!([{"user": {"login": "bo"}, "state": state, "stale": true}]);
        forge.answer("/reviews", Reply::json(reviews));
        forge.refresh().succeeds();
        assert_eq!(observation(&forge.repo).pulls[0].review, expected);
    }
}

#[test]
fn a_failure_stands_while_the_checks_of_that_commit_cannot_be_read() {
    let forge = passing(Dialect::GitHubRest);
    forge.edit(7, |pull| pull.check = Some("failure"));
    assert_eq!(forge.ci(), "fail");
    forge.answer("/status", Reply::error(403, "Not for you"));
    assert_eq!(forge.ci(), "fail");
    forge.edit(7, |pull| pull.head = forge.repo.commit("Mend it"));
    assert_eq!(forge.ci(), "unknown");
}
