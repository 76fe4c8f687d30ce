//! The one word that sums up a checkout, with its reason.

use super::checks::{Needed, built_in};
use crate::model::{
    CheckResult, CheckoutState, Conflict, Load, OperationKind, Outcome, OwnWork, Position, State,
    Status, Summary, TaskState,
};
use crate::text::{count, first_few, headline, one_line};

/// Whether one state holds.
enum Holds {
    No,
    Because(String),
    /// A fact that decides it has not been read.
    Undecided,
}

type Rule = fn(&CheckoutState) -> Holds;

/// The first that holds is the state.
const RULES: &[(State, Rule)] = &[
    (State::Missing, missing),
    (State::Waiting, at_a_prompt),
    (State::Waiting, waiting),
    (State::Stuck, stopped_operation),
    (State::Stuck, task_gave_up),
    (State::Working, working),
    (State::Unknown, unreadable),
    (State::Trunk, trunk),
    (State::Empty, empty),
    (State::Landed, landed),
    (State::Landed, merged_on_forge),
    (State::Failing, failing),
    (State::Conflicts, conflicts),
    (State::Unfinished, work_left),
    (State::Review, review),
    (State::Unfinished, checks_left),
    (State::Unknown, no_trunk),
    (State::Unknown, cannot_be_merged),
    (State::Ready, ready),
];

/// `None` while a fact that decides it has not been read.
pub fn state(checkout: &CheckoutState) -> Option<Summary> {
    for &(state, rule) in RULES {
        match rule(checkout) {
            Holds::No => {}
            Holds::Undecided => return None,
            Holds::Because(reason) => {
                let reason = one_line(&reason);
                return Some(Summary { state, reason });
            }
        }
    }
    None
}

fn because(reason: impl Into<String>) -> Holds {
    Holds::Because(reason.into())
}

fn missing(checkout: &CheckoutState) -> Holds {
    match checkout.open_questions() {
        _ if !checkout.gone => Holds::No,
        0 => because("its folder is gone"),
        open => because(format!(
            "its folder is gone, {} open",
            count(open, "question")
        )),
    }
}

fn at_a_prompt(checkout: &CheckoutState) -> Holds {
    checkout
        .prompts()
        .first()
        .map_or(Holds::No, |first| because(first.headline()))
}

fn working(checkout: &CheckoutState) -> Holds {
    if checkout.crew.is_pending() {
        return Holds::Undecided;
    }
    let Some(agent) = checkout.crew.ready().and_then(|crew| crew.working()) else {
        return Holds::No;
    };
    match checkout.active_task() {
        Some(task) => because(format!("{}: {}", agent.kind.name(), task.title)),
        None => because(format!("{} is in a turn", agent.kind.name())),
    }
}

fn waiting(checkout: &CheckoutState) -> Holds {
    let Ok(questions) = &checkout.questions else {
        return Holds::No;
    };
    if let Some(first) = questions.open().next() {
        return match checkout.open_questions() {
            1 => because(format!("asks: {}", headline(&first.text))),
            open => because(format!("asks {open} things: {}", headline(&first.text))),
        };
    }
    match questions.malformed.first() {
        Some(entry) => because(format!("line {} of its questions is malformed", entry.line)),
        None => Holds::No,
    }
}

fn stopped_operation(checkout: &CheckoutState) -> Holds {
    let operation = match &checkout.operation {
        Load::Ready(Some(operation)) => operation,
        Load::Ready(None) | Load::Failed(_) => return Holds::No,
        Load::NotAsked | Load::Pending => return Holds::Undecided,
    };
    let doing = match operation.kind {
        OperationKind::Merge => "merging",
        OperationKind::Rebase => "rebasing",
        OperationKind::CherryPick => "cherry-picking",
        OperationKind::Revert => "reverting",
        OperationKind::Am => "applying patches",
        OperationKind::Bisect => return Holds::No,
    };
    match operation.conflicts {
        0 => because(format!("{doing}, stopped")),
        conflicts => because(format!("{doing}, {}", count(conflicts, "conflict"))),
    }
}

fn task_gave_up(checkout: &CheckoutState) -> Holds {
    let Some(task) = checkout.latest_task() else {
        return Holds::No;
    };
    let TaskState::Finished(outcome @ (Outcome::Blocked | Outcome::Failed)) = task.state else {
        return Holds::No;
    };
    if checkout.went_on {
        return Holds::No;
    }
    if matches!(checkout.own_work, Load::NotAsked | Load::Pending) {
        return Holds::Undecided;
    }
    if has_landed(checkout) {
        return Holds::No;
    }
    because(format!("{outcome}: {}", task.title))
}

/// The rules after this one can count on the files and the refs having been read.
fn unreadable(checkout: &CheckoutState) -> Holds {
    let failures = [
        checkout.head.as_ref().err(),
        checkout.questions.as_ref().err(),
        checkout.task.as_ref().err(),
        checkout.operation.failure(),
        checkout.dirty.failure(),
        checkout.own_work.failure(),
    ];
    if let Some(why) = failures.into_iter().flatten().next() {
        return because(why.to_string());
    }
    let is_read = checkout.dirty.ready().is_some() && checkout.own_work.ready().is_some();
    if is_read { Holds::No } else { Holds::Undecided }
}

