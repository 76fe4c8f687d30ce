//! What the cockpit is doing with each repository's forge.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use crate::error::Error;
use crate::model::Time;

#[derive(Debug, Default)]
pub struct ForgeActivity {
    pub busy: bool,
    /// Such as `listing 100 of 280`.
    pub progress: Option<String>,
    /// Whether the person has asked for a fetch that has not ended yet.
    pub fetch_wanted: bool,
    pub ended_at: Option<Time>,
    pub failure: Option<Error>,
}

/// By the git folder of the repository.
#[derive(Debug, Default)]
pub struct Forges(HashMap<Arc<Path>, ForgeActivity>);

impl Forges {
    pub fn get(&self, repo: &Path) -> Option<&ForgeActivity> {
        self.0.get(repo)
    }

    pub fn of(&mut self, repo: &Arc<Path>) -> &mut ForgeActivity {
        self.0.entry(repo.clone()).or_default()
    }

    pub fn failure(&self, repo: &Path) -> Option<&Error> {
        self.get(repo)?.failure.as_ref()
    }
}
