//! Taking the list whole, or saying that it is not.

use chrono::Utc;
use donedeck::model::Pull;
use donedeck::text;
use serde_json::json;

use super::support::{Dialect, Fake, Reply, numbers, observation};
use crate::support::Ran;

#[test]
fn all_of_280_requests_are_counted() {
    for forge in Fake::each(280) {
        forge.refresh().succeeds().says("280");
        assert_eq!(numbers(&forge.repo), (1..=280).rev().collect::<Vec<_>>());
        let backlog = &forge.repo.json()["backlog"];
        assert_eq!(
            (&backlog["open"], &backlog["complete"]),
            (&json!(280), &json!(true))
        );
        assert_eq!(
            forge.server.take_requests().len(),
            6,
            "three pages, twice, and no call for a single request"
        );
    }
}

#[test]
fn a_single_page_needs_a_single_request() {
    for forge in Fake::each(0) {
        forge.refresh().succeeds();
        assert_eq!(forge.repo.json()["backlog"]["open"], 0);
        assert_eq!(forge.server.take_requests().len(), 1);
    }
}

#[test]
fn every_protocol_gives_the_same_record() {
    for forge in Fake::each(1) {
        forge.edit(1, |pull| pull.draft = true);
        forge.refresh().succeeds();
        let expected = Pull {
            number: 1,
            title: "Change 1".into(),
            author: Some("bo".into()),
            branch: Some("change-1".into()),
            foreign: false,
            head: Some(format!("{:040}", 1)),
            base: Some("main".into()),
            draft: true,
            created_at: "2020-05-01T10:00:00Z".parse().ok(),
            url: Some("https://forge.example/ann/shop/1".into()),
            ..Pull::default()
        };
        assert_eq!(observation(&forge.repo).pulls, [expected]);
    }
}

#[test]
fn a_request_with_no_author_and_no_readable_date_is_counted_and_earns_no_pass() {
    for forge in Fake::each(1) {
        forge.repo.run(["start", "tidy up"]).succeeds();
        forge.edit(1, |pull| {
            (pull.author, pull.created_at) = (None, "last week".into())
        });
        forge.refresh().succeeds();
        let pull = &observation(&forge.repo).pulls[0];
        assert_eq!((&pull.author, pull.created_at), (&None, None));
        assert_eq!(forge.repo.status("backlog-not-grown"), "unknown");
    }
}

#[test]
fn a_request_opened_during_the_task_is_owed_until_it_closes() {
    for forge in Fake::each(3) {
        forge.repo.run(["start", "bill by seat"]).succeeds();
        forge.edit(41, |pull| {
            (pull.created_at, pull.title) = (text::stamp(Utc::now()), "Bill \x1b[2J by seat".into())
        });
        Ran::of(&mut forge.command(&["--once", "--refresh"]))
            .exits(11)
            .says("#41")
            .never_says("\x1b[2J");
        assert_eq!(forge.repo.status("backlog-not-grown"), "queued");
        forge.pulls().remove(&41);
        forge.refresh().succeeds();
        assert_eq!(forge.repo.status("backlog-not-grown"), "pass");
    }
}

#[test]
fn a_request_closed_between_two_pages_hides_no_other() {
    for forge in Fake::each(150) {
        // Once the first page is out, 140 closes. That moves 50 from the second page to the first.
        forge.twist(|_, reply, pulls| {
            pulls.remove(&140);
            reply
        });
        forge.refresh().succeeds();
        assert_eq!(
            numbers(&forge.repo),
            (1..=150)
                .rev()
                .filter(|number| *number != 140)
                .collect::<Vec<_>>()
        );
        assert!(observation(&forge.repo).complete);
    }
}

#[test]
fn a_list_that_never_holds_still_is_incomplete_and_earns_no_pass() {
    for forge in Fake::each(150) {
        forge.repo.run(["start", "tidy up"]).succeeds();
        forge.twist(|_, reply, pulls| {
            pulls.pop_last();
            reply
        });
        forge.refresh().succeeds().says("incomplete");
        assert_eq!(forge.repo.json()["backlog"]["complete"], false);
        assert_eq!(forge.repo.status("backlog-not-grown"), "unknown");
    }
}

