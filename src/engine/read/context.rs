//! What every check starts from: HEAD, the task, the rules, the trunk and the start.

use std::sync::{Arc, OnceLock};

use super::relations::{Against, Asker};
use super::rules::Ruling;
use super::{SharedFacts, start};
use crate::engine::Query;
use crate::error::{Error, Result};
use crate::judge::{Checklist, Decisions, Judged, Selection, Verdict};
use crate::model::{
    Census, CheckId, Head, Reading, Rules, Runs, Start, StartedFrom, Stray, TaskRecord, Time,
    TrunkRelation, Unread,
};
use crate::repo::{Id, Repo, Standing, Status, Trunk};
use crate::store::Store;

pub struct CheckContext {
    pub repo: Repo,
    pub store: Store,
    pub query: Query,
    pub head: Reading<Head>,
    pub task: Reading<TaskRecord>,
    pub rules: Rules,
    pub ruling: Ruling,
    /// Why the rules file cannot be used.
    pub bad_rules: Option<Error>,
    /// Why it is not known what the rules required at the start.
    pub lost_rules: Option<Unread>,
    pub start: Option<Start>,
    pub shared: Arc<SharedFacts>,
    /// The working tree, if the caller has just read it.
    pub(super) known_status: Option<Status>,
    against: Reading<Option<Arc<Against>>>,
    census: OnceLock<Reading<Option<Census>>>,
    runs: OnceLock<Reading<Runs>>,
    strays: OnceLock<Reading<Vec<Stray>>>,
}

impl CheckContext {
    /// For a checkout that is read by itself.
    pub fn of(repo: &Repo, query: &Query) -> Self {
        let store = Store::new(repo.root().to_owned(), repo.common().to_owned());
        Self::new(
            repo.clone(),
            store,
            query.clone(),
            Arc::new(SharedFacts::of(repo)),
        )
    }

    /// Spares a second pass over the files.
    #[must_use]
    pub fn knowing(mut self, status: &Status) -> Self {
        self.known_status = Some(status.clone());
        self
    }

    pub(in crate::engine) fn new(
        repo: Repo,
        store: Store,
        query: Query,
        shared: Arc<SharedFacts>,
    ) -> Self {
        let (head, task) = (repo.head(), store.task());
        let (written, bad_rules) = match store.rules() {
            Ok(rules) => (rules.unwrap_or_default(), None),
            Err(fault) => (Rules::default(), Some(fault)),
        };
        let (ruling, tried_trunk) = Ruling::of(&repo, written);
        let mut context = Self {
            repo,
            store,
            query,
            head,
            task,
            rules: ruling.written.clone(),
            ruling,
            bad_rules,
            lost_rules: None,
            start: None,
            shared,
            known_status: None,
            against: Ok(None),
            census: OnceLock::new(),
            runs: OnceLock::new(),
            strays: OnceLock::new(),
        };
        context.measure_against(tried_trunk.as_deref());
        context.hold_to_rules();
        if context.rules.trunk != tried_trunk {
            context.measure_against(context.rules.trunk.clone().as_deref());
        }
        context
    }

    /// Finds the trunk that the rules name, or else the usual one, and the start.
    fn measure_against(&mut self, ruled: Option<&str>) {
        let trunk = self.repo.trunk(ruled);
        self.against = trunk.map(|it| it.map(|trunk| self.shared.relations.against(&trunk)));
        let since = self.query.since.as_deref();
        self.start = start::find(self.asker(), since, &self.task, &self.head, &self.against);
    }

    /// Refuses what the person can mend at once: bad rules, an unknown id, a revision that is none.
    pub fn checked(self) -> Result<Self> {
        self.check_rules()?;
        self.check_query()?;
        Ok(self)
    }

    pub(in crate::engine) fn check_rules(&self) -> Result<()> {
        self.bad_rules.clone().map_or(Ok(()), Err)
    }

    pub(in crate::engine) fn check_query(&self) -> Result<()> {
        let checklist = self.checklist();
        let is_known = |id: &CheckId| checklist.ids().any(|known| known == id);
        if let Selection::Only(ids) = &self.query.checks
            && let Some(stray) = ids.iter().find(|id| !is_known(id))
        {
            let known: Vec<_> = checklist.ids().map(CheckId::as_str).collect();
            let refusal = format!("{:?} is the id of no question", stray.as_str());
            return Err(Error::usage(refusal).hint(format!("the ids are {}", known.join(", "))));
        }
        self.check_since()
    }

