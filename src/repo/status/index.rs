//! The index: loading it, walking it folder by folder, and comparing it with HEAD.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Deref;
use std::path::PathBuf;

use gix::bstr::{BString, ByteSlice};
use gix::index::entry::{Flags, Mode, Stat};
use gix::index::{Entry, State, extension};

use super::os_path;
use crate::model::{OrUnread, Reading};
use crate::repo::objects::{Objects, Version};
use crate::repo::open::chain;
use crate::repo::{Id, Repo};

/// git's index, and what would otherwise take a pass over all of it for each saved file.
pub struct Index {
    entries: State,
    /// Only the `.gitignore` and `.gitattributes` files, for gix to pick its rules from.
    pub(super) rule_files: State,
    /// The files that have a conflict.
    pub(super) conflicts: Vec<String>,
}

impl From<State> for Index {
    fn from(entries: State) -> Self {
        let (mut rule_files, mut conflicts) = (State::new(entries.object_hash()), Vec::new());
        for entry in entries.entries() {
            let path = entry.path(&entries);
            if is_rule_file(path) {
                rule_files.dangerously_push_entry(
                    entry.stat,
                    entry.id,
                    entry.flags,
                    entry.mode,
                    path,
                );
            }
            if entry.stage_raw() > 0 {
                conflicts.push(path.to_string());
            }
        }
        conflicts.dedup();
        Self {
            entries,
            rule_files,
            conflicts,
        }
    }
}

impl Deref for Index {
    type Target = State;

    fn deref(&self) -> &State {
        &self.entries
    }
}

/// gix takes a closer look, so it does no harm to name too many.
fn is_rule_file(path: &[u8]) -> bool {
    let ends_with = |name: &[u8]| {
        let start = path.len().saturating_sub(name.len());
        path[start..].eq_ignore_ascii_case(name)
    };
    ends_with(b".gitignore") || ends_with(b".gitattributes")
}

pub fn load(repo: &Repo, objects: &Objects) -> Reading<Index> {
    // Like git, this trusts the structure and skips the checksum, which costs more than all the rest.
    let options = gix::index::decode::Options {
        thread_limit: Some(1),
        ..Default::default()
    };
    let file = gix::index::File::at_or_default(
        repo.git_dir.join("index"),
        objects.gix.object_hash(),
        true,
        options,
    );
    let mut index = State::from(file.map_err(chain).reading("the index")?);
    if index.is_sparse() || repo.layout.sparse_index {
        // git 2.55 and later can stage a folder outside the cone and keep its old tree as valid.
        index.remove_tree();
        expand(&mut index, objects)?;
    }
    Ok(index.into())
}

/// An index with nothing staged, to stand in for one that cannot be read.
pub fn of_tree(objects: &Objects, tree: Id) -> Reading<Index> {
    let mut index = State::new(tree.kind());
    add_files(&mut index, objects, b"", tree, Flags::empty())?;
    index.sort_entries();
    Ok(index.into())
}

/// A sparse index has one entry for a whole folder outside the cone, and a file can appear there all the same.
fn expand(index: &mut State, objects: &Objects) -> Reading<()> {
    let folders = index
        .entries()
        .iter()
        .filter(|entry| entry.mode.is_sparse());
    let folders: Vec<_> = folders
        .map(|entry| (entry.path(index).to_owned(), entry.id))
        .collect();
    index.remove_entries(|_, _, entry| entry.mode.is_sparse());
    for (folder, tree) in folders {
        add_files(index, objects, &folder, tree, Flags::SKIP_WORKTREE)?;
    }
    index.sort_entries();
    Ok(())
}

/// It leaves the entries unsorted.
fn add_files(
    index: &mut State,
    objects: &Objects,
    prefix: &[u8],
    tree: Id,
    flags: Flags,
) -> Reading<()> {
    for file in objects.diff(objects.empty_tree(), tree)? {
        let Some(version) = file.after else { continue };
        let path = [prefix, &file.path].concat();
        let mode = Mode::from(gix::objs::tree::EntryMode::from(version.kind));
        index.dangerously_push_entry(Stat::default(), version.id, flags, mode, path.as_bstr());
    }
    Ok(())
}

/// What an entry would be committed as; `None` for one side of a conflict or a mere intent to add.
pub fn version(entry: &Entry) -> Option<Version> {
    let settled = entry.stage_raw() == 0 && !entry.flags.contains(Flags::INTENT_TO_ADD);
    Some(Version {
        kind: entry.mode.to_tree_entry_mode().filter(|_| settled)?.kind(),
        id: entry.id,
    })
}

/// A file or a folder directly inside a folder of the index.
pub struct Child<'a> {
    /// From the root, with no trailing `/`.
    pub path: &'a [u8],
    pub name: &'a [u8],
    pub is_folder: bool,
    /// All entries below a folder, or the stages of a file.
    pub entries: &'a [Entry],
}

