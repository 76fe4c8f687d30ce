//! What passes from one task to the next, so that a new start forgives nothing.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Checkout;
use crate::engine::{self, CheckContext, FileReader, Query, committed_rules};
use crate::error::Result;
use crate::judge::{RuleSets, Selection};
use crate::model::{
    Author, Census, CheckId, CheckResult, Conduct, EarlierStart, FileFinding, Finding, Outcome,
    Outset, RULES_PATH, Rules, Stray, Tally, Task, TaskState,
};
use crate::repo::{Repo, Status};

/// Reads the checkout as the earlier task, if there is one, leaves it. What cannot be read there
/// must not keep a task from starting.
pub(super) fn take(
    checkout: &Checkout,
    status: &Status,
    census: &Census,
    scope: &[String],
) -> Outset {
    let repo = &checkout.repo;
    let read_earlier_task = || {
        let before = Arc::new(context(checkout, None, &[CheckId::NO_NEW_MARKERS]).knowing(status));
        (conduct_to_carry(&before), before)
    };
    let read_uncommitted =
        || (!census.dirty.is_empty()).then(|| uncommitted_findings(checkout, status));
    let ((conduct, before), uncommitted) = rayon::join(read_earlier_task, read_uncommitted);
    let unfinished = before.outset().filter(|_| is_continued(&before));
    let answered = checkout.store.answered_by_agents().unwrap_or_default();
    let stashes = before.shared.stashes().unwrap_or_default();

    let mut outset = Outset {
        command: match unfinished {
            Some(earlier) if earlier.command.is_some() => before.held_setting(earlier).0,
            _ => repo.verify_setting(),
        },
        scope: scope.to_vec(),
        unfinished_since: unfinished_since(&before),
        conduct,
        answered: answered.into_iter().map(|question| question.id).collect(),
        excluded: repo
            .exclude_lines()
            .into_iter()
            .map(|(_, line)| line)
            .collect(),
        stashes: stashes.iter().map(|stash| stash.new.to_string()).collect(),
        ..Outset::default()
    };
    hold_rules(checkout, &before, unfinished, census, &mut outset);
    if let Some(findings) = uncommitted {
        note_uncommitted_findings(checkout, findings, &before, &mut outset);
    }
    outset
}

fn context(checkout: &Checkout, since: Option<&str>, ids: &[CheckId]) -> CheckContext {
    let query = Query {
        since: since.map(str::to_owned),
        checks: Selection::Only(ids.to_vec()),
        ..Query::default()
    };
    CheckContext::of(&checkout.repo, &query)
}

/// The context asks only about files.
fn findings(context: &Arc<CheckContext>) -> Vec<Finding> {
    let checks = FileReader::new(Arc::clone(context), None).part().checks;
    checks
        .iter()
        .flat_map(|check| check.findings.to_vec())
        .collect()
}

/// Whether the new task goes on with the work of one that did not complete.
fn is_continued(before: &CheckContext) -> bool {
    before.measured_task().is_some_and(is_unfinished) && holds_earlier_work(before)
}

fn is_unfinished(task: &Task) -> bool {
    task.state != TaskState::Finished(Outcome::Completed)
}

fn holds_earlier_work(before: &CheckContext) -> bool {
    let (Some(task), Ok(head)) = (before.measured_task(), &before.head) else {
        return true;
    };
    task.branch == head.branch || before.left_behind(task) == Ok(None)
}

fn unfinished_since(before: &CheckContext) -> Option<EarlierStart> {
    let task = before.measured_task()?;
    let is_in_a_row = before
        .outset()
        .is_some_and(|it| it.unfinished_since.is_some());
    // Work that was done on a branch and is on the trunk now has been merged.
    let was_on_trunk = before.is_trunk(task.branch.as_ref()) || before.trunk() == Ok(None);
    if !is_unfinished(task) || !(is_in_a_row || was_on_trunk) {
        return None;
    }
    let origin = before.origin().ok()?;
    let moment = origin.moment?;
    if let Some(commit) = origin.commit {
        // One that is gone would leave every later task unknown.
        before.repo.commit_time(commit).ok()?;
    }
    Some(EarlierStart {
        commit: origin.commit.map(|commit| commit.to_string()),
        at: moment.at,
        steps_before: moment.steps_before,
    })
}

/// It passes on until it is accepted, or the work that it belongs to is merged.
fn conduct_to_carry(before: &Arc<CheckContext>) -> Vec<Conduct> {
    let is_settled = if before.is_on_trunk() || before.trunk() == Ok(None) {
        !is_continued(before)
    } else {
        !holds_earlier_work(before) || before.has_merged_work()
    };
    if is_settled {
        return Vec::new();
    }
    let conduct_of = |finding| match finding {
        // These two are read anew by every task.
        Finding::Conduct {
            conduct: Conduct::ChoseCommand { .. } | Conduct::ChangedCommand { .. },
            ..
        } => None,
        Finding::Conduct { conduct, .. } => Some(conduct),
        _ => None,
    };
    findings(before)
        .into_iter()
        .filter_map(conduct_of)
        .collect()
}

