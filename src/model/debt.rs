//! Recorded debt.

use std::collections::BTreeMap;

/// The text of each baseline file, by path.
pub type Texts = BTreeMap<String, String>;

/// At the start commit, with what the trunk has brought since, and in the working tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Baselines {
    pub then: Texts,
    pub now: Texts,
}
