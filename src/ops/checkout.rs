//! A checkout, opened for one operation.

use std::path::{Path, PathBuf};

use super::author_of_process;
use crate::error::Result;
use crate::model::{Author, Head, Reading, TaskRecord};
use crate::repo::Repo;
use crate::store::{Event, Store};

/// Opening costs about a millisecond and reads the git config, so each operation opens its own.
#[derive(Clone)]
pub struct Checkout {
    pub repo: Repo,
    pub store: Store,
    /// The folder that relative paths from the person start in.
    pub(super) dir: PathBuf,
}

impl Checkout {
    /// Opens the checkout that holds `dir`.
    pub fn open(dir: &Path) -> Result<Self> {
        let checkout = Self {
            dir: dir.to_owned(),
            ..Self::from(Repo::discover(dir)?)
        };
        checkout.store.protect_first_time();
        Ok(checkout)
    }

    /// Who acts here, and is named in each record that is written. By default, whoever runs this
    /// process.
    pub fn author(&self) -> &Author {
        self.store.author()
    }

    #[must_use]
    pub fn with_author(mut self, author: Author) -> Self {
        self.store = self.store.with_author(author);
        self
    }

    pub fn root(&self) -> &Path {
        self.repo.root()
    }

    pub fn common(&self) -> &Path {
        self.repo.common()
    }

    /// The records of any checkout of this repository, also one that is gone.
    pub fn store_of(&self, root: &Path) -> Store {
        Store::new(root.to_owned(), self.common().to_owned()).with_author(self.author().clone())
    }

    /// Where any checkout of this repository stands. One that git has forgotten has no branch and no commit.
    pub fn head_of(&self, root: &Path) -> Reading<Head> {
        if root == self.root() {
            return self.repo.head();
        }
        let tree = self
            .repo
            .worktrees()?
            .into_iter()
            .find(|tree| tree.path == root);
        tree.map_or(
            Ok(Head {
                branch: None,
                commit: None,
            }),
            |tree| self.repo.head_of(&tree),
        )
    }

    /// Adds an event to its history, under its active task.
    pub(super) fn log(&self, event: Event) -> Result<()> {
        let record = self.store.task().ok();
        let task = record.as_ref().and_then(TaskRecord::active);
        let task_id = task.map(|task| task.id.as_str());
        self.store.lock()?.log(&self.repo.head()?, task_id, event)
    }

    pub fn checked_out_branches(&self) -> Reading<Vec<String>> {
        let trees = self.repo.worktrees()?;
        let heads = trees.iter().map(|tree| self.repo.last_head_of(tree));
        Ok(heads.filter_map(|head| head.branch).collect())
    }

    /// Every staged, unstaged or untracked path.
    pub fn changed_files(&self) -> Reading<Vec<String>> {
        Ok(self.repo.status(None)?.changed())
    }
}

impl From<Repo> for Checkout {
    fn from(repo: Repo) -> Self {
        let dir = repo.root().to_owned();
        Self {
            store: Store::new(dir.clone(), repo.common().to_owned())
                .with_author(author_of_process()),
            dir,
            repo,
        }
    }
}
