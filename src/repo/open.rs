//! Finding and opening a checkout.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use gix::config::Source;

use super::status::os_path;
use super::{Layout, Packs, Repo, machine};
use crate::configured_trees;
use crate::error::{Error, Result};
use crate::model::{OrUnread, Reading};
use crate::text::first_few;

impl Repo {
    /// Opens the checkout that holds `dir`. `GIT_DIR` and its kin are not consulted: inside a git hook they name
    /// one checkout, and every other would be read as that one.
    pub fn discover(dir: &Path) -> Result<Self> {
        let outside = |why: String| {
            Error::usage(why).hint("run it inside a git checkout, or name one with -C DIR")
        };
        let dir = fs::canonicalize(dir)
            .map_err(|cause| outside(format!("cannot enter {}: {cause}", dir.display())))?;
        let is_bare = |dir: &Path| {
            !dir.ends_with(".git") && dir.join("HEAD").is_file() && dir.join("objects").is_dir()
        };
        let is_top = |dir: &&Path| {
            dir.join(".git").symlink_metadata().is_ok()
                || configured_trees::git_dir_of(dir).is_some()
        };
        let top = dir.ancestors().find(is_top);
        let top = top.or_else(|| dir.ancestors().find(|dir| is_bare(dir)));
        let top = top.ok_or_else(|| {
            outside(format!(
                "{} is not a git repository, nor inside one",
                dir.display()
            ))
        })?;
        let location = if is_bare(top) && !top.join(".git").exists() {
            top.to_owned()
        } else {
            configured_trees::git_dir_of(top).unwrap_or_else(|| top.join(".git"))
        };
        let repo = Self::open(&location, top).and_then(Self::in_configured_tree);
        let repo = repo.map_err(|why| {
            Error::usage(why.to_string()).hint("see what `git status` says there")
        })?;

        if repo.git_dir == repo.common && repo.layout.bare {
            let paths: Vec<_> = repo
                .worktrees()?
                .iter()
                .map(|tree| tree.path.display().to_string())
                .collect();
            let hint = match paths.as_slice() {
                [] => "add one with `git worktree add DIR`".to_owned(),
                paths => format!("use one of its worktrees: {}", first_few(paths)),
            };
            return Err(Error::usage(format!(
                "{} is a bare repository, with no working tree",
                top.display()
            ))
            .hint(hint));
        }
        let holds_dir =
            |path: &Path| dir.starts_with(path) && !top.starts_with(path) && path != repo.root;
        if dir != top
            && let Some(lost) = repo
                .worktrees()
                .unwrap_or_default()
                .iter()
                .find(|tree| holds_dir(&tree.path))
        {
            return Err(Error::usage(format!(
                "the worktree {} has lost its .git file",
                lost.path.display()
            ))
            .hint("`git worktree repair` in the main checkout puts it back"));
        }
        Ok(repo)
    }

    /// Opens exactly the checkout at `root`, and never one above it.
    pub fn at(root: &Path) -> Reading<Self> {
        let location = configured_trees::git_dir_of(root).unwrap_or_else(|| root.join(".git"));
        Self::open(&location, root)?.in_configured_tree()
    }

    /// Opens only what all checkouts share, on behalf of one that may be gone.
    pub fn shared(common: &Path, root: &Path) -> Reading<Self> {
        Self::open(common, root)
    }

    fn open(location: &Path, root: &Path) -> Reading<Self> {
        let what = format!("the repository at {}", root.display());
        // gix asks for the current folder, which may be a checkout that was removed under us.
        if env::current_dir().is_err() {
            env::set_current_dir("/").reading(&what)?;
        }
        let mut options = gix::open::Options::default()
            .open_path_as_is(true)
            .bail_if_untrusted(true)
            .config_overrides(["core.safecrlf=false"]);
        if let Some(config) = machine::system_config() {
            options = options.system_config_path(config);
        }
        if machine::is_declared_safe(root) {
            options = options.with_enforced_trust(gix::sec::Trust::Full);
        }
        let mut gix = gix::ThreadSafeRepository::open_opts(location, options)
            .map_err(chain)
            .reading(&what)?;
        gix.work_tree = Some(root.to_owned());
        let local = gix.to_thread_local();
        Ok(Self {
            root: root.to_owned(),
            git_dir: fs::canonicalize(local.git_dir()).reading(&what)?,
            common: fs::canonicalize(local.common_dir()).reading(&what)?,
            layout: Layout::of(&local),
            gix: Arc::new(gix),
            packs: Packs::default(),
        })
    }

    /// Moves to the working tree that `core.worktree` names, as git does.
    fn in_configured_tree(mut self) -> Reading<Self> {
        let Some(configured) = self.configured_tree(&self.git_dir) else {
            return Ok(self);
        };
        let what = format_args!("{}, which core.worktree names", configured.display());
        self.root = fs::canonicalize(&configured).reading(what)?;
        configured_trees::remember(&self.root, &self.git_dir);
        Arc::make_mut(&mut self.gix).work_tree = Some(self.root.clone());
        Ok(self)
    }

    /// The folder that `core.worktree` names for the checkout of `git_dir`, if it is there.
    pub(super) fn configured_root(&self, git_dir: &Path) -> Option<PathBuf> {
        let root = fs::canonicalize(self.configured_tree(git_dir)?).ok()?;
        configured_trees::remember(&root, git_dir);
        Some(root)
    }

    /// What `core.worktree` says for `git_dir`. In the shared config it means the main one alone.
    fn configured_tree(&self, git_dir: &Path) -> Option<PathBuf> {
        let applies = |file: &gix::config::file::Metadata| match file.source {
            Source::Local => git_dir == self.common && !self.layout.bare,
            Source::Worktree => git_dir == self.git_dir,
            _ => false,
        };
        // Another checkout's own config is not part of ours.
        let of_other_checkout = || {
            let is_used = git_dir != self.git_dir && self.layout.worktree_configs;
            let file = is_used.then(|| git_dir.join("config.worktree"))?;
            let config = gix::config::File::from_path_no_includes(file, Source::Worktree);
            config.ok()?.string("core.worktree")
        };
        let of_ours = || {
            let local = self.layout.names_a_tree.then(|| self.local())?;
            let config = local.config_snapshot();
            config.plumbing().string_filter("core.worktree", applies)
        };
        let path = of_other_checkout().or_else(of_ours)?;
        Some(git_dir.join(os_path(&path)))
    }
}

/// A gix error with its causes, on one line.
pub(super) fn chain(error: gix::Error) -> String {
    let mut causes: Vec<_> = error.iter_errors().map(ToString::to_string).collect();
    causes.dedup();
    crate::text::one_line(&causes.join(": "))
}
