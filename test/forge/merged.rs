//! A request that was merged on the forge, before and after that is fetched.

use serde_json::json;

use super::support::{Dialect, Fake, Reply};

#[test]
fn a_merged_request_reads_as_merged_and_not_fetched_yet() {
    for fake in Fake::each(0) {
        let repo = &fake.repo;
        repo.ruled("verify = \"test -s README.md\"\n");
        repo.write("seats", "x");
        fake.propose(7, "billing");
        repo.run(["verify"]).succeeds();
        fake.refresh().succeeds();
        repo.run(["land", "billing", "--dry-run"])
            .succeeds()
            .says("open pull request #7");

        // The first answer is lost, so it is asked for again.
        let head = fake.pulls().remove(&7).unwrap().head;
        fake.answer("7", Reply::error(403, "Not now"));
        fake.refresh().succeeds();
        assert_eq!(repo.json()["state"], "ready");
        let commit = "f".repeat(40);
        let merged = match fake.dialect {
            Dialect::GitLab => json!({"state": "merged", "sha": head, "merge_commit_sha": commit}),
            _ => {
                json!({"state": "closed", "merged": true, "head": {"sha": head}, "merge_commit_sha": commit})
            }
        };
        fake.answer("7", Reply::json(merged));
        fake.refresh().succeeds();
        fake.answer("7", Reply::error(403, "Asked twice"));
        fake.refresh().succeeds();

        assert_eq!(repo.json()["reason"], "merged, not fetched yet");
        repo.answers("integrated", "queued").says("#7 is merged");
        repo.run(["land", "billing"]).refuses(15, "not fetched yet");
        repo.save("later", "x");
        assert_eq!(repo.json()["state"], "unfinished");
    }
}

#[test]
fn a_request_that_was_only_closed_changes_nothing() {
    let fake = Fake::new(Dialect::GitHubRest, 0);
    fake.propose(7, "billing");
    fake.refresh().succeeds();
    fake.pulls().remove(&7);
    fake.answer(
        "7",
        Reply::json(json!({"state": "closed", "merged": false})),
    );
    fake.refresh().succeeds();
    assert_eq!(fake.repo.json()["state"], "unfinished");
}
