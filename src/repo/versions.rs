//! The two versions of a touched file, and the files of the commit that it is compared with.

use std::fmt;
use std::path::Path;

use gix::objs::tree::EntryKind;

use super::objects::{Objects, Version, is_binary};
use super::status::os_path;
use super::{Id, Provenance, Repo, Status, Touched};
use crate::model::Reading;

/// The mode and the bytes of a file, by their hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileVersion(Version);

impl FileVersion {
    pub fn is_link(self) -> bool {
        self.0.kind == EntryKind::Link
    }

    pub fn is_executable(self) -> bool {
        self.0.kind == EntryKind::BlobExecutable
    }

    pub fn is_submodule(self) -> bool {
        self.0.kind == EntryKind::Commit
    }
}

impl fmt::Display for FileVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.0.kind.as_octal_str(), self.0.id)
    }
}

impl Touched {
    /// Its path from the root, also where that is not UTF-8.
    pub fn os_path(&self) -> &Path {
        os_path(&self.raw)
    }

    /// The version that the task found: the trunk's if that came here since, else the start's.
    pub fn version_before(
        &self,
        repo: &Repo,
        history: &Provenance,
    ) -> Reading<Option<FileVersion>> {
        let mut arrived = history.trunk_versions(&repo.objects(), &self.raw)?;
        // What the task itself has put on the trunk is still its own.
        let own = history.own_changes(&self.raw);
        arrived.retain(|version| own.iter().all(|change| change.after != Some(*version)));
        Ok(arrived.pop().or(self.then).map(FileVersion))
    }
}

impl Status {
    /// What the working tree holds for each of these files.
    pub fn versions_now(&self, files: &[Touched]) -> Reading<Vec<Option<FileVersion>>> {
        let tools = self.tools();
        let version = |file: &Touched| Ok(self.version(&file.raw, &tools)?.map(FileVersion));
        files.iter().map(version).collect()
    }

    /// What git would make of a file that it ignores.
    pub fn version_of_ignored(&self, path: &str) -> Reading<Option<FileVersion>> {
        Ok(self.tools().hash(path.as_bytes(), None)?.map(FileVersion))
    }
}

impl Repo {
    /// The bytes of a version as git stores them; none if it is no text file.
    pub fn text_of(&self, path: &str, FileVersion(version): FileVersion) -> Reading<Vec<u8>> {
        if !version.is_file() {
            return Ok(Vec::new());
        }
        let bytes = self.objects().blob(version.id, path)?;
        Ok(if is_binary(&bytes) { Vec::new() } else { bytes })
    }

    /// The bytes of a version as a checkout would write them, with line endings and filters.
    pub fn smudged(&self, path: &str, version: FileVersion) -> Reading<Vec<u8>> {
        let id = version.0.id.to_string();
        if version.is_link() {
            return self.objects().blob(version.0.id, path);
        }
        self.run(["cat-file", "--filters", &format!("--path={path}"), &id])
    }

    /// The files of a commit, or none before the first.
    pub fn files_at(&self, commit: Option<Id>) -> Reading<CommitFiles> {
        let objects = self.objects();
        let tree = objects.tree_of(commit)?;
        Ok(CommitFiles { objects, tree })
    }
}

/// For looking up many files of one commit.
pub struct CommitFiles {
    objects: Objects,
    tree: Id,
}

impl CommitFiles {
    /// `None` also for a file that is no text or cannot be read.
    pub fn text(&self, path: &str) -> Option<Vec<u8>> {
        self.objects
            .text(self.objects.version(self.tree, path.as_bytes()).ok()??)
    }

    pub fn paths(&self) -> Reading<Vec<String>> {
        let files = self.objects.diff(self.objects.empty_tree(), self.tree)?;
        Ok(files.iter().map(|file| file.path.to_string()).collect())
    }
}
