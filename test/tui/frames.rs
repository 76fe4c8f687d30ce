//! Whole frames of real repositories, at three sizes.

use super::STORE;
use super::stage::{START_COMMIT, Stage, TASK, TASK_RECORD, busy, read, start};
use crate::support::Repo;

const SIZES: [(u16, u16); 3] = [(120, 36), (80, 24), (40, 15)];

fn frames(repo: &Repo, keys: &str) -> String {
    let mut stage = Stage::new(read(repo));
    stage.press(keys);
    SIZES
        .map(|size| format!("{}x{}\n{}", size.0, size.1, stage.frame(size)))
        .join("\n")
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
