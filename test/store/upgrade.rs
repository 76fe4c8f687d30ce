//! What donedeck 0.1.0 wrote opens whole.
//!
//! `written-by-0.1.0` has a checkout's `.ai/local` and its `.git/donedeck`, with `/TOP` for the
//! folder above the checkout, and what that version printed of its history and its questions.

use std::fs;
use std::path::Path;

use donedeck::store::observation;
use serde_json::Value;

use super::open_texts;
use crate::support::Repo;

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/test/store/written-by-0.1.0");

fn fixture_text(repo: &Repo, path: &Path) -> String {
    let top = repo.root().parent().unwrap().to_str().unwrap();
    fs::read_to_string(path).unwrap().replace("/TOP", top)
}

fn install(repo: &Repo, from: &Path, to: &Path) {
    if from.is_file() {
        repo.write(to, fixture_text(repo, from));
        return;
    }
    for entry in fs::read_dir(from).unwrap() {
        let name = entry.unwrap().file_name();
        install(repo, &from.join(&name), &to.join(&name));
    }
}

pub fn written_by_0_1_0() -> Repo {
    let repo = Repo::init(&[]);
    repo.write("README.md", "# Shop\n").sh(
        "export GIT_AUTHOR_DATE=2020-01-01T00:00:00Z GIT_COMMITTER_DATE=2020-01-01T00:00:00Z
         git add --all; git commit -qm 'Open the shop'",
    );
    for (from, to) in [("local", ".ai/local"), ("shared", ".git/donedeck")] {
        install(&repo, &Path::new(FIXTURE).join(from), Path::new(to));
    }
    repo.sh("mv .ai/local/gitignore .ai/local/.gitignore");
    // The name of a removed worktree's safety copy is a hash of its path.
    let billing = donedeck::store::Store::new(repo.beside("billing"), repo.path(".git"));
    fs::rename(
        repo.path(".git/donedeck/checkouts/billing"),
        billing.safe_dir(),
    )
    .unwrap();
    repo
}

/// Each key that 0.1.0 printed has the value that it printed.
#[track_caller]
fn assert_superset(now: &Value, then: &Value) {
    match (now, then) {
        (_, Value::Object(then)) => {
            for (key, value) in then {
                assert_superset(&now[key], value);
            }
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            for (now, then) in now.iter().zip(then) {
                assert_superset(now, then);
            }
        }
        _ => assert_eq!(now, then),
    }
}

#[track_caller]
fn assert_whole(repo: &Repo) {
    let printed = |name| {
        let text = fixture_text(repo, &Path::new(FIXTURE).join(name));
        serde_json::from_str::<Value>(&text).unwrap()
    };
    assert_superset(
        &repo.run(["history", "--json"]).json(),
        &printed("history.json"),
    );

    // An erased store lists its questions in the order of the copy.
    let sorted = |mut listing: Value| {
        let questions = listing["questions"].as_array_mut().unwrap();
        questions.sort_by_key(|question| question["id"].to_string());
        for question in questions {
            question["number"] = question["number"].is_number().into();
        }
        listing
    };
    let listing = repo.run(["question", "list", "--all", "--json"]).json();
    assert_superset(&sorted(listing), &sorted(printed("questions.json")));

    let store = repo.store();
    let task = store.task().unwrap().active().cloned().unwrap();
    assert_eq!((&*task.title, task.author), ("the second task", None));
    assert_eq!(task.scope, ["lib", "docs"]);
    assert_eq!(store.census(&task.id).unwrap().unwrap().branches, ["main"]);
    assert_eq!(store.widenings(&task.id).unwrap()[0].paths, ["docs"]);
    assert_eq!(
        store.runs().unwrap()["tested"].commands,
        ["test -f README.md"]
    );
    let handovers = store.handovers().unwrap();
    assert!(repo.read(&handovers[0].path).contains("What is left."));
    let note = store.state_dir().join("completed/t-20270102112254-f49d.md");
    assert_eq!(repo.read(store.locate(&note)).trim(), "The closing note.");
    let observed = observation::read(&repo.path(".git"), repo.root());
    assert_eq!(observed.unwrap().unwrap().pulls[0].title, "Add invoices");
}

#[test]
fn every_record_reads_as_it_did() {
    let repo = written_by_0_1_0();
    assert_whole(&repo);
    repo.answers("tested", "pass");
    repo.answers("scope", "pass");
    repo.run(["doctor"]).succeeds();
    repo.sh(
        "donedeck question resolve q-13b1f0 --answer no | grep 'Drop the table?'
             donedeck question resolve q-cec5f8 --answer yes",
    );
    assert_eq!(open_texts(&repo.store()), ["Keep the old URL?"]);
}

#[test]
fn any_command_is_enough_to_make_them_outlast_git() {
    for erase in ["git clean -fdx", "git stash --all"] {
        let repo = written_by_0_1_0();
        repo.run(["question", "list"]).succeeds();
        repo.sh(erase);
        assert_whole(&repo);
    }
}

#[test]
fn a_stash_from_before_the_upgrade_can_be_popped_after_a_write() {
    let repo = written_by_0_1_0();
    repo.sh("git stash --all; donedeck question add Meanwhile?; git stash pop");
    assert_eq!(repo.json()["task"]["title"], "the second task");
    assert_eq!(
        open_texts(&repo.store()),
        ["Keep the old URL?", "Only in the copy?", "Meanwhile?"]
    );
}