    pub(in crate::engine) fn check_since(&self) -> Result<()> {
        if let Some(start) = &self.start
            && start.from == StartedFrom::Since
            && let Err(why) = &start.head
        {
            let hint = "name a commit that this clone has; a shallow one may need a fetch";
            return Err(Error::usage(why.to_string()).hint(hint));
        }
        Ok(())
    }

    /// Whether the files would be judged alike in both, provided that no record has changed.
    pub(in crate::engine) fn is_same_work_as(&self, other: &Self) -> bool {
        // Whether uncommitted work from before the start is lost depends on the stashes too.
        !self.was_dirty_at_start()
            && self.head == other.head
            && self.task == other.task
            && self.rules == other.rules
            && self.ruling == other.ruling
            && self.start == other.start
            && self.trunk() == other.trunk()
    }

    pub fn checklist(&self) -> Checklist<'_> {
        Checklist {
            rules: &self.rules,
            selection: &self.query.checks,
            decisions: Some(Decisions {
                acceptances: self.shared.acceptances(),
                head: &self.head,
                start: self.start.as_ref(),
            }),
        }
    }

    pub fn active_task_id(&self) -> Option<&str> {
        Some(&self.task.as_ref().ok()?.active()?.id)
    }

    pub fn head_id(&self) -> Reading<Option<Id>> {
        let commit = self.head.as_ref()?.commit.as_deref();
        commit.map(Repo::id).transpose()
    }

    pub fn start(&self) -> Judged<&Start> {
        self.start.as_ref().ok_or_else(Verdict::no_start)
    }

    pub fn start_commit(&self) -> Judged<Option<Id>> {
        let commit = self.start()?.head.as_ref()?.as_deref();
        Ok(commit.map(Repo::id).transpose()?)
    }

    pub fn start_time(&self) -> Judged<Time> {
        Ok(*self.start()?.at.as_ref()?)
    }

    /// `None` unless the start is that of a task which donedeck started.
    pub fn census(&self) -> Reading<Option<&Census>> {
        let read = || {
            let from = self.start.as_ref().map(|start| start.from);
            match self.task.as_ref().map(TaskRecord::latest) {
                _ if from != Some(StartedFrom::Task) => Ok(None),
                Ok(Some(task)) => self.store.census(&task.id),
                Ok(None) => Ok(None),
                Err(why) => Err(why.clone()),
            }
        };
        Ok(self.census.get_or_init(read).as_ref()?.as_ref())
    }

    pub fn runs(&self) -> Reading<&Runs> {
        Ok(self.runs.get_or_init(|| self.store.runs()).as_ref()?)
    }

    pub(super) fn strays(&self) -> Reading<&[Stray]> {
        Ok(self.strays.get_or_init(|| self.store.strays()).as_ref()?)
    }

    /// The verify command that was used last in this checkout.
    pub fn last_command(&self) -> Reading<Option<String>> {
        let run = self.runs()?.get(CheckId::TESTED.as_str());
        Ok(run.and_then(|run| run.commands.last().cloned()))
    }

    pub fn trunk(&self) -> Reading<Option<&Trunk>> {
        Ok(self.against.as_ref()?.as_deref().map(Against::trunk))
    }

    pub(super) fn against(&self) -> Reading<&Against> {
        let none = || Unread::new("there is no trunk to compare it with");
        self.against.as_ref()?.as_deref().ok_or_else(none)
    }

    /// How any commit relates to this checkout's trunk.
    pub fn relation(&self, tip: Id) -> Reading<TrunkRelation> {
        Ok(self.standing(tip)?.relation)
    }

    pub fn standing(&self, tip: Id) -> Reading<Standing> {
        self.against()?.standing(self.asker(), tip)
    }

    fn asker(&self) -> Asker<'_> {
        asker(&self.repo, &self.query, &self.shared)
    }

    /// Reads the relations of many commits in one walk. Says whether any was not known.
    pub fn learn_relations(&self, tips: impl IntoIterator<Item = Id>) -> bool {
        let tips = Vec::from_iter(tips);
        self.against()
            .is_ok_and(|against| against.learn(self.asker(), &tips))
    }

    /// Where HEAD left the trunk; `None` before the first commit, or with no shared history.
    pub fn merge_base(&self) -> Reading<Option<Id>> {
        match self.head_id()? {
            Some(head) => self.against()?.merge_base(self.asker(), head),
            None => Ok(None),
        }
    }
}

/// The panes compare every checkout with the trunk.
fn asker<'a>(repo: &'a Repo, query: &Query, shared: &'a SharedFacts) -> Asker<'a> {
    let all_checkouts = query.panes.then_some(shared);
    Asker {
        repo,
        all_checkouts,
    }
}
