//! Lends out the statuses that a live engine keeps current, which spares others a sweep.

use std::path::Path;
use std::sync::{Arc, Weak};

use super::core::Core;
use crate::repo::Status;
use crate::sync::locked;

/// The default belongs to no engine, and has none.
#[derive(Clone, Default)]
pub struct Statuses(Weak<Core>);

impl Statuses {
    pub(super) fn of(core: &Arc<Core>) -> Self {
        Self(Arc::downgrade(core))
    }

    /// A copy of a checkout's status, as new as the last event that was taken in. It waits for a
    /// reading that is under way.
    pub fn get(&self, root: &Path) -> Option<Status> {
        let mut slot = None;
        self.0
            .upgrade()?
            .each_site(|site| slot = slot.take().or(site.repo.checkout(root)));
        let slot = slot?;
        let reader = locked(&slot.file_reader);
        reader.as_ref()?.status().ok().cloned()
    }
}
