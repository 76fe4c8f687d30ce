//! The facts that come from the recorded observations of the forge.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::{CheckContext, unanswered};
use crate::engine::Query;
use crate::engine::jobs::Part;
use crate::forge;
use crate::judge::{Facts, ForgeFacts, Judged};
use crate::model::{
    Backlog, CheckResult, ClosedPull, Fate, ForgeSettings, Head, Load, Observation, Reading, Time,
};
use crate::repo::Repo;
use crate::store::observation;

#[derive(Clone, Debug, PartialEq)]
pub struct ForgePart {
    pub checks: Vec<CheckResult>,
    pub backlog: Load<Backlog>,
    pub new_pulls: Option<Arc<BTreeSet<u64>>>,
    pub merged_on_forge: Option<u64>,
}

impl ForgePart {
    /// Only one checkout of a repository `has_the_backlog`.
    pub fn read(
        context: &Reading<Arc<CheckContext>>,
        query: &Query,
        has_the_backlog: bool,
    ) -> Self {
        let context = match context {
            Ok(context) => context,
            Err(why) => {
                return Self {
                    checks: unanswered(Part::Forge, why, query),
                    backlog: Load::Failed(why.clone()),
                    new_pulls: None,
                    merged_on_forge: None,
                };
            }
        };
        let reader = Reader {
            context,
            settings: OnceCell::new(),
            newest: OnceCell::new(),
        };
        let backlog = Load::when(query.panes && has_the_backlog, || reader.backlog());
        let new_pulls = match (backlog.ready(), context.start_time()) {
            (Some(Backlog::Observed(observed)), Ok(start)) => new_pulls(observed, start),
            _ => None,
        };
        Self {
            checks: context.checklist().judge(Facts::Forge(&reader)),
            backlog,
            new_pulls: new_pulls.map(Arc::new),
            merged_on_forge: query
                .panes
                .then(|| reader.merged_and_not_fetched())
                .flatten(),
        }
    }
}

/// An empty set would claim that nothing is new, which takes a whole list from after the start.
fn new_pulls(observed: &Observation, start: Time) -> Option<BTreeSet<u64>> {
    let new = observed
        .pulls
        .iter()
        .filter(|pull| pull.opened_since(start));
    let new: BTreeSet<_> = new.map(|pull| pull.number).collect();
    let is_whole = observed.complete && observed.pulls.iter().all(|it| it.created_at.is_some());
    let can_be_told = observed.observed_at >= start && (is_whole || !new.is_empty());
    can_be_told.then_some(new)
}

struct Reader<'a> {
    context: &'a CheckContext,
    settings: OnceCell<ForgeSettings>,
    newest: OnceCell<Reading<Option<Arc<Observation>>>>,
}

impl Reader<'_> {
    fn settings(&self) -> &ForgeSettings {
        self.settings
            .get_or_init(|| self.context.repo.forge_settings())
    }

    fn shared_newest(&self) -> Reading<Option<&Arc<Observation>>> {
        let read = || {
            let ours = self.context.shared.observation()?.cloned();
            observation::newest(ours, self.context.repo.root())
        };
        Ok(self.newest.get_or_init(read).as_ref()?.as_ref())
    }

    /// The request that took just this HEAD to the forge's trunk, if the clone has yet to see that.
    fn merged_and_not_fetched(&self) -> Option<u64> {
        let context = self.context;
        let closed = &context.shared.observation().ok()??.closed;
        let (head, trunk) = (context.head.as_ref().ok()?, context.trunk().ok()??);
        let is_fetched = |commit: &String| {
            Repo::id(commit).is_ok_and(|commit| context.repo.commit_time(commit).is_ok())
        };
        let found = closed.iter().find(|ClosedPull { pull, fate }| {
            matches!(fate, Fate::Merged { commit } if !commit.iter().any(is_fetched))
                && pull.head == head.commit
                && pull.base.as_ref() == Some(&trunk.name)
        })?;
        (!self.is_off()).then_some(found.pull.number)
    }

    fn backlog(&self) -> Reading<Backlog> {
        if self.is_off() {
            return Ok(Backlog::Off);
        }
        Ok(match self.shared_newest()? {
            Some(observed) => Backlog::Observed(Arc::clone(observed)),
            None if forge::may_exist(self.settings()) => Backlog::NotObserved,
            None => Backlog::NoForge,
        })
    }
}

impl ForgeFacts for Reader<'_> {
    fn is_off(&self) -> bool {
        self.settings().is_off()
    }

    fn head(&self) -> Reading<&Head> {
        Ok(self.context.head.as_ref()?)
    }

    fn start_time(&self) -> Judged<Time> {
        self.context.start_time()
    }

    fn newest(&self) -> Reading<Option<&Observation>> {
        Ok(self.shared_newest()?.map(Arc::as_ref))
    }

    fn ours(&self) -> Reading<Option<&Observation>> {
        let ours = self.context.shared.observation()?.map(Arc::as_ref);
        ours.map(observation::refuse_future).transpose()
    }

    fn has_branch(&self, name: &str) -> bool {
        let branches = self.context.shared.branches();
        branches.is_ok_and(|branches| branches.contains_key(name))
    }
}