fn trunk(checkout: &CheckoutState) -> Holds {
    if position(checkout) != Some(Position::OnTrunk) || checkout.active_task().is_some() {
        return Holds::No;
    }
    if is_dirty(checkout) {
        because("uncommitted changes")
    } else {
        because("nothing uncommitted")
    }
}

fn empty(checkout: &CheckoutState) -> Holds {
    let has_nothing = |work: &OwnWork| {
        work.position == Position::OffTrunk && !work.has_commits && work.stashes == 0
    };
    if is_dirty(checkout) || !checkout.own_work.ready().is_some_and(has_nothing) {
        return Holds::No;
    }
    because("no work yet")
}

fn landed(checkout: &CheckoutState) -> Holds {
    if is_dirty(checkout) || !has_landed(checkout) {
        return Holds::No;
    }
    match stashes(checkout) {
        0 => because("all of it is merged"),
        left => because(format!("merged, {} left", count(left, "stash"))),
    }
}

fn merged_on_forge(checkout: &CheckoutState) -> Holds {
    if is_dirty(checkout) || checkout.merged_on_forge.is_none() {
        return Holds::No;
    }
    because("merged, not fetched yet")
}

/// The rules after this one can count on every check having been answered.
fn failing(checkout: &CheckoutState) -> Holds {
    let fails = |check: &&CheckResult| check.is_own() && check.status == Status::Fail;
    match checkout.checks.iter().find(fails) {
        Some(check) => because(&check.evidence),
        None if checkout.pending.is_empty() => Holds::No,
        None => Holds::Undecided,
    }
}

/// A merge that has yet to be tried holds back only `ready`, so a saved file never waits for one.
fn conflicts(checkout: &CheckoutState) -> Holds {
    match checkout.trunk_conflict() {
        Some(Conflict { with, files }) => because(format!("with {with}, in {}", first_few(files))),
        None => Holds::No,
    }
}

fn work_left(checkout: &CheckoutState) -> Holds {
    // Any other operation has made it stuck. Here the files are not those of the branch.
    if let Load::Ready(Some(_)) = checkout.operation {
        return because("bisecting");
    }
    if is_dirty(checkout) {
        return because("uncommitted changes");
    }
    if let Some(work) = checkout.own_work.ready()
        && work.position == Position::OffTrunk
        && !work.has_commits
    {
        return because(format!("only {}", count(work.stashes, "stash")));
    }
    checkout
        .checks
        .iter()
        .find(|check| awaits_a_run(check))
        .map_or(Holds::No, owed)
}

fn review(checkout: &CheckoutState) -> Holds {
    let first = checkout.awaited().next();
    first.map_or(Holds::No, |check| because(&check.evidence))
}

fn checks_left(checkout: &CheckoutState) -> Holds {
    match checkout.latest_task().map(|task| task.state) {
        Some(TaskState::Finished(Outcome::Partial)) => return because("its task ended as partial"),
        Some(TaskState::HandedOver) => return because("its task was handed over"),
        _ => {}
    }
    checkout
        .checks
        .iter()
        .find(|check| holds_back(check))
        .map_or(Holds::No, owed)
}

fn no_trunk(checkout: &CheckoutState) -> Holds {
    match position(checkout) {
        Some(Position::NoTrunk) => because("there is no trunk to compare it with"),
        _ => Holds::No,
    }
}

fn cannot_be_merged(checkout: &CheckoutState) -> Holds {
    match &checkout.trunk_merge {
        Load::Ready(merge) if !merge.outdated => Holds::No,
        Load::Failed(why) => because(why.to_string()),
        _ => Holds::Undecided,
    }
}

fn ready(checkout: &CheckoutState) -> Holds {
    match stashes(checkout) {
        0 => because("tested, merges cleanly"),
        left => because(format!(
            "tested, merges cleanly, {} left",
            count(left, "stash")
        )),
    }
}

/// Whether a run of its command could make the check pass.
pub fn awaits_a_run(check: &CheckResult) -> bool {
    check.gate && check.only_owes_a_run()
}

/// Whether the check keeps its checkout from being ready.
pub fn holds_back(check: &CheckResult) -> bool {
    let fails = check.is_own() && check.status == Status::Fail;
    fails || (is_needed(check) && !check.is_met())
}

fn owed(check: &CheckResult) -> Holds {
    because(format!("{}: {}", check.id, check.evidence))
}

fn is_needed(check: &CheckResult) -> bool {
    match built_in(&check.id).map_or(Needed::IfGate, |row| row.needed) {
        Needed::ToBeReady => true,
        Needed::IfGate => check.gate,
        Needed::OnlyAfterLanding => false,
    }
}

fn position(checkout: &CheckoutState) -> Option<Position> {
    Some(checkout.own_work.ready()?.position)
}

fn stashes(checkout: &CheckoutState) -> usize {
    checkout.own_work.ready().map_or(0, |work| work.stashes)
}

fn is_dirty(checkout: &CheckoutState) -> bool {
    checkout.dirty != Load::Ready(false)
}

fn has_landed(checkout: &CheckoutState) -> bool {
    let has_commits = |work: &OwnWork| work.position == Position::OffTrunk && work.has_commits;
    checkout.own_work.ready().is_some_and(has_commits)
        && matches!(checkout.relation, Load::Ready(Some(relation)) if relation.landed)
}
