//! Ids and the safety copy: what survives erasing, old buffers, other tools and moves.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::sync::mpsc;

use donedeck::store::{AnswerText, FileLock, QuestionText, Store};

use super::{STORE, answer_to, ask, by_id, open_texts, resolve};
use crate::support::Repo;

fn ids(store: &Store) -> Vec<String> {
    store
        .questions()
        .unwrap()
        .entries
        .into_iter()
        .map(|question| question.id)
        .collect()
}

fn waiting(repo: &Repo) -> Vec<PathBuf> {
    Store::with_open_questions(&repo.path(".git")).unwrap()
}

#[test]
fn questions_and_answers_outlive_git_clean_and_the_next_write_puts_them_back() {
    let repo = Repo::new();
    let store = repo.store();
    let (first, second) = (ask(&store, "First?"), ask(&store, "Second?"));
    resolve(&store, &first.id, "yes");
    let before = repo.read(STORE);
    repo.git(["clean", "-fdx"]);

    assert_eq!(answer_to(&store, &first.id).unwrap(), "yes");
    assert_eq!(
        store.questions().unwrap().open().next().unwrap().asked_at,
        second.asked_at
    );
    assert!(!repo.path(".ai").exists(), "reading writes nothing");
    store
        .lock()
        .unwrap()
        .write_note("t-1", "any other record")
        .unwrap();
    assert_eq!(repo.read(STORE), before);
    assert_eq!(ids(&store), [first.id, second.id]);
}

#[test]
fn the_same_text_gets_a_new_id_each_time_also_after_an_erase_or_a_pruning() {
    let repo = Repo::new();
    let store = repo.store();
    let mut seen = Vec::new();
    for round in 0..4 {
        let id = ask(&store, "Again?").id;
        assert!(!seen.contains(&id));
        assert_eq!(
            (ask(&store, "Again?").id, open_texts(&store).len()),
            (id.clone(), 1)
        );
        resolve(&store, &id, "yes");
        seen.push(id);
        match round {
            0 => fs::remove_file(repo.path(STORE)).unwrap(),
            1 => _ = repo.write(STORE, "# Pruned\n"),
            _ => {}
        }
    }
    assert!(seen.iter().all(|id| answer_to(&store, id).is_some()));
    assert_eq!(
        repo.read(STORE).matches("Again?").count(),
        2,
        "pruned lines stay out"
    );
}

#[test]
fn an_id_survives_another_tool_that_resolves_and_drops_the_date() {
    let repo = Repo::new();
    let store = repo.store();
    let (plain, dated) = (
        ask(&store, "Keep it?"),
        ask(&store, "Is the day fixed (2027-03-01)"),
    );
    repo.write(
        STORE,
        "- [resolved 2099-01-01] t-1 — Keep it? — yes\n- [resolved 2099-01-01] t-1 — Is the day fixed (2027-03-01) — no\n",
    );
    assert_eq!(ids(&store), [plain.id.clone(), dated.id.clone()]);
    assert_eq!(
        (
            answer_to(&store, &plain.id).unwrap(),
            answer_to(&store, &dated.id).unwrap()
        ),
        ("yes".into(), "no".into())
    );
}

#[test]
fn an_id_needs_no_copy_to_survive() {
    let repo = Repo::new();
    let line = "- [unresolved] t-1 — Twice? (2027-01-02)\n";
    let store = repo.write(STORE, line.repeat(2)).store();
    let before = ids(&store);
    repo.write(
        STORE,
        format!("{line}- [resolved 2027-01-03] t-1 — Twice? — yes\n"),
    );
    assert_ne!(before[0], before[1]);
    assert_eq!(ids(&store), before);
}

#[test]
fn an_old_buffer_saved_over_the_store_loses_neither_an_answer_nor_a_question() {
    let repo = Repo::new();
    let store = repo.store();
    let first = ask(&store, "First?");
    let buffer = repo.read(STORE);
    resolve(&store, &first.id, "yes");
    ask(&store, "Second?");
    repo.write(STORE, buffer);

    // The unresolved line cannot be told from the same text asked again, so it is open beside the kept answer.
    for _ in 0..2 {
        assert_eq!(answer_to(&store, &first.id).unwrap(), "yes");
        assert_eq!(open_texts(&store), ["First?", "Second?"]);
        ask(&store, "Second?");
    }
}