impl<'a> Child<'a> {
    /// Its name, and whether it is a folder in the working tree.
    pub fn on_disk(&self) -> (&'a [u8], bool) {
        (
            self.name,
            self.is_folder || self.entries[0].mode.is_submodule(),
        )
    }
}

/// Splits the entries of one folder, whose path takes `prefix` bytes with its `/`, into its children, in git's order.
pub fn children<'a>(
    index: &'a State,
    mut entries: &'a [Entry],
    prefix: usize,
) -> impl Iterator<Item = Child<'a>> {
    std::iter::from_fn(move || {
        let first = entries.first()?.path(index).as_bytes();
        let slash = first
            .get(prefix..)?
            .find_byte(b'/')
            .map(|slash| prefix + slash);
        let count = match slash {
            Some(slash) => {
                entries.partition_point(|entry| entry.path(index).starts_with(&first[..=slash]))
            }
            None => {
                1 + entries[1..]
                    .iter()
                    .take_while(|entry| entry.stage_raw() > 0 && entry.path(index) == first)
                    .count()
            }
        };
        let path = &first[..slash.unwrap_or(first.len())];
        let entries = entries.split_off(..count.max(1))?;
        Some(Child {
            path,
            name: &path[prefix..],
            is_folder: slash.is_some(),
            entries,
        })
    })
}

/// The paths that one index tracks differently from another. A folder that only one of them has stands for all of it.
pub fn differences(old: &State, new: &State) -> BTreeSet<PathBuf> {
    let meaning = |entry: &Entry| (version(entry), entry.flags & Flags::SKIP_WORKTREE);
    let is_same = |(a, b): (&Entry, &Entry)| {
        (a.id, a.mode, a.flags) == (b.id, b.mode, b.flags) && a.path(old) == b.path(new)
    };
    let mut paths = BTreeSet::new();
    let mut folders = vec![(0, old.entries(), new.entries())];
    while let Some((prefix, olds, news)) = folders.pop() {
        if olds.len() == news.len() && olds.iter().zip(news).all(is_same) {
            continue;
        }
        let mut olds: HashMap<_, _> = children(old, olds, prefix)
            .map(|old| ((old.name, old.is_folder), old))
            .collect();
        for new in children(new, news, prefix) {
            match olds.remove(&(new.name, new.is_folder)) {
                Some(old) if new.is_folder => {
                    folders.push((new.path.len() + 1, old.entries, new.entries))
                }
                Some(old) if meaning(&old.entries[0]) == meaning(&new.entries[0]) => {}
                _ => _ = paths.insert(os_path(new.path).to_owned()),
            }
        }
        paths.extend(olds.values().map(|old| os_path(old.path).to_owned()));
    }
    paths
}

/// Each path at which the index differs from a tree, with the tree's version.
pub fn staged(
    objects: &Objects,
    index: &State,
    tree: Id,
) -> Reading<BTreeMap<BString, Option<Version>>> {
    let mut comparison = Comparison {
        objects,
        index,
        staged: BTreeMap::new(),
    };
    comparison.folder(b"", tree, index.entries(), index.tree())?;
    Ok(comparison.staged)
}

struct Comparison<'a> {
    objects: &'a Objects,
    index: &'a State,
    staged: BTreeMap<BString, Option<Version>>,
}

impl Comparison<'_> {
    fn folder(
        &mut self,
        prefix: &[u8],
        tree: Id,
        entries: &[Entry],
        cached: Option<&extension::Tree>,
    ) -> Reading<()> {
        // The index remembers the tree of each folder in which nothing was staged since.
        if cached.is_some_and(|cached| cached.num_entries.is_some() && cached.id == tree) {
            return Ok(());
        }
        let mut buffer = Vec::new();
        let tree = self.objects.tree(tree, &mut buffer)?;
        let committed = tree.entries.iter().map(|entry| {
            (
                (entry.filename.as_bytes(), entry.mode.is_tree()),
                entry.into(),
            )
        });
        let mut committed: HashMap<_, Version> = committed.collect();
        let cached: HashMap<_, _> = cached
            .iter()
            .flat_map(|cached| &cached.children)
            .map(|it| (&it.name[..], it))
            .collect();

        for child in children(self.index, entries, prefix.len()) {
            let version = committed.remove(&(child.name, child.is_folder));
            if child.is_folder {
                let tree = version.map_or(self.objects.empty_tree(), |version| version.id);
                self.folder(
                    &[child.path, b"/"].concat(),
                    tree,
                    child.entries,
                    cached.get(child.name).copied(),
                )?;
            } else if version.is_none() || version != self::version(&child.entries[0]) {
                self.staged.insert(child.path.into(), version);
            }
        }
        for ((name, is_folder), version) in committed {
            if is_folder {
                self.folder(&[prefix, name, b"/"].concat(), version.id, &[], None)?;
            } else {
                self.staged
                    .insert([prefix, name].concat().into(), Some(version));
            }
        }
        Ok(())
    }
}
