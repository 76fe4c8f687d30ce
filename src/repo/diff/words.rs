//! Which words of a line were changed.

use std::ops::Range;

use gix::diff::blob::{Algorithm, Diff, InternedInput};

/// Byte ranges in the old line and in the new one.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct ChangedWords {
    pub removed: Vec<Range<usize>>,
    pub added: Vec<Range<usize>>,
}

/// Finds none if the lines have so little in common that marking the words would only be noise.
pub fn changed_words(old: &str, new: &str) -> ChangedWords {
    let (old_words, new_words) = (words(old), words(new));
    let mut input = InternedInput::default();
    input.update_before(old_words.iter().map(|word| &old[word.clone()]));
    input.update_after(new_words.iter().map(|word| &new[word.clone()]));
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_no_heuristic(&input);

    let mut changed = ChangedWords::default();
    for hunk in diff.hunks() {
        mark(&mut changed.removed, old, &old_words, hunk.before);
        mark(&mut changed.added, new, &new_words, hunk.after);
    }
    let removed: usize = changed.removed.iter().map(|it| ink(&old[it.clone()])).sum();
    let kept = ink(old) - removed;
    if kept * 5 < ink(old) + ink(new) {
        return ChangedWords::default();
    }
    changed
}

/// Adds some words to the marks. Marks with only blanks between them become one.
fn mark(marks: &mut Vec<Range<usize>>, line: &str, words: &[Range<usize>], which: Range<u32>) {
    if which.is_empty() {
        return;
    }
    let bytes = words[which.start as usize].start..words[which.end as usize - 1].end;
    match marks.last_mut() {
        Some(last) if ink(&line[last.end..bytes.start]) == 0 => last.end = bytes.end,
        _ => marks.push(bytes),
    }
}

/// How many characters are not blank.
fn ink(text: &str) -> usize {
    text.chars().filter(|c| !c.is_whitespace()).count()
}

/// Runs of letters and digits. Any other character is a word by itself, and so is each character
/// of a script that is written without blanks.
fn words(line: &str) -> Vec<Range<usize>> {
    let mut words: Vec<Range<usize>> = Vec::new();
    let mut in_word = false;
    for (at, c) in line.char_indices() {
        let joins = c == '_' || (c.is_alphanumeric() && c < '\u{2e80}');
        match words.last_mut() {
            Some(word) if joins && in_word => word.end = at + c.len_utf8(),
            _ => words.push(at..at + c.len_utf8()),
        }
        in_word = joins;
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked<'a>(old: &'a str, new: &'a str) -> [Vec<&'a str>; 2] {
        let ChangedWords { removed, added } = changed_words(old, new);
        [(old, removed), (new, added)]
            .map(|(line, marks)| marks.into_iter().map(|mark| &line[mark]).collect())
    }

    #[test]
    fn only_the_words_that_differ_are_marked() {
        let [removed, added] = marked("assert clamp(11, 10) == 10", "assert clamp(11, 10) >= 0");
        assert_eq!((removed, added), (vec!["=", "10"], vec![">", "0"]));
        assert_eq!(marked("要保留旧的吗", "要保留新的吗"), [["旧"], ["新"]]);
    }

    #[test]
    fn lines_with_little_in_common_get_no_marks() {
        assert!(marked("return cache.get(key)", "raise NotImplementedError()")[1].is_empty());
    }
}
