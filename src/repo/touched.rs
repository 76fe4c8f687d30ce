//! The files that a task touched, and their text before and after.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use gix::bstr::BString;

use super::edit::without_lines;
use super::objects::{Objects, SNIFF, Version, is_binary};
use super::status::{Toolbox, os_path};
use super::{Provenance, Repo, Status};
use crate::model::{Census, FILE_LIMIT, OrUnread, Reading, Unread};
use crate::text::too_large;

pub struct Touched {
    pub path: String,
    /// Whether the start commit has it.
    pub existed: bool,
    pub deleted: bool,
    /// Why it is not known whether it was touched. It may then be a folder.
    pub unread: Option<Unread>,
    pub(super) raw: BString,
    pub(super) then: Option<Version>,
    /// Its version in HEAD, if the working tree has the same.
    committed: Option<Version>,
}

impl Status {
    /// The files that differ from the start commit, but for those that the trunk brought and those
    /// that the census found dirty and that are the same now.
    pub fn touched(&self, history: &Provenance, census: Option<&Census>) -> Reading<Vec<Touched>> {
        let comparison = Comparison {
            status: self,
            history,
            census,
            objects: self.repo().objects(),
            tools: self.tools(),
        };
        let mut paths: BTreeSet<_> = history.committed.keys().collect();
        paths.extend(self.changed_paths());
        let mut touched = Vec::new();
        for path in paths.into_iter().filter(|path| !self.is_worktree(path)) {
            touched.extend(comparison.file(path)?);
        }
        Ok(touched)
    }
}

struct Comparison<'a> {
    status: &'a Status,
    history: &'a Provenance,
    census: Option<&'a Census>,
    objects: Objects,
    tools: Toolbox<'a>,
}

impl Comparison<'_> {
    /// `None` if it is not touched.
    fn file(&self, raw: &BString) -> Reading<Option<Touched>> {
        let then = match self.history.committed.get(raw) {
            Some(change) => change.before,
            None => self.status.version_in_head(raw),
        };
        let mut file = Touched {
            path: raw.to_string(),
            existed: then.is_some(),
            deleted: false,
            unread: self.status.why_unread(raw).cloned(),
            raw: raw.clone(),
            then,
            committed: self.status.version_if_unedited(raw),
        };
        if file.unread.is_some() {
            return Ok(Some(file));
        }
        if !self.differs_without_hashing(&file)? {
            match self.status.version(raw, &self.tools) {
                Ok(now) if self.is_not_the_tasks(&file, now)? => return Ok(None),
                Ok(now) => file.deleted = now.is_none(),
                Err(why) => file.unread = Some(why),
            }
        }
        let unread_at_start = self.census.map_or(&[][..], |census| &census.unread);
        let is_around = |place: &&String| Path::new(&file.path).starts_with(place);
        if let Some(place) = unread_at_start.iter().find(is_around) {
            let why = format!("{place} could not be read when the task started");
            file.unread.get_or_insert(Unread::new(why));
        }
        Ok(Some(file))
    }

    /// True for a new file with nothing to compare it with, and for a large one of a new size.
    fn differs_without_hashing(&self, file: &Touched) -> Reading<bool> {
        let (raw, status) = (&file.raw, self.status);
        let census = self.census.filter(|it| it.dirty.contains_key(&file.path));
        let differs = if file.then.is_none() && census.is_none() && status.is_untracked(raw) {
            true
        } else if status.is_unhashed(raw)
            && let Some(size) = self.tools.large_size(raw)
        {
            let was_another_size = |census: &Census| {
                census.dirty[&file.path].is_none()
                    || census.sizes.get(&file.path).is_some_and(|&it| it != size)
            };
            census.is_none_or(was_another_size) && self.tools.differs_in_size(raw, file.then)
        } else {
            false
        };
        Ok(differs && !self.history.trunk_changed(&self.objects, raw)?)
    }

    fn is_not_the_tasks(&self, file: &Touched, now: Option<Version>) -> Reading<bool> {
        let dirty = self.census.and_then(|census| census.dirty.get(&file.path));
        let dirty = dirty.map(|recorded| recorded.as_deref().and_then(Version::parse));
        if now == file.then || dirty == Some(now) {
            return Ok(true);
        }
        let read_now = || match file.committed {
            Some(version) => self.objects.text(version),
            None => self.tools.read(&file.raw, FILE_LIMIT).ok()?,
        };
        let is_from_trunk =
            |then| (self.history).is_from_trunk(&self.objects, &file.raw, then, now, &read_now);
        // git has the dirty version only if it was stashed or committed, as a pull demands.
        Ok(is_from_trunk(file.then)? || dirty.is_some_and(|it| is_from_trunk(it) == Ok(true)))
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
        let file = File::open(path).reading(&self.path)?;
        let mut bytes = Vec::with_capacity(SNIFF);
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
