//! Nothing is lost to other writers, kills, a full disk or a read-only folder, and huge input is refused.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;
use std::thread;
use std::time::Duration;

use super::{ask, listed};
use crate::store::{LEDGER, STORE, TASK};
use crate::support::{Ran, Repo};

/// Runs a command, perhaps with a SIGKILL after `kill_after`, and says whether it reported success.
fn acknowledged(repo: &Repo, args: &[&str], kill_after: Option<Duration>) -> bool {
    let mut child = repo.command(args).stdout(Stdio::null()).spawn().unwrap();
    if let Some(delay) = kill_after {
        thread::sleep(delay);
        child.kill().unwrap();
    }
    child.wait().unwrap().success()
}

#[test]
fn thirty_two_writers_lose_nothing_when_some_are_killed() {
    let repo = &Repo::with_task("first");
    let write = |writer: u64, round: u64| {
        let (text, answer) = (
            format!("Writer {writer}, round {round}?"),
            format!("answer {writer}.{round}"),
        );
        let doom = |turn| {
            ((writer + round) % 4 == turn)
                .then(|| Duration::from_millis((writer * 37 + round * 11) % 300))
        };
        let asked = acknowledged(repo, &["question", "add", &text], doom(0));
        assert!(asked || doom(0).is_some());
        let answered = asked
            && acknowledged(
                repo,
                &["question", "resolve", &text, "--answer", &answer],
                doom(1),
            );
        asked.then_some((text, answered.then_some(answer)))
    };
    let promised: Vec<_> = thread::scope(|scope| {
        let rounds = |writer| {
            scope.spawn(move || {
                (0..3)
                    .filter_map(|round| write(writer, round))
                    .collect::<Vec<_>>()
            })
        };
        (0..32)
            .map(rounds)
            .collect::<Vec<_>>()
            .into_iter()
            .flat_map(|writer| writer.join().unwrap())
            .collect()
    });

    let all_there = || {
        let questions = repo.store().questions().unwrap();
        assert_eq!(questions.malformed, []);
        for (text, answer) in &promised {
            let found: Vec<_> = questions
                .entries
                .iter()
                .filter(|question| question.text == *text)
                .collect();
            assert_eq!(found.len(), 1, "{text}");
            assert!(
                answer.is_none()
                    || found[0].answer.as_ref().map(|kept| &kept.text) == answer.as_ref(),
                "{text}"
            );
        }
    };
    all_there();
    repo.git(["clean", "-fdx"]);
    all_there();
    ask(repo, "And the next command?");
}

#[test]
fn a_full_disk_is_reported_and_leaves_the_store_whole() {
    let repo = Repo::new();
    ask(&repo, "First?");
    let (before, long) = (repo.read(STORE), "x".repeat(8_000));
    let files = || repo.store().state_dir().read_dir().unwrap().count();
    let files_before = files();
    for args in [
        &["question", "add", &long][..],
        &["question", "resolve", "1", "--answer", &long],
    ] {
        Ran::of(&mut repo.on_a_full_disk(args))
            .refuses(13, "open-questions.md")
            .says("make room");
    }
    assert_eq!((repo.read(STORE), files()), (before, files_before));
    repo.run(["question", "resolve", "1", "--answer", &long])
        .succeeds();
}

#[test]
fn an_ending_that_the_disk_has_no_room_for_is_not_in_the_history() {
    let repo = Repo::with_task(&"x".repeat(8_000));
    Ran::of(&mut repo.on_a_full_disk(&["finish", "--outcome", "partial"]))
        .refuses(13, "current.yaml");
    repo.run(["history"]).succeeds().never_says("finished");
    repo.run(["finish", "--outcome", "partial"]).succeeds();
}

#[test]
fn a_ledger_that_cannot_grow_costs_a_warning_and_no_question() {
    let repo = Repo::new();
    repo.write(LEDGER, "\n".repeat(4_080));
    Ran::of(&mut repo.on_a_full_disk(&["question", "add", "First?"]))
        .succeeds()
        .says("missing from the history");
    ask(&repo, "Second?");
    assert_eq!(listed(&repo, "text"), ["First?", "Second?"]);
    repo.run(["history"]).succeeds().says("Second?");
}

#[test]
fn a_read_only_folder_is_reported_and_leaves_the_records_whole() {
    let repo = Repo::with_task("first");
    ask(&repo, "First?");
    let before = [STORE, TASK].map(|path| repo.read(path));
    let set_mode = |mode| {
        fs::set_permissions(repo.path(".ai/local/state"), Permissions::from_mode(mode)).unwrap()
    };
    let attempts = [
        &["question", "add", "Second?"][..],
        &["finish", "--outcome", "blocked"],
    ];
    set_mode(0o555);
    let refusals = attempts.map(|args| Ran::of(&mut repo.unprivileged(args)));
    set_mode(0o755);
    for refusal in refusals {
        refusal.refuses(13, "Permission denied");
    }
    assert_eq!([STORE, TASK].map(|path| repo.read(path)), before);
    for args in attempts {
        Ran::of(&mut repo.unprivileged(args)).succeeds();
    }
}

