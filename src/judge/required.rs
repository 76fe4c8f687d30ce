//! The two questions that are asked only where the rules require them.

use std::path::Path;

use super::Verdict;
use crate::text::first_few;

/// `touched` holds the touched files that still exist.
pub fn regression_tested(touched: &[&str]) -> Verdict {
    let tests: Vec<_> = touched
        .iter()
        .filter(|path| is_test(path))
        .map(ToString::to_string)
        .collect();
    if tests.is_empty() {
        return Verdict::queued(
            "no touched file is a test",
            "add a test that fails without the change",
        );
    }
    Verdict::pass(format!("touched {}", first_few(&tests))).items(tests)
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

pub fn handover(note: Option<&Path>) -> Verdict {
    match note {
        Some(note) => {
            Verdict::pass("the task has a handover note").items(vec![note.display().to_string()])
        }
        None => Verdict::queued("the task has no handover note", "donedeck handover < NOTE"),
    }
}
