//! The landing itself. Nothing before its last step touches the trunk, and git does that step whole.

use std::thread;
use std::time::Duration;

use super::plan::Look;
use super::trunk::LocalTrunk;
use crate::error::{Error, Result};
use crate::judge;
use crate::model::{Landed, LandedBy, Landing, LandingEnd, Progress, Status, Unread};
use crate::ops::{self, Checkout, Consent, Plan, Stop};
use crate::repo::{Id, NewCommit, Repo, Terminal};
use crate::store::{Event, FileLock, shared_dir};
use crate::text::count;

/// How often a landing that waits for another looks again.
const WAIT: Duration = Duration::from_millis(50);

pub struct LandRequest {
    /// With the second yes, nothing is run and the checks need not pass.
    pub consent: Consent,
    pub note: Option<String>,
    pub terminal: Terminal,
}

/// Lands what was `shown`, if that is still what would land and it may still land.
pub fn land(
    checkout: &Checkout,
    shown: &Landing,
    request: &LandRequest,
    stop: &Stop,
    progress: &mut dyn FnMut(Progress),
) -> Result<LandingEnd> {
    let anyway = request.consent == Consent::DespiteObjection;
    if anyway {
        ops::require_person(checkout.author(), "land anyway")?;
    }
    shown.check(request.consent)?;
    let _turn = wait_for_turn(checkout, stop, progress)?;
    let plan = shown.confirm(checkout, request.consent)?;

    let worktree = Checkout::open(&plan.worktree)?.with_author(checkout.author().clone());
    let content = bring_up_to_date(&worktree.repo, &plan, request.terminal, progress)?;
    let mut look = Look::at(&plan.worktree, Vec::new())?;
    let mut left_behind = Vec::new();
    if !anyway && look.owes_a_run() {
        left_behind = verify(&worktree, stop, progress)?;
        look = Look::at(&plan.worktree, left_behind.clone())?;
    }
    refuse_if_moved(&worktree.repo, &plan, content)?;
    if !anyway && let Some(evidence) = failed_run(&look) {
        return Ok(LandingEnd::Failed { evidence });
    }
    let mut owed = check_again(&look, &plan, request.consent)?;

    let commit = commit_for_trunk(&look, &plan, content, request.terminal)?;
    if plan.by != LandedBy::FastForward {
        // A hook may have run for minutes.
        owed = check_again(
            &Look::at(&plan.worktree, left_behind)?,
            &plan,
            request.consent,
        )?;
    }
    if stop.is_set() {
        return Err(stopped());
    }
    let trunk = refuse_if_moved(&worktree.repo, &plan, content)?;
    let moved = trunk.move_to(&checkout.repo, commit);
    moved.map_err(|why| refused_by_git(&format!("move {}", plan.trunk), &why))?;

    let landed = Landed {
        name: plan.name(),
        trunk: plan.trunk,
        from: plan.trunk_tip,
        to: commit.to_string(),
        by: plan.by,
        undo: trunk.undo_command(&checkout.repo, commit),
        owed,
        note: request.note.clone(),
    };
    record(checkout, &landed)?;
    Ok(LandingEnd::Landed(landed))
}

/// One landing at a time, so that the second is verified together with the first.
fn wait_for_turn(
    checkout: &Checkout,
    stop: &Stop,
    progress: &mut dyn FnMut(Progress),
) -> Result<FileLock> {
    let path = shared_dir(checkout.common()).join("land.lock");
    let mut has_said_so = false;
    while !stop.is_set() {
        if let Some(lock) = FileLock::try_acquire(&path)? {
            return Ok(lock);
        }
        if !has_said_so {
            progress(Progress::Line("waiting for another landing".to_owned()));
            has_said_so = true;
        }
        thread::sleep(WAIT);
    }
    Err(stopped())
}

/// Merges the trunk into the branch if it has moved. Gives the commit whose content is to land.
fn bring_up_to_date(
    worktree: &Repo,
    plan: &Landing,
    terminal: Terminal,
    progress: &mut dyn FnMut(Progress),
) -> Result<Id> {
    let (tip, trunk_tip) = (Repo::id(&plan.tip)?, Repo::id(&plan.trunk_tip)?);
    if plan.behind == 0 {
        return Ok(tip);
    }
    let (trunk, name) = (&plan.trunk, plan.branch.as_deref().unwrap_or("HEAD"));
    let commits = count(plan.behind, "commit");
    progress(Progress::Line(format!(
        "merging {commits} of {trunk} into {name}"
    )));
    let message = format!("Merge branch '{trunk}' into {name}");
    let merged = worktree.merge_in(trunk, &message, terminal);
    merged.map_err(|why| refused_by_git(&format!("merge {trunk} into {name}"), &why))?;
    let merge = match worktree.checked_out()? {
        Some(merge) if worktree.parents(merge)? == [tip, trunk_tip] => merge,
        _ => return Err(moved(&format!("{name} or {trunk}"))),
    };
    let updated = worktree.update_submodules(tip, merge, terminal);
    updated.map_err(|why| refused_by_git("update the submodules", &why))?;
    Ok(merge)
}

