//! What a person saw the last time that they reviewed a branch.

use serde::{Deserialize, Serialize};

use super::Time;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Look {
    pub at: Time,
    /// Every file that differed from the trunk then. A rename is a deletion and an addition.
    pub files: Vec<SeenFile>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeenFile {
    pub path: String,
    /// The mode and hash that the trunk had.
    pub base: Option<String>,
    /// The mode and hash that the person saw.
    pub seen: Option<String>,
}