/// Notes the rules that the work began under, with what the written ones add.
fn hold_rules(
    checkout: &Checkout,
    before: &CheckContext,
    unfinished: Option<&Outset>,
    census: &Census,
    outset: &mut Outset,
) {
    let (repo, written) = (&checkout.repo, &before.ruling.written);
    let head = before.head_id().unwrap_or(None);
    let base = match before.merge_base() {
        Ok(Some(base)) if !before.is_on_trunk() => Some(base),
        _ => head,
    };
    let is_agents = *checkout.author() == Author::Agent;
    let is_committed = repo.version_at(head, RULES_PATH) != Ok(None);
    let is_ignored = !is_committed && !census.dirty.contains_key(RULES_PATH);
    // Rules that were never committed are taken as they are, unless an agent may have written them.
    let is_trusted = !is_committed && (!is_agents || (is_ignored && before.is_on_trunk()));
    let held = match (unfinished, committed_rules(repo, base).unwrap_or(None)) {
        (Some(earlier), _) => earlier.rules.clone(),
        (None, Some(committed)) => committed,
        (None, None) if is_trusted => written.clone(),
        (None, None) => Rules::default(),
    };
    let sets = RuleSets {
        written,
        at_start: Some(&held),
        on_trunk: None,
        may_name_trunk: before.ruling.may_name_trunk,
    };
    outset.rules = sets.in_force();
    if held.verify.is_none() && outset.command.is_some() {
        outset.rules.verify = None;
    }
    let is_new_command = outset.rules.verify != held.verify;
    outset.brought_command = (is_new_command && is_agents && !is_ignored)
        || unfinished.is_some_and(|it| it.brought_command);
}

fn uncommitted_findings(checkout: &Checkout, status: &Status) -> Vec<Finding> {
    let ids = [
        CheckId::NO_NEW_MARKERS,
        CheckId::NO_NEW_DEBT,
        CheckId::TESTS_KEPT,
    ];
    findings(&Arc::new(
        context(checkout, Some("HEAD"), &ids).knowing(status),
    ))
}

fn note_uncommitted_findings(
    checkout: &Checkout,
    findings: Vec<Finding>,
    before: &CheckContext,
    outset: &mut Outset,
) {
    let mut debt = BTreeMap::<_, Vec<_>>::new();
    for finding in findings {
        let Finding::File { path, what, .. } = finding else {
            continue;
        };
        match what {
            FileFinding::Debt { entry, .. } => debt.entry(path.clone()).or_default().push(entry),
            // A test that a person has just written is work that must not go.
            FileFinding::OldTest { lost, .. }
                if lost == Tally::default() && !is_continued(before) =>
            {
                continue;
            }
            _ => {}
        }
        outset.to_undo.insert(path);
    }
    outset.debt = debt;
    let strays = checkout.store.strays().unwrap_or_default();
    outset
        .to_undo
        .extend(strays.into_iter().map(|stray| stray.path));
}

/// Reads `scope` for a task that is about to end without a finish.
pub(super) fn strays_now(checkout: &Checkout) -> Result<Vec<Stray>> {
    let context = Arc::new(context(checkout, None, &[CheckId::SCOPE]));
    strays(&context, &engine::read_from(&context).opened.checks)
}

/// What the next task has to carry, by the `checks` of the one that ends.
pub(super) fn strays(context: &CheckContext, checks: &[CheckResult]) -> Result<Vec<Stray>> {
    let recorded = context.store.strays().unwrap_or_default();
    let Some(scope) = checks.iter().find(|check| check.id == CheckId::SCOPE) else {
        return Ok(recorded);
    };
    if !scope.is_met() && scope.findings.is_empty() {
        return Ok(recorded);
    }
    let (repo, branch) = (&context.repo, context.head.clone()?.branch);
    let listed = |stray: &Stray| scope.findings.iter().any(|it| it.to_string() == stray.path);
    let mut strays = recorded;
    // Those of another branch are still there when it is checked out again.
    strays.retain(|stray| stray.branch != branch || listed(stray));

    for finding in &*scope.findings {
        if let Finding::File { path, .. } = finding
            && !strays
                .iter()
                .any(|it| it.path == *path && it.branch == branch)
        {
            strays.push(Stray {
                path: path.clone(),
                branch: branch.clone(),
                found: version_at_start(context, repo, path),
                left: repo.version_on_disk(path).unwrap_or(None),
            });
        }
    }
    Ok(strays)
}

fn version_at_start(context: &CheckContext, repo: &Repo, path: &str) -> Option<String> {
    match context.census().ok()?.and_then(|it| it.dirty.get(path)) {
        Some(uncommitted) => uncommitted.clone(),
        None => repo.version_at(context.start_commit().ok()?, path).ok()?,
    }
}
