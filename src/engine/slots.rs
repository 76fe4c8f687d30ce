//! What is known of each repository and each checkout, part by part, and what has gone stale.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use chrono::Utc;

use super::merges::{MergeBasis, Offer, SiblingMerges, TrunkMergePart, TrunkMerges};
use super::read::{
    CheckContext, FileReader, FilesPart, ForgePart, Frame, Place, Records, RefsPart, SharedFacts,
};
use crate::model::{
    Branches, CheckResult, CheckoutId, CheckoutState, Conflict, Crew, Load, Reading, Time,
    Worktrees,
};
use crate::repo::Repo;
use crate::store::Store;
use crate::sync::locked;

pub struct RepoSlot {
    pub common: Arc<Path>,
    pub opened: Arc<CheckoutSlot>,
    /// In the order in which they are shown.
    pub checkouts: Mutex<Vec<Arc<CheckoutSlot>>>,
    /// Replaced when a ref changes.
    pub facts: Mutex<Arc<SharedFacts>>,
    /// The person's git config and ignore files.
    pub settings: Mutex<BTreeSet<PathBuf>>,
    pub parts: Mutex<RepoParts>,
    pub trunk_merges: Mutex<TrunkMerges>,
    pub sibling_merges: Mutex<SiblingMerges>,
    /// No age in its checks was worked out before this.
    pub aged_at: Mutex<Time>,
}

#[derive(Clone, Default)]
pub struct RepoParts {
    pub listed: Load<()>,
    pub branches: Load<Arc<Branches>>,
    pub worktrees: Load<Arc<Worktrees>>,
}

pub struct CheckoutSlot {
    pub id: CheckoutId,
    pub store: Store,
    pub safe_dir: PathBuf,
    pub place: Mutex<Place>,
    /// What has changed since `context` was taken.
    pub stale: Mutex<Stale>,
    pub context: Mutex<Option<Reading<Arc<CheckContext>>>>,
    pub files_to_read: Mutex<FilesToRead>,
    /// Held for as long as the files are read.
    pub file_reader: Mutex<Option<FileReader>>,
    /// Git folders of repositories inside the checkout, which may lie anywhere.
    pub nested_git_folders: Mutex<BTreeSet<PathBuf>>,
    /// Its newest work, for the jobs that try merges.
    pub offer: Mutex<Option<Arc<Offer>>>,
    pub parts: Mutex<CheckoutParts>,
}

/// How much of a checkout has to be read again. Each takes in the ones before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stale {
    /// A ref changed somewhere in the repository, which may be nothing to this checkout's files.
    #[default]
    Refs,
    /// Its task, its rules, its runs or its HEAD.
    Records,
    Index,
    /// The settings changed, or events were lost.
    Everything,
}

#[derive(Default)]
pub struct FilesToRead {
    /// From the root.
    pub paths: BTreeSet<PathBuf>,
    pub stale: Stale,
    /// A newer one than the reader has.
    pub context: Option<Reading<Arc<CheckContext>>>,
}

/// `None` is a part that has not been read.
#[derive(Clone, Default)]
pub struct CheckoutParts {
    pub records: Option<Records>,
    pub frame: Option<Frame>,
    pub files: Option<FilesPart>,
    pub refs: Option<RefsPart>,
    pub forge: Option<ForgePart>,
    pub crew: Option<Reading<Arc<Crew>>>,
    pub merge_basis: Option<MergeBasis>,
    pub trunk_merge: Option<TrunkMergePart>,
    pub sibling_conflicts: Option<Vec<Conflict>>,
    /// For a checkout that is not judged.
    pub dirty: Option<Reading<bool>>,
    /// When all of its files were last read.
    pub swept_at: Option<Time>,
    /// The digest of the git settings under which that was done.
    pub settings: Option<u64>,
    /// What the parts last added up to.
    pub state: Option<Arc<CheckoutState>>,
    pub state_is_current: bool,
}

impl CheckoutParts {
    pub fn keep_checks(&mut self, keep: impl Fn(&CheckResult) -> bool) {
        let lists = [
            self.records.as_mut().map(|part| &mut part.checks),
            self.files.as_mut().map(|part| &mut part.checks),
            self.refs.as_mut().map(|part| &mut part.checks),
            self.forge.as_mut().map(|part| &mut part.checks),
        ];
        for checks in lists.into_iter().flatten() {
            checks.retain(&keep);
        }
        if let Some(frame) = &mut self.frame {
            frame.gates.retain(&keep);
        }
    }
}

