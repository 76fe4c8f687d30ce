//! Facts that are the same for every checkout. Each is read at most once, however many are judged.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::births::Births;
use super::relations::TrunkRelations;
use crate::model::{Acceptances, Observation, Reading, Time};
use crate::repo::{Birth, Id, Packs, Repo, Step, Worktree};
use crate::store::{observation, read_acceptances};

/// Refs by name. One that is damaged has no tip.
type Tips = BTreeMap<String, Reading<Id>>;

/// They hold until a ref, the config or a shared record changes.
#[derive(Default)]
pub struct SharedFacts {
    /// That of the opened checkout.
    root: PathBuf,
    common: PathBuf,
    /// These are dear to read, and name the commits that they hold for, so they are handed on.
    pub relations: Arc<TrunkRelations>,
    /// Handed on too, so that one call closes them for every context, old or new.
    pub packs: Packs,
    opened: OnceLock<Option<Repo>>,
    remains: OnceLock<Reading<Repo>>,
    branches: OnceLock<Reading<Tips>>,
    remote_branches: OnceLock<Reading<Tips>>,
    branch_births: Births,
    worktrees: OnceLock<Reading<Vec<Worktree>>>,
    checked_out: OnceLock<Vec<Id>>,
    worktree_births: OnceLock<Reading<Vec<Birth>>>,
    stashes: OnceLock<Reading<Vec<Step>>>,
    acceptances: OnceLock<Acceptances>,
    observation: OnceLock<Reading<Option<Arc<Observation>>>>,
}

impl SharedFacts {
    pub fn of(repo: &Repo) -> Self {
        Self {
            root: repo.root().to_owned(),
            common: repo.common().to_owned(),
            packs: repo.packs().clone(),
            opened: Some(repo.clone()).into(),
            ..Self::default()
        }
    }

    /// The same facts, to be read again.
    pub fn successor(&self) -> Self {
        self.relations.forget_failures();
        Self {
            root: self.root.clone(),
            common: self.common.clone(),
            relations: Arc::clone(&self.relations),
            packs: self.packs.clone(),
            ..Self::default()
        }
    }

    /// Likewise, after a change of refs that wrote no branch's reflog but this one.
    pub fn successor_with_log_of(&self, branch: Option<&str>) -> Self {
        Self {
            branch_births: self.branch_births.successor(branch),
            ..self.successor()
        }
    }

    pub fn common(&self) -> &Path {
        &self.common
    }

    /// `None` if it cannot be opened any more.
    pub fn opened(&self) -> Option<&Repo> {
        let open = || Some(Repo::at(&self.root).ok()?.renewing(&self.packs));
        self.opened.get_or_init(open).as_ref()
    }

    /// The opened checkout, or what is left of the repository when that is gone.
    pub fn repo(&self) -> Reading<&Repo> {
        if let Some(opened) = self.opened() {
            return Ok(opened);
        }
        let open = || Ok(Repo::shared(&self.common, &self.root)?.renewing(&self.packs));
        Ok(self.remains.get_or_init(open).as_ref()?)
    }

    pub fn branches(&self) -> Reading<&Tips> {
        let read = || self.repo()?.branches();
        Ok(self.branches.get_or_init(read).as_ref()?)
    }

    pub fn remote_branches(&self) -> Reading<&Tips> {
        let read = || self.repo()?.remote_branches();
        Ok(self.remote_branches.get_or_init(read).as_ref()?)
    }

    /// In the order of the branches, and exact enough to tell what is older than `start`.
    pub fn branch_births(&self, start: Option<Time>) -> Reading<&[Birth]> {
        let branches = self.branches()?.keys();
        self.branch_births.of(self.repo()?, branches, start)
    }

    pub fn worktrees(&self) -> Reading<&[Worktree]> {
        remembered(&self.worktrees, || self.repo()?.worktrees())
    }

    /// The commit of each checkout whose HEAD can be read.
    pub fn checked_out(&self) -> &[Id] {
        let commit = |worktree| Repo::id(&self.repo().ok()?.head_of(worktree).ok()?.commit?).ok();
        self.checked_out.get_or_init(|| {
            let worktrees = self.worktrees().unwrap_or_default();
            worktrees.iter().filter_map(commit).collect()
        })
    }

    pub fn worktree_births(&self) -> Reading<&[Birth]> {
        remembered(&self.worktree_births, || {
            self.repo()?.worktree_births(self.worktrees()?)
        })
    }

    pub fn stashes(&self) -> Reading<&[Step]> {
        remembered(&self.stashes, || self.repo()?.stashes())
    }

    pub fn acceptances(&self) -> &Acceptances {
        self.acceptances
            .get_or_init(|| read_acceptances(&self.common))
    }

    /// The one that donedeck took.
    pub fn observation(&self) -> Reading<Option<&Arc<Observation>>> {
        let read = || Ok(observation::read_file(&self.common)?.map(Arc::new));
        Ok(self.observation.get_or_init(read).as_ref()?.as_ref())
    }
}

fn remembered<T>(
    cell: &OnceLock<Reading<Vec<T>>>,
    read: impl FnOnce() -> Reading<Vec<T>>,
) -> Reading<&[T]> {
    Ok(cell.get_or_init(read).as_ref()?)
}
