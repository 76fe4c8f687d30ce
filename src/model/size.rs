//! How large a change is.

use serde::Serialize;

/// Against the trunk, uncommitted work included. `added` and `removed` count lines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct ChangeSize {
    pub commits: usize,
    pub files: usize,
    pub added: usize,
    pub removed: usize,
}
