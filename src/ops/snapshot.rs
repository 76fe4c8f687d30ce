//! One reading of a checkout.

use std::sync::Arc;

use super::Checkout;
use super::read::TrunkRelations;
use super::read::{CheckContext, Parts};
use crate::error::Result;
use crate::model::Snapshot;

/// What to read. The default is this checkout's done questions and no more.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Query {
    /// Measure from this revision in place of the checkout's own start.
    pub since: Option<String>,
    /// Ask just these questions.
    pub only: Option<Vec<String>>,
    /// Leave out the questions that can be owed but never `fail`.
    pub failing: bool,
    /// Judge the other checkouts too.
    pub all: bool,
    /// List the branches, the worktrees, the backlog and the other checkouts.
    pub panes: bool,
    /// Read the other checkouts' questions, even without the panes.
    pub inbox: bool,
}

pub fn snapshot(checkout: &Checkout, query: &Query) -> Result<Snapshot> {
    Ok(take(
        &Arc::new(CheckContext::of(checkout, query).checked()?),
        &[],
    ))
}

pub(super) fn take(context: &Arc<CheckContext>, overlook: &[String]) -> Snapshot {
    Parts::take(context, &TrunkRelations::default(), overlook).snapshot()
}
