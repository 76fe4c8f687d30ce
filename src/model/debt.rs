//! Recorded debt.

use std::collections::BTreeMap;

/// The text of each baseline file, by path, at the start commit and in the working tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Baselines {
    pub then: BTreeMap<String, String>,
    pub now: BTreeMap<String, String>,
}
