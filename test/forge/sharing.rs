//! Several cockpits and worktrees share one observation, and the requests that it takes.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use donedeck::error::Result;
use donedeck::forge::Progress;
use donedeck::ops::{self, Checkout, Refreshed};

use super::support::{Dialect, Fake, Reply, backdate, numbers};
use crate::support::Repo;

/// These tests refresh in their own process, under the settings of whoever runs them. So the API is pinned to the
/// stand-in, and it is not GitHub, for which the real `gh` would be started.
fn gitlab(count: u64) -> Fake {
    let forge = Fake::new(Dialect::GitLab, count);
    forge
        .repo
        .git(["config", "donedeck.apiUrl", &forge.server.url]);
    forge
}

/// What a cockpit does at launch and on its timer.
fn in_the_background(repo: &Repo) -> Result<Refreshed> {
    ops::refresh(
        &Checkout::open(repo.root()).unwrap(),
        Some(Duration::from_secs(3600)),
        &mut |_| {},
    )
}

#[test]
fn cockpits_in_several_worktrees_make_one_request_between_them() {
    let forge = gitlab(2);
    let checkouts = [
        forge.repo.clone(),
        forge.repo.worktree("a"),
        forge.repo.worktree("b"),
        forge.repo.worktree("c"),
    ];
    thread::scope(|scope| {
        for checkout in checkouts.iter().chain(&checkouts) {
            scope.spawn(|| in_the_background(checkout).unwrap());
        }
    });
    assert_eq!(forge.server.take_requests().len(), 1);
    assert!(
        checkouts
            .iter()
            .all(|checkout| checkout.json()["backlog"]["open"] == 2)
    );
}

#[test]
fn a_refresh_is_due_when_the_observation_is_old_or_from_the_future_or_of_another_repository() {
    let forge = gitlab(2);
    let is_due = || in_the_background(&forge.repo).unwrap() != Refreshed::Skipped;
    assert!(is_due() && !is_due());
    for hours in [2, -2] {
        backdate(&forge.repo, hours);
        assert!(is_due() && !is_due());
    }
    forge.repo.git([
        "remote",
        "set-url",
        "origin",
        &format!("{}/ann/other.git", forge.server.url),
    ]);
    assert!(is_due() && !is_due());
}

#[test]
fn a_failure_is_not_repeated_in_the_background_but_may_be_by_hand() {
    let forge = gitlab(2);
    forge.always(Reply::error(401, "Expired"));
    assert!(
        in_the_background(&forge.repo)
            .unwrap_err()
            .message
            .contains("Expired")
    );
    assert_eq!(in_the_background(&forge.repo), Ok(Refreshed::Skipped));
    assert_eq!(forge.server.take_requests().len(), 1);
    forge.behave();
    forge.refresh().succeeds();
}

#[test]
fn with_no_forge_the_background_does_nothing_and_writes_nothing() {
    let repo = Repo::new();
    assert_eq!(in_the_background(&repo), Ok(Refreshed::Skipped));
    assert!(!repo.path(".git/donedeck").exists());
}

#[test]
fn a_slow_walk_holds_up_no_local_command_and_never_replaces_a_later_one() {
    let forge = gitlab(2);
    let ((asked, was_asked), (release, released)) = (mpsc::channel(), mpsc::channel());
    let mut first = true;
    forge.twist(move |_, usual, pulls| {
        if std::mem::take(&mut first) {
            asked.send(()).unwrap();
            released.recv().unwrap();
            pulls.remove(&2);
        }
        usual
    });
    thread::scope(|scope| {
        // Owned here, so that a failed assertion lets the slow walk go.
        let release = release;
        scope.spawn(|| forge.refresh().succeeds());
        was_asked.recv().unwrap();
        forge
            .repo
            .run(["question", "add", "Still there?"])
            .succeeds();
        assert_eq!(in_the_background(&forge.repo), Ok(Refreshed::Skipped));
        let checkout = Checkout::open(forge.repo.root()).unwrap();
        ops::refresh(&checkout, None, &mut |progress| {
            assert_eq!(progress, Progress::Waiting);
            release.send(()).unwrap();
        })
        .unwrap();
    });
    assert_eq!(numbers(&forge.repo), [1]);
}

#[test]
fn a_long_walk_reports_its_progress() {
    let forge = gitlab(280);
    let mut steps = Vec::new();
    ops::refresh(
        &Checkout::open(forge.repo.root()).unwrap(),
        None,
        &mut |step| steps.push(step),
    )
    .unwrap();
    let expected = [(100, false), (200, false), (100, true), (200, true)];
    assert_eq!(
        steps,
        expected.map(|(seen, again)| Progress::Listing {
            seen,
            total: Some(280),
            again
        })
    );
}
