//! How large a change is.

use serde::{Deserialize, Serialize};

/// Against the trunk, uncommitted work included. `added` and `removed` count lines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChangeSize {
    pub commits: usize,
    pub files: usize,
    pub added: usize,
    pub removed: usize,
}
