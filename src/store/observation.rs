//! The recorded pull requests: ours for the whole repository, and another tool's for one checkout.

use std::borrow::Borrow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chrono::{TimeDelta, Utc};

use super::{json, majordomus, shared_dir};
use crate::error::Result;
use crate::model::{Observation, Reading, Unread};
use crate::text;

/// How far ahead the clock of a container or a virtual machine may be.
const CLOCK_SLACK: TimeDelta = TimeDelta::seconds(5);

pub fn read(common: &Path, root: &Path) -> Reading<Option<Arc<Observation>>> {
    newest(read_file(common)?.map(Arc::new), root)
}

/// The newer of ours and the checkout's own. If either cannot be read, neither can be shown to be
/// the newer.
pub fn newest(ours: Option<Arc<Observation>>, root: &Path) -> Reading<Option<Arc<Observation>>> {
    let both = [majordomus::read_observation(root)?.map(Arc::new), ours];
    let dated = both.into_iter().flatten().map(refuse_future);
    // Of two from one moment this takes the last, which is ours and has the checks.
    dated
        .max_by_key(|found| found.as_ref().ok().map(|it| it.observed_at))
        .transpose()
}

pub fn read_ours(common: &Path) -> Reading<Option<Observation>> {
    read_file(common)?.map(refuse_future).transpose()
}

/// Ours, whatever its date.
pub fn read_file(common: &Path) -> Reading<Option<Observation>> {
    json::read(&path(common))
}

pub fn write(common: &Path, observation: &Observation) -> Result<()> {
    json::write(&path(common), observation)
}

/// Where ours is.
pub fn path(common: &Path) -> PathBuf {
    shared_dir(common).join("observation.json")
}

/// A date in the future comes from a clock that was wrong, so the observation may be of any age.
pub fn refuse_future<T: Borrow<Observation>>(observation: T) -> Reading<T> {
    let observed_at = observation.borrow().observed_at;
    if observed_at <= Utc::now() + CLOCK_SLACK {
        return Ok(observation);
    }
    Err(Unread::new(format!(
        "the observation of the forge is dated {}, in the future; donedeck prs refresh takes a new one",
        text::stamp(observed_at)
    )))
}
