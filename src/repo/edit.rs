//! A name for what a task did to one file, which neither a commit nor a rebase changes.

use std::collections::HashMap;

use gix::bstr::ByteSlice;

use super::{Provenance, Status, Touched};
use crate::model::Reading;
use crate::text::digest;

impl Status {
    /// For a text file it stands for the lines that came and went, and so not for the trunk's lines
    /// around them.
    pub fn name_of_edit(&self, file: &Touched, history: &Provenance) -> Reading<String> {
        let (objects, tools) = (self.repo().objects(), self.tools());
        if let Some(size) = tools.large_size(&file.raw) {
            return Ok(format!("{size} bytes"));
        }
        let Some(after) = file.text(self.repo())? else {
            let version = self.version(&file.raw, &tools)?;
            return Ok(version.map(|it| it.to_string()).unwrap_or_default());
        };
        let found = history.trunk_versions(&objects, &file.raw)?.pop();
        let before = found.or(file.then).and_then(|it| objects.text(it));
        let before = before.unwrap_or_default();
        let (came, went) = (
            without_lines(&after, &before),
            without_lines(&before, &after),
        );
        let lines: Vec<_> = came
            .lines()
            .chain([&b"\0"[..]])
            .chain(went.lines())
            .collect();
        Ok(digest(lines.join(&b'\n')))
    }
}

/// Takes each line of `unwanted` out of `text`, once.
pub(super) fn without_lines(text: &[u8], unwanted: &[u8]) -> Vec<u8> {
    let mut counts = HashMap::<_, usize>::new();
    for line in unwanted.lines() {
        *counts.entry(line.trim()).or_default() += 1;
    }
    let mut kept = Vec::new();
    for line in text.lines_with_terminator() {
        match counts.get_mut(line.trim()) {
            Some(left) if *left > 0 => *left -= 1,
            _ => kept.extend_from_slice(line),
        }
    }
    kept
}