#[test]
fn without_a_safety_copy_it_says_so_and_goes_on() {
    let repo = Repo::new();
    repo.write(".git/donedeck", "in the way");
    repo.run(["question", "add", "Heard?"])
        .succeeds()
        .says("warning: the questions have no safety copy");
    repo.run(["question", "resolve", "1", "--answer", "yes"])
        .succeeds()
        .says("no safety copy");
    assert_eq!(listed(&repo, "answer"), ["yes"]);
}

#[test]
fn nothing_is_written_through_a_link_that_leads_out_of_the_checkout() {
    for (link, target) in [
        (".ai", "home"),
        (".ai/local/state", "home"),
        (STORE, "home/.gitconfig"),
        (STORE, "shop/.git/config"),
    ] {
        let repo = Repo::new();
        let outside = || {
            (
                repo.beside("home").read_dir().unwrap().count(),
                fs::read(repo.beside(target)).ok(),
            )
        };
        let before = outside();
        fs::create_dir_all(repo.path(link).parent().unwrap()).unwrap();
        symlink(repo.beside(target), repo.path(link)).unwrap();
        repo.run(["question", "add", "Where to?"])
            .refuses(13, "leads out of the checkout");
        assert_eq!(outside(), before);
    }
}

#[test]
fn a_link_within_the_checkout_is_written_through_and_stays_a_link() {
    let repo = Repo::new();
    fs::create_dir_all(repo.write("QUESTIONS.md", "# Ours\n").store().state_dir()).unwrap();
    symlink("../../../QUESTIONS.md", repo.path(STORE)).unwrap();
    ask(&repo, "Here?");
    assert!(repo.path(STORE).is_symlink() && repo.read("QUESTIONS.md").contains("Here?"));
}

/// A sparse file of a gibibyte, which would not fit under the memory cap.
fn huge(repo: &Repo, path: &str) -> File {
    File::options()
        .append(true)
        .open(repo.append(path, "").path(path))
        .unwrap()
        .set_len(1 << 30)
        .unwrap();
    File::open(repo.path(path)).unwrap()
}

#[test]
fn input_past_a_limit_is_refused_without_being_loaded() {
    let repo = Repo::with_task("first");
    let run = |args: &str| {
        Ran::of(
            repo.with_little_memory(&Vec::from_iter(args.split(' ')))
                .stdin(huge(&repo, "../big")),
        )
    };
    run("question add -").refuses(2, "16 KiB");
    run("question resolve 1 --answer -").refuses(2, "16 KiB");
    run("handover").refuses(2, "1 MiB");
    run("finish --outcome partial --note ../big").refuses(2, "1 MiB");

    huge(&repo, STORE);
    run("question list").refuses(13, "64 MiB");
    run("question add More?").refuses(13, "64 MiB");
    run("check").exits(10).says("64 MiB");
    huge(&repo, TASK);
    run("scope add lib").refuses(13, "1 MiB");
    huge(&repo, ".ai/repo/donedeck.toml");
    run("doctor")
        .exits(10)
        .says("donedeck.toml: it is larger than the limit of 1 MiB");
}

#[test]
fn the_ledger_is_never_loaded_whole() {
    let repo = Repo::new();
    huge(&repo, LEDGER);
    Ran::of(&mut repo.with_little_memory(&["question", "add", "Still quick?"])).succeeds();
    Ran::of(&mut repo.with_little_memory(&["history"]))
        .succeeds()
        .says("asked: Still quick?");
}

#[test]
fn a_store_of_too_many_entries_is_refused_before_memory_runs_out() {
    let repo = Repo::with_task("first");
    repo.write(STORE, "- [\n".repeat(15 << 20));
    Ran::of(&mut repo.with_little_memory(&["check"]))
        .exits(10)
        .says("more entries than the limit of 200000");

    let full = "- [\n".repeat(200_000);
    repo.write(STORE, &full)
        .run(["question", "add", "One more?"])
        .refuses(2, "200000 entries");
    assert!(repo.read(STORE) == full);
}

#[test]
fn a_store_that_cannot_be_kept_safe_is_named_once_by_any_write() {
    let repo = Repo::new();
    repo.write(STORE, b"\xff");
    assert_eq!(
        repo.run(["start", "first"])
            .succeeds()
            .stderr
            .matches("not UTF-8")
            .count(),
        1
    );
    assert_eq!(
        repo.run(["verify", "test -d ."])
            .succeeds()
            .stdout
            .matches("not UTF-8")
            .count(),
        1
    );
}
