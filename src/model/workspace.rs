//! Everything that a front end shows. It is already judged, and is cheap to clone.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Age, Agent, AwaitedFinish, Backlog, Branch, Branches, ChangeSize, CheckId, CheckResult,
    Conflict, Crew, Head, Load, Observation, Operation, OwnWork, Prompt, Pull, Questions, Reading,
    Run, Start, Status, Summary, Task, TaskRecord, Time, TrunkMerge, TrunkRelation, Worktrees,
};
use crate::error::Error;

/// The real path of a checkout's root.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CheckoutId(Arc<Path>);

impl CheckoutId {
    pub fn folder_name(&self) -> Cow<'_, str> {
        let name = self.0.file_name().unwrap_or(self.0.as_os_str());
        name.to_string_lossy()
    }
}

impl From<&Path> for CheckoutId {
    fn from(root: &Path) -> Self {
        Self(root.into())
    }
}

impl Deref for CheckoutId {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Workspace {
    pub taken_at: Time,
    /// In the order in which they were named.
    pub repos: Vec<Arc<RepoState>>,
    pub broken: Vec<BrokenRepo>,
}

/// One of several repositories that could not be opened.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct BrokenRepo {
    pub id: CheckoutId,
    pub error: Error,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RepoState {
    /// The git folder that all of its checkouts share.
    pub common: Arc<Path>,
    /// The folder name of its main working tree.
    pub name: String,
    /// The checkout that donedeck was pointed at. What is new or gone is so since its start.
    pub opened: Arc<CheckoutState>,
    /// The main working tree, the linked ones by path, then those that git has forgotten. `opened` is among them.
    pub checkouts: Vec<Arc<CheckoutState>>,
    /// Whether `checkouts` has them all.
    pub listed: Load<()>,
    pub branches: Load<Arc<Branches>>,
    pub worktrees: Load<Arc<Worktrees>>,
    pub backlog: Load<Backlog>,
    /// The open pull requests that are younger than the start; `None` if that cannot be told.
    pub new_pulls: Option<Arc<BTreeSet<u64>>>,
    /// What a person should know besides, such as that changes are polled for.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckoutState {
    pub id: CheckoutId,
    /// Its folder is missing or is no checkout any more. What it asked still waits.
    pub gone: bool,
    pub locked: bool,
    pub head: Reading<Head>,
    pub task: Reading<TaskRecord>,
    pub questions: Reading<Arc<Questions>>,
    /// Its agents, their prompts, and the messages to them.
    pub crew: Load<Arc<Crew>>,
    /// Whether there has been a commit or an answer since its task ended as blocked or failed.
    pub went_on: bool,
    /// A merge, a rebase or the like that has stopped there.
    pub operation: Load<Option<Operation>>,
    pub start: Load<Option<Start>>,
    /// What `verify` would run.
    pub verify_command: Load<Option<String>>,
    /// Whether that is the repository's, by its rules or its git config.
    pub has_own_command: bool,
    /// The latest run of a verify command or an added check, whoever started it.
    pub last_run: Option<Run>,
    /// The checks that are answered, in the order of the table, added ones last.
    pub checks: Vec<CheckResult>,
    /// The checks that are still being read. Only a live workspace has any.
    pub pending: Vec<CheckId>,
    /// The gates that would refuse a finish before it runs anything.
    pub blocking: Vec<CheckId>,
    /// A refused finish that waits only for a person to accept something. It is in the inbox.
    pub awaited_finish: Option<AwaitedFinish>,
    /// Whether anything is staged, unstaged or untracked.
    pub dirty: Load<bool>,
    /// `None` where there is no commit or no trunk.
    pub relation: Load<Option<TrunkRelation>>,
    pub own_work: Load<OwnWork>,
    /// Against the trunk, uncommitted work included.
    pub size: Load<ChangeSize>,
    /// Its work, committed or not, merged in memory with the trunk.
    pub trunk_merge: Load<TrunkMerge>,
    /// The other checkouts whose work would not merge with its own.
    pub sibling_conflicts: Load<Vec<Conflict>>,
    /// The number of a request that has merged its HEAD, while that is not fetched yet.
    pub merged_on_forge: Option<u64>,
    /// `None` while the facts that decide it are not read.
    pub summary: Option<Summary>,
    /// The last time that its HEAD, its index, its records or a changed file was written.
    pub active_at: Option<Time>,
    /// When its files were last read, if they are polled and not watched.
    pub polled_at: Option<Time>,
    /// Such as a task record that cannot be used.
    pub warnings: Vec<String>,
}

impl Workspace {
    pub fn checkouts(&self) -> impl Iterator<Item = (&RepoState, &CheckoutState)> {
        self.repos.iter().flat_map(|repo| {
            let checkouts = repo.checkouts.iter();
            checkouts.map(move |checkout| (&**repo, &**checkout))
        })
    }

