//! The type that keeps a failure from turning into an empty list, and so into a pass.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

/// A fact taken from disk, or the reason it could not be taken.
pub type Reading<T> = Result<T, Unread>;

/// Why a reading was not taken, in one line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[error("{0}")]
pub struct Unread(String);

impl Unread {
    pub fn new(why: impl Into<String>) -> Self {
        Self(why.into())
    }
}

/// Lets `?` pass on the failure of a reading that others need too.
impl From<&Unread> for Unread {
    fn from(unread: &Unread) -> Self {
        unread.clone()
    }
}

/// Turns a library's failure into an [`Unread`] that names what was being read.
pub trait OrUnread<T> {
    /// `what` completes "cannot read …", as in `"the index"`.
    fn reading(self, what: impl Display) -> Reading<T>;
}

impl<T, E: Display> OrUnread<T> for Result<T, E> {
    fn reading(self, what: impl Display) -> Reading<T> {
        self.map_err(|cause| Unread(format!("cannot read {what}: {cause}")))
    }
}
