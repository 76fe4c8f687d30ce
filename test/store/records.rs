//! The task record, the ledger, runs, observations and the archive.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;

use donedeck::model::{
    Author, Census, Head, Observation, Outcome, Run, Task, TaskRecord, TaskState,
};
use donedeck::store::{self, Event, Store, archive, observation};

use super::{LEDGER, TASK};
use crate::support::{Ran, Repo};

const HASH: &str = "1234567890123456789012345678901234567890";
const THEIRS: &str = ".ai/local/state/integration/observation.json";

pub fn task(id: &str) -> Task {
    Task {
        id: id.into(),
        title: "fix the callback".into(),
        profile: "implementation".into(),
        owner: "ann".into(),
        scope: vec!["lib/auth".into()],
        started_at: Ok("2027-01-02T09:18:00Z".parse().unwrap()),
        state: TaskState::Active,
        branch: Some("oauth".into()),
        head: Ok(Some(HASH.into())),
        dirty: false,
        author: Some(Author::Script),
    }
}

pub fn begin(store: &Store, task: &Task) -> donedeck::error::Result<()> {
    store.lock()?.begin(
        task,
        &Census {
            branches: vec!["main".into()],
            ..Census::default()
        },
    )
}

fn started() -> (Repo, Store) {
    let repo = Repo::new();
    let store = repo.store();
    begin(&store, &task("t-1")).unwrap();
    (repo, store)
}

fn run(command: &str) -> Run {
    let at = "2027-01-02T09:18:00Z".parse().unwrap();
    Run {
        chosen_by: None,
        failures: Default::default(),
        commands: vec![command.into()],
        exit: 0,
        content: "abc".into(),
        outline: None,
        spoiled_by: Vec::new(),
        reported_failure: None,
        at,
        seconds: 2,
        author: None,
    }
}

#[test]
fn the_record_has_exactly_the_shared_keys() {
    let (repo, store) = started();
    let root = repo.root().display();
    let expected = format!(
        "# yamllint disable-file\nid: t-1\ntask: \"fix the callback\"\nprofile: implementation\nowner: \"ann\"\nscope:\n  - lib/auth\n\
         started_at: 2027-01-02T09:18:00Z\ncheckpoint_at: 2027-01-02T09:18:00Z\noutcome: active\n\
         repository_id: {root}/.git\nworktree: {root}\nbranch: oauth\nhead: {HASH}\nworking_tree: clean\n\
         # author: {{\"kind\":\"script\"}}\n"
    );
    assert_eq!(repo.read(TASK), expected);
    assert_eq!(store.census("t-1").unwrap().unwrap().branches, ["main"]);
}

#[test]
fn a_record_as_people_save_it_reads_the_same_and_ending_changes_two_lines() {
    let (repo, store) = started();
    let clean = repo.read(TASK);
    for saved in [
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{clean}"),
        clean.replace('\n', "  \n"),
        clean.trim_end().to_owned(),
        clean
            .replace("active", "Active")
            .replace("scope:\n  - lib/auth", "Scope:\n- ./lib/auth/"),
        format!("---\n# a comment\n{clean}unknown:\n  outcome: [1, 2]\n"),
    ] {
        assert_eq!(
            repo.write(TASK, &saved).store().task().unwrap().latest(),
            Some(&task("t-1")),
            "{saved}"
        );
        store
            .lock()
            .unwrap()
            .end(TaskState::Finished(Outcome::Blocked))
            .unwrap()
            .commit()
            .unwrap();
        let ended = repo.read(TASK);
        let changed = saved
            .split_inclusive('\n')
            .zip(ended.split_inclusive('\n'))
            .filter(|(old, new)| old != new);
        let keys: Vec<_> = changed
            .map(|(_, new)| new.split(':').next().unwrap())
            .collect();
        assert_eq!(
            (keys, ended.lines().count()),
            (vec!["checkpoint_at", "outcome"], saved.lines().count())
        );
    }
}

#[test]
fn a_bad_head_or_time_spoils_only_itself() {
    let (repo, store) = started();
    repo.write(
        TASK,
        repo.read(TASK)
            .replace(HASH, "12e4")
            .replace("started_at: 2027", "started_at: soon"),
    );
    let record = store.task().unwrap();
    let task = record.active().unwrap();
    assert!(task.head.is_err() && task.started_at.is_err() && task.scope == ["lib/auth"]);
}

#[test]
fn a_broken_or_copied_record_is_no_task_and_is_archived() {
    let (repo, _) = started();
    let copied = repo.worktree("billing");
    copied.write(TASK, repo.read(TASK));
    let broken = repo.worktree("broken");
    broken.write(TASK, &repo.read(TASK)[..60]);
    for (store, cause) in [
        (broken.store(), "current.yaml"),
        (copied.store(), "copied from"),
    ] {
        let before = fs::read(store.task_path()).unwrap();
        assert!(matches!(store.task(), Ok(TaskRecord::Unusable(why)) if why.contains(cause)));
        begin(&store, &task("t-2")).unwrap();
        let archived = fs::read_dir(store.state_dir().join("archive"))
            .unwrap()
            .next()
            .unwrap()
            .unwrap();
        assert_eq!(fs::read(archived.path()).unwrap(), before);
    }
}

#[test]
fn a_start_that_stops_at_any_write_leaves_the_old_task_whole() {
    for obstacle in ["donedeck/census/t-2.json", "archive/t-1.yaml"] {
        let (repo, store) = started();
        let obstacle = store.state_dir().join(obstacle);
        repo.write(obstacle.join("in the way"), "");
        assert!(begin(&store, &task("t-2")).is_err());
        assert_eq!(store.task().unwrap().latest(), Some(&task("t-1")));

        fs::remove_dir_all(obstacle).unwrap();
        begin(&store, &task("t-2")).unwrap();
        assert!(
            repo.read(".ai/local/state/archive/t-1.yaml")
                .contains("\nid: t-1\n")
        );
    }
}

