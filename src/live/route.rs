//! Which readings a change at a path can affect.

use std::path::Path;

use super::engine::Engine;
use crate::model::{LOCAL_DIR, RULES_PATH};
use crate::sync::locked;

/// `is_folder` says that a folder came or went there, so that the watches need a look.
pub fn route(engine: &Engine, path: &Path, is_folder: bool) {
    if let Ok(inside) = path.strip_prefix(&engine.common) {
        if is_folder {
            engine.layout.post(|look| *look = true);
        }
        return in_git(engine, path, inside);
    }
    if locked(&engine.settings).contains(path) {
        return engine.read_everything();
    }
    let trees = locked(&engine.trees);
    let holders = trees
        .iter()
        .map(|tree| &tree.path)
        .chain([&engine.root])
        .filter(|root| path.starts_with(root));
    let holder = holders.max_by_key(|root| root.as_os_str().len()).cloned();
    drop(trees);

    // Outside every checkout there are the neighbours of those settings, and the git folder of a nested repository.
    let Some((root, inside)) = holder
        .as_ref()
        .and_then(|root| Some((root, path.strip_prefix(root).ok()?)))
    else {
        if !locked(&engine.settings)
            .iter()
            .any(|file| file.parent() == path.parent())
        {
            engine.rescan();
        }
        return;
    };
    let is_record = inside.starts_with(LOCAL_DIR) || Path::new(LOCAL_DIR).starts_with(inside);
    let is_anchor = inside.as_os_str().is_empty() || inside == Path::new(".git");
    let is_rules = Path::new(RULES_PATH).starts_with(inside);
    // A folder that moves takes the worktrees inside it along.
    let moves_trees = is_folder
        && locked(&engine.trees)
            .iter()
            .any(|tree| tree.path.starts_with(path));
    if is_anchor || moves_trees || (is_folder && (is_record || is_rules)) {
        engine.layout.post(|look| *look = true);
        engine.refs_changed();
    }

    if *root != engine.root {
        // A nested worktree may stand in our index like a submodule.
        if let Some(nested) = root.strip_prefix(&engine.root).ok().filter(|_| is_anchor) {
            engine.file_changed(nested);
        }
        if is_record && !is_passing(path) {
            engine.inbox.poke();
            engine.visit_later([root.clone()]);
        }
    } else if !inside.starts_with(LOCAL_DIR) {
        engine.file_changed(inside);
        if is_rules {
            engine.basis_changed();
        }
    } else if is_named(path, &["open-questions.md"]) {
        engine.inbox.poke();
    } else if !is_passing(path) {
        engine.basis_changed();
    }
}

fn in_git(engine: &Engine, path: &Path, inside: &Path) {
    // A submodule's refs are not watched. When its branch has moved, the lock on its HEAD is the last thing to go.
    if path.starts_with(engine.git_dir.join("modules")) {
        return engine.rescan();
    }
    if is_passing(path) && !inside.starts_with("refs")
        || path.extension().is_some_and(|end| end == "lock")
    {
        return;
    }
    if inside.starts_with("donedeck") {
        return if is_named(path, &["observation.json"]) {
            engine.backlog.poke()
        } else {
            engine.inbox.poke()
        };
    }
    let folder = path.parent().unwrap_or(path);
    let owner = locked(&engine.trees)
        .iter()
        .find(|tree| tree.git_dir == folder)
        .map(|tree| tree.path.clone());
    let is_own = folder == engine.git_dir;

    if is_named(path, &["index"]) && !inside.starts_with("refs") {
        if is_own {
            engine.index_changed()
        } else {
            engine.visit_later(owner)
        }
    } else {
        if inside.starts_with("info")
            || inside == Path::new("config")
            || (is_own && is_named(path, &["config.worktree"]))
        {
            engine.rescan();
        }
        if is_named(path, &["gitdir", "config"]) {
            engine.layout.post(|look| *look = true);
        }
        engine.refs_changed();
    }
}

/// A file that no reading looks at: a lock, a log of events, or the next content of another.
fn is_passing(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name.ends_with(b".tmp")
        || name.starts_with(b".tmp")
        || is_named(
            path,
            &["lock", "ledger.jsonl", "events.jsonl", "COMMIT_EDITMSG"],
        )
}

fn is_named(path: &Path, names: &[&str]) -> bool {
    path.file_name()
        .is_some_and(|name| names.iter().any(|known| name == *known))
}
