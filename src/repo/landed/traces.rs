//! The cheap test: how many of the lines that a branch added or removed are so in a version of a file.

use std::collections::HashMap;

use foldhash::{HashSet, HashSetExt};
use gix::bstr::ByteSlice;

use crate::model::Reading;
use crate::repo::objects::{Change, Objects, Version, is_binary};

/// What a branch's change to one path leaves behind, wherever other edits move it to.
pub struct Traces {
    last: Option<Version>,
    /// `None` unless the branch's version is text.
    lines: Option<Lines>,
    counted: HashMap<Version, Found>,
}

struct Lines {
    /// Those that only the branch's version has.
    added: HashSet<Vec<u8>>,
    /// Those that only the base's version has.
    removed: HashSet<Vec<u8>>,
}

/// How far a version is from showing every trace.
#[derive(Clone, Copy)]
pub struct Found {
    /// If there is any, the version cannot hold the change.
    pub lacking_lines: usize,
    /// Also counts the removed lines that are there, which the trunk may have added elsewhere.
    pub distance: usize,
}

impl Traces {
    pub fn of(objects: &Objects, change: &Change) -> Self {
        let lines = text(objects, change.after).map(|after| {
            let before = text(objects, change.before).unwrap_or_default();
            let before: HashSet<&[u8]> = before.lines().collect();
            let after: HashSet<&[u8]> = after.lines().collect();
            Lines {
                added: after.difference(&before).map(|it| it.to_vec()).collect(),
                removed: before.difference(&after).map(|it| it.to_vec()).collect(),
            }
        });
        Self {
            last: change.after,
            lines,
            counted: HashMap::new(),
        }
    }

    pub fn in_version(&mut self, objects: &Objects, version: Option<Version>) -> Reading<Found> {
        let is_last = version == self.last;
        let Some(lines) = self.lines.as_ref().filter(|_| !is_last) else {
            return Ok(Found {
                lacking_lines: 0,
                distance: usize::from(!is_last),
            });
        };
        let Some(file) = version.filter(|it| it.is_file()) else {
            return Ok(Found {
                lacking_lines: lines.added.len(),
                distance: usize::MAX,
            });
        };
        if let Some(&found) = self.counted.get(&file) {
            return Ok(found);
        }
        let found = lines.count_in(&objects.blob(file.id, "a file")?);
        self.counted.insert(file, found);
        Ok(found)
    }
}

impl Lines {
    fn count_in(&self, text: &[u8]) -> Found {
        let (mut added, mut removed) = (HashSet::new(), HashSet::new());
        for line in text.lines() {
            if self.added.contains(line) {
                added.insert(line);
            } else if self.removed.contains(line) {
                removed.insert(line);
            }
        }
        let lacking_lines = self.added.len() - added.len();
        Found {
            lacking_lines,
            distance: lacking_lines + removed.len(),
        }
    }
}

/// A file that is too large, or that a partial clone lacks, is known by its id as a binary one is.
fn text(objects: &Objects, version: Option<Version>) -> Option<Vec<u8>> {
    let file = version.filter(|it| it.is_file())?;
    let bytes = objects.blob(file.id, "a file").ok()?;
    Some(bytes).filter(|bytes| !is_binary(bytes))
}