#[test]
fn the_history_merges_both_files_in_order_and_skips_what_is_torn_or_foreign() {
    let (repo, store) = started();
    let head = Head {
        branch: None,
        commit: None,
    };
    let log = |event| {
        store
            .lock()
            .unwrap()
            .log(&head, Some("t-1"), event)
            .unwrap()
    };
    repo.append(
        LEDGER,
        "{\"ts\":\"2020-01-01T00:00:00Z\",\"event\":\"session.opened\"}\n{\"ts\":\"2020-01",
    );
    log(Event::QuestionOpened {
        question: "Why?".into(),
    });
    log(Event::verify_ran("tested", &run("make")));
    log(Event::task_finished(
        Outcome::Completed,
        BTreeMap::new(),
        Some(&run("make")),
    ));

    let mut history = store.history().unwrap();
    let summaries: Vec<_> = history
        .by_ref()
        .map(|entry| entry.unwrap().summary)
        .collect();
    assert_eq!(
        summaries,
        [
            "asked: Why?",
            "tested passed: make",
            "finished t-1 as completed, after make"
        ]
    );
    assert_eq!(history.torn(), 1);
    assert!(
        !repo.read(LEDGER).contains("verify.ran"),
        "majordomus rejects events that it does not know"
    );
}

#[test]
fn damaged_runs_are_replaced_and_those_of_a_newer_version_are_not() {
    let (repo, store) = started();
    let path = ".ai/local/state/donedeck/runs.json";
    assert!(
        repo.write(path, "{\"schema\":1,\"ru")
            .store()
            .runs()
            .is_err()
    );
    store
        .lock()
        .unwrap()
        .record_run("tested", &run("make"))
        .unwrap();

    assert_eq!(store.runs().unwrap()["tested"].commands, ["make"]);

    let newer = "{\"runs\":{},\"schema\":2}";
    assert!(
        repo.write(path, newer)
            .store()
            .runs()
            .unwrap_err()
            .to_string()
            .contains("newer donedeck")
    );
    assert!(
        store
            .lock()
            .unwrap()
            .record_run("tested", &run("make"))
            .is_err()
    );
    assert_eq!(repo.read(path), newer);
}

#[test]
fn a_block_is_remembered_for_its_task() {
    let (_repo, store) = started();
    let firsts = [("t-1", "a"), ("t-1", "a"), ("t-1", "b"), ("t-2", "a")]
        .map(|(task, key)| store.lock().unwrap().remember_block(task, key).unwrap());
    assert_eq!(firsts, [true, false, true, true]);
}

#[test]
fn the_newer_observation_is_used_and_an_unreadable_one_is_not_passed_over() {
    let repo = Repo::new();
    let common = repo.path(".git");
    let read = || observation::read(&common, repo.root());
    let observe = |at: &str| {
        let ours = Observation {
            observed_at: at.parse().unwrap(),
            complete: true,
            closed: Vec::new(),
            pulls: Vec::new(),
        };
        observation::write(&common, &ours).unwrap();
    };
    assert_eq!(read(), Ok(None));
    let pulls =
        r#"[{"number":4,"created_at":"last week","author":{"login":"bo"},"head_ref":"billing"}]"#;
    repo.write(
        THEIRS,
        format!(
            r#"{{"schema":4,"observed_at":"2020-01-02T11:00:00+01:00","pull_requests":{pulls}}}"#
        ),
    );
    observe("2020-01-02T09:00:00Z");
    let theirs = read().unwrap().unwrap();
    assert_eq!(
        (theirs.pulls[0].created_at, theirs.pulls[0].local_branch()),
        (None, Some("billing"))
    );

    observe("2020-01-02T10:00:00Z");
    assert_eq!(read().unwrap().unwrap().pulls, []);
    repo.write(THEIRS, "{");
    assert!(read().is_err());
}

#[test]
fn only_a_regular_file_within_its_limit_is_read() {
    let repo = Repo::new();
    Ran::of(repo.program("mkfifo").arg("fifo")).succeeds();
    symlink("nowhere", repo.path("dangling")).unwrap();
    let read = |name| store::read_limited(&repo.path(name), 7);
    assert_eq!(
        (read("README.md"), read("absent")),
        (Ok(Some(b"# Shop\n".to_vec())), Ok(None))
    );
    repo.append("README.md", "!");
    assert!(
        ["README.md", "fifo", ".git", "dangling"]
            .into_iter()
            .all(|name| read(name).is_err())
    );
}

#[test]
fn the_archive_takes_folders_files_and_links_into_a_fresh_folder() {
    let repo = Repo::new();
    repo.write("local/state/note", "kept");
    symlink("/nowhere", repo.path("local/link")).unwrap();
    let sources = [
        ("local", "local"),
        ("logs/HEAD", "README.md"),
        ("none", "absent"),
    ]
    .map(|(to, from)| (to, repo.path(from)));
    let keep = || archive::keep(&repo.path(".git"), "feature/x", &sources).unwrap();
    let kept = keep();
    assert_eq!(
        [
            repo.read(kept.join("local/state/note")),
            repo.read(kept.join("logs/HEAD"))
        ],
        ["kept", "# Shop\n"]
    );
    assert!(kept.join("local/link").is_symlink() && !kept.join("none").exists() && keep() != kept);
}
