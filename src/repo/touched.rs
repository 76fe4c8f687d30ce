//! The files that a task touched, and their text before and after.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::File;
use std::io::Read;

use gix::bstr::{BString, ByteSlice};

use super::objects::{SNIFF, Version, is_binary};
use super::status::os_path;
use super::{Provenance, Repo, Status};
use crate::model::{FILE_LIMIT, OrUnread, Reading};
use crate::text::too_large;

pub struct Touched {
    pub path: String,
    /// Whether the start commit has it.
    pub existed: bool,
    pub deleted: bool,
    raw: BString,
    then: Option<Version>,
    /// Its version in HEAD, if the working tree has the same.
    committed: Option<Version>,
}

impl Status {
    /// The files that differ from the start commit, but for those that the trunk brought and those that were
    /// `dirty` at the start and are the same now.
    pub fn touched(
        &self,
        history: &Provenance,
        dirty: Option<&BTreeMap<String, Option<String>>>,
    ) -> Reading<Vec<Touched>> {
        let (objects, tools) = (self.repo().objects(), self.tools());
        let mut touched = Vec::new();
        for raw in history
            .committed
            .keys()
            .chain(self.changed_paths())
            .filter(|raw| !self.is_worktree(raw))
            .collect::<BTreeSet<_>>()
        {
            let path = raw.to_string();
            let then = history
                .committed
                .get(raw)
                .map_or_else(|| self.version_in_head(raw), |change| change.before);
            let at_start = dirty.and_then(|dirty| dirty.get(&path));
            let mut deleted = false;
            // An untracked file is hashed only if there is something to compare it with.
            if then.is_some()
                || at_start.is_some()
                || history.has_arrivals()
                || !self.is_untracked(raw)
            {
                let now = self.version(raw, &tools)?;
                let unchanged = now == then
                    || at_start.is_some_and(|hash| *hash == now.map(|now| now.to_string()));
                if unchanged || history.is_from_trunk(&objects, raw, then, now)? {
                    continue;
                }
                deleted = now.is_none();
            }
            let committed = self.version_if_unedited(raw);
            touched.push(Touched {
                path,
                existed: then.is_some(),
                deleted,
                raw: raw.clone(),
                then,
                committed,
            });
        }
        Ok(touched)
    }
}

impl Touched {
    /// Its text now; `None` if it is binary, gone, or no ordinary file.
    pub fn text(&self, repo: &Repo) -> Reading<Option<Vec<u8>>> {
        let path = repo.root.join(os_path(&self.raw));
        let Ok(metadata) = path.symlink_metadata() else {
            // A sparse checkout keeps it only in git.
            let committed = self.committed.filter(|version| version.is_file());
            let bytes = committed
                .map(|version| repo.objects().blob(version.id, &self.path))
                .transpose()?;
            return Ok(bytes.filter(|bytes| !is_binary(bytes)));
        };
        if !metadata.is_file() {
            return Ok(None);
        }
        let (file, mut bytes) = (File::open(path).reading(&self.path)?, Vec::new());
        (&file)
            .take(SNIFF as u64)
            .read_to_end(&mut bytes)
            .reading(&self.path)?;
        if is_binary(&bytes) {
            return Ok(None);
        }
        if metadata.len() > FILE_LIMIT {
            return Err(too_large(FILE_LIMIT)).reading(&self.path);
        }
        file.take(FILE_LIMIT)
            .read_to_end(&mut bytes)
            .reading(&self.path)?;
        Ok(Some(bytes))
    }

    /// The texts that the task found: the start commit's, and the trunk's where that came here since.
    pub fn texts_before(&self, repo: &Repo, history: &Provenance) -> Reading<Vec<Vec<u8>>> {
        let objects = repo.objects();
        let text = |version: Option<Version>| {
            version
                .filter(|version| version.is_file())
                .map(|version| objects.blob(version.id, &self.path))
                .transpose()
        };
        let mut texts = Vec::from_iter(text(self.then)?);
        for version in history.trunk_versions(&objects, &self.raw)? {
            let Some(mut theirs) = text(Some(version))? else {
                continue;
            };
            for change in history.own_changes(&self.raw) {
                let (before, after) = (
                    text(change.before)?.unwrap_or_default(),
                    text(change.after)?.unwrap_or_default(),
                );
                theirs = without_lines(&theirs, &without_lines(&after, &before));
            }
            texts.push(theirs);
        }
        Ok(texts)
    }
}

/// Takes each line of `unwanted` out of `text`, once.
fn without_lines(text: &[u8], unwanted: &[u8]) -> Vec<u8> {
    let mut counts = HashMap::<_, usize>::new();
    unwanted
        .lines()
        .for_each(|line| *counts.entry(line.trim()).or_default() += 1);
    let mut take = |line| {
        counts
            .get_mut(line)
            .filter(|left| **left > 0)
            .map(|left| *left -= 1)
            .is_some()
    };
    text.lines_with_terminator()
        .filter(|line| !take(line.trim()))
        .flatten()
        .copied()
        .collect()
}
