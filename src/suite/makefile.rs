//! The old Makefile, made to build the new code.
//!
//! Any line of a Makefile can switch a test off, so all of the old one comes back. But it has to
//! learn of the source files and libraries that the task added or removed.

use std::collections::BTreeSet;

use super::paths::{among, ending, is_test};

/// `goals` holds the words of the verify command.
pub fn with_new_sources(old: &str, new: &str, goals: &BTreeSet<String>) -> String {
    let (old_lines, new_lines) = (logical_lines(old), logical_lines(new));
    let is_known = |target: &str| old.split([' ', '\t', '\n', ':']).any(|word| word == target);
    let mut new_targets = new_lines.iter().filter_map(|line| target_of(line));
    if new_targets.any(|target| goals.contains(target) && !is_known(target)) {
        // The command could not run before this task, so no old test stands behind it.
        return new.to_owned();
    }

    let mut text = String::new();
    for line in &old_lines {
        let shape = without_sources(line);
        let is_its_successor = |new_line: &&&str| {
            !old_lines.contains(new_line) && !shape.is_empty() && without_sources(new_line) == shape
        };
        let successor = new_lines.iter().find(is_its_successor);
        text += successor
            .filter(|_| !new_lines.contains(line))
            .unwrap_or(line);
    }
    let mut builds_new_source = false;
    for line in new_lines {
        if !line.starts_with('\t') {
            let target = target_of(line);
            builds_new_source = target.is_some_and(|target| is_source(target) && !is_known(target));
        }
        if builds_new_source {
            text = format!("{}\n{line}", text.trim_end_matches('\n'));
        }
    }
    text
}

/// Lines with their endings, where one that ends in a backslash goes on.
fn logical_lines(text: &str) -> Vec<&str> {
    let (mut lines, mut start, mut end) = (Vec::new(), 0, 0);
    for line in text.split_inclusive('\n') {
        end += line.len();
        if !line.ends_with("\\\n") || end == text.len() {
            lines.push(&text[start..end]);
            start = end;
        }
    }
    lines
}

fn target_of(line: &str) -> Option<&str> {
    let (target, rest) = line.split_once(':')?;
    let is_rule = !line.starts_with(['\t', '#']) && !rest.starts_with('=') && !target.contains('=');
    is_rule.then_some(target.trim())
}

fn without_sources(line: &str) -> Vec<&str> {
    line.split_whitespace()
        .filter(|word| *word != "\\" && !is_source(word))
        .collect()
}

fn is_source(word: &str) -> bool {
    let is_file = among("c h cc cpp cxx hpp o a so s m", ending(word)) && !is_test(word);
    is_file || word.starts_with("-l") || word.starts_with("-L")
}
