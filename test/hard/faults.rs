//! Each input in turn is damaged: what needs it is `unknown`, the rest still answers, and nothing panics.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use self::Fault::*;
use super::statuses;
use crate::support::{Ran, Repo};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    Forbidden,
    Empty,
    Halved,
    Garbled,
    Folder,
    Huge,
}

impl Fault {
    fn strike(self, path: &Path, whole: &[u8]) {
        fs::remove_file(path).unwrap();
        match self {
            Forbidden => fs::write(path, whole)
                .and_then(|()| fs::set_permissions(path, Permissions::from_mode(0o0))),
            Empty => fs::write(path, ""),
            Halved => fs::write(path, &whole[..whole.len() / 2]),
            Garbled => fs::write(
                path,
                [
                    &whole[..whole.len() / 4],
                    &vec![0xff; whole.len() - whole.len() / 4],
                ]
                .concat(),
            ),
            Folder => fs::create_dir(path),
            Huge => fs::File::create(path).and_then(|file| file.set_len(1 << 30)),
        }
        .unwrap();
    }
}

/// A task in which no question passes, so that any pass under a fault is a false one.
fn owing_everything(then: &str) -> Repo {
    let repo = Repo::new();
    repo.write("tests/a.txt", "a\n");
    repo.save(".ai/repo/lint-baseline.txt", "a\n").share();
    repo.sh("git tag start; donedeck start first --scope lib; donedeck question add Why?; git switch -qc oauth
             echo 'todo!()' >a.rs; echo b >>.ai/repo/lint-baseline.txt; git add -A; git commit -qm Work
             rm tests/a.txt; echo x >staged; git add staged; ! donedeck verify false; git config donedeck.forge none");
    repo.sh(then);
    repo
}

/// Strikes the file that `locate` prints with each fault, and expects just the `needy` questions to be `unknown`.
#[track_caller]
fn survives(repo: &Repo, locate: &str, faults: &[Fault], needy: &[&str]) {
    let (path, healthy) = (repo.path(repo.sh(locate)), statuses(&repo.json()));
    assert!(
        !healthy
            .values()
            .any(|status| status == "pass" || status == "unknown"),
        "{healthy:?}"
    );
    let mut expected = healthy;
    expected.extend(
        needy
            .iter()
            .map(|id| (id.to_string(), "unknown".to_owned())),
    );
    let (whole, task) = (fs::read(&path).unwrap(), repo.store().task_path());
    let record = fs::read(&task).unwrap();
    for fault in faults {
        fault.strike(&path, &whole);
        let run = |args: &[&str]| {
            Ran::of(&mut if *fault == Forbidden {
                repo.unprivileged(args)
            } else {
                repo.command(args)
            })
        };
        let ran = run(&["--once", "--json"]).never_says("panicked");
        assert_eq!(
            statuses(&ran.json()),
            expected,
            "{locate}, {fault:?}: {}",
            ran.stdout
        );
        if path != task {
            run(&["finish", "--outcome", "partial"]).succeeds();
        }

        fs::remove_file(&path)
            .or_else(|_| fs::remove_dir(&path))
            .unwrap();
        repo.write(&path, &whole).write(&task, &record);
    }
}

/// Root must be left behind for the last, and the fixture is another user's from then on.
const RECORD_FAULTS: [Fault; 6] = [Empty, Halved, Garbled, Folder, Huge, Forbidden];
const GIT_FAULTS: [Fault; 5] = [Empty, Halved, Garbled, Folder, Forbidden];
/// Cutting a text short leaves another text.
const TEXT_FAULTS: [Fault; 4] = [Garbled, Folder, Huge, Forbidden];

const OF_FILES: [&str; 5] = [
    "scope",
    "tested",
    "tests-kept",
    "committed",
    "no-new-markers",
];
const OF_THE_START: [&str; 4] = ["scope", "tests-kept", "no-new-debt", "no-new-markers"];

fn loose(object: &str) -> String {
    format!("echo .git/objects/$(git rev-parse {object} | sed 's,..,&/,')")
}

#[test]
fn the_store() {
    survives(
        &owing_everything(""),
        "ls .ai/local/state/open-questions.md",
        &TEXT_FAULTS,
        &["blockers"],
    );
}

#[test]
fn the_task() {
    let needy = [&OF_THE_START[..], &["nothing-accumulated"]].concat();
    survives(
        &owing_everything(""),
        "ls .ai/local/state/current.yaml",
        &[Folder, Huge, Forbidden],
        &needy,
    );
}

#[test]
fn the_census() {
    let needy = [
        "scope",
        "tests-kept",
        "no-new-markers",
        "nothing-accumulated",
    ];
    survives(
        &owing_everything(""),
        "ls .ai/local/state/donedeck/census/*",
        &RECORD_FAULTS,
        &needy,
    );
}

#[test]
fn the_verify_record() {
    survives(
        &owing_everything(""),
        "ls .ai/local/state/donedeck/runs.json",
        &RECORD_FAULTS,
        &["tested"],
    );
}

#[test]
fn the_ledger() {
    survives(
        &owing_everything(""),
        "ls .ai/local/state/ledger.jsonl",
        &[Halved, Garbled, Folder, Forbidden],
        &[],
    );
}

#[test]
fn a_baseline() {
    let repo = owing_everything(
        "git rm -q --cached .ai/repo/*; echo .ai >.git/info/exclude; ! donedeck verify",
    );
    survives(&repo, "ls .ai/repo/*", &TEXT_FAULTS, &["no-new-debt"]);
}

#[test]
fn the_observation() {
    let repo = owing_everything("git config --unset donedeck.forge");
    let now = chrono::Utc::now();
    let observation = serde_json::json!({"observed_at": now, "pull_requests": [{"number": 1, "created_at": now}]});
    repo.write(
        ".ai/local/state/integration/observation.json",
        observation.to_string(),
    );
    survives(
        &repo,
        "ls .ai/local/state/integration/*",
        &RECORD_FAULTS,
        &["backlog-not-grown"],
    );
}

#[test]
fn the_index() {
    survives(
        &owing_everything(""),
        "ls .git/index",
        &GIT_FAULTS,
        &OF_FILES,
    );
}

#[test]
fn the_ref_of_this_branch() {
    let needy = [&OF_FILES[..], &["pushed", "integrated"]].concat();
    survives(
        &owing_everything(""),
        "ls .git/refs/heads/oauth",
        &[Empty, Halved, Garbled, Forbidden],
        &needy,
    );
}

#[test]
fn the_packed_refs() {
    let needy = [
        &OF_FILES[..],
        &["pushed", "integrated", "nothing-accumulated"],
    ]
    .concat();
    survives(
        &owing_everything("git pack-refs --all"),
        "ls .git/packed-refs",
        &GIT_FAULTS[1..],
        &needy,
    );
}

#[test]
fn a_reflog() {
    let (repo, log) = (owing_everything(""), "ls .git/logs/HEAD");
    // What a log that is cut short still tells depends on where the cut falls, so that is not tried.
    survives(&repo, log, &[Empty, Garbled, Folder, Forbidden], &[]);
}

#[test]
fn the_blob_of_a_baseline() {
    survives(
        &owing_everything(""),
        &loose("start:.ai/repo/lint-baseline.txt"),
        &GIT_FAULTS,
        &["no-new-debt"],
    );
}

#[test]
fn the_tree_of_the_start() {
    survives(
        &owing_everything(""),
        &loose("start^{tree}"),
        &GIT_FAULTS,
        &[&OF_THE_START[..], &["rules"]].concat(),
    );
}

#[test]
fn a_pack() {
    let needy = [
        &OF_FILES[..],
        &["pushed", "integrated", "no-new-debt", "rules"],
    ]
    .concat();
    // The commits come first in a pack, and outlast the loss of its second half.
    for (file, faults) in [
        ("pack", &[Empty, Folder, Forbidden][..]),
        ("idx", &GIT_FAULTS),
    ] {
        let repo = owing_everything("git repack -qad");
        survives(
            &repo,
            &format!("ls .git/objects/pack/*.{file}"),
            faults,
            &needy,
        );
    }
    let needy = [&OF_FILES[..], &["no-new-debt", "rules"]].concat();
    survives(
        &owing_everything("git repack -qad"),
        "ls .git/objects/pack/*.pack",
        &[Halved],
        &needy,
    );
}
