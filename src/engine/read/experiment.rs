//! A run of the verify command in a scratch copy, with some files swapped for their old versions.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use super::CheckContext;
use crate::model::{AcceptedTest, OrUnread, Reading, TestChanges};
use crate::repo::{FileVersion, Id};
use crate::scratch::{Replacement, Replacements};
use crate::suite::{COVERAGE_SETTINGS, Swap, Swaps, without_coverage_demands};
use crate::text::digest;

/// The verify command, and the files that differ from the checkout's when it runs in the copy.
pub struct Experiment {
    pub commands: Vec<String>,
    /// The commit that the old versions are from.
    pub(super) base: Option<Id>,
    pub(super) files: BTreeMap<String, File>,
    pub(super) swaps: Swaps,
    /// False if the task changed a runner's settings, as it may have lowered that demand.
    pub(super) waives_coverage: bool,
}

/// A file that differs from its old version.
pub(super) struct File {
    pub os_path: PathBuf,
    pub committed: Option<FileVersion>,
    /// If a person has accepted a version since, that is the old one.
    pub accepted: Option<AcceptedTest>,
    pub now: Option<FileVersion>,
}

impl File {
    pub fn old_name(&self) -> Option<String> {
        match &self.accepted {
            Some(accepted) => accepted.to.clone(),
            None => name_of(self.committed),
        }
    }
}

pub(super) fn name_of(version: Option<FileVersion>) -> Option<String> {
    version.map(|version| version.to_string())
}

impl Experiment {
    /// Two trials with the same key run the same commands on the same files.
    pub fn key(&self, content: &str) -> String {
        let mut parts = vec![content.to_owned(), self.commands.join("\0")];
        for (path, swap) in &self.swaps {
            parts.push(path.clone());
            parts.push(match swap {
                Swap::Old => self.files[path].old_name().unwrap_or_default(),
                Swap::Text(text) => digest(text.as_bytes()),
            });
        }
        digest(parts.join("\0").as_bytes())
    }

    pub fn swaps_nothing(&self) -> bool {
        self.swaps.is_empty()
    }

    pub fn replacements(&self, context: &CheckContext) -> Reading<Replacements> {
        let mut replacements = Replacements::new();
        for (path, swap) in &self.swaps {
            let file = &self.files[path];
            let bytes = match (swap, &file.accepted, file.committed) {
                (Swap::Text(text), ..) => Some(text.clone().into_bytes()),
                (_, Some(test), _) => test
                    .to
                    .as_deref()
                    .map(|to| context.store.accepted_bytes(to))
                    .transpose()?,
                (_, None, Some(version)) if version.is_submodule() => continue,
                (_, None, version) => version
                    .map(|it| context.repo.smudged(path, it))
                    .transpose()?,
            };
            let mode = file.committed.or(file.now);
            let replacement = match bytes {
                None => Replacement::Absent,
                Some(target) if *swap == Swap::Old && mode.is_some_and(FileVersion::is_link) => {
                    Replacement::Link(OsString::from_vec(target).into())
                }
                Some(bytes) => Replacement::File {
                    bytes,
                    executable: mode.is_some_and(FileVersion::is_executable),
                },
            };
            replacements.insert(file.os_path.clone(), replacement);
        }
        if self.waives_coverage {
            waive_coverage(context.repo.root(), &mut replacements);
        }
        Ok(replacements)
    }

    /// The commands as they run with the swapped files.
    pub fn swapped_commands(&self) -> Vec<String> {
        if !self.waives_coverage {
            return self.commands.clone();
        }
        self.commands
            .iter()
            .map(|line| without_coverage_demands(line))
            .collect()
    }

    /// What to record, with each file's bytes, so that the present tests count as the old ones.
    pub fn acceptance(
        &self,
        context: &CheckContext,
        changes: &TestChanges,
        by: &str,
    ) -> Reading<Vec<(AcceptedTest, Vec<u8>)>> {
        let mut records = Vec::new();
        for (path, file) in &self.files {
            let was_listed = changes.files.iter().any(|listed| listed.path == *path);
            if !was_listed && !self.swaps.contains_key(path) {
                continue;
            }
            let on_disk = context.repo.root().join(&file.os_path);
            let bytes = match file.now.filter(|now| !now.is_submodule()) {
                Some(now) if now.is_link() => {
                    fs::read_link(on_disk).map(|it| it.into_os_string().into_vec())
                }
                Some(_) => fs::read(on_disk),
                None => Ok(Vec::new()),
            };
            let test = AcceptedTest {
                path: path.clone(),
                from: name_of(file.committed),
                to: name_of(file.now),
                branch: context.head.as_ref()?.branch.clone(),
                base: self.base.map(|base| base.to_string()),
                was_listed,
                by: by.to_owned(),
            };
            records.push((test, bytes.reading(path)?));
        }
        Ok(records)
    }
}

fn waive_coverage(root: &Path, replacements: &mut Replacements) {
    for path in COVERAGE_SETTINGS.split_whitespace().map(PathBuf::from) {
        let text = match replacements.get(&path) {
            Some(Replacement::File { bytes, .. }) => String::from_utf8(bytes.clone()).ok(),
            Some(_) => None,
            None => fs::read_to_string(root.join(&path)).ok(),
        };
        let text = text.unwrap_or_default();
        let waived = without_coverage_demands(&text);
        if waived != text {
            replacements.insert(
                path,
                Replacement::File {
                    bytes: waived.into_bytes(),
                    executable: false,
                },
            );
        }
    }
}
