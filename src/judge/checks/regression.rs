//! `regression-tested`: did the task touch a test?

use crate::judge::{FileFacts, Judged, Verdict};
use crate::model::{FileFinding, Finding};
use crate::text::first_few;

pub fn judge(facts: &dyn FileFacts) -> Judged {
    let mut tests = facts.touched()?;
    tests.retain(|file| !file.deleted && file.unread.is_none() && is_test(file.path));
    if tests.is_empty() {
        let next = "add a test that fails without the change";
        return Ok(Verdict::queued("no touched file is a test", next));
    }
    let tests = Finding::files(tests.iter().map(|file| file.path), &FileFinding::Test);
    Ok(Verdict::pass(format!("touched {}", first_few(&tests))).findings(tests))
}

fn is_test(path: &str) -> bool {
    const FOLDERS: [&str; 6] = ["test", "tests", "spec", "specs", "__tests__", "e2e"];
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let in_folder = folders
        .split('/')
        .any(|folder| FOLDERS.iter().any(|test| folder.eq_ignore_ascii_case(test)));
    let by_name = matches!(stem, "test" | "tests")
        || stem.starts_with("test_")
        || [
            "_test", "_tests", "_spec", ".test", ".spec", "Test", "Tests", "Spec",
        ]
        .iter()
        .any(|end| stem.ends_with(end));
    let is_prose = [".md", ".rst", ".adoc"]
        .iter()
        .any(|end| name.ends_with(end));
    (in_folder || by_name) && !is_prose && !path.starts_with(".ai/")
}
