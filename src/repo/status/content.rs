//! The fingerprint of a checkout's content: the id that its tree would have if everything were committed.

use std::collections::{BTreeMap, BTreeSet};

use gix::bstr::{BString, ByteSlice};
use gix::objs::tree::{Editor, EntryKind};
use gix::objs::{Kind, Tree, WriteTo};
use rayon::prelude::*;

use super::Status;
use crate::model::{OrUnread, Outline, Reading, Unread};
use crate::repo::objects::{Objects, Version};
use crate::repo::open::chain;
use crate::repo::{Id, Repo};

/// The path, mode and bytes of every file that is not ignored. Committing does not change it.
pub struct Content {
    pub(super) id: Id,
    tree: Id,
    /// Where the working tree departs from that tree.
    edits: BTreeMap<BString, Option<Version>>,
}

/// How content moved between two moments.
#[derive(Default)]
pub struct Drift {
    /// Files that changed or vanished.
    pub altered: Vec<String>,
    pub appeared: Vec<String>,
}

impl Status {
    pub fn content(&self) -> Reading<Content> {
        self.content_with(Err)
    }

    /// The content that a command is run on. What cannot be read does not stop the run, but gives
    /// it a fingerprint that no reading will match.
    pub fn content_for_record(&self) -> Reading<Content> {
        let hash = self.head_tree.kind();
        let id = gix::objs::compute_hash(hash, Kind::Tag, b"unread").reading("the content")?;
        let kind = EntryKind::Blob;
        self.content_with(|_| Ok(Version { kind, id }))
    }

    fn content_with(&self, unread: impl Fn(Unread) -> Reading<Version>) -> Reading<Content> {
        let mut versions = self.changed_versions();
        // A submodule stands for its files, so that a commit inside it changes nothing either.
        for (path, nested) in &self.found.nested {
            let kind = EntryKind::Commit;
            let version = nested.content().map(|it| Some(Version { kind, id: it.id }));
            versions.insert(path.clone(), version);
        }
        let mut edits = BTreeMap::new();
        for (path, version) in versions {
            edits.insert(path, version.or_else(|why| unread(why).map(Some))?);
        }
        edits.extend(
            self.found
                .added_worktrees
                .keys()
                .map(|path| (path.clone(), None)),
        );
        let objects = self.repo.objects();
        let root = objects.tree(self.head_tree, &mut Vec::new())?.into_owned();
        let id = edited_tree(&objects, root, &edits)
            .map_err(chain)
            .reading("the content")?;
        Ok(Content {
            id,
            tree: self.head_tree,
            edits,
        })
    }

    pub fn outline(&self) -> Outline {
        let tools = self.tools();
        let with_size = |path: &BString| Some((path.to_string(), tools.large_size(path)?));
        Outline {
            tree: self.head_tree.to_string(),
            large_files: self.changed_paths().filter_map(with_size).collect(),
        }
    }

    /// Whether the size of some large file shows that the content is not the one outlined.
    pub fn has_outgrown(&self, outline: &Outline) -> bool {
        let (tools, objects) = (self.tools(), self.repo.objects());
        let differs = |path: &BString| -> Option<bool> {
            let size = tools.large_size(path)?;
            if let Some(&outlined) = outline.large_files.get(&path.to_string()) {
                return Some(size != outlined);
            }
            let committed = objects.version(Repo::id(&outline.tree).ok()?, path).ok()?;
            Some(tools.differs_in_size(path, committed))
        };
        let mut edited = self.found.edits.keys();
        edited.any(|path| self.is_unhashed(path) && differs(path) == Some(true))
    }

    pub fn head(&self) -> Option<Id> {
        self.head
    }

    pub(in crate::repo) fn head_tree(&self) -> Id {
        self.head_tree
    }

    /// The submodule or other repository at a path.
    pub(in crate::repo) fn nested(&self, path: &BString) -> Option<&Self> {
        self.found.nested.get(path)
    }

    pub(super) fn changed_versions(&self) -> BTreeMap<BString, Reading<Option<Version>>> {
        let (tools, paths) = (self.tools(), self.changed_paths().collect::<Vec<_>>());
        paths
            .par_iter()
            .with_min_len(32)
            .map(|&path| (path.clone(), self.version(path, &tools)))
            .collect()
    }
}

/// Hashes the edited tree without writing any of it.
fn edited_tree(
    objects: &Objects,
    root: Tree,
    edits: &BTreeMap<BString, Option<Version>>,
) -> gix::Result<Id> {
    let hash = objects.gix.object_hash();
    let mut editor = Editor::new(root, &objects.gix.objects, hash);
    // Deletions go first, since a folder may have taken a file's place.
    for path in edits
        .iter()
        .filter(|(_, version)| version.is_none())
        .map(|(path, _)| path)
    {
        editor.remove_if_leaf(path.split_str("/").map(ByteSlice::as_bstr))?;
    }
    for (path, version) in edits
        .iter()
        .filter_map(|(path, version)| Some((path, (*version)?)))
    {
        editor.upsert(
            path.split_str("/").map(ByteSlice::as_bstr),
            version.kind,
            version.id,
        )?;
    }
    editor.write(|tree| {
        let mut bytes = Vec::new();
        tree.write_to(&mut bytes).map_err(gix::Error::from_error)?;
        gix::objs::compute_hash(hash, Kind::Tree, &bytes)
    })
}

impl Content {
    pub fn fingerprint(&self) -> String {
        self.id.to_string()
    }

    pub fn drift_to(&self, later: &Self, repo: &Repo) -> Reading<Drift> {
        let (objects, mut drift) = (repo.objects(), Drift::default());
        let committed = objects.diff(self.tree, later.tree)?;
        let paths = committed
            .iter()
            .map(|change| &change.path)
            .chain(self.edits.keys())
            .chain(later.edits.keys());
        for path in paths.collect::<BTreeSet<_>>() {
            match (
                self.version(&objects, path)?,
                later.version(&objects, path)?,
            ) {
                (before, after) if before == after => {}
                (None, _) => drift.appeared.push(path.to_string()),
                (Some(_), _) => drift.altered.push(path.to_string()),
            }
        }
        Ok(drift)
    }

    fn version(&self, objects: &Objects, path: &BString) -> Reading<Option<Version>> {
        self.edits
            .get(path)
            .map_or_else(|| objects.version(self.tree, path), |&version| Ok(version))
    }
}