    pub fn find(&self, root: &Path) -> Option<(&RepoState, &CheckoutState)> {
        self.checkouts().find(|(_, checkout)| *checkout.id == *root)
    }

    /// The open questions and the prompts of every checkout, as far as they could be read.
    pub fn waiting(&self) -> usize {
        self.repos.iter().map(|repo| repo.waiting()).sum()
    }
}

impl RepoState {
    /// Whether nothing of it is still waiting for its first reading.
    pub fn is_read(&self) -> bool {
        !(self.listed.is_pending() || self.branches.is_pending() || self.backlog.is_pending())
            && self.checkouts.iter().all(|it| it.is_read())
    }

    pub fn others(&self) -> impl Iterator<Item = &CheckoutState> {
        let checkouts = self.checkouts.iter().map(Arc::as_ref);
        checkouts.filter(|checkout| checkout.id != self.opened.id)
    }

    pub fn waiting(&self) -> usize {
        self.checkouts.iter().map(|it| it.waiting()).sum()
    }

    /// Whether more may wait than [`waiting`](Self::waiting) says.
    pub fn has_unread_questions(&self) -> bool {
        self.listed.failure().is_some()
            || self
                .checkouts
                .iter()
                .any(|it| it.questions.is_err() || it.crew.failure().is_some())
    }

    pub fn branch(&self, name: &str) -> Option<&Branch> {
        self.branches.ready()?.named(name)
    }

    /// Whether the worktree or its branch was made since the start.
    pub fn is_new(&self, checkout: &CheckoutState) -> bool {
        let worktrees = self.worktrees.ready();
        let worktree_age = worktrees.and_then(|it| it.linked.get(&*checkout.id));
        let branch = checkout.branch().and_then(|name| self.branch(name));
        worktree_age == Some(&Age::New) || branch.is_some_and(|branch| branch.age == Age::New)
    }

    pub fn is_new_pull(&self, pull: &Pull) -> bool {
        let new = self.new_pulls.as_ref();
        new.is_some_and(|new| new.contains(&pull.number))
    }

    pub fn observation(&self) -> Option<&Observation> {
        match self.backlog.ready()? {
            Backlog::Observed(observation) => Some(observation),
            Backlog::Off | Backlog::NoForge | Backlog::NotObserved => None,
        }
    }
}

impl CheckoutState {
    pub fn branch(&self) -> Option<&str> {
        self.head.as_ref().ok()?.branch.as_deref()
    }

    pub fn is_read(&self) -> bool {
        let is_merged = !self.trunk_merge.is_pending() && !self.sibling_conflicts.is_pending();
        self.pending.is_empty() && !self.start.is_pending() && !self.crew.is_pending() && is_merged
    }

    pub fn trunk_conflict(&self) -> Option<&Conflict> {
        self.trunk_merge.ready()?.conflict.as_ref()
    }

    /// The siblings that its row is marked for. One that is on the trunk is left out if the trunk
    /// itself conflicts.
    pub fn rivals(&self) -> Vec<&Conflict> {
        let trunk = self.trunk_conflict().map(|it| &it.with);
        let siblings = self.sibling_conflicts.ready().into_iter().flatten();
        siblings.filter(|it| Some(&it.with) != trunk).collect()
    }

    /// With the trunk first, then with its siblings. `None` unless all merges were tried.
    pub fn conflicts(&self) -> Option<Vec<&Conflict>> {
        self.trunk_merge
            .ready()
            .and(self.sibling_conflicts.ready())?;
        Some(
            self.trunk_conflict()
                .into_iter()
                .chain(self.rivals())
                .collect(),
        )
    }

    /// Its branch, else its folder.
    pub fn name(&self) -> Cow<'_, str> {
        self.branch()
            .map_or_else(|| self.id.folder_name(), Cow::from)
    }

    pub fn latest_task(&self) -> Option<&Task> {
        self.task.as_ref().ok()?.latest()
    }

    pub fn active_task(&self) -> Option<&Task> {
        self.task.as_ref().ok()?.active()
    }

    pub fn agents(&self) -> &[Agent] {
        self.crew.ready().map_or(&[], |crew| &crew.agents)
    }

    pub fn prompts(&self) -> &[Prompt] {
        self.crew.ready().map_or(&[], |crew| &crew.prompts)
    }

    /// How many questions, prompts and finishes wait there, as far as they could be read.
    pub fn waiting(&self) -> usize {
        self.open_questions() + self.prompts().len() + usize::from(self.awaited_finish.is_some())
    }

    /// The checks that wait for a person to accept what they list.
    pub fn awaited(&self) -> impl Iterator<Item = &CheckResult> {
        self.checks.iter().filter(|check| check.awaits_person())
    }

    pub fn open_questions(&self) -> usize {
        self.questions.as_ref().map_or(0, |all| all.open().count())
    }

    pub fn count(&self, status: Status) -> usize {
        let checks = self.checks.iter();
        checks.filter(|check| check.status == status).count()
    }
}
