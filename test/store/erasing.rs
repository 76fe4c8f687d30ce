//! Every record outlasts what erases ignored files.

use std::fs;
use std::process::Stdio;

use donedeck::store::Store;

use super::{LEDGER, STORE, TASK, open_texts};
use crate::support::{Repo, eventually};

/// A checkout with a record of every kind, and an active task whose scope is `lib`.
fn fill(repo: &Repo) {
    repo.sh("echo 'The closing note' >../note.md
             donedeck start first; donedeck finish --outcome partial --note ../note.md
             donedeck start second --scope lib; donedeck scope add docs
             donedeck question add Asked?; donedeck question add Answered?
             donedeck question resolve Answered? --answer yes
             donedeck verify 'test -s README.md'; echo 'The handover' | donedeck handover");
}

/// All that the store knows.
fn everything(store: &Store) -> String {
    let task = store.task().unwrap();
    let census = store.census(&task.latest().unwrap().id).unwrap().unwrap();
    let history: Vec<_> = store.history().unwrap().map(Result::unwrap).collect();
    let archived = store
        .archived_task(history[0].task_id.as_ref().unwrap())
        .unwrap();
    let note = store
        .state_dir()
        .join(format!("completed/{}.md", archived.id));
    let mut paths = vec![store.locate(&note)];
    paths.extend(store.handovers().unwrap().into_iter().map(|it| it.path));
    let notes: Vec<_> = paths
        .iter()
        .map(|it| fs::read_to_string(it).unwrap())
        .collect();
    let questions = store.questions().unwrap().entries.into_iter();
    let questions: Vec<_> = questions.map(|it| (it.id, it.text, it.answer)).collect();
    format!(
        "{:#?}",
        (
            task,
            census,
            history,
            archived,
            notes,
            questions,
            store.runs()
        )
    )
}

fn checksums(repo: &Repo, folder: &str) -> String {
    repo.sh(&format!(
        "find {folder} -type f ! -path '*/replaced/*' -exec cksum {{}} + | sort"
    ))
}

#[test]
fn every_record_outlasts_git_clean_and_the_next_write_puts_it_back() {
    let main = Repo::new();
    for repo in [main.worktree("billing"), main] {
        fill(&repo);
        let store = repo.store();
        let (known, files) = (everything(&store), checksums(&repo, ".ai"));
        repo.git(["clean", "-fdx"]);
        assert_eq!(everything(&store), known);
        repo.write("stray", "")
            .answers("scope", "fail")
            .says("stray");
        repo.run(["start", "third"]).exits(15);
        assert!(!repo.has(".ai"), "reading writes nothing in the checkout");

        repo.run(["question", "add", "Asked?"]).succeeds();
        assert_eq!(checksums(&repo, ".ai"), files);
    }
}

#[test]
fn work_goes_on_during_a_stash_and_the_pop_neither_fails_nor_repeats_anything() {
    let main = Repo::new();
    for repo in [main.worktree("billing"), main] {
        fill(&repo);
        let store = repo.store();
        let known = everything(&store);
        repo.git(["stash", "--all"]);
        assert_eq!(everything(&store), known);

        repo.sh(
            "donedeck question resolve Asked? --answer meanwhile; donedeck question add Later?
                 donedeck verify 'test -f README.md'; donedeck finish --outcome partial
                 donedeck start third; echo More | donedeck handover",
        );
        let known = everything(&store);
        assert!(known.contains("third") && known.contains("meanwhile"));
        repo.git(["stash", "pop"]);
        assert_eq!(everything(&store), known);
        store.protect().unwrap();
        assert_eq!(everything(&store), known);

        repo.run(["question", "add", "Later?"]).succeeds();
        assert_eq!(everything(&store), known);
        assert!(repo.read(TASK).contains("third") && repo.read(LEDGER).contains("meanwhile"));
        assert!(repo.read(STORE).contains("— meanwhile"));
        assert_eq!(open_texts(&store), ["Later?"]);
        repo.git(["clean", "-fdx"]);
        assert_eq!(everything(&store), known);
    }
}

#[test]
fn a_dropped_stash_or_that_of_another_worktree_holds_nothing_back() {
    let repo = Repo::with_task("first");
    repo.sh("git stash --all; donedeck finish --outcome partial");
    let billing = repo.worktree("billing");
    billing.sh("donedeck start elsewhere");
    assert!(billing.has(TASK) && !repo.has(".ai"));
    repo.sh("git stash drop; donedeck question add Why?");
    assert!(repo.read(TASK).contains("outcome: partial"));
}

#[test]
fn an_edit_after_the_pop_wins_over_what_was_written_during_the_stash() {
    let repo = Repo::with_task("first");
    repo.sh("git stash --all; donedeck finish --outcome partial; git stash pop");
    repo.write(TASK, repo.read(TASK).replace("first", "edited"));
    repo.sh("donedeck question add Why?; grep -r 'outcome: partial' .git/donedeck/records");
    assert_eq!(repo.json()["task"]["title"], "edited");
}

#[test]
fn a_removed_worktree_leaves_its_records_and_a_new_one_at_its_path_has_no_task() {
    let repo = Repo::new();
    let billing = repo.worktree("billing");
    fill(&billing);
    repo.sh("git worktree remove ../billing; git worktree add -q ../billing billing");
    assert!(billing.json()["task"].is_null());
    billing.run(["history"]).says("nothing is recorded");
    billing.sh("donedeck start anew");
    for kept in [
        "The closing note",
        "The handover",
        "second",
        "scope.widened",
        "test -s",
    ] {
        repo.sh(&format!("grep -r '{kept}' .git/donedeck/records"));
    }
}

#[test]
fn the_copy_follows_a_worktree_that_is_moved_and_then_cleaned() {
    let repo = Repo::new();
    repo.worktree("billing").sh("donedeck start moved");
    repo.sh("git worktree move ../billing ../invoices; git -C ../invoices clean -fdx");
    repo.sh("git worktree add -q --detach ../billing");
    assert_eq!(
        repo.at(repo.beside("invoices")).json()["task"]["title"],
        "moved"
    );
}

#[test]
fn what_another_tool_begins_in_an_erased_checkout_displaces_nothing() {
    let repo = Repo::with_task("first");
    let (store, record) = (repo.store(), repo.read(TASK));
    let first = store.task().unwrap().latest().cloned().unwrap();
    repo.git(["clean", "-fdx"]);
    repo.write(
        TASK,
        record.replace(&first.id, "t-2").replace("first", "theirs"),
    );
    let line = r#"{"ts":"2099-01-01T00:00:00Z","event":"task.started","task_id":"t-2"}"#;
    repo.write(LEDGER, format!("{line}\n"));
    for _ in 0..2 {
        assert_eq!(store.history().unwrap().count(), 2);
        assert_eq!(store.task().unwrap().latest().unwrap().title, "theirs");
        store.protect().unwrap();
        repo.git(["clean", "-fdx"]);
    }
    assert_eq!(store.archived_task(&first.id), Some(first));
}

#[test]
fn protecting_copies_what_was_written_by_hand_and_then_writes_nothing() {
    let repo = Repo::new();
    let store = repo.store();
    store.protect().unwrap();
    assert!(!repo.has(".git/donedeck") && !repo.has(".ai"));

    fill(&repo);
    repo.append(STORE, "- [unresolved] t-1 — By hand? (2027-01-02)\n");
    repo.write(TASK, repo.read(TASK).replace("second", "edited"));
    let in_checkout = checksums(&repo, ".ai");
    store.protect().unwrap();
    assert_eq!(checksums(&repo, ".ai"), in_checkout);

    // A write would begin by making the lock anew.
    let lock = store.safe_dir().join("lock");
    fs::remove_file(&lock).unwrap();
    store.protect().unwrap();
    let known = everything(&store);
    repo.git(["clean", "-fdx"]);
    store.protect().unwrap();
    assert!(!lock.exists());
    assert_eq!(everything(&store), known);
    assert_eq!(open_texts(&store), ["Asked?", "By hand?"]);
}

#[test]
fn a_damaged_record_does_not_displace_its_copy_and_others_files_are_not_put_back() {
    let repo = Repo::new();
    fill(&repo);
    let (store, theirs) = (repo.store(), ".ai/local/state/session.yaml");
    let runs = store.runs();
    repo.write(".ai/local/state/donedeck/runs.json", "{")
        .write(theirs, "open: true");
    repo.sh("donedeck question add One?; git clean -fdx; donedeck question add Two?");
    assert!(store.runs() == runs && !repo.has(theirs));
}

#[test]
fn a_checkout_that_only_the_git_config_names_has_a_copy_too() {
    for (is_linked, file) in [
        (false, "--local"),
        (false, "--worktree"),
        (true, "--worktree"),
    ] {
        let main = Repo::new();
        let linked = main.worktree("linked");
        let repo = if is_linked { &linked } else { &main };
        repo.sh(&format!(
            "mkdir ../tree; cp README.md ../tree; git config extensions.worktreeConfig true
             git config {file} core.worktree \"$PWD/../tree\"
             donedeck start first --scope lib; donedeck question add Kept?
             git clean -fdx; test ! -e ../tree/.ai; touch ../tree/stray"
        ));
        repo.answers("scope", "fail").names(&["stray"]);
        repo.answers("blockers", "fail");
        main.run(["--once", "--all"])
            .says("Kept?")
            .never_says("gone");
        if is_linked {
            main.run(["clean", "linked"])
                .exits(15)
                .says("core.worktree");
        }
    }
}

#[test]
fn what_a_watch_or_a_wait_has_seen_outlasts_git_clean() {
    for command in [&["watch"][..], &["question", "wait", "Asked?"]] {
        let repo = Repo::new();
        repo.run(["question", "add", "Asked?"]).succeeds();
        let store = repo.store();
        let mut running = repo.command(command);
        let mut running = running.stdout(Stdio::piped()).spawn().unwrap();
        repo.append(STORE, "- [unresolved] t-1 — By hand? (2027-01-02)\n");
        eventually("the question is copied", || {
            let copy = repo.read(store.safe_dir().join("questions.json"));
            copy.contains("By hand?").then_some(())
        });
        repo.git(["clean", "-fdx"]);
        running.kill().and_then(|()| running.wait()).unwrap();
        assert_eq!(open_texts(&store), ["Asked?", "By hand?"]);
        assert!(!repo.has(".ai"));
    }
}
