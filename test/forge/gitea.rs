//! The whole story against a real Gitea.

use chrono::{TimeDelta, Utc};
use donedeck::model::Review;
use serde_json::json;

use super::support::{Gitea, numbers, observation};
use crate::support::{Ran, Repo, eventually};

#[test]
fn a_real_gitea_answers_the_backlog_and_ci_questions() {
    let Some(gitea) = Gitea::start() else { return };
    let repo = Repo::init(&[]);
    repo.git([
        "remote",
        "add",
        "origin",
        &format!("{}/ann/shop.git", gitea.url),
    ]);
    repo.git(["config", "donedeck.forge", "gitea"]);
    let check_out = |branch| {
        repo.git([
            "-c",
            &format!("http.extraHeader=Authorization: Bearer {}", gitea.token),
            "fetch",
            "--quiet",
        ]);
        repo.git(["switch", "--quiet", branch]);
    };
    let refresh = || {
        Ran::of(
            repo.command(["prs", "refresh"])
                .env("GITEA_TOKEN", &gitea.token),
        )
        .succeeds()
        .never_says("warning")
    };

    // A private repository is hidden without the token, and with it all three pages are counted.
    for branch in ["a", "b", "c", "d", "e"] {
        gitea.propose(branch);
    }
    let seeded = Utc::now();
    check_out("main");
    repo.run(["prs", "refresh"])
        .exits(12)
        .says("404")
        .says("GITEA_TOKEN");
    refresh();
    assert_eq!(numbers(&repo), [5, 4, 3, 2, 1]);
    assert_eq!(repo.json()["backlog"]["complete"], true);

    // Only a request opened after the start grows the backlog. Times have whole seconds.
    eventually("a new second begins", || {
        (Utc::now() > seeded + TimeDelta::seconds(1)).then_some(())
    });
    repo.run(["start", "bill by seat"]).succeeds();
    refresh();
    assert_eq!(repo.status("backlog-not-grown"), "pass");
    let number = gitea.propose("billing");
    refresh();
    let grown = repo.done("backlog-not-grown");
    assert_eq!(grown["status"], "queued");
    assert!(
        grown["evidence"]
            .as_str()
            .unwrap()
            .contains(&format!("#{number}")),
        "{grown}"
    );

    // Each commit status counts, whichever page it is on.
    check_out("billing");
    let statuses = format!(
        "repos/ann/shop/statuses/{}",
        repo.git(["rev-parse", "HEAD"])
    );
    let report = |context: &str, state: &str| {
        gitea.call(
            "POST",
            &statuses,
            json!({"context": context, "state": state}),
        )
    };
    let ci = || {
        refresh();
        repo.status("ci")
    };
    assert_eq!(ci(), "unknown");
    report("build", "pending");
    assert_eq!(ci(), "queued");
    let contexts = ["build", "docs", "lint", "test", "types"];
    for context in contexts {
        report(context, "success");
    }
    assert_eq!(ci(), "pass");
    for context in contexts {
        report(context, "failure");
        for other in contexts.iter().filter(|other| **other != context) {
            report(other, "success");
        }
        assert_eq!(ci(), "fail", "with {context} failing");
    }

    // Bo reviews it, and then proposes the branch of that name from his own fork.
    let bo = json!({"username": "bo", "email": "bo@example.com", "password": "only-a-test", "must_change_password": false});
    gitea.call("POST", "admin/users", bo);
    gitea.call(
        "PUT",
        "repos/ann/shop/collaborators/bo",
        json!({"permission": "write"}),
    );
    for (event, review) in [
        ("REQUEST_CHANGES", Review::ChangesRequested),
        ("APPROVED", Review::Approved),
    ] {
        let reviews = format!("repos/ann/shop/pulls/{number}/reviews?sudo=bo");
        gitea.call("POST", &reviews, json!({"event": event, "body": "Seen"}));
        refresh();
        assert_eq!(observation(&repo).pulls[0].review, Some(review));
    }
    gitea.call("POST", "repos/ann/shop/forks?sudo=bo", json!({}));
    let bos = gitea.call(
        "POST",
        "repos/ann/shop/pulls?sudo=bo",
        json!({"title": "Mine", "head": "bo:billing", "base": "main"}),
    );
    refresh();
    assert_eq!(numbers(&repo).len(), 7);
    assert_eq!(
        observation(&repo).pull_for("billing").unwrap().number,
        number
    );
    gitea.call(
        "PATCH",
        &format!("repos/ann/shop/pulls/{}", bos["number"]),
        json!({"state": "closed"}),
    );

    // The remote's URL goes on working after a rename, and the branch is still ours.
    gitea.call("PATCH", "repos/ann/shop", json!({"name": "store"}));
    assert_eq!(ci(), "fail");
    assert!(
        observation(&repo).pulls[0]
            .url
            .as_ref()
            .unwrap()
            .contains("/ann/store/")
    );

    gitea.call(
        "PATCH",
        &format!("repos/ann/store/pulls/{number}"),
        json!({"state": "closed"}),
    );
    assert_eq!(ci(), "not asked");
    assert_eq!(repo.status("backlog-not-grown"), "pass");
}
