//! What every part of a reading starts from: the task, the rules, the trunk and the start.

use std::sync::{Arc, OnceLock};

use chrono::Utc;

use super::{rules, start};
use crate::error::{Error, Result};
use crate::judge::Verdict;
use crate::model::{
    BUILT_IN, Census, Done, Head, Reading, Rules, Start, StartedFrom, TaskRecord, Time, Unread, id,
};
use crate::ops::{Checkout, Query};
use crate::repo::{Birth, Id, Ref, Repo, Trunk, Worktree};
use crate::text::{short, stamp};

/// A judging that `?` can end early, with the verdict that says why.
pub type Judged<T = Verdict> = std::result::Result<T, Verdict>;

/// Lists that are the same for every checkout, read at most once however many are judged.
#[derive(Default)]
pub struct Shared {
    branches: OnceLock<Reading<Vec<Ref>>>,
    /// Good for the start that they were read for, and for any later one.
    rough_branch_births: OnceLock<(Option<Time>, Reading<Vec<Birth>>)>,
    branch_births: OnceLock<Reading<Vec<Birth>>>,
    trees: OnceLock<Reading<Vec<Worktree>>>,
    tree_births: OnceLock<Reading<Vec<Birth>>>,
}

pub struct CheckContext {
    pub checkout: Checkout,
    pub query: Query,
    pub head: Reading<Head>,
    pub task: Reading<TaskRecord>,
    pub rules: Rules,
    /// Why the rules file cannot be used. It then stands as a gate that is `unknown`.
    pub bad_rules: Option<Error>,
    /// Why it is not known what the rules required at the start. That is such a gate too.
    pub lost_rules: Option<Unread>,
    pub trunk: Reading<Option<Trunk>>,
    pub start: Option<Start>,
    pub shared: Arc<Shared>,
    census: OnceLock<Reading<Option<Census>>>,
}

impl CheckContext {
    pub fn new(checkout: Checkout, query: Query, shared: Arc<Shared>) -> Self {
        let (head, task) = (checkout.repo.head(), checkout.store.task());
        let (mut rules, bad_rules) = match checkout.store.rules() {
            Ok(rules) => (rules.unwrap_or_default(), None),
            Err(fault) => (Rules::default(), Some(fault)),
        };
        let trunk = checkout.repo.trunk(rules.trunk.as_deref());
        let start = start::find(&checkout.repo, query.since.as_deref(), &task, &head, &trunk);
        let named = rules.trunk.clone();
        let lost_rules = rules::keep_required(&mut rules, &checkout.repo, start.as_ref()).err();
        let trunk = if rules.trunk == named {
            trunk
        } else {
            checkout.repo.trunk(rules.trunk.as_deref())
        };
        Self {
            checkout,
            query,
            head,
            task,
            rules,
            bad_rules,
            lost_rules,
            trunk,
            start,
            shared,
            census: OnceLock::new(),
        }
    }

    pub fn of(checkout: &Checkout, query: &Query) -> Self {
        Self::new(checkout.clone(), query.clone(), Arc::default())
    }

    /// Refuses what the person can mend at once: bad rules, an unknown id, a revision that is none.
    pub fn checked(self) -> Result<Self> {
        if let Some(fault) = &self.bad_rules {
            return Err(fault.clone());
        }
        let known = || {
            BUILT_IN
                .iter()
                .map(|(id, _)| *id)
                .chain(self.rules.checks.iter().map(|check| check.id.as_str()))
        };
        if let Some(stray) = self
            .query
            .only
            .iter()
            .flatten()
            .find(|id| !known().any(|known| known == *id))
        {
            let ids = known().collect::<Vec<_>>().join(", ");
            return Err(Error::usage(format!("{stray:?} is the id of no question"))
                .hint(format!("the ids are {ids}")));
        }
        self.check_since().map(|()| self)
    }

    pub fn check_since(&self) -> Result<()> {
        match &self.start {
            Some(Start {
                from: StartedFrom::Since,
                head: Err(why),
                ..
            }) => Err(Error::usage(why.to_string())
                .hint("name a commit that this clone has; a shallow one may need a fetch")),
            _ => Ok(()),
        }
    }

    pub fn repo(&self) -> &Repo {
        &self.checkout.repo
    }

    pub fn active_task_id(&self) -> Option<&str> {
        Some(&self.task.as_ref().ok()?.active()?.id)
    }

