//! One reading of a checkout that is open already.

use std::sync::Arc;

use super::Checkout;
use crate::engine::{self, CheckContext, Query};
use crate::error::Result;
use crate::model::{RepoState, RunOutput};

pub fn read(checkout: &Checkout, query: &Query) -> Result<Arc<RepoState>> {
    let context = CheckContext::of(&checkout.repo, query).checked()?;
    Ok(engine::read_from(&Arc::new(context)))
}

/// Like [`read`], but it asks a cockpit that is open first. It is for showing, never for acting.
pub fn look(checkout: &Checkout, query: &Query) -> Result<Arc<RepoState>> {
    engine::ask(&checkout.repo, query).map_or_else(|| read(checkout, query), Ok)
}

/// What the checkout's last verify or finish printed, whoever ran it.
pub fn last_output(checkout: &Checkout) -> Result<Option<RunOutput>> {
    Ok(checkout.store.last_output()?)
}
