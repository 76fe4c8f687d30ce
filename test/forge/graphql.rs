//! What goes wrong only in GitHub's GraphQL protocol.

use donedeck::model::CiStatus;
use serde_json::{Value, json};

use super::support::{Dialect, Fake, Reply, numbers, observation};

#[test]
fn a_page_that_the_forge_cannot_fill_is_asked_for_in_smaller_ones() {
    let timeout = json!({"errors": [{"message": "This may be the result of a timeout"}]});
    let too_much = json!({"errors": [{"type": "RESOURCE_LIMITS_EXCEEDED"}]});
    for fault in [
        Reply::text(502, "<html>"),
        Reply::json(timeout),
        Reply::json(too_much),
    ] {
        let forge = Fake::new(Dialect::GraphQl, 35);
        forge.twist(
            move |request, usual, _| match request.body["variables"]["first"].as_u64() {
                Some(11..) => fault.clone(),
                _ => usual,
            },
        );
        forge.refresh().succeeds();
        assert_eq!(numbers(&forge.repo).len(), 35);
        assert!(observation(&forge.repo).complete);
        // Two sizes that fail, then two walks over four pages.
        assert_eq!(forge.server.take_requests().len(), 10);
    }
}

#[test]
fn a_fault_at_every_size_is_given_up() {
    let forge = Fake::new(Dialect::GraphQl, 2);
    forge.always(Reply::text(502, ""));
    forge.refresh().exits(12).says("502");
}

#[test]
fn checks_that_the_token_may_not_read_name_the_permission() {
    let forge = Fake::new(Dialect::GraphQl, 1);
    forge.propose(7, "billing");
    forge.twist(|request, usual, _| {
        if !request.path_ends_with("/graphql") {
            return usual;
        }
        let mut answer: Value = serde_json::from_str(&usual.body).unwrap();
        answer["data"]["repository"]["pullRequests"]["nodes"][0]["commits"]["nodes"][0]["commit"] =
            Value::Null;
        answer["errors"] = json!([{
            "type": "FORBIDDEN",
            "message": "Resource not accessible by personal access token",
            "path": ["repository", "pullRequests", "nodes", 0, "commits", "nodes", 0, "commit"],
        }]);
        Reply::json(answer)
    });
    forge
        .refresh()
        .succeeds()
        .says("checks of #7")
        .says("Commit statuses");
    forge.repo.answers("ci", "unknown").says("Commit statuses");
    let pulls = observation(&forge.repo).pulls;
    assert!(
        pulls[0]
            .checks_unread
            .as_ref()
            .unwrap()
            .contains("not accessible")
    );
    assert_eq!(pulls[1].checks_unread, None);
}

#[test]
fn a_pause_that_comes_with_the_data_is_kept_too() {
    let forge = Fake::new(Dialect::GraphQl, 2);
    forge.twist(|_, usual, _| usual.with("retry-after", 900));
    forge.refresh().succeeds();
    forge.refresh().exits(12).says("rate limit until");
    assert_eq!(forge.server.take_requests().len(), 1);
}

#[test]
fn the_single_checks_put_a_misleading_rollup_right() {
    let run = |id, conclusion| json!({"id": id, "name": "test", "status": "completed", "conclusion": conclusion});
    let forge = Fake::new(Dialect::GraphQl, 0);
    forge.propose(7, "billing");
    for (rollup, runs, expected) in [
        ("success", json!([run(1, "skipped")]), None),
        ("success", json!([]), Some(CiStatus::Passed)),
        (
            "failure",
            json!([run(1, "success")]),
            Some(CiStatus::Failed),
        ),
        (
            "failure",
            json!([run(1, "cancelled"), run(2, "success")]),
            Some(CiStatus::Passed),
        ),
    ] {
        forge.edit(7, |pull| pull.check = Some(rollup));
        let checks = Reply::json(json!({"statuses": [], "check_runs": runs}));
        forge.twist(move |request, usual, _| {
            if request.url.path().contains("/commits/") {
                checks.clone()
            } else {
                usual
            }
        });
        forge.refresh().succeeds();
        assert_eq!(
            observation(&forge.repo).pulls[0].checks,
            expected,
            "{rollup} {runs}"
        );
    }
}
