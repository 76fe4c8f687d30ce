//! Takes out of a merge what cannot bear on its conflicts. A trunk that is years ahead has changed
//! thousands of files, and looking for renames among them would take seconds.
//!
//! The trees are always the base, ours and theirs. The new ones are written to memory.

use std::collections::{BTreeSet, HashMap};

use gix::bstr::{BString, ByteSlice};
use gix::objs::tree::Editor;
use gix::objs::{Tree, Write};

use super::SharedFile;
use super::overlap::has_any_below;
use crate::model::{OrUnread, Reading};
use crate::repo::Id;
use crate::repo::objects::{Change, Objects};
use crate::repo::open::chain;

/// Trees with nothing in them but these files.
pub fn to_files(objects: &Objects, files: &[SharedFile]) -> Reading<[Id; 3]> {
    let narrow = |side: usize| {
        let mut editor = editor(objects, Tree::empty());
        for (path, versions) in files {
            if let Some(file) = versions[side] {
                let names = path.split_str("/").map(ByteSlice::as_bstr);
                written(editor.upsert(names, file.kind, file.id))?;
            }
        }
        written(editor.write(|tree| objects.gix.objects.write(tree)))
    };
    Ok([narrow(0)?, narrow(1)?, narrow(2)?])
}

/// The trees without the files that one side removed and the other has no interest in. Whether such a
/// file was renamed makes no difference, and git does not ask either.
pub fn to_renames_that_matter(objects: &Objects, trees: [Id; 3]) -> Reading<[Id; 3]> {
    let [base, ours, theirs] = trees;
    let (our_changes, their_changes) = (objects.diff(base, ours)?, objects.diff(base, theirs)?);
    let mut idle = idle_removals(objects, ours, &our_changes, &their_changes)?;
    idle.extend(idle_removals(
        objects,
        theirs,
        &their_changes,
        &our_changes,
    )?);

    let narrow = |tree: Id| {
        let mut buffer = Vec::new();
        let mut editor = editor(objects, objects.tree(tree, &mut buffer)?.into_owned());
        for path in &idle {
            if objects.version(tree, path)?.is_some() {
                written(editor.remove(path.split_str("/").map(ByteSlice::as_bstr)))?;
            }
        }
        written(editor.write(|tree| objects.gix.objects.write(tree)))
    };
    let [base, ours, theirs]: [Reading<Id>; 3] = trees.map(narrow);
    Ok([base?, ours?, theirs?])
}

/// A removal matters if the other side changed that file, or added one to a folder that went with it.
fn idle_removals<'a>(
    objects: &Objects,
    tree: Id,
    changes: &'a [Change],
    others: &[Change],
) -> Reading<Vec<&'a BString>> {
    let changed: BTreeSet<_> = others.iter().map(|it| &it.path).collect();
    let added = others.iter().filter(|it| it.before.is_none());
    let added: BTreeSet<_> = added.map(|it| it.path.clone()).collect();

    let (mut idle, mut is_gone) = (Vec::new(), HashMap::new());
    for Change { path, .. } in changes.iter().filter(|it| it.after.is_none()) {
        let mut matters = changed.contains(path);
        for folder in path.find_iter("/").map(|slash| &path[..slash]) {
            if !is_gone.contains_key(folder) && has_any_below(&added, folder) {
                is_gone.insert(folder, objects.folder(tree, folder)?.is_none());
            }
            matters |= is_gone.get(folder) == Some(&true);
        }
        if !matters {
            idle.push(path);
        }
    }
    Ok(idle)
}

fn editor(objects: &Objects, root: Tree) -> Editor<'_> {
    Editor::new(root, &objects.gix.objects, objects.gix.object_hash())
}

fn written<T>(result: gix::Result<T>) -> Reading<T> {
    result.map_err(chain).reading("the merge")
}
