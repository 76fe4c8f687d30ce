//! Which checkouts there are, who waits in each, and what each is working on.

use std::path::Path;
use std::sync::Arc;

use super::SharedFacts;
use crate::engine::Query;
use crate::judge::{Checklist, Facts};
use crate::model::{
    AwaitedFinish, CheckResult, CheckoutId, Head, Outcome, Questions, Reading, Rules, Task,
    TaskRecord, TaskState, Unread,
};
use crate::repo::{Repo, Worktree};
use crate::store::Store;

/// What git knows of a checkout.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    Registered(Worktree),
    /// It was opened, and git's list has not been read or cannot name it.
    Unlisted,
    /// It was removed.
    Forgotten,
}

impl Place {
    pub fn is_gone(&self) -> bool {
        match self {
            Self::Registered(worktree) => worktree.missing,
            Self::Unlisted => false,
            Self::Forgotten => true,
        }
    }

    pub fn is_locked(&self) -> bool {
        matches!(self, Self::Registered(worktree) if worktree.is_locked())
    }

    /// Whether what was read of the checkout in its `earlier` place still holds.
    pub fn is_as_good_as(&self, earlier: &Self) -> bool {
        self == earlier || (*earlier == Self::Unlisted && !self.is_gone())
    }

    /// Whether a path is one of this checkout's own git files, such as its HEAD or its index.
    pub fn holds_git_file(&self, path: &Path) -> bool {
        let Self::Registered(worktree) = self else {
            return false;
        };
        let inside = path.strip_prefix(&worktree.git_dir);
        inside.is_ok_and(|inside| !inside.starts_with("worktrees"))
    }
}

/// The registered checkouts, then the opened one if it is not among them, then those that git has
/// forgotten while a question of theirs is open.
pub fn places(facts: &SharedFacts, opened: &CheckoutId) -> Reading<Vec<(CheckoutId, Place)>> {
    let mut places = Vec::<(CheckoutId, Place)>::new();
    let mut add = |root: &Path, place| {
        if !places
            .iter()
            .any(|(id, _)| id.as_os_str() == root.as_os_str())
        {
            places.push((root.into(), place));
        }
    };
    for worktree in facts.worktrees()? {
        add(&worktree.path, Place::Registered(worktree.clone()));
    }
    if opened.join(".git").exists() {
        add(opened, Place::Unlisted);
    } else {
        add(opened, Place::Forgotten);
    }
    for root in Store::with_open_questions(facts.common())? {
        add(&root, Place::Forgotten);
    }
    Ok(places)
}

pub fn open(facts: &SharedFacts, root: &Path, place: &Place) -> Reading<Repo> {
    if place.is_gone() {
        return Err(Unread::new("this checkout was removed"));
    }
    if let Some(opened) = facts.opened().filter(|opened| opened.root() == root) {
        return Ok(opened.clone());
    }
    match (Repo::at(root), facts.repo()) {
        (Ok(repo), Ok(opened)) => Ok(repo.sharing_packs_with(opened)),
        (Err(_), Ok(opened)) if *place == Place::Unlisted => Ok(opened.clone()),
        (repo, _) => repo,
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Records {
    pub gone: bool,
    pub locked: bool,
    pub head: Reading<Head>,
    pub task: Reading<TaskRecord>,
    pub questions: Reading<Arc<Questions>>,
    pub went_on: bool,
    pub awaited_finish: Option<AwaitedFinish>,
    pub checks: Vec<CheckResult>,
}

/// `questions` is called when the other records have been read.
pub fn records(
    facts: &SharedFacts,
    store: &Store,
    place: &Place,
    query: &Query,
    questions: impl FnOnce() -> Reading<Questions>,
) -> Records {
    let head = match place {
        Place::Registered(worktree) => facts.repo().and_then(|repo| repo.head_of(worktree)),
        Place::Unlisted => facts.repo().and_then(Repo::head),
        Place::Forgotten => Ok(Head {
            branch: None,
            commit: None,
        }),
    };
    let task = store.task();
    let awaited_finish = awaited_finish(facts, store, &task);
    let questions = questions().map(Arc::new);
    let went_on = match (task.as_ref().map(TaskRecord::latest), &head, &questions) {
        (Ok(Some(task)), Ok(head), Ok(questions)) if query.panes && gave_up(task) => {
            went_on(store, task, head, questions) == Ok(true)
        }
        _ => false,
    };
    // No rules file can skip the checks that read only the questions.
    let (rules, selection) = (&Rules::default(), &query.checks);
    let checks = Checklist::new(rules, selection).judge(Facts::Questions(&questions));
    Records {
        gone: place.is_gone(),
        locked: place.is_locked(),
        awaited_finish,
        head,
        task,
        questions,
        went_on,
        checks,
    }
}

fn awaited_finish(
    facts: &SharedFacts,
    store: &Store,
    task: &Reading<TaskRecord>,
) -> Option<AwaitedFinish> {
    let task = task.as_ref().ok()?.latest()?;
    if task.state == TaskState::Finished(Outcome::Completed) {
        return None;
    }
    let awaited = store.awaited_finish().filter(|it| it.task_id == task.id)?;
    let is_accepted = awaited
        .keys
        .iter()
        .all(|key| facts.acceptances().cover(key));
    (!is_accepted).then_some(awaited)
}

fn gave_up(task: &Task) -> bool {
    matches!(
        task.state,
        TaskState::Finished(Outcome::Blocked | Outcome::Failed)
    )
}

/// Whether there has been a commit or an answer since the task ended.
///
/// An answer that was typed into the store has only its day. So the answers from that day on are
/// counted, against those that the history has on that day before the ending.
fn went_on(store: &Store, task: &Task, head: &Head, questions: &Questions) -> Reading<bool> {
    let mut answer_days = Vec::new();
    for entry in store.history()? {
        let entry = entry?;
        let day = entry.ts.date_naive();
        if entry.event == "question.resolved" {
            answer_days.push(day);
        } else if entry.event == "task.finished" && entry.task_id.as_ref() == Some(&task.id) {
            let ended_at = entry.fields.get("head").and_then(|head| head.as_str());
            let has_moved = head
                .commit
                .as_deref()
                .is_some_and(|now| Some(now) != ended_at);
            let answers = questions.entries.iter().flat_map(|it| &it.answer);
            let answered = answers.filter(|answer| answer.on >= day).count();
            let answered_before = answer_days.iter().filter(|on| **on == day).count();
            return Ok(has_moved || answered > answered_before);
        }
    }
    Ok(false)
}
