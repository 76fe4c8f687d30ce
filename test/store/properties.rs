//! What holds for any text and any file.

use std::collections::BTreeMap;
use std::fs;

use donedeck::model::{Outcome, Task, TaskState};
use donedeck::store::{Store, rules};
use donedeck::text::lines;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use tempfile::TempDir;

use super::records::{begin, task};
use super::{answer_to, ask, open_texts, resolve};
use crate::support::seeded;

/// The pieces that mean something in one of the formats.
const TRICKY: &[&str] = &[
    "<!--",
    "-->",
    "--",
    "&",
    "amp;",
    "lt;!--",
    "gt;",
    "line-break;",
    "em-dash;",
    "option;",
    " — ",
    "—",
    " (2027-01-02)",
    "- [unresolved] ",
    "[resolved ",
    " ",
    "\n",
    "\r",
    "\t",
    "\u{feff}",
    "\u{85}",
    "\u{2028}",
    "\u{1b}[2J",
    "\"",
    "'",
    "\\",
    ": ",
    " #",
    "- ",
    "null",
    "~",
    "1e3",
    "*",
    "{",
    "[",
    "---",
    "outcome: failed",
    "漢",
];

fn text() -> impl Strategy<Value = String> {
    let piece = prop_oneof![3 => select(TRICKY).prop_map(String::from), 1 => "[^\0]{1,3}"];
    vec(piece, 1..7)
        .prop_map(|pieces| pieces.concat())
        .prop_filter("blank", |text| !text.trim().is_empty())
}

/// The store needs nothing of git but a folder to keep its copy in.
fn fresh() -> (TempDir, Store) {
    let folder = TempDir::new().unwrap();
    let root = folder.path().canonicalize().unwrap();
    let store = Store::new(root.clone(), root.join(".git"));
    fs::create_dir_all(store.state_dir()).unwrap();
    (folder, store)
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn any_text_survives_asking_and_answering(question in text(), answer in text()) {
        let (_folder, store) = fresh();
        let id = ask(&store, &question).id;
        ask(&store, "And the next one?");
        prop_assert_eq!(open_texts(&store), [lines(&question), "And the next one?".into()]);
        resolve(&store, &id, &answer);
        fs::remove_dir_all(store.safe_dir()).unwrap();
        prop_assert_eq!(&store.questions().unwrap().entries[0].text, &lines(&question));
        prop_assert_eq!(answer_to(&store, &id), Some(lines(&answer)));
    }

    #[test]
    fn asking_and_answering_change_no_other_byte(before in text(), after in text()) {
        let (_folder, store) = fresh();
        let content = || fs::read_to_string(store.questions_path()).unwrap();
        fs::write(store.questions_path(), &before).unwrap();
        let asked = ask(&store, "Only this line?");
        prop_assert!(content().starts_with(&before));
        // The close of a comment would take the question for a part of it, and an indented
        // line is a part of the question.
        let whole = content() + "." + &after.replace("-->", "");
        fs::write(store.questions_path(), &whole).unwrap();
        let on = resolve(&store, &asked.id, "yes").answer.unwrap().on;
        let line = format!("t-1 — Only this line? ({})", asked.asked_on.unwrap());
        let expected = whole.replace(&format!("[unresolved] {line}"), &format!("[resolved {on}] {line} — yes"));
        prop_assert_eq!(content(), expected);
    }

    #[test]
    fn no_mistyped_entry_is_ignored(
        bullet in "[ \t]{0,3}([-*+>]|[0-9]\\.)?[ \t]{0,2}",
        status in "\\[(?i-u:unresolved)",
        slips in vec((any::<Index>(), select(TRICKY), 0..3_usize), 0..4),
    ) {
        let mut rest: Vec<_> = "] t-1 — Keep the old URL? (2027-01-02)".chars().collect();
        for (at, typed, deleted) in slips {
            let at = at.index(rest.len());
            rest.splice(at..rest.len().min(at + deleted), typed.chars());
        }
        let (_folder, store) = fresh();
        fs::write(store.questions_path(), format!("prose\n{bullet}{status}{}\n", String::from_iter(rest))).unwrap();
        let questions = store.questions().unwrap();
        prop_assert!(questions.open().any(|it| it.line == Some(2)) || questions.malformed.iter().any(|it| it.line == 2));
    }

    #[test]
    fn no_order_of_erasing_and_old_buffers_loses_a_question_or_an_answer(steps in vec((0..5, 0..2), 1..12)) {
        let (_folder, store) = fresh();
        let (mut expected, mut buffer) = (BTreeMap::new(), Vec::new());
        for (number, (step, text)) in steps.into_iter().enumerate() {
            let first_open = store.questions().unwrap().open().next().map(|question| question.id.clone());
            match (step, first_open) {
                (0, _) => prop_assert_eq!(expected.insert(ask(&store, &format!("Q{text}?")).id, None).flatten(), None),
                (1, Some(id)) => _ = expected.insert(resolve(&store, &id, &number.to_string()).id, Some(number.to_string())),
                (2, _) => buffer = fs::read(store.questions_path()).unwrap_or_default(),
                (3, _) => fs::write(store.questions_path(), &buffer).unwrap(),
                _ => _ = fs::remove_file(store.questions_path()),
            }
            for (id, answer) in &expected {
                prop_assert_eq!(&answer_to(&store, id), answer);
            }
        }
    }

    #[test]
    fn any_task_survives_its_record(
        (title, profile, owner, branch) in (text(), text(), text(), text()),
        scopes in [vec(text(), 0..3), vec(text(), 0..3)],
    ) {
        let (_folder, store) = fresh();
        let [scope, wider] = scopes.map(|paths| paths.iter().map(|path| path.replace(['/', '.'], "x")).collect::<Vec<_>>());
        let begun = Task { title, profile, owner, branch: Some(branch), scope, ..task("t-1") };
        begin(&store, &begun).unwrap();
        prop_assert_eq!(store.task().unwrap().latest().cloned(), Some(begun.clone()));
        let state = TaskState::Finished(Outcome::NoMatch);
        store.lock().and_then(|locked| locked.set_scope(&wider)?.commit().and_then(|()| locked.end(state)?.commit())).unwrap();
        prop_assert_eq!(store.task().unwrap().latest().cloned(), Some(Task { scope: wider, state, ..begun }));
    }

    #[test]
    fn noise_is_never_a_task_and_never_a_panic(rows in vec(text(), 0..6)) {
        let (_folder, store) = fresh();
        let noise = rows.join("\n");
        fs::write(store.task_path(), &noise).unwrap();
        fs::write(store.questions_path(), &noise).unwrap();
        prop_assert!(store.task().unwrap().latest().is_none() && store.questions().is_ok());
        prop_assert!(rules::parse(noise.as_bytes()).err().is_none_or(|error| error.message.contains("line")));
    }
}