#[test]
fn an_old_answer_does_not_close_a_later_asking() {
    let repo = Repo::new();
    let store = repo.store();
    resolve(&store, &ask(&store, "Deploy?").id, "yes");
    let buffer = repo.read(STORE);
    let again = ask(&store, "Deploy?");
    repo.write(STORE, buffer.replace("— yes", "— yes, reworded"));
    assert_eq!(answer_to(&store, &again.id), None);
}

#[test]
fn a_line_resolved_by_hand_is_respected_and_one_deleted_by_hand_is_not() {
    let repo = Repo::new();
    let store = repo.store();
    let kept = ask(&store, "Kept?");
    ask(&store, "Deleted?");
    repo.write(
        STORE,
        format!(
            "- [resolved 2099-01-01] t-1 — Kept? ({}) — by hand\n",
            kept.asked_on.unwrap()
        ),
    );
    assert_eq!(answer_to(&store, &kept.id).unwrap(), "by hand");
    assert_eq!(open_texts(&store), ["Deleted?"]);
}

#[test]
fn a_copy_that_is_one_write_behind_changes_no_id() {
    let repo = Repo::new();
    let store = repo.store();
    let first = ask(&store, "First?");
    let copy = store.safe_dir().join("questions.json");
    let behind = repo.read(&copy);
    resolve(&store, &first.id, "yes");
    let again = ask(&store, "First?");
    repo.write(&copy, behind);
    assert_eq!(ids(&store), [first.id.clone(), again.id]);
    assert_eq!(answer_to(&store, &first.id).unwrap(), "yes");
}

#[test]
fn what_was_read_to_be_shown_is_safe_before_its_copy_is_flushed() {
    let repo = Repo::new();
    let store = repo.store();
    let first = ask(&store, "First?");
    repo.append(STORE, "- [unresolved] t-1 — By hand? (2027-01-02)\n");
    let (shown, protection) = store.protected_questions();
    assert!(protection.has_to_flush());
    // As if the cockpit were killed now.
    drop(protection);
    repo.git(["clean", "-fdx"]);
    assert_eq!(open_texts(&store), ["First?", "By hand?"]);
    assert_eq!(ids(&store)[1], shown.unwrap().entries[1].id);

    resolve(&store, &first.id, "yes");
    repo.git(["clean", "-fdx"]);
    assert_eq!(open_texts(&store), ["By hand?"]);
}

#[test]
fn a_next_copy_that_a_power_failure_tore_is_passed_over() {
    let repo = Repo::new();
    let store = repo.store();
    ask(&store, "First?");
    for torn in ["", "{\"schema\":1,\"entr"] {
        repo.write(store.safe_dir().join("questions.next.json"), torn);
        repo.git(["clean", "-fdx"]);
        assert_eq!(open_texts(&store), ["First?"]);
    }
}

#[test]
fn a_damaged_or_newer_copy_is_unread_and_is_not_overwritten() {
    for content in ["{\"schema\":1,\"entr", "{\"schema\":2,\"entries\":[]}"] {
        let repo = Repo::new();
        let store = repo.store();
        let copy = store.safe_dir().join("questions.json");
        assert!(
            repo.write(&copy, content)
                .store()
                .questions()
                .unwrap_err()
                .to_string()
                .contains("safety copy")
        );
        let locked = store.lock().unwrap();
        locked
            .ask("t-1", &QuestionText::new("Still heard?").unwrap())
            .unwrap();
        assert_eq!(
            (locked.warnings().len(), repo.read(&copy).as_str()),
            (1, content)
        );
        assert!(repo.read(STORE).contains("Still heard?"));
    }
}

#[test]
fn a_removed_worktree_waits_until_it_is_answered_and_its_folder_stays_gone() {
    let repo = Repo::new();
    let store = repo.worktree("billing").store();
    let asked = ask(&store, "Drop the table?");
    repo.git(["worktree", "remove", "../billing"]);
    assert_eq!(waiting(&repo), [store.root()]);

    resolve(&store, &asked.id, "no");
    assert_eq!(answer_to(&store, &asked.id).unwrap(), "no");
    assert!(!store.root().exists() && waiting(&repo).is_empty());
}

