//! Compares two texts line by line.

use std::ops::Range;

use gix::bstr::ByteSlice;
use gix::diff::blob::{self, Algorithm, InternedInput};

use crate::model::diff::{Context, DiffLine, Edit, Hunk, LineKind, TextDiff};

/// How many unchanged lines stand on each side of a change.
const CONTEXT: u32 = 3;
/// How far above a hunk its heading is looked for.
const HEADING_REACH: u32 = 400;
/// A line that starts with one of these is a step inside a function, and so no heading.
const STEPS: [&str; 22] = [
    "assert", "begin", "case", "catch", "do", "elif", "else", "elsif", "except", "finally", "for",
    "if", "let", "loop", "match", "rescue", "return", "switch", "try", "when", "while", "with",
];

type Input<'a> = InternedInput<&'a [u8]>;

/// How many lines were added and removed.
pub(super) fn count(old: &[u8], new: &[u8]) -> (usize, usize) {
    let diff = blob::Diff::compute(Algorithm::Myers, &Input::new(old, new));
    let (added, removed) = (diff.count_additions(), diff.count_removals());
    (added as usize, removed as usize)
}

fn compare<'a>(old: &'a [u8], new: &'a [u8]) -> (Input<'a>, blob::Diff) {
    let input = Input::new(old, new);
    let mut diff = blob::Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_lines(&input);
    (input, diff)
}

pub(super) fn diff(old: &[u8], new: &[u8], context: &Context) -> TextDiff {
    let (input, changes) = compare(old, new);
    let changes: Vec<_> = changes.hunks().collect();
    let mut writer = Writer {
        input: &input,
        diff: TextDiff::default(),
        old: 0,
        new: 0,
    };
    let mut rest = &changes[..];
    for window in windows(&changes, context, input.after.len() as u32) {
        let inside = rest.partition_point(|change| change.after.start <= window.end);
        writer.hunk(window, &rest[..inside]);
        rest = &rest[inside..];
    }
    writer.diff
}

/// The stretches of the new version that are shown, counted from 0. None touches another.
fn windows(changes: &[blob::Hunk], context: &Context, length: u32) -> Vec<Range<u32>> {
    let wanted: Vec<_> = match context {
        Context::WholeFile => (length > 0).then_some(0..length).into_iter().collect(),
        Context::Around(numbers) => {
            let present = numbers
                .iter()
                .filter(|number| (1..=length).contains(number));
            present.map(|&number| number - 1..number).collect()
        }
    };
    let changed = changes.iter().map(|change| change.after.clone());
    let mut stretches: Vec<_> = changed.chain(wanted).collect();
    stretches.sort_by_key(|stretch| stretch.start);
    let mut windows: Vec<Range<u32>> = Vec::new();
    for stretch in stretches {
        let start = stretch.start.saturating_sub(CONTEXT);
        let end = (stretch.end + CONTEXT).min(length);
        match windows.last_mut() {
            Some(last) if start <= last.end => last.end = last.end.max(end),
            _ => windows.push(start..end),
        }
    }
    windows
}

/// Walks down both versions. `old` and `new` are the next line of each, counted from 0.
struct Writer<'a> {
    input: &'a Input<'a>,
    diff: TextDiff,
    old: u32,
    new: u32,
}

impl Writer<'_> {
    fn hunk(&mut self, window: Range<u32>, changes: &[blob::Hunk]) {
        self.old += window.start - self.new;
        self.new = window.start;
        let first = self.diff.lines.len();
        for change in changes {
            self.push(LineKind::Unchanged, change.after.start - self.new);
            let removed = self.push(LineKind::Removed, change.before.len() as u32);
            let added = self.push(LineKind::Added, change.after.len() as u32);
            self.diff.edits.push(Edit { removed, added });
        }
        self.push(LineKind::Unchanged, window.end - self.new);
        let lines = first..self.diff.lines.len();
        let heading = self.heading(lines.clone()).unwrap_or_default();
        self.diff.hunks.push(Hunk { lines, heading });
    }

    /// Copies the next `count` lines, and gives their places.
    fn push(&mut self, kind: LineKind, count: u32) -> Range<usize> {
        let first = self.diff.lines.len();
        for _ in 0..count {
            let token = match kind {
                LineKind::Removed => self.input.before[self.old as usize],
                LineKind::Added | LineKind::Unchanged => self.input.after[self.new as usize],
            };
            let start = self.diff.bytes.len() as u32;
            self.diff.bytes.extend(self.input.interner[token]);
            self.diff.lines.push(DiffLine {
                kind,
                old: self.old + 1,
                new: self.new + 1,
                uncommitted: false,
                bytes: start..self.diff.bytes.len() as u32,
            });
            self.old += u32::from(kind != LineKind::Added);
            self.new += u32::from(kind != LineKind::Removed);
        }
        first..self.diff.lines.len()
    }

    /// The nearest line above a hunk that its first change is indented under.
    fn heading(&self, mut hunk: Range<usize>) -> Option<String> {
        let (diff, start) = (&self.diff, self.diff.lines[hunk.start].new - 1);
        let has_code = |line: &usize| !diff.code(*line).trim_ascii().is_empty();
        let is_changed = |line: &usize| diff.lines[*line].kind != LineKind::Unchanged;
        let change = hunk.clone().find(|line| is_changed(line) && has_code(line));
        let subject = change.or_else(|| hunk.find(has_code))?;
        let mut depth = indent(diff.code(subject));
        let above = diff.lines[subject].new - 1;
        for number in (above.saturating_sub(HEADING_REACH)..above).rev() {
            let line = self.input.interner[self.input.after[number as usize]];
            let code = line.trim_ascii();
            if !code.first().is_some_and(u8::is_ascii_alphabetic) || indent(line) >= depth {
                continue;
            }
            depth = indent(line);
            let first_word = code.split(|byte| !byte.is_ascii_alphanumeric()).next()?;
            if number < start && !STEPS.iter().any(|step| step.as_bytes() == first_word) {
                return Some(code[..code.len().min(120)].to_str_lossy().into_owned());
            }
        }
        None
    }
}

fn indent(line: &[u8]) -> usize {
    line.len() - line.trim_ascii_start().len()
}

/// Marks the added lines that HEAD lacks, and the removed ones that HEAD still has.
pub(super) fn mark_uncommitted(diff: &mut TextDiff, [old, head, new]: [&[u8]; 3]) {
    let committed = (old != head).then(|| (compare(old, head).1, compare(head, new).1));
    for line in &mut diff.lines {
        line.uncommitted = match (line.kind, &committed) {
            (LineKind::Unchanged, _) => false,
            (_, None) => true,
            (LineKind::Removed, Some((up_to_head, _))) => !up_to_head.is_removed(line.old - 1),
            (LineKind::Added, Some((_, since_head))) => since_head.is_added(line.new - 1),
        };
    }
}

/// Whether a text opens with one of the notices that code generators write.
pub(super) fn says_generated(text: &[u8]) -> bool {
    let opening = text[..text.len().min(1000)].to_ascii_lowercase();
    opening.lines().take(5).any(|line| {
        line.contains_str("@generated")
            || (line.contains_str("generated") && line.contains_str("do not edit"))
    })
}