/// Gives the files that the run has left behind. They are no part of what lands.
fn verify(
    worktree: &Checkout,
    stop: &Stop,
    progress: &mut dyn FnMut(Progress),
) -> Result<Vec<String>> {
    let mut left_behind = Vec::new();
    ops::verify(worktree, None, stop, &mut |step| {
        if let Progress::Ended { appeared, .. } = &step {
            left_behind.extend_from_slice(appeared);
        }
        progress(step);
    })?;
    Ok(left_behind)
}

fn failed_run(look: &Look) -> Option<String> {
    let mut checks = look.state().checks.iter();
    let failed = checks.find(|check| check.runnable && check.status == Status::Fail)?;
    Some(failed.evidence.clone())
}

/// Holds the content that is about to land to all that the plan was held to. Gives what it owes.
fn check_again(look: &Look, plan: &Landing, consent: Consent) -> Result<Vec<String>> {
    let mut now = look.plan(plan.by == LandedBy::Squash)?;
    now.not_ready = look.not_ready();
    now.check(consent)?;
    let checks = look.state().checks.iter();
    let unmet = checks.filter(|check| judge::holds_back(check));
    let mut owed: Vec<_> = unmet
        .map(|it| format!("{}: {}", it.id, it.evidence))
        .collect();
    match now.not_ready {
        None => owed.clear(),
        Some(reason) if owed.is_empty() => owed.push(reason),
        Some(_) => {}
    }
    Ok(owed)
}

/// Gives the trunk, provided that it and the branch are where the landing took them to be.
fn refuse_if_moved(worktree: &Repo, plan: &Landing, content: Id) -> Result<LocalTrunk> {
    let head = worktree.head()?;
    if head.branch != plan.branch || head.commit != Some(content.to_string()) {
        return Err(moved(&plan.name()));
    }
    let trunk = LocalTrunk::read(worktree, &plan.trunk)?;
    if trunk.tip != Repo::id(&plan.trunk_tip)? {
        return Err(moved(&plan.trunk));
    }
    Ok(trunk)
}

/// The commit that the trunk moves to. Its first parents lead through the trunk's own history.
fn commit_for_trunk(look: &Look, plan: &Landing, content: Id, terminal: Terminal) -> Result<Id> {
    let (worktree, trunk_tip) = (&look.context.repo, Repo::id(&plan.trunk_tip)?);
    let (parents, message) = match (plan.by, &plan.branch) {
        (LandedBy::FastForward, _) => return Ok(content),
        (LandedBy::Squash, _) => (vec![trunk_tip], squash_message(look, trunk_tip, content)?),
        (LandedBy::Merge, Some(name)) => {
            (vec![trunk_tip, content], format!("Merge branch '{name}'\n"))
        }
        (LandedBy::Merge, None) => (
            vec![trunk_tip, content],
            format!("Merge commit '{content}'\n"),
        ),
    };
    let new = NewCommit {
        content,
        worktree,
        parents: &parents,
        message: &message,
    };
    // An agent's worktree may have an identity or hooks of its own.
    let persons = LocalTrunk::read(worktree, &plan.trunk)?.checkout()?;
    let made = persons
        .as_ref()
        .unwrap_or(worktree)
        .make_commit(&new, terminal);
    made.map_err(|why| refused_by_git("make the commit", &why))
}

/// The message of its only commit. For several, a title and their subjects.
fn squash_message(look: &Look, trunk: Id, content: Id) -> Result<String> {
    let repo = &look.context.repo;
    let mut messages = Vec::new();
    for commit in repo.commits_between(content, &[trunk])?.into_iter().rev() {
        if repo.parents(commit)?.len() == 1 {
            messages.push(repo.message(commit)?);
        }
    }
    if let [only] = &messages[..] {
        return Ok(only.clone());
    }
    let subjects: Vec<_> = messages.iter().filter_map(|it| it.lines().next()).collect();
    let task = look.state().latest_task().map(|task| task.title.as_str());
    let title = task.or(subjects.first().copied()).unwrap_or("Squash");
    let list: String = subjects.iter().map(|it| format!("* {it}\n")).collect();
    Ok(format!("{title}\n\n{list}"))
}

fn record(checkout: &Checkout, landed: &Landed) -> Result<()> {
    checkout
        .log(Event::Landed(landed.clone()))
        .map_err(|error| {
            let Landed { name, undo, .. } = landed;
            error.hint(format!(
                "{name} has landed all the same; to undo it: {undo}"
            ))
        })
}

fn moved(name: &str) -> Error {
    Error::conflict(format!("{name} moved meanwhile, so nothing has landed")).hint("land it again")
}

fn stopped() -> Error {
    Error::conflict("it was stopped, and nothing has landed")
}

fn refused_by_git(action: &str, why: &Unread) -> Error {
    Error::conflict(format!("git refused to {action}: {why}")).hint("nothing has landed")
}
