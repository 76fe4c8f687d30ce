//! Putting the parts of a reading together into a snapshot.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use chrono::Utc;
use rayon::prelude::*;

use super::TrunkRelations;
use super::backlog::{self, BacklogPart};
use super::refs::{self, RefsPart};
use super::{CheckContext, Files, FilesPart, inbox, visit};
use crate::judge::{self, Verdict};
use crate::model::{
    BUILT_IN, CheckoutRecords, Done, Part, RULES_PATH, Snapshot, Start, Status, TaskRecord, Unread,
    Visit, id,
};

/// What the basis itself adds to a snapshot.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    start: Option<Start>,
    asks_blockers: bool,
    /// The questions that `finish` answers by running a command.
    runnable: Vec<String>,
    verify_command: Option<String>,
    bad_rules: Option<Done>,
}

impl Frame {
    pub fn of(context: &CheckContext) -> Self {
        let unusable = context
            .bad_rules
            .as_ref()
            .map(|fault| Verdict::unknown(&fault.message, fault.hint.clone().unwrap_or_default()));
        let lost = context
            .lost_rules
            .as_ref()
            .filter(|_| context.query.only.is_none())
            .map(Verdict::from);
        let bad_rules = unusable.or(lost).map(|verdict| {
            verdict.answering(
                "rules",
                "Can the rules file be used?",
                true,
                RULES_PATH.to_owned(),
            )
        });
        let last_used = || context.checkout.store.last_command().ok()?;
        Self {
            start: context.start.clone(),
            asks_blockers: context.asks(id::BLOCKERS),
            runnable: context
                .rules
                .checks
                .iter()
                .map(|check| check.id.clone())
                .chain([id::TESTED.to_owned()])
                .collect(),
            verify_command: context.rules.verify.clone().or_else(last_used),
            bad_rules,
        }
    }
}

/// `None` stands for a part that has not arrived.
#[derive(Clone, Debug, PartialEq)]
pub struct Parts {
    pub here: Arc<CheckoutRecords>,
    pub frame: Option<Frame>,
    pub files: Option<FilesPart>,
    pub refs: Option<RefsPart>,
    pub backlog: Option<BacklogPart>,
    pub others: Part<Vec<CheckoutRecords>>,
    pub visits: BTreeMap<PathBuf, Arc<Visit>>,
    pub notice: Option<String>,
}

impl Parts {
    pub fn new(here: CheckoutRecords) -> Self {
        let (frame, files, refs, backlog, others, visits, notice) = Default::default();
        Self {
            here: Arc::new(here),
            frame,
            files,
            refs,
            backlog,
            others,
            visits,
            notice,
        }
    }

    /// Takes every part that the query asks for, side by side. `overlook` names untracked files that do not count.
    pub fn take(
        context: &Arc<CheckContext>,
        relations: &TrunkRelations,
        overlook: &[String],
    ) -> Self {
        let (query, checkout) = (&context.query, &context.checkout);
        let mut parts = Self::new(inbox::here(checkout));
        let Self {
            frame,
            files,
            refs,
            backlog,
            others,
            visits,
            ..
        } = &mut parts;
        let jobs: Vec<Box<dyn FnOnce() + Send>> = vec![
            Box::new(|| {
                let mut reader = Files::new(Arc::clone(context), None);
                reader.overlook(overlook);
                *files = Some(reader.part());
            }),
            Box::new(|| *visits = visit_others(context, relations)),
            Box::new(|| *refs = Some(refs::read(context, relations))),
            Box::new(|| *backlog = Some(backlog::read(context))),
            Box::new(|| {
                *frame = Some(Frame::of(context));
                let wanted = query.inbox || query.panes || query.all;
                *others = wanted.then(|| inbox::others(checkout, context.trees()?).map(Arc::new));
            }),
        ];
        jobs.into_par_iter().with_max_len(1).for_each(|job| job());
        parts
    }

    /// What stands in for a part when the checkout cannot even be opened.
    pub fn unanswered(ids: &[&str], why: &Unread) -> Vec<Done> {
        let unknown = |&(id, question): &(&str, &str)| {
            Verdict::from(why).answering(
                id,
                question,
                id::STANDING_GATES.contains(&id),
                "the repository".to_owned(),
            )
        };
        BUILT_IN
            .iter()
            .filter(|(id, _)| ids.contains(id))
            .map(unknown)
            .collect()
    }

