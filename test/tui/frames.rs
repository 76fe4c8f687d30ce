//! Whole frames of real repositories, at four sizes.

use super::STORE;
use super::stage::{START_COMMIT, Stage, TASK, TASK_RECORD, busy, read, start};
use crate::support::Repo;

const SIZES: [(u16, u16); 4] = [(170, 36), (120, 36), (80, 24), (40, 15)];

fn frames(repo: &Repo, keys: &str) -> String {
    let mut stage = Stage::new(read(repo));
    stage.press(keys);
    let frames = SIZES.map(|size| format!("{}x{}\n{}", size.0, size.1, stage.frame(size)));
    let question_id = regex::Regex::new("q-[0-9a-f]{6}").unwrap();
    question_id
        .replace_all(&frames.join("\n"), "q-000000")
        .into()
}

#[test]
fn empty() {
    insta::assert_snapshot!(frames(&Repo::new(), ""));
}

#[test]
fn busy_task() {
    let repo = busy();
    for (name, keys) in [
        ("questions", ""),
        ("done", "2 j"),
        ("branches", "3 j"),
        ("backlog", "4"),
        ("answer", "a N o"),
        ("finish", "f"),
    ] {
        insta::assert_snapshot!(format!("busy_{name}"), frames(&repo, keys));
    }
}

#[test]
fn malformed() {
    let repo = Repo::new();
    start(&repo, "fix the callback", "lib");
    let entry = format!("- [unresolved] {TASK} — Keep the old URL? (2025-03-03)");
    repo.write(
        STORE,
        format!("{entry}\n- [unresolved] a line with no separator\n<!-- never closed\n"),
    );
    insta::assert_snapshot!(frames(&repo, "j"));
}

#[test]
fn unknown() {
    let repo = Repo::new();
    start(&repo, "fix the callback", "lib");
    let head = repo.git(["rev-parse", "HEAD"]);
    repo.write(
        TASK_RECORD,
        repo.read(TASK_RECORD)
            .replace(&head, &format!("{START_COMMIT:0<40}")),
    );
    repo.write(STORE, b"\xff\xfe")
        .write(".ai/local/state/integration/observation.json", "{ torn");
    let frames = frames(&repo, "");
    assert!(
        !frames.contains("Nobody is waiting") && !frames.contains("ready"),
        "{frames}"
    );
    insta::assert_snapshot!(frames);
}
