//! A rate limit is obeyed, by the next process too.

use std::time::Duration;

use chrono::{TimeDelta, Utc};
use donedeck::ops::{self, Checkout, Refreshed};
use donedeck::text;
use serde_json::json;

use super::support::{Dialect, Fake, Reply, TOKEN, backdate, numbers, observation};

fn spent(reply: Reply) -> Reply {
    reply
        .with("x-ratelimit-remaining", 0)
        .with("x-ratelimit-reset", Utc::now().timestamp() + 1800)
}

#[test]
fn after_a_refusal_nothing_is_sent_until_the_limit_ends() {
    let graphql = |kind| {
        Reply::json(json!({"errors": [{"type": kind, "message": "API rate limit exceeded"}]}))
    };
    let in_an_hour = (Utc::now() + TimeDelta::hours(1)).to_rfc2822();
    let refusals = [
        (Dialect::GitHubRest, spent(Reply::error(403, "Forbidden"))),
        (
            Dialect::GitHubRest,
            Reply::error(403, "Slow down").with("retry-after", 900),
        ),
        (
            Dialect::GitHubRest,
            Reply::error(403, "You have exceeded a secondary rate limit."),
        ),
        (Dialect::GraphQl, spent(graphql("RATE_LIMITED"))),
        (Dialect::GraphQl, graphql("RATE_LIMIT")),
        (
            Dialect::GraphQl,
            Reply::json(json!({"message": "Slow down"})).with("retry-after", 900),
        ),
        (
            Dialect::GitLab,
            Reply::text(429, "Retry later").with("retry-after", 900),
        ),
        (
            Dialect::GitLab,
            Reply::text(429, "Retry later").with("retry-after", in_an_hour),
        ),
        (
            Dialect::GitLab,
            Reply::text(429, "Retry later").with("retry-after", i64::MAX),
        ),
    ];
    for (dialect, refusal) in refusals {
        println!("{dialect:?} {refusal:?}");
        let forge = Fake::new(dialect, 2);
        forge.refresh().succeeds();
        let before = backdate(&forge.repo, 3);
        forge.always(refusal);
        forge
            .refresh()
            .exits(12)
            .says("rate limit until")
            .says("3h ago");
        forge.behave();
        forge.refresh().exits(12).says("rate limit until");
        assert_eq!(forge.server.take_requests().len(), 2);
        assert_eq!(observation(&forge.repo), before);
    }
}

#[test]
fn a_limit_that_has_ended_is_forgotten() {
    let forge = Fake::new(Dialect::GitLab, 2);
    forge.always(Reply::text(429, "").with("retry-after", 900));
    forge.refresh().exits(12);
    forge.behave();
    let file = ".git/donedeck/forge-attempt.json";
    let mut attempt: serde_json::Value = serde_json::from_str(&forge.repo.read(file)).unwrap();
    attempt["limited_until"] = text::stamp(Utc::now()).into();
    forge.repo.write(file, attempt.to_string());
    forge.refresh().succeeds();
}

#[test]
fn a_limit_of_a_second_is_waited_out() {
    let forge = Fake::new(Dialect::GitLab, 2);
    let mut refusal = Some(Reply::text(429, "").with("retry-after", 1));
    forge.twist(move |_, usual, _| refusal.take().unwrap_or(usual));
    forge.refresh().succeeds();
    assert_eq!(numbers(&forge.repo), [2, 1]);
}

#[test]
fn the_last_request_that_is_allowed_is_the_last_that_is_sent() {
    let forge = Fake::new(Dialect::GitHubRest, 0);
    forge.propose(7, "billing");
    forge.edit(7, |pull| pull.check = Some("success"));
    forge.twist(|_, usual, _| spent(usual));
    forge
        .refresh()
        .succeeds()
        .says("cannot read the checks of #7")
        .says("rate limit");
    assert_eq!(forge.repo.status("ci"), "unknown");
    forge.refresh().exits(12).says("rate limit");
    assert_eq!(forge.server.take_requests().len(), 1);
}

#[test]
fn setting_a_token_ends_the_limit_on_anonymous_requests() {
    let forge = Fake::new(Dialect::GraphQl, 2);
    forge.answer(
        "/pulls",
        spent(Reply::error(403, "API rate limit exceeded")),
    );
    forge
        .refresh_with(&[("GH_ENTERPRISE_TOKEN", "")])
        .exits(12)
        .says("rate limit")
        .says("GH_ENTERPRISE_TOKEN");
    forge
        .refresh_with(&[("GH_ENTERPRISE_TOKEN", TOKEN)])
        .succeeds();
}

#[test]
fn what_was_known_of_a_commit_outlasts_a_limit() {
    for (check, status) in [("failure", "fail"), ("success", "pass")] {
        let forge = Fake::new(Dialect::GitHubRest, 0);
        forge.propose(7, "billing");
        forge.edit(7, |pull| pull.check = Some(check));
        assert_eq!(forge.ci(), status);
        forge.answer("/status", spent(Reply::error(403, "Forbidden")));
        forge.refresh().succeeds().says("rate limit");
        assert_eq!(forge.repo.status("ci"), status);
    }
}

#[test]
fn without_a_token_the_background_waits_longer_the_more_calls_it_made() {
    let forge = Fake::new(Dialect::GitHubRest, 2);
    forge.repo.worktree("change-1");
    forge.repo.worktree("change-2");
    forge.refresh().succeeds();
    let calls = forge.server.take_requests().len();
    assert_eq!(calls, 7);

    // At a call a minute it would use up the whole limit. A refresh that is skipped reads no token.
    let mut recorded = observation(&forge.repo);
    recorded.observed_at -= TimeDelta::minutes(calls as i64);
    donedeck::store::observation::write(&forge.repo.path(".git"), &recorded).unwrap();
    forge
        .repo
        .git(["config", "donedeck.apiUrl", &forge.server.url]);
    let checkout = Checkout::open(forge.repo.root()).unwrap();
    let every_five_minutes = Some(Duration::from_secs(300));
    assert_eq!(
        ops::refresh(&checkout, every_five_minutes, &mut |_| {}),
        Ok(Refreshed::Skipped)
    );
}
