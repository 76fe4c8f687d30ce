//! Where a checkout stands, and where it keeps its records.

use serde::{Deserialize, Serialize};

/// The folder of a checkout's own records, from its root. Git never sees it.
pub const LOCAL_DIR: &str = ".ai/local";

/// Where a checkout stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Head {
    /// `None` when detached.
    pub branch: Option<String>,
    /// The full hash; `None` before the first commit.
    pub commit: Option<String>,
}