    pub fn asks(&self, id: &str) -> bool {
        let among = |ids: &[String]| ids.iter().any(|other| other == id);
        match &self.query.only {
            _ if self.query.failing && id::NEVER_FAILING.contains(&id) => false,
            Some(only) => among(only),
            None if [id::REGRESSION_TESTED, id::HANDOVER].contains(&id) => {
                among(&self.rules.require)
            }
            None => !among(&self.rules.skip),
        }
    }

    pub fn is_gate(&self, id: &str) -> bool {
        id::STANDING_GATES.contains(&id) || self.rules.require.iter().any(|required| required == id)
    }

    /// Judges a question if it is asked.
    pub fn answer(&self, id: &str, source: String, judge: impl FnOnce() -> Judged) -> Option<Done> {
        let built_in = BUILT_IN.iter().copied();
        let added = self
            .rules
            .checks
            .iter()
            .map(|check| (check.id.as_str(), check.question.as_str()));
        let (_, question) = built_in
            .chain(added)
            .find(|(known, _)| *known == id)
            .filter(|_| self.asks(id))?;
        Some(judge().unwrap_or_else(|early| early).answering(
            id,
            question,
            self.is_gate(id),
            source,
        ))
    }

    /// A question with nothing to ask about is left out, unless it is a gate: that would let it pass unearned.
    pub fn moot(&self, id: &str, why: &str, next: &str) -> Option<Done> {
        self.answer(id, "the rules file".to_owned(), || {
            Ok(Verdict::unknown(why, next))
        })
        .filter(|done| done.gate)
    }

    pub fn head_id(&self) -> Reading<Option<Id>> {
        self.head
            .as_ref()?
            .commit
            .as_deref()
            .map(Repo::id)
            .transpose()
    }

    pub fn start(&self) -> Judged<&Start> {
        self.start.as_ref().ok_or_else(Verdict::no_start)
    }

    pub fn start_commit(&self) -> Judged<Option<Id>> {
        Ok(self
            .start()?
            .head
            .as_ref()?
            .as_deref()
            .map(Repo::id)
            .transpose()?)
    }

    pub fn start_time(&self) -> Judged<Time> {
        Ok(*self.start()?.at.as_ref()?)
    }

    /// The start commit, as a source names it.
    pub fn start_name(&self) -> &str {
        self.start
            .as_ref()
            .and_then(|start| start.head.as_ref().ok()?.as_deref())
            .map_or("the start", short)
    }

    /// The start's moment, as a source names it.
    pub fn start_stamp(&self) -> String {
        self.start_time()
            .map_or_else(|_| "the start".to_owned(), stamp)
    }

    /// `None` unless the start is a task's that donedeck started.
    pub fn census(&self) -> Reading<Option<&Census>> {
        let census = self.census.get_or_init(|| match &self.start {
            Some(Start {
                from: StartedFrom::Task,
                ..
            }) => self
                .task
                .as_ref()?
                .latest()
                .map_or(Ok(None), |task| self.checkout.store.census(&task.id)),
            _ => Ok(None),
        });
        Ok(census.as_ref()?.as_ref())
    }

    pub fn branches(&self) -> Reading<&[Ref]> {
        Ok(self
            .shared
            .branches
            .get_or_init(|| self.repo().branches())
            .as_ref()?)
    }

    /// Exact enough to tell what is older than the start.
    pub fn branch_births(&self) -> Reading<&[Birth]> {
        let read = |since| self.repo().branch_births(self.branches()?, since);
        // A start in the future shows that the dates are not those of the clock, and so not those of the files.
        let start = self.start_time().ok().filter(|&start| start <= Utc::now());
        let (since, rough) = self
            .shared
            .rough_branch_births
            .get_or_init(|| (start, read(start)));
        Ok(if *since <= start {
            rough
        } else {
            self.shared.branch_births.get_or_init(|| read(None))
        }
        .as_ref()?)
    }

    pub fn trees(&self) -> Reading<&[Worktree]> {
        Ok(self
            .shared
            .trees
            .get_or_init(|| self.repo().worktrees())
            .as_ref()?)
    }

    pub fn tree_births(&self) -> Reading<&[Birth]> {
        Ok(self
            .shared
            .tree_births
            .get_or_init(|| self.repo().worktree_births(self.trees()?))
            .as_ref()?)
    }
}
