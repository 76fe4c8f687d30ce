//! Lends what a live engine has read to an engine for one reading. That one is opened at the
//! checkout which is asked about, reads what is missing, and adds it all up as the query asks.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::{Refusal, Reply};
use crate::engine::core::{Core, Site};
use crate::engine::jobs::{Part, Task};
use crate::engine::queue::Urgency;
use crate::engine::slots::{CheckoutParts, CheckoutSlot, RepoSlot};
use crate::engine::{Others, Query};
use crate::judge::{Checklist, Selection};
use crate::model::{Age, Branches, CheckResult, Load};
use crate::sync::locked;

impl Site<'_> {
    pub(super) fn lend(&self, asked: &Arc<CheckoutSlot>, query: &Query) -> Reply {
        let context = asked.context().and_then(Result::ok);
        let context = context.ok_or(Refusal::NotRead)?;
        // A cold reading says what is wrong with the rules.
        if context.bad_rules.is_some() {
            return Err(Refusal::NotRead);
        }

        let opened = copy_to_judge(asked, query)?;
        let shows_dirt = query.panes && query.others == Others::Inbox;
        let ages = shows_dirt.then(|| context.worktree_ages().unwrap_or_default());
        let is_new = |root: &Path| ages.iter().flatten().any(|it| *it == (root, Age::New));
        let mut checkouts = Vec::new();
        for checkout in self.checkouts_for(asked, query)? {
            checkouts.push(match query.others {
                _ if checkout.id == asked.id => Arc::clone(&opened),
                Others::Judge => copy_to_judge(&checkout, query)?,
                Others::Skip | Others::Inbox => copy_for_inbox(&checkout, is_new(&checkout.id)),
            });
        }
        let copy = RepoSlot::of(&self.repo.common, opened, self.repo.facts());
        *locked(&copy.checkouts) = checkouts;
        locked(&copy.parts).clone_from(&locked(&self.repo.parts));

        // What is new is so since the start of the checkout that asks.
        let has_other_start = query.panes && self.repo.reference().id != asked.id;
        let borrower = Core::cold(vec![Ok(Arc::new(copy))], query.clone());
        borrower.each_site(|site| {
            site.post_agents();
            if has_other_start {
                site.post(Task::Branches, Urgency::Now);
                site.post_part(&site.repo.opened, Part::Forge, Urgency::Now);
            }
        });
        let state = borrower.settle_here().repos.remove(0);
        let mut state = Arc::unwrap_or_clone(state);
        // There may be tens of thousands of old branches, which a command only counts.
        let checked_out =
            HashSet::<_>::from_iter(state.checkouts.iter().filter_map(|it| it.branch()));
        let abridged = |all: &Arc<Branches>| Arc::new(all.abridged(|it| checked_out.contains(it)));
        state.branches = state.branches.map(abridged);
        if state.is_read() {
            Ok(state)
        } else {
            Err(Refusal::NotRead)
        }
    }
}

/// Everything that was read, with the checks that the query asks for.
fn copy_to_judge(checkout: &CheckoutSlot, query: &Query) -> Result<Arc<CheckoutSlot>, Refusal> {
    let context = checkout.context().ok_or(Refusal::NotRead)?;
    let rules = context.as_ref().map(|it| it.rules.clone());
    let (rules, selection) = (&rules.unwrap_or_default(), &query.checks);
    let usual = Checklist::new(rules, &Selection::Usual);
    let was_judged = |id| usual.asks(id) && usual.ids().any(|known| known == id);
    if matches!(selection, Selection::Only(ids) if !ids.iter().all(was_judged)) {
        return Err(Refusal::NotRead);
    }

    let mut parts = CheckoutParts {
        crew: None,
        state: None,
        ..locked(&checkout.parts).clone()
    };
    let is_asked = |check: &CheckResult| Checklist::new(rules, selection).asks(&check.id);
    parts.keep_checks(is_asked);
    let copy = checkout.copy_with(parts);
    *locked(&copy.context) = Some(context);
    Ok(copy)
}

/// Its records, and whether it is dirty if that is shown.
fn copy_for_inbox(checkout: &CheckoutSlot, shows_dirt: bool) -> Arc<CheckoutSlot> {
    let parts = locked(&checkout.parts);
    let dirty = match parts.files.as_ref().map(|files| &files.dirty) {
        Some(Load::Ready(dirty)) if shows_dirt => Some(Ok(*dirty)),
        Some(Load::Failed(why)) if shows_dirt => Some(Err(why.clone())),
        _ => None,
    };
    checkout.copy_with(CheckoutParts {
        records: parts.records.clone(),
        dirty,
        ..CheckoutParts::default()
    })
}