#[test]
fn the_total_shows_up_a_proxy_that_drops_the_link_header() {
    let forge = Fake::new(Dialect::GitLab, 150);
    forge.twist(|_, reply, _| reply.without("link"));
    forge.refresh().succeeds().says("incomplete");
    assert!(!observation(&forge.repo).complete);
}

#[test]
fn a_request_that_the_forge_cannot_show_makes_the_list_incomplete() {
    let forge = Fake::new(Dialect::GitHubRest, 0);
    forge.always(Reply::json(
        json!([null, {"number": 7, "title": "Seven", "html_url": "file:///etc/passwd"}]),
    ));
    forge.refresh().succeeds();
    let recorded = observation(&forge.repo);
    assert_eq!((recorded.complete, recorded.pulls.len()), (false, 1));
    assert_eq!(
        recorded.pulls[0].url, None,
        "only a web page may be handed to the browser"
    );
}

#[test]
fn pages_that_never_end_are_cut_off() {
    for step in [0, 1] {
        let forge = Fake::new(Dialect::GitHubRest, 1);
        let mut page = 2;
        forge.twist(move |_, reply, _| {
            page += step;
            reply.with("link", format!("<?page={page}>; rel=next"))
        });
        forge.refresh().succeeds().says("no last page");
        assert!(!observation(&forge.repo).complete);
        assert!(forge.server.take_requests().len() <= 200);
    }
}

#[test]
fn a_renamed_repository_is_followed_and_its_branches_are_still_ours() {
    for forge in Fake::each(120) {
        forge.repo.git([
            "remote",
            "set-url",
            "origin",
            &format!("{}/ann/stall.git", forge.server.url),
        ]);
        forge.twist(|request, usual, _| {
            let moved = request.url[url::Position::BeforePath..].replace("stall", "shop");
            if request.url.path().contains("stall") {
                Reply::redirect(moved)
            } else {
                usual
            }
        });
        forge.propose(121, "billing");
        forge.edit(121, |pull| pull.check = Some("failure"));
        assert_eq!(forge.ci(), "fail");
        assert_eq!(numbers(&forge.repo).len(), 121);
        let has_token = forge.dialect != Dialect::GitHubRest;
        assert!(
            forge
                .server
                .take_requests()
                .iter()
                .all(|sent| sent.header("authorization").is_some() == has_token)
        );
    }
}

#[test]
fn pages_that_did_not_change_are_not_sent_again() {
    for dialect in [Dialect::GitHubRest, Dialect::GitLab] {
        let forge = Fake::new(dialect, 150);
        forge.refresh().succeeds();
        let first = observation(&forge.repo);
        forge.server.take_requests();
        forge.refresh().succeeds();
        assert_eq!(observation(&forge.repo).pulls, first.pulls);
        assert!(
            forge
                .server
                .take_requests()
                .iter()
                .all(|request| request.header("if-none-match").is_some())
        );
    }
}

#[test]
fn a_request_that_reopens_behind_an_unchanged_full_page_is_found() {
    let forge = Fake::new(Dialect::GitHubRest, 101);
    let oldest = forge.pulls().remove(&1).unwrap();
    forge.refresh().succeeds();
    forge.pulls().insert(1, oldest);
    forge.refresh().succeeds();
    assert_eq!(numbers(&forge.repo).len(), 101);
}

#[test]
fn a_spoiled_cache_costs_nothing_but_requests() {
    let forge = Fake::new(Dialect::GitLab, 3);
    forge.refresh().succeeds();
    for file in ["forge-cache.json", "forge-attempt.json", "observation.json"] {
        forge
            .repo
            .write(format!(".git/donedeck/{file}"), b"{\"schema\":1,\xff");
    }
    forge.refresh().succeeds();
    assert_eq!(numbers(&forge.repo), [3, 2, 1]);
}
