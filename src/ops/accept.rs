//! A person accepts what checks list.

use chrono::{SubsecRound, Utc};

use super::{Checkout, kept, read, require_person};
use crate::engine::Query;
use crate::error::{Error, Result};
use crate::judge::Selection;
use crate::model::{Acceptable, Acceptance, CheckId, CheckResult, Status, TEXT_LIMIT};
use crate::store::Event;
use crate::text;

/// How many findings of one check the history spells out.
const MOST_LOGGED: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AcceptRequest {
    pub which: Which,
    pub note: Option<String>,
    /// The fingerprint of the content that the person looked at. If it is another by now, nothing is accepted.
    pub content: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Which {
    /// Whatever waits for a person.
    #[default]
    Awaited,
    Named(Vec<CheckId>),
    /// Exactly these findings. If the checks list others by now, nothing is accepted.
    Shown(Vec<CheckResult>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Accepted {
    /// As they stood before.
    pub checks: Vec<CheckResult>,
    pub warnings: Vec<String>,
}

pub fn accept(checkout: &Checkout, request: &AcceptRequest) -> Result<Accepted> {
    require_person(checkout.author(), "accept")?;
    let note = request.note.as_deref().map(text::lines);
    let note = note.filter(|note| !note.is_empty());
    if note.as_ref().is_some_and(|it| it.len() as u64 > TEXT_LIMIT) {
        return Err(Error::too_long("note", TEXT_LIMIT));
    }
    let state = read(checkout, &Query::default())?.opened.clone();
    let checks = match &request.which {
        Which::Awaited => awaited(&state.checks)?,
        Which::Named(ids) => named(checkout, ids, &state.checks)?,
        Which::Shown(shown) => still_as_shown(shown, &state.checks)?,
    };
    if let Some(shown) = &request.content
        && checkout.repo.status(None)?.content()?.fingerprint() != *shown
    {
        return Err(changed_meanwhile());
    }

    let (locked, by) = (checkout.store.lock()?, checkout.author().to_string());
    let (head, task) = (checkout.repo.head()?, state.active_task());
    for check in &checks {
        let event = Event::Accepted {
            id: check.id.to_string(),
            items: check.listed().into_iter().take(MOST_LOGGED).collect(),
            note: note.clone(),
        };
        // The history comes first, so that nothing counts as accepted without a trace.
        locked.log(&head, task.map(|task| task.id.as_str()), event)?;
        if check.id == CheckId::TESTS_KEPT && check.status == Status::Queued {
            kept::accept_tests(checkout, &locked, &by)?;
        }
        locked.accept(&Acceptance {
            check: check.id.to_string(),
            keys: check.keys(),
            by: by.clone(),
            at: Utc::now().trunc_subsecs(0),
        })?;
    }
    let warnings = locked.warnings();
    Ok(Accepted { checks, warnings })
}

fn awaited(checks: &[CheckResult]) -> Result<Vec<CheckResult>> {
    let awaited = checks.iter().filter(|check| check.awaits_person());
    let awaited: Vec<_> = awaited.cloned().collect();
    if !awaited.is_empty() {
        return Ok(awaited);
    }
    let hint = match checks.iter().find(|check| check.is_accepted_by_name()) {
        Some(check) => format!("a failure has to be named: donedeck accept {}", check.id),
        None => "for another worktree: donedeck -C PATH accept".to_owned(),
    };
    Err(Error::missing("nothing here waits for a person to accept it").hint(hint))
}

fn named(checkout: &Checkout, ids: &[CheckId], checks: &[CheckResult]) -> Result<Vec<CheckResult>> {
    let mut named = Vec::<CheckResult>::new();
    for id in ids {
        let Some(check) = checks.iter().find(|check| check.id == *id) else {
            return Err(not_asked(checkout, id));
        };
        if check.is_met() {
            let hint = "donedeck --once shows what each question lists";
            return Err(Error::missing(format!("{id} lists nothing to accept")).hint(hint));
        }
        if check.acceptable == Acceptable::No {
            let refusal = format!("{id} cannot be accepted: {}", check.evidence);
            return Err(Error::conflict(refusal).hint(&check.remediation));
        }
        if !named.contains(check) {
            named.push(check.clone());
        }
    }
    Ok(named)
}

/// A reading of that check alone tells a mistyped id from one that does not apply here.
fn not_asked(checkout: &Checkout, id: &CheckId) -> Error {
    let query = Query {
        checks: Selection::Only(vec![id.clone()]),
        ..Query::default()
    };
    read(checkout, &query).err().unwrap_or_else(|| {
        let hint = "donedeck --once shows the questions that are";
        Error::missing(format!("{id} is not asked here")).hint(hint)
    })
}

fn still_as_shown(shown: &[CheckResult], checks: &[CheckResult]) -> Result<Vec<CheckResult>> {
    let mut same = Vec::new();
    for then in shown {
        match checks.iter().find(|now| now.id == then.id) {
            Some(now) if now.can_be_accepted() && now.keys() == then.keys() => {
                same.push(now.clone());
            }
            _ => return Err(changed_meanwhile()),
        }
    }
    Ok(same)
}

fn changed_meanwhile() -> Error {
    Error::conflict("the work has changed since it was shown, so nothing was accepted")
        .hint("look at it again")
}
