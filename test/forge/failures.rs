//! Each failure names its cause and leaves the last observation in place, with its age.

use serde_json::json;

use super::support::{Dialect, Fake, Reply, backdate, numbers, observation};
use crate::support::{Ran, Repo};

/// Observes, lets three hours pass, and tries again on a forge that now gives this reply.
#[track_caller]
fn fails_with(forge: &Fake, reply: Reply, variables: &[(&str, &str)]) -> Ran {
    forge.refresh().succeeds();
    let before = backdate(&forge.repo, 3);
    forge.server.take_requests();
    forge.always(reply);
    let ran = forge
        .refresh_with(variables)
        .exits(12)
        .says("the observation from 3h ago stays")
        .says("hint:");
    assert_eq!(observation(&forge.repo), before);
    forge.behave();
    ran
}

#[test]
fn a_refused_token_is_named_by_its_source_and_not_tried_again() {
    let sources = [
        "no token",
        "the token from GH_ENTERPRISE_TOKEN",
        "the token from GITLAB_TOKEN",
    ];
    for (forge, source) in Fake::each(2).zip(sources) {
        fails_with(&forge, Reply::error(401, "Bad credentials"), &[])
            .says("401")
            .says("Bad credentials")
            .says(source);
        assert_eq!(forge.server.take_requests().len(), 1);
    }
}

#[test]
fn a_missing_or_private_repository_is_not_an_empty_list() {
    for forge in Fake::each(2) {
        fails_with(&forge, Reply::error(404, "Not Found"), &[])
            .says("404")
            .says("ann/shop")
            .says("private");
    }
}

#[test]
fn graphql_errors_fail_although_their_status_is_200() {
    let forge = Fake::new(Dialect::GraphQl, 2);
    for (kind, cause) in [
        ("NOT_FOUND", "Not Found"),
        ("FORBIDDEN", "refused access (Because)"),
        ("NEW", "Because"),
    ] {
        let answer =
            json!({"data": {"repository": null}, "errors": [{"type": kind, "message": "Because"}]});
        fails_with(&forge, Reply::json(answer), &[]).says(cause);
    }
}

#[test]
fn a_body_that_is_no_list_of_requests_is_not_an_empty_list() {
    for forge in Fake::each(2) {
        for body in [
            "<html>Sign in to the network</html>",
            "",
            "[{\"number\": 1, \"iid\": 1, \"ti",
        ] {
            let expected = if body.starts_with('[') {
                "JSON"
            } else {
                "not JSON"
            };
            fails_with(&forge, Reply::text(200, body), &[]).says(expected);
        }
        fails_with(&forge, Reply::json(json!({"status": "ok"})), &[])
            .says("if this is not ann/shop on Git");
    }
}

#[test]
fn a_server_that_never_answers_or_stops_halfway_is_given_up() {
    for (forge, reply) in Fake::each(2).zip([Reply::stalled(), Reply::silence(), Reply::silence()])
    {
        fails_with(&forge, reply, &[("DONEDECK_FORGE_TIMEOUT", "1")])
            .says("timed out")
            .says("within 1s");
    }
}

#[test]
fn a_fault_that_lasts_is_tried_three_times() {
    let forge = Fake::new(Dialect::GitLab, 2);
    for (reply, cause) in [
        (Reply::text(502, "<html>"), "502 Bad Gateway"),
        (Reply::hang_up(), "cannot be reached"),
    ] {
        fails_with(&forge, reply, &[]).says(cause);
        assert_eq!(forge.server.take_requests().len(), 3);
    }
}

#[test]
fn a_fault_that_passes_is_not_noticed() {
    for forge in Fake::each(2) {
        let mut faults = vec![Reply::hang_up(), Reply::text(503, "")];
        forge.twist(move |_, usual, _| faults.pop().unwrap_or(usual));
        forge.refresh().succeeds();
        assert_eq!(numbers(&forge.repo), [2, 1]);
    }
}

#[test]
fn half_a_list_never_replaces_a_whole_one() {
    for forge in Fake::each(150) {
        forge.refresh().succeeds();
        forge.twist(|request, usual, _| {
            if request.is_for_a_later_page() {
                Reply::error(401, "Expired")
            } else {
                usual
            }
        });
        forge.refresh().exits(12).says("Expired");
        assert_eq!(numbers(&forge.repo).len(), 150);
    }
}

#[test]
fn endless_redirects_and_huge_replies_are_refused() {
    let forge = Fake::new(Dialect::GitHubRest, 2);
    fails_with(&forge, Reply::redirect("/again"), &[]).says("more than 5 redirects");
    fails_with(&forge, Reply::text(200, " ".repeat(33 << 20)), &[]).says("over 32 MiB");
}

#[test]
fn a_servers_words_reach_the_terminal_as_one_short_harmless_line() {
    let forge = Fake::new(Dialect::GitLab, 2);
    let ran =
        fails_with(&forge, Reply::error(400, &"\x1b[2J\nno ".repeat(5000)), &[]).never_says("\x1b");
    assert!(
        ran.stderr.lines().count() == 2 && ran.stderr.len() < 1000,
        "{}",
        ran.stderr
    );
}

#[test]
fn with_once_a_failed_refresh_is_a_warning_and_the_last_observation_is_shown() {
    let forge = Fake::new(Dialect::GitLab, 2);
    forge.refresh().succeeds();
    forge.always(Reply::error(401, "Expired"));
    let ran = Ran::of(&mut forge.command(&["--once", "--refresh", "--json"]))
        .exits(11)
        .says("Expired");
    assert_eq!(ran.json()["backlog"]["open"], 2);
}

#[test]
fn settings_that_make_no_sense_are_named() {
    Repo::new()
        .run(["prs", "refresh"])
        .exits(12)
        .says("no remote")
        .says("no earlier observation");
    let forge = Fake::new(Dialect::GitLab, 2);
    forge
        .refresh_with(&[("DONEDECK_FORGE_TIMEOUT", "soon")])
        .exits(2)
        .says("DONEDECK_FORGE_TIMEOUT");
    for (key, value) in [
        ("apiUrl", "ftp://x"),
        ("remote", "nowhere"),
        ("forge", "sourcehut"),
    ] {
        forge
            .repo
            .git(["config", &format!("donedeck.{key}"), value]);
        forge.refresh().exits(12).says(&format!("donedeck.{key}"));
    }
    assert!(forge.server.take_requests().is_empty());
}
