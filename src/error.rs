//! The error of every operation: a kind, a one-line cause and a way out.

use std::fmt::Display;

use serde::Serialize;

use crate::model::Unread;
use crate::text::size;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, as far as a caller can act on it. Each kind has its own exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Kind {
    /// Bad usage, bad input, a bad rules file, or no repository.
    Usage,
    /// Something needed is absent: a task, a match, the forge.
    Missing,
    /// An I/O or internal failure.
    Internal,
    /// The state of things forbids it: a task is active, a removal is unsafe.
    Conflict,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize)]
#[error("{message}")]
pub struct Error {
    pub kind: Kind,
    pub message: String,
    pub hint: Option<String>,
}

impl Error {
    fn new(kind: Kind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            hint: None,
        }
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(Kind::Usage, message)
    }

    pub fn missing(message: impl Into<String>) -> Self {
        Self::new(Kind::Missing, message)
    }

    pub fn internal(message: impl Into<String>) -> Self {
        Self::new(Kind::Internal, message)
    }

    pub fn conflict(message: impl Into<String>) -> Self {
        Self::new(Kind::Conflict, message)
    }

    /// Input past its limit. `what` names it, as in `"note"`.
    pub fn too_long(what: &str, limit: u64) -> Self {
        Self::usage(format!("the {what} is longer than {}", size(limit))).hint("shorten it")
    }

    #[must_use]
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self {
            hint: Some(hint.into()),
            ..self
        }
    }
}

impl From<Unread> for Error {
    fn from(unread: Unread) -> Self {
        Self::internal(unread.to_string())
            .hint("donedeck doctor checks each record and names the remedy")
    }
}

/// Turns a library's failure into an internal error that says what was being done.
pub trait Doing<T> {
    /// `action` completes "cannot …", as in `"write the ledger"`.
    fn doing(self, action: impl Display) -> Result<T>;
}

impl<T, E: Display> Doing<T> for Result<T, E> {
    fn doing(self, action: impl Display) -> Result<T> {
        self.map_err(|cause| Error::internal(format!("cannot {action}: {cause}")))
    }
}
