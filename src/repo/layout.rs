//! What git's config says about how a checkout is stored. Every reading asks, so it is read once.

use crate::model::{OrUnread, Reading};

#[derive(Clone)]
pub(super) struct Layout {
    /// gix opens such a repository and finds no refs in it, so they are read through the git program.
    pub reftable: bool,
    /// The repository has no main working tree. It may still have linked ones.
    pub bare: bool,
    /// Each checkout may have a config of its own.
    pub worktree_configs: bool,
    /// Some config has `core.worktree`.
    pub names_a_tree: bool,
    pub sparse_checkout: bool,
    pub sparse_index: bool,
    pub disk: Reading<Disk>,
}

/// What the file system can do.
#[derive(Clone, Copy)]
pub(super) struct Disk {
    pub executable_bit: bool,
    pub symlinks: bool,
    pub may_ignore_case: bool,
    pub may_decompose_unicode: bool,
}

impl Layout {
    pub fn of(gix: &gix::Repository) -> Self {
        let config = gix.config_snapshot();
        let flag = |key: &str| config.boolean(key).unwrap_or(false);
        let ref_storage = config.string("extensions.refStorage");
        let disk = gix.filesystem_options().map(|it| Disk {
            executable_bit: it.executable_bit,
            symlinks: it.symlink,
            may_ignore_case: it.ignore_case,
            may_decompose_unicode: it.precompose_unicode,
        });
        Self {
            reftable: ref_storage.is_some_and(|kind| kind == "reftable"),
            bare: flag("core.bare"),
            worktree_configs: flag("extensions.worktreeConfig"),
            names_a_tree: config.string("core.worktree").is_some(),
            sparse_checkout: flag("core.sparseCheckout"),
            sparse_index: flag("index.sparse"),
            disk: disk.reading("the git config"),
        }
    }
}