#[test]
fn a_new_worktree_at_the_same_path_takes_over_what_still_waits() {
    let repo = Repo::new();
    let asked = ask(&repo.worktree("billing").store(), "Drop the table?");
    repo.git(["worktree", "remove", "../billing"]);
    repo.git(["worktree", "add", "../billing", "billing"]);
    assert_eq!(ids(&repo.at(repo.beside("billing")).store()), [asked.id]);
}

#[test]
fn a_moved_worktree_keeps_its_ids_and_waits_once() {
    let repo = Repo::new();
    let asked = ask(&repo.worktree("billing").store(), "Drop the table?");
    repo.git(["worktree", "move", "../billing", "../invoices"]);
    let moved = repo.at(repo.beside("invoices"));
    assert_eq!(
        (ids(&moved.store()), waiting(&repo)),
        (vec![asked.id.clone()], vec![])
    );

    ask(&moved.store(), "Drop the table?");
    moved.git(["clean", "-fdx"]);
    assert_eq!(
        (ids(&moved.store()), waiting(&repo)),
        (vec![asked.id], vec![moved.root().to_owned()])
    );
}

#[test]
fn a_moved_repository_keeps_its_copy() {
    let repo = Repo::new();
    let asked = ask(&repo.store(), "Still there?");
    let moved = repo.at(repo.beside("market"));
    fs::rename(repo.root(), moved.root()).unwrap();
    moved.git(["clean", "-fdx"]);
    assert_eq!(
        (ids(&moved.store()), waiting(&moved)),
        (vec![asked.id], vec![moved.root().to_owned()])
    );
}

#[test]
fn a_line_appended_during_a_rewrite_is_carried_over() {
    let repo = Repo::new();
    let store = repo.store();
    let asked = ask(&store, "First?");
    let answer = AnswerText::new("yes").unwrap();
    let resolved = store.lock().unwrap().resolve(
        |questions| {
            repo.append(STORE, "- [unresolved] t-2 — Meanwhile? (2027-01-02)\n");
            by_id(questions, &asked.id)
        },
        &answer,
    );
    assert!(resolved.is_ok());
    assert_eq!(open_texts(&store), ["Meanwhile?"]);
}

#[test]
fn a_line_whose_writer_opened_the_store_before_a_rewrite_is_not_lost() {
    let repo = Repo::new();
    let store = repo.store();
    let first = ask(&store, "First?");
    let mut writer = fs::File::options()
        .append(true)
        .open(repo.path(STORE))
        .unwrap();
    resolve(&store, &first.id, "yes");
    writeln!(writer, "- [unresolved] t-2 — Late? (2027-01-02)").unwrap();
    assert_eq!(open_texts(&store), ["Late?"]);

    ask(&store, "Second?");
    writeln!(writer, "- [unresolved] t-2 — Later? (2027-01-02)").unwrap();
    ask(&store, "Third?");
    assert_eq!(open_texts(&store), ["Late?", "Second?", "Later?", "Third?"]);
}

#[test]
fn git_clean_does_not_end_the_exclusion_of_writers() {
    let repo = Repo::new();
    let store = repo.store();
    let locked = store.lock().unwrap();
    repo.git(["clean", "-fdx"]);
    assert!(
        FileLock::try_acquire(&store.safe_dir().join("lock"))
            .unwrap()
            .is_none()
    );

    let (started, has_started) = mpsc::channel();
    std::thread::scope(|scope| {
        scope.spawn(|| started.send(()).map(|()| ask(&store, "Second?")));
        has_started.recv().unwrap();
        locked
            .ask("t-1", &QuestionText::new("First?").unwrap())
            .unwrap();
        drop(locked);
    });
    assert_eq!(open_texts(&store), ["First?", "Second?"]);
    assert_eq!(repo.git(["status", "--porcelain"]), "");
}

#[test]
fn a_writer_with_only_the_local_lock_notices_that_it_was_deleted() {
    let repo = Repo::new();
    let store = repo.write(".git/donedeck", "in the way").store();
    let locked = store.lock().unwrap();
    repo.git(["clean", "-fdx"]);
    assert!(
        locked
            .ask("t-1", &QuestionText::new("Safe?").unwrap())
            .unwrap_err()
            .message
            .contains("deleted")
    );
}
