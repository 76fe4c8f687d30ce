//! What a person has accepted, and what waits for that.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{CheckId, Finding, Time};
use crate::text::digest;

/// Whether a person can accept what a check lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Acceptable {
    No,
    /// Only by naming the check, since what it lists is the agent's to mend.
    IfNamed,
    /// It waits for a person's decision.
    Awaited,
    /// All of it has been accepted.
    Accepted,
}

/// Stands for one finding of one check, in any checkout and on any commit.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FindingKey(String);

impl FindingKey {
    pub fn new(check: &CheckId, identity: &str) -> Self {
        Self(digest(format!("{check}\0{identity}")))
    }

    /// One for each finding. `occasion` stands in for what a finding does not say of itself.
    pub fn of_each(check: &CheckId, findings: &[Finding], occasion: &str) -> Vec<Self> {
        let mut times_seen = HashMap::<String, usize>::new();
        let mut keys = Vec::new();
        for finding in findings {
            let identity = finding.identity();
            let identity = identity.unwrap_or_else(|| format!("{finding}\0{occasion}"));
            // To accept a line is not to accept another like it.
            let nth = times_seen.entry(identity.clone()).or_default();
            keys.push(match *nth {
                0 => Self::new(check, &identity),
                _ => Self::new(check, &format!("{identity}\0{nth}")),
            });
            *nth += 1;
        }
        keys
    }
}

/// One decision about one check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Acceptance {
    pub check: String,
    pub keys: Vec<FindingKey>,
    pub by: String,
    pub at: Time,
}

/// All that were given in a repository.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Acceptances(HashMap<FindingKey, String>);

impl Acceptances {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn who_accepted(&self, key: &FindingKey) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    pub fn cover(&self, key: &FindingKey) -> bool {
        self.0.contains_key(key)
    }

    pub fn add(&mut self, Acceptance { keys, by, .. }: Acceptance) {
        self.0.extend(keys.into_iter().map(|key| (key, by.clone())));
    }
}

/// A finish that was refused only because a person has yet to accept something.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AwaitedFinish {
    pub task_id: String,
    pub at: Time,
    /// One line.
    pub evidence: String,
    pub keys: Vec<FindingKey>,
}
