//! `scope`: did the task stay inside its scope?

use std::path::Path;

use super::Verdict;
use crate::text::{count, first_few, shell_word};

pub fn scope(scope: &[String], touched: &[&str]) -> Verdict {
    let allowed = || scope.iter().map(String::as_str).chain([".ai"]);
    let outside = touched
        .iter()
        .filter(|path| !allowed().any(|allowed| Path::new(path).starts_with(allowed)));
    let outside: Vec<_> = outside.map(ToString::to_string).collect();
    let Some(first) = outside.first() else {
        return Verdict::pass(format!(
            "{} touched, none outside {}",
            count(touched.len(), "file"),
            first_few(scope)
        ));
    };
    let next = format!(
        "undo the change, or widen the scope: donedeck scope add {}",
        shell_word(first)
    );
    Verdict::fail(
        format!(
            "{} outside the scope: {}",
            count(outside.len(), "file"),
            first_few(&outside)
        ),
        next,
    )
    .items(outside)
}
