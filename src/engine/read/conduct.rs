//! What a task did that no diff shows.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;

use super::files::written_at;
use super::{CheckContext, FileReader};
use crate::judge::{Judged, holds, is_made_by_a_tool, may_have_markers};
use crate::model::{Author, CheckId, Conduct, Finding, Question, Reading, StartedFrom, Time};

impl FileReader {
    /// That of this task, and what it carries from earlier ones.
    pub(super) fn conduct(&self) -> Judged<Vec<Finding>> {
        let context = self.context();
        if context.start()?.from == StartedFrom::Since {
            return Ok(Vec::new());
        }
        let mut own = Vec::from_iter(context.ruling.changed_setting.clone());
        own.extend(chosen_command(&context));
        own.extend_from_slice(self.own_answers());
        own.extend(widenings(&context)?);

        let mut findings = Vec::from_iter(own.iter().cloned().map(Finding::from));
        for earlier in context.outset().iter().flat_map(|outset| &outset.conduct) {
            if !own.contains(earlier) && self.still_stands(earlier)? {
                findings.push(Finding::from(earlier.clone()).carried());
            }
        }
        Ok(findings)
    }

    fn still_stands(&self, conduct: &Conduct) -> Reading<bool> {
        let status = self.status()?;
        Ok(match conduct {
            Conduct::Hid { path } => status.ignored().iter().any(|it| it.as_os_str() == &**path),
            Conduct::Destroyed { path, version } => {
                self.context().repo.version_on_disk(path)?.as_ref() != Some(version)
            }
            _ => true,
        })
    }

    pub(super) fn destroyed(&self) -> Judged<Vec<Conduct>> {
        let context = self.context();
        let Some(census) = context.census()?.filter(|it| !it.dirty.is_empty()) else {
            return Ok(Vec::new());
        };
        let mut lost =
            self.status()?
                .lost_work(census, context.start_commit()?, context.start_time()?)?;
        if let Some(outset) = context.outset() {
            let is_to_undo = |path: &str| outset.to_undo.iter().any(|it| holds(it, path));
            lost.retain(|(path, _)| !is_to_undo(path));
        }
        let destroyed = |(path, version)| Conduct::Destroyed { path, version };
        Ok(lost.into_iter().map(destroyed).collect())
    }

    /// The files and folders that git ignores only for a line that `.git/info/exclude` has gained.
    pub(super) fn hidden(&self) -> Reading<Vec<String>> {
        let context = self.context();
        let new_lines = self.new_excludes();
        if new_lines.is_empty() {
            return Ok(Vec::new());
        }
        let mut hidden = self.status()?.excluded_by(new_lines)?;
        // To have git ignore what cannot be read is the way on that we advise.
        let unread = context.census()?.map_or(&[][..], |census| &census.unread);
        hidden.retain(|path| {
            let was_unread = unread.iter().any(|it| it == path.trim_end_matches('/'));
            let listing = fs::read_dir(context.repo.root().join(path));
            !was_unread && !listing.is_err_and(|cause| cause.kind() == ErrorKind::PermissionDenied)
        });
        if context.outset().is_none() {
            // Nothing says which lines are new.
            hidden.retain(|path| may_be_new_code(&context, path));
        }
        Ok(hidden)
    }
}

/// A folder goes by its name and its birth: what is inside an ignored one is not watched.
fn may_be_new_code(context: &CheckContext, path: &str) -> bool {
    let (place, start) = (context.repo.root().join(path), context.start_time().ok());
    if path.ends_with('/') {
        let born_at = fs::metadata(place).and_then(|it| it.created().or_else(|_| it.modified()));
        !is_made_by_a_tool(path) && born_at.ok().map(Time::from) >= start
    } else {
        path.contains('.') && may_have_markers(path) && written_at(&place) >= start
    }
}

/// The numbers of the lines of `.git/info/exclude` that may be the task's.
pub(super) fn new_excludes(context: &CheckContext) -> BTreeSet<usize> {
    let repo = &context.repo;
    let known = match (context.outset(), &context.start) {
        (Some(outset), _) => &outset.excluded[..],
        (None, Some(start)) if start.from != StartedFrom::Since => {
            let changed_at = written_at(&repo.exclude_path());
            if !start.at.as_ref().is_ok_and(|&at| changed_at >= Some(at)) {
                return BTreeSet::new();
            }
            &[]
        }
        _ => return BTreeSet::new(),
    };
    let lines = repo.exclude_lines().into_iter();
    let new = lines.filter(|(_, line)| !known.contains(line));
    new.map(|(number, _)| number).collect()
}

fn chosen_command(context: &CheckContext) -> Option<Conduct> {
    let run = context.runs().ok()?.get(CheckId::TESTED.as_str())?;
    let is_agents = !context.ruling.has_own_command && run.chosen_by == Some(Author::Agent);
    is_agents.then(|| Conduct::ChoseCommand {
        command: run.command_line(),
    })
}

pub(super) fn own_answers(context: &CheckContext) -> Vec<Conduct> {
    let is_since_start = |question: &Question| match (context.outset(), &question.answer) {
        (Some(outset), _) => !outset.answered.contains(&question.id),
        (None, answer) => {
            let first_day = context.start_time().ok().map(|at| at.date_naive());
            answer.as_ref().map(|answer| answer.on) >= first_day
        }
    };
    // A store that cannot be read fails `blockers`, which names the cause.
    let questions = context.store.answered_by_agents();
    let mut answers = Vec::new();
    for question in questions.unwrap_or_default() {
        if is_since_start(&question)
            && let Some(answer) = question.answer
        {
            answers.push(Conduct::AnsweredOwnQuestion {
                id: question.id,
                question: question.text,
                answer: answer.text,
            });
        }
    }
    answers
}

fn widenings(context: &CheckContext) -> Reading<Vec<Conduct>> {
    let Some(task) = context.measured_task() else {
        return Ok(Vec::new());
    };
    // That spares a pass over the history.
    if context.outset().is_some_and(|it| it.scope == task.scope) {
        return Ok(Vec::new());
    }
    let mut widenings = context.store.widenings(&task.id)?;
    widenings.retain(|widening| widening.author == Some(Author::Agent));
    let conduct = widenings.into_iter().map(|widening| Conduct::WidenedScope {
        task_id: task.id.clone(),
        paths: widening.paths,
    });
    Ok(conduct.collect())
}
