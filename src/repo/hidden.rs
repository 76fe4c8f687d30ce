//! What a status pass does not show: files that `.git/info/exclude` hides, and uncommitted work
//! that is gone.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use gix::bstr::{BString, ByteSlice};
use gix::index::entry::Mode;
use gix::worktree::stack::state::ignore::Source;

use super::objects::Version;
use super::open::chain;
use super::status::Toolbox;
use super::{Id, Repo, Status};
use crate::model::{Census, OrUnread, Reading, Time};

impl Repo {
    pub fn exclude_path(&self) -> PathBuf {
        self.common.join("info/exclude")
    }

    /// The patterns in `.git/info/exclude`, each with the number of its line.
    pub fn exclude_lines(&self) -> Vec<(usize, String)> {
        let bytes = fs::read(self.exclude_path()).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let lines = (1..).zip(text.lines().map(str::to_owned));
        lines
            .filter(|(_, line)| !line.trim().is_empty() && !line.starts_with('#'))
            .collect()
    }

    /// The mode and hash of a file in a commit, as a census writes them.
    pub fn version_at(&self, commit: Option<Id>, path: &str) -> Reading<Option<String>> {
        let objects = self.objects();
        let version = objects.version(objects.tree_of(commit)?, path.as_bytes())?;
        Ok(version.map(|version| version.to_string()))
    }

    /// The same for a working file, whether git ignores it or not.
    pub fn version_on_disk(&self, path: &str) -> Reading<Option<String>> {
        let version = Toolbox::without_index(self).hash(path.as_bytes(), None)?;
        Ok(version.map(|version| version.to_string()))
    }
}

impl Status {
    /// The ignored files and folders for which one of these lines of `.git/info/exclude` decides.
    pub fn excluded_by(&self, lines: &BTreeSet<usize>) -> Reading<Vec<String>> {
        let (what, gix) = ("the ignore rules", self.repo().local());
        let no_index = gix::index::State::new(gix.object_hash());
        let stack = gix.excludes(&no_index, None, Source::WorktreeThenIdMappingIfNotSkipped);
        let mut stack = stack.map_err(chain).reading(what)?;
        let worktrees = self.repo().worktrees()?;
        let mut hidden = Vec::new();
        for path in self.ignored() {
            let bytes = path.as_os_str().as_bytes();
            let (name, mode) = match bytes.strip_suffix(b"/") {
                Some(folder) => (folder, Mode::DIR),
                None => (bytes, Mode::FILE),
            };
            let entry = stack.at_entry(name.as_bstr(), Some(mode)).reading(what)?;
            let is_hidden = entry.matching_exclude_pattern().is_some_and(|found| {
                let is_exclude = found.source.is_some_and(|it| it.ends_with("info/exclude"));
                is_exclude && lines.contains(&found.sequence_number)
            });
            // Tools that nest worktrees in a checkout exclude their folder.
            let place = self.repo().root.join(&path);
            if is_hidden && !worktrees.iter().any(|tree| tree.path.starts_with(&place)) {
                hidden.push(path.to_string_lossy().into_owned());
            }
        }
        Ok(hidden)
    }

    /// The files that the census found dirty and that are gone or as committed again, each with
    /// the version that was lost. One that was moved, committed or stashed is not lost.
    pub fn lost_work(
        &self,
        census: &Census,
        start: Option<Id>,
        since: Time,
    ) -> Reading<Vec<(String, String)>> {
        let (objects, tools) = (self.repo().objects(), self.tools());
        let start = objects.tree_of(start)?;
        let mut missing = Vec::new();
        for (path, recorded) in &census.dirty {
            let raw = BString::from(path.as_str());
            let Some(work) = recorded.as_deref().and_then(Version::parse) else {
                continue;
            };
            // A name that is not UTF-8 cannot be looked up again.
            if !work.is_file() || path.contains(char::REPLACEMENT_CHARACTER) {
                continue;
            }
            let is_there = self.repo().root.join(path).symlink_metadata().is_ok();
            let now = self.version_if_unedited(&raw);
            let is_put_back =
                now.is_some() && now != Some(work) && now == objects.version(start, &raw)?;
            if !is_there || is_put_back {
                missing.push((raw, work));
            }
        }
        if missing.is_empty() {
            return Ok(Vec::new());
        }

        let mut elsewhere = BTreeSet::new();
        for change in objects.diff(start, self.head_tree())? {
            elsewhere.extend(change.after.map(|version| version.id));
        }
        for path in self
            .changed_paths()
            .filter(|it| tools.large_size(it).is_none())
        {
            elsewhere.extend(self.version(path, &tools).ok().flatten().map(|it| it.id));
        }
        let trees = self.repo().trees_made_since(since)?;
        let mut lost = Vec::new();
        for (path, work) in missing {
            let holds = |tree: &Id| objects.version(*tree, &path) == Ok(Some(work));
            if !elsewhere.contains(&work.id) && !trees.iter().any(holds) {
                lost.push((path.to_string(), work.to_string()));
            }
        }
        Ok(lost)
    }
}

impl Repo {
    /// Those of the stashes, with their untracked files, and of the commits made here since then.
    fn trees_made_since(&self, since: Time) -> Reading<BTreeSet<Id>> {
        let objects = self.objects();
        let mut commits = Vec::new();
        for stash in self.reflog("refs/stash")? {
            commits.push(stash.new);
            commits.extend(objects.commit(stash.new)?.parents.get(2));
        }
        let steps = self.reflog("HEAD")?.into_iter();
        let made = steps.filter(|step| step.is_commit() && step.seconds >= since.timestamp());
        commits.extend(made.map(|step| step.new));
        Ok(commits
            .into_iter()
            .flat_map(|it| objects.tree_of(Some(it)))
            .collect())
    }
}
