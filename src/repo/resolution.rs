//! What can be told of an edit that went through a conflict.

use foldhash::HashMap;
use gix::bstr::ByteSlice;
use gix::diff::blob::{Algorithm, Diff, InternedInput};
use gix::merge::blob::builtin_driver::{self, text};

use super::objects::{Objects, Version, is_binary, merge_text};
use crate::model::Reading;

/// A file before and after.
pub(super) type Edit = [Option<Version>; 2];

impl Objects {
    /// Whether `result` is what making `edit` in `onto` gives. Where that has a conflict, any
    /// choice among the lines of the two sides will do, but no line of someone's own.
    pub fn merges_to(
        &self,
        edit: Edit,
        onto: Option<Version>,
        result: Option<Version>,
        read_result: impl FnOnce() -> Option<Vec<u8>>,
    ) -> Reading<bool> {
        if self.replays(edit, onto, result)? {
            return Ok(true);
        }
        let [from, to] = edit;
        let kinds = [to, onto].map(|side| side.map(|side| side.kind));
        if from == to || from == onto || !kinds.contains(&result.map(|result| result.kind)) {
            return Ok(false);
        }
        let Some([from, to, onto]) = self.texts([from, to, onto]) else {
            return Ok(false);
        };
        let is_resolved = |result: Vec<u8>| is_resolution([&from, &to], &onto, &result);
        Ok(read_result().is_some_and(is_resolved))
    }

    /// Whether `version` is plainly without `edit`, which could still be made in it.
    pub fn lacks(&self, version: Option<Version>, edit: Edit) -> bool {
        let [from, to] = edit;
        if version == from {
            return true;
        }
        self.texts([from, to, version])
            .is_some_and(|[from, to, text]| {
                merge_text([&from, &to], &text).is_some_and(|merged| merged != text)
            })
    }

    /// Whether two edits add and remove the very same lines, and the first cannot be made in the
    /// file that the second began with. That is how a conflict looks where both sides were kept.
    pub fn is_same_edit_past_conflict(&self, edit: Edit, repeated: Edit) -> bool {
        let [after, repeated_after] = [edit[1], repeated[1]].map(|it| it.map(|it| it.kind));
        let Some([from, to, onto, result]) =
            self.texts([edit[0], edit[1], repeated[0], repeated[1]])
        else {
            return false;
        };
        after.is_some()
            && after == repeated_after
            && merge_text([&from, &to], &onto).is_none()
            && changed_lines(&from, &to) == changed_lines(&onto, &result)
    }

    /// `None` unless each is a text that can be read. A file that is absent is an empty text.
    fn texts<const N: usize>(&self, versions: [Option<Version>; N]) -> Option<[Vec<u8>; N]> {
        let mut texts = [const { Vec::new() }; N];
        for (text, version) in texts.iter_mut().zip(versions) {
            if let Some(version) = version {
                *text = self.text(version)?;
            }
        }
        Some(texts)
    }

    pub fn text(&self, version: Version) -> Option<Vec<u8>> {
        let bytes = self.blob(version.id, "a file").ok()?;
        (version.is_file() && !is_binary(&bytes)).then_some(bytes)
    }
}

fn is_resolution([from, to]: [&[u8]; 2], onto: &[u8], result: &[u8]) -> bool {
    if merge_text([from, to], onto).is_some() {
        return false;
    }
    let resolve = |conflict| {
        let options = text::Options {
            conflict,
            ..Default::default()
        };
        let (mut merged, mut lines) = (Vec::new(), Default::default());
        let labels = Default::default();
        builtin_driver::text(&mut merged, &mut lines, labels, onto, from, to, options);
        merged
    };
    let ours = resolve(text::Conflict::ResolveWithOurs);
    let theirs = resolve(text::Conflict::ResolveWithTheirs);
    let both = resolve(text::Conflict::ResolveWithUnion);
    let [ours, theirs, both, result] = [&ours[..], &theirs, &both, result].map(count_lines);
    let count = |lines: &HashMap<&[u8], usize>, line: &[u8]| lines.get(line).copied().unwrap_or(0);

    let invents = (result.iter()).any(|(line, n)| *n > count(&both, line) && !is_marker(line));
    let drops = (ours.iter()).any(|(line, n)| count(&result, line) < count(&theirs, line).min(*n));
    !invents && !drops
}

fn count_lines(text: &[u8]) -> HashMap<&[u8], usize> {
    let mut counts = HashMap::default();
    for line in text.lines() {
        *counts.entry(line).or_default() += 1;
    }
    counts
}

/// One of the lines that git puts around a conflict.
fn is_marker(line: &[u8]) -> bool {
    line == b"=======" || line.starts_with(b"<<<<<<< ") || line.starts_with(b">>>>>>> ")
}

/// The lines that were removed and those that were added, each in order.
fn changed_lines<'a>(before: &'a [u8], after: &'a [u8]) -> [Vec<&'a [u8]>; 2] {
    let input = InternedInput::new(before, after);
    let (mut removed, mut added) = (Vec::new(), Vec::new());
    for hunk in Diff::compute(Algorithm::Myers, &input).hunks() {
        removed.extend(
            hunk.before
                .map(|at| input.interner[input.before[at as usize]]),
        );
        added.extend(
            hunk.after
                .map(|at| input.interner[input.after[at as usize]]),
        );
    }
    [removed, added]
}