impl RepoSlot {
    pub fn new(repo: &Repo) -> Self {
        let opened = CheckoutSlot::new(repo.root(), repo.common(), Place::Unlisted);
        Self::of(repo.common(), opened, Arc::new(SharedFacts::of(repo)))
    }

    pub fn seeded(context: &Arc<CheckContext>) -> Self {
        let (repo, store) = (&context.repo, context.store.clone());
        let opened = CheckoutSlot::of(repo.root().into(), store.safe_dir(), store, Place::Unlisted);
        *locked(&opened.context) = Some(Ok(Arc::clone(context)));
        Self::of(repo.common(), opened, Arc::clone(&context.shared))
    }

    pub fn of(common: &Path, opened: Arc<CheckoutSlot>, facts: Arc<SharedFacts>) -> Self {
        Self {
            common: common.into(),
            aged_at: Mutex::new(Utc::now()),
            checkouts: Mutex::new(vec![Arc::clone(&opened)]),
            opened,
            facts: Mutex::new(facts),
            settings: Mutex::default(),
            trunk_merges: Mutex::default(),
            sibling_merges: Mutex::default(),
            parts: Mutex::default(),
        }
    }

    pub fn facts(&self) -> Arc<SharedFacts> {
        Arc::clone(&locked(&self.facts))
    }

    pub fn checkouts(&self) -> Vec<Arc<CheckoutSlot>> {
        locked(&self.checkouts).clone()
    }

    pub fn checkout(&self, root: &Path) -> Option<Arc<CheckoutSlot>> {
        let checkouts = locked(&self.checkouts);
        let found = checkouts
            .iter()
            .find(|it| it.id.as_os_str() == root.as_os_str());
        found.cloned()
    }

    pub fn is_opened(&self, checkout: &CheckoutSlot) -> bool {
        checkout.id == self.opened.id
    }

    /// The checkout that branches and the backlog are measured from: the opened one while it lasts.
    pub fn reference(&self) -> Arc<CheckoutSlot> {
        let mut candidates = std::iter::once(Arc::clone(&self.opened)).chain(self.checkouts());
        let usable = candidates.find(|checkout| !matches!(checkout.context(), Some(Err(_))));
        usable.unwrap_or_else(|| Arc::clone(&self.opened))
    }
}

impl CheckoutSlot {
    pub fn new(root: &Path, common: &Path, place: Place) -> Arc<Self> {
        let store = Store::new(root.to_owned(), common.to_owned());
        Self::of(root.into(), store.safe_dir(), store, place)
    }

    /// The same checkout, with other parts and nothing else read.
    pub fn copy_with(&self, parts: CheckoutParts) -> Arc<Self> {
        let (id, safe_dir) = (self.id.clone(), self.safe_dir.clone());
        let copy = Self::of(id, safe_dir, self.store.clone(), self.place());
        *locked(&copy.parts) = parts;
        copy
    }

    fn of(id: CheckoutId, safe_dir: PathBuf, store: Store, place: Place) -> Arc<Self> {
        Arc::new(Self {
            id,
            safe_dir,
            store,
            place: Mutex::new(place),
            stale: Mutex::default(),
            context: Mutex::default(),
            files_to_read: Mutex::default(),
            file_reader: Mutex::default(),
            nested_git_folders: Mutex::default(),
            offer: Mutex::default(),
            parts: Mutex::default(),
        })
    }

    pub fn place(&self) -> Place {
        locked(&self.place).clone()
    }

    pub fn context(&self) -> Option<Reading<Arc<CheckContext>>> {
        locked(&self.context).clone()
    }

    pub fn note_stale(&self, stale: Stale) {
        let mut noted = locked(&self.stale);
        *noted = stale.max(*noted);
    }

    /// Puts a part in its place. Says whether it differs from the one that was there.
    pub fn fill<T: PartialEq>(
        &self,
        field: fn(&mut CheckoutParts) -> &mut Option<T>,
        part: T,
    ) -> bool {
        let mut parts = locked(&self.parts);
        let differs = field(&mut parts).as_ref() != Some(&part);
        if differs {
            *field(&mut parts) = Some(part);
            parts.state_is_current = false;
        }
        differs
    }
}
