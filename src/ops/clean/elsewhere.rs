//! Whether a worktree whose folder seems to be missing lives on under another path.
//!
//! One that was made in a container is registered under the container's path, and one that was
//! moved with `mv` under its old one. Unregistering either would break git in it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::repo::Worktree;
use crate::text::shell_word;

/// Why `tree` may still be in use. `present` are the roots of the checkouts that are there.
pub fn sign_of_life(tree: &Worktree, present: &[&Path]) -> Option<String> {
    let path = tree.path.to_string_lossy();
    let mut unregistered = likely_places(tree, present).into_iter();
    if let Some(found) = unregistered.find(|it| !present.contains(&&**it) && belongs_to(it, tree)) {
        let found = found.display();
        return Some(format!(
            "it is registered as {path}, as in a container, and its files are in {found}"
        ));
    }
    let is_inside_a_checkout = present.iter().any(|root| tree.path.starts_with(root));
    if is_inside_a_checkout || tree.path.parent().is_some_and(Path::is_dir) {
        return None;
    }
    Some(format!(
        "its path leads nowhere from here, so it may be in a container or on another disk \
         (if it is really gone: git worktree remove {})",
        shell_word(&path)
    ))
}

/// The folders in and beside each checkout, and each ending of the registered path below those.
fn likely_places(tree: &Worktree, present: &[&Path]) -> BTreeSet<PathBuf> {
    let bases = present.iter().flat_map(|root| root.ancestors().take(2));
    let names: Vec<_> = tree.path.iter().skip(1).collect();
    let mut places = BTreeSet::new();
    for base in bases.chain(tree.path.parent()).collect::<BTreeSet<_>>() {
        for first in 0..names.len() {
            places.insert(base.join(names[first..].iter().collect::<PathBuf>()));
        }
        let entries = fs::read_dir(base).into_iter().flatten().flatten();
        places.extend(entries.map(|entry| entry.path()));
    }
    places.remove(&tree.path);
    places
}

/// Whether the folder's `.git` file names the worktree's entry, by this path or by one that does
/// not exist here.
fn belongs_to(folder: &Path, tree: &Worktree) -> bool {
    let Some(named) = Worktree::git_dir_named_in(folder) else {
        return false;
    };
    match named.canonicalize() {
        Ok(named) => named == tree.git_dir,
        Err(_) => named.file_name() == tree.git_dir.file_name(),
    }
}
