//! A person accepts.

use donedeck::error::Kind;
use donedeck::ops::{self, AcceptRequest, Checkout, Which};
use serde_json::json;

use super::PASSES;
use crate::support::{Ran, Repo};

const CODE: &str = "one = 1\n\n\n\n\n\n\n\ntwo = 2\n";
const BASELINE: &str = ".ai/repo/lint-baseline.txt";

/// The trunk, and a worktree whose task has committed a marker that the rules refuse.
fn marked() -> (Repo, Repo) {
    let trunk = Repo::new();
    trunk.write("a.py", CODE);
    trunk.ruled(&format!(
        "verify = '{PASSES}'\nrequire = ['no-new-markers']"
    ));
    let work = trunk.worktree("fix");
    work.sh("donedeck start fix");
    work.save("a.py", format!("{CODE}import os  # noqa\n"));
    (trunk, work)
}

#[test]
fn what_waits_is_accepted_without_an_id_and_then_passes_with_the_name() {
    let (_, work) = marked();
    let markers = work.answers("no-new-markers", "queued");
    assert_eq!(markers.says("import os  # noqa").0["acceptable"], true);
    assert_eq!(work.json()["state"], "unfinished");
    work.complete(PASSES).exits(10);
    assert_eq!(work.json()["state"], "review");

    let accepted = work.as_person(["accept", "--note", "It is a re-export"]);
    accepted.succeeds().says("a.py:10");
    let markers = work.answers("no-new-markers", "pass");
    assert_eq!(markers.says("Ann accepted a.py:10").0["acceptable"], false);
    assert_eq!(work.json()["state"], "ready");
    work.as_person(["accept"]).refuses(12, "nothing here waits");
    work.complete(PASSES).succeeds();
}

#[test]
fn only_a_person_may_accept() {
    let (_, work) = marked();
    work.run(["accept"]).refuses(15, "a script");
    for variable in ["CLAUDECODE", "AI_AGENT", "CODEX_THREAD_ID", "GEMINI_CLI"] {
        let mut command = work.command(["accept", "no-new-markers"]);
        Ran::of(command.env(variable, "1").env("DONEDECK_PERSON", "Ann")).refuses(15, "an agent");
    }
    work.answers("no-new-markers", "queued");
}

#[test]
fn it_holds_through_commits_rebases_cleaning_and_in_other_checkouts() {
    let (trunk, work) = marked();
    work.as_person(["accept", "--note", "Fine by me"])
        .succeeds();
    trunk.save("a.py", format!("zero = 0\n{CODE}"));
    for step in [
        "echo x >unrelated.py",
        "git add -A; git commit -qm More",
        "git rebase -q main",
        "git clean -qfdx",
    ] {
        work.sh(step);
        assert_eq!(work.status("no-new-markers"), "pass", "after {step}");
    }
    let history = work.run(["history"]).says("accepted no-new-markers");
    history.says("Fine by me").says("by Ann");
    work.worktree("copy").answers("no-new-markers", "pass");
}

#[test]
fn a_further_edit_of_the_file_or_a_new_finding_asks_again() {
    let (_, work) = marked();
    work.as_person(["accept"]).succeeds();
    let markers = work.write("b.py", "x = 1  # noqa\n");
    let markers = markers.answers("no-new-markers", "queued");
    markers.names(&["b.py:1"]).says("Ann accepted a.py:10");
    work.append("a.py", "three = 3\n")
        .answers("no-new-markers", "queued")
        .names(&["a.py:10", "b.py:1"]);
}

#[test]
fn a_failure_of_debt_or_scope_has_to_be_named_and_a_swap_does_not() {
    let repo = Repo::new();
    repo.save(BASELINE, "a\n")
        .sh("donedeck start x --scope lib");
    repo.write(BASELINE, "b\n").as_person(["accept"]).succeeds();
    repo.answers("no-new-debt", "pass").says("Ann accepted");

    repo.write(BASELINE, "b\nc\n").write("stray", "x");
    assert_eq!(repo.answers("scope", "fail").0["acceptable"], false);
    repo.as_person(["accept"]).refuses(12, "has to be named");
    repo.as_person(["accept", "scope", "no-new-debt"])
        .succeeds();
    repo.answers("scope", "pass").says("stray");
    repo.answers("no-new-debt", "pass");

    repo.write(BASELINE, "b\nc\nc\n").write("stray", "y");
    repo.answers("no-new-debt", "fail").names(&["c"]);
    repo.answers("scope", "fail");
}

#[test]
fn an_accepted_unknown_stays_unknown_and_stops_blocking() {
    let repo = Repo::new();
    repo.ruled("require = ['pushed']").sh("donedeck start x");
    repo.complete(PASSES).exits(10);
    repo.as_person(["accept", "pushed"]).succeeds();
    repo.save("a", "x");
    repo.answers("pushed", "unknown").says("Ann accepted");
    assert_eq!(repo.json()["blocking"], json!([]));
    repo.complete(PASSES).succeeds();
}

#[test]
fn an_open_question_and_the_repositorys_own_commands_are_never_acceptable() {
    let repo = Repo::new();
    repo.ruled(
        "verify = 'test -f a'\n[[check]]\nid = 'docs'\nquestion = 'Docs?'\nrun = 'test -f b'",
    );
    repo.sh("donedeck start x; donedeck question add Why");
    repo.as_person(["accept", "tested"]).refuses(15, "not run");
    repo.run(["verify"]).exits(10);
    for id in ["blockers", "tested", "docs"] {
        repo.as_person(["accept", id])
            .refuses(15, "cannot be accepted");
    }
    repo.as_person(["accept", "tsted"])
        .refuses(2, "no question");
    repo.as_person(["accept", "ci"]).refuses(12, "not asked");
    repo.as_person(["accept", "committed"])
        .refuses(12, "lists nothing");
}

#[test]
fn a_refused_finish_that_waits_only_for_a_person_is_in_the_inbox() {
    let (trunk, work) = marked();
    let waits = |count: &str| _ = trunk.run(["--once", "--line"]).says(count);
    waits("0 waiting");
    work.complete(PASSES).exits(10);
    waits("1 waiting");
    trunk
        .run(["--once"])
        .says("waits to finish")
        .says("a.py:10");
    let other = &trunk.json()["other_checkouts"][0];
    assert!(other["awaited_finish"]["evidence"].is_string(), "{other:#}");
    work.as_person(["accept"]).succeeds();
    waits("0 waiting");

    work.write("b.py", "x = 1  # noqa\n");
    work.complete("test -f nothing").exits(10);
    waits("0 waiting");
}

#[test]
fn nothing_is_accepted_if_it_is_no_longer_what_was_shown() {
    let (_, work) = marked();
    let person = donedeck::model::Author::Person { name: "Ann".into() };
    let checkout = Checkout::open(work.root()).unwrap().with_author(person);
    let show = || {
        let state = ops::read(&checkout, &Default::default()).unwrap();
        AcceptRequest {
            which: Which::Shown(state.opened.awaited().cloned().collect()),
            ..AcceptRequest::default()
        }
    };
    let shown = show();
    work.write("b.py", "x = 1  # noqa\n");
    assert_eq!(
        ops::accept(&checkout, &shown).unwrap_err().kind,
        Kind::Conflict
    );
    let other_content = AcceptRequest {
        content: Some("another".into()),
        ..show()
    };
    ops::accept(&checkout, &other_content).unwrap_err();
    work.answers("no-new-markers", "queued")
        .names(&["a.py:10", "b.py:1"]);
    ops::accept(&checkout, &show()).unwrap();
    work.answers("no-new-markers", "pass");
}
