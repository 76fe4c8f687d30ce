//! The repository's rules.

use serde::{Deserialize, Serialize};

use super::CheckId;

/// Where the rules live, from the root.
pub const RULES_PATH: &str = ".ai/repo/donedeck.toml";

/// The default is what holds without a rules file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rules {
    pub verify: Option<String>,
    pub trunk: Option<String>,
    pub require: Vec<CheckId>,
    pub skip: Vec<CheckId>,
    /// Globs from the root, beside `.ai/repo/*-baseline.txt`.
    pub baselines: Vec<String>,
    /// Globs from the root, beside the files that are tests by their folder or name.
    pub tests: Vec<String>,
    pub checks: Vec<AddedCheck>,
}

/// A check that the rules add, answered like `tested`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AddedCheck {
    pub id: CheckId,
    pub question: String,
    pub run: String,
}