    pub fn snapshot(&self) -> Snapshot {
        let frame = self.frame.as_ref();
        let parts = [
            (self.files.as_ref().map(|part| &part.done), &Files::IDS[..]),
            (self.refs.as_ref().map(|part| &part.done), &refs::IDS[..]),
            (
                self.backlog.as_ref().map(|part| &part.done),
                &backlog::IDS[..],
            ),
        ];
        let pending = parts
            .iter()
            .filter(|(done, _)| done.is_none())
            .flat_map(|(_, ids)| *ids);
        let mut done: Vec<_> = parts
            .iter()
            .flat_map(|(done, _)| *done)
            .flatten()
            .cloned()
            .collect();
        done.extend(
            frame
                .is_none_or(|frame| frame.asks_blockers)
                .then(|| self.blockers()),
        );
        done.extend(frame.and_then(|frame| frame.bad_rules.clone()));
        done.sort_by_key(|done| {
            BUILT_IN
                .iter()
                .position(|(id, _)| *id == done.id)
                .unwrap_or(BUILT_IN.len())
        });

        let task_fault = match &self.here.task {
            Ok(TaskRecord::Unusable(why)) => Some(why.clone()),
            Ok(_) => None,
            Err(why) => Some(why.to_string()),
        };
        Snapshot {
            taken_at: Utc::now(),
            here: Arc::clone(&self.here),
            start: frame.and_then(|frame| frame.start.clone()),
            blocking: done
                .iter()
                .filter(|done| self.blocks(done))
                .map(|done| done.id.clone())
                .collect(),
            done,
            pending: pending.map(ToString::to_string).collect(),
            verify_command: frame.and_then(|frame| frame.verify_command.clone()),
            dirty: self.files.as_ref().and_then(|part| part.dirty.clone()),
            branches: self.refs.as_ref().and_then(|part| part.branches.clone()),
            worktrees: self.refs.as_ref().and_then(|part| part.worktrees.clone()),
            backlog: self.backlog.as_ref().and_then(|part| part.backlog.clone()),
            others: self.others.clone(),
            visits: self.visits.clone(),
            warnings: task_fault.into_iter().chain(self.notice.clone()).collect(),
        }
    }

    fn blockers(&self) -> Done {
        let [(id, question), ..] = BUILT_IN;
        let verdict = self
            .here
            .questions
            .as_ref()
            .map_or_else(Verdict::from, judge::blockers);
        verdict.answering(
            id,
            question,
            true,
            "this checkout's questions and their safety copy".to_owned(),
        )
    }

    fn blocks(&self, done: &Done) -> bool {
        // A task record that cannot be read may well be an active one.
        let may_finish = self
            .here
            .task
            .as_ref()
            .map_or(true, |task| task.active().is_some());
        let merely_owed = done.status == Status::Queued
            && self
                .frame
                .as_ref()
                .is_none_or(|frame| frame.runnable.contains(&done.id));
        done.gate
            && done.status != Status::Pass
            && !merely_owed
            && (may_finish || done.id == id::BLOCKERS)
    }
}

/// With `--all` every other checkout is judged. Without, the panes need only know which new worktrees are dirty.
fn visit_others(
    context: &CheckContext,
    relations: &TrunkRelations,
) -> BTreeMap<PathBuf, Arc<Visit>> {
    let query = &context.query;
    let Some(Ok(worktrees)) = (query.all || query.panes).then(|| refs::worktrees(context)) else {
        return BTreeMap::new();
    };
    let wanted: Vec<_> = if query.all {
        worktrees.all.iter().collect()
    } else {
        worktrees.new_ones().collect()
    };
    let visits = wanted
        .par_iter()
        .with_max_len(1)
        .filter(|tree| !tree.missing && tree.path != context.checkout.root())
        .map(|tree| {
            let visit = if query.all {
                visit::judge(&tree.path, query.only.clone(), &context.shared, relations)
            } else {
                visit::glance(&tree.path)
            };
            (tree.path.clone(), Arc::new(visit))
        });
    visits.collect()
}
