//! `blockers`: is every question for a person answered?

use super::Verdict;
use crate::model::{QUESTIONS_PATH, Questions};
use crate::text::{count, first_few};

pub fn blockers(questions: &Questions) -> Verdict {
    let open: Vec<_> = questions.open().collect();
    let lines: Vec<_> = questions
        .malformed
        .iter()
        .map(|entry| format!("line {}", entry.line))
        .collect();

    let waiting = open.first().map(|first| match open.len() {
        1 => format!("1 open: {}", first.text),
        n => format!("{n} open, the first: {}", first.text),
    });
    let malformed = questions.malformed.first().map(|first| {
        format!(
            "{} at {}: {}",
            count(lines.len(), "malformed entry"),
            first_few(&lines),
            first.reason
        )
    });
    let next = match (open.first(), lines.first()) {
        (None, None) => return Verdict::pass("no question is open"),
        (_, Some(line)) => format!("correct {line} of {QUESTIONS_PATH}"),
        (Some(first), None) => format!("donedeck question resolve {} --answer \"…\"", first.id),
    };
    let items = questions
        .malformed
        .iter()
        .map(|entry| format!("line {}: {}", entry.line, entry.reason));
    let items = items
        .chain(open.iter().map(|question| question.text.clone()))
        .collect();
    Verdict::fail(
        malformed
            .into_iter()
            .chain(waiting)
            .collect::<Vec<_>>()
            .join("; "),
        next,
    )
    .items(items)
}
