//! The exit codes.

use std::process::ExitCode;

use crate::error::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Success,
    /// A question fails, or a finish is refused.
    Failing,
    /// Nothing fails, but something is still owed or unknown.
    Pending,
    Error(Kind),
    /// Another program decided.
    Relayed(i32),
}

impl Exit {
    pub fn failing_if(fails: bool) -> Self {
        if fails { Self::Failing } else { Self::Success }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(match exit {
            Exit::Success => 0,
            Exit::Error(Kind::Usage) => 2,
            Exit::Failing => 10,
            Exit::Pending => 11,
            Exit::Error(Kind::Missing) => 12,
            Exit::Error(Kind::Internal) => 13,
            Exit::Error(Kind::Conflict) => 15,
            Exit::Relayed(code) => u8::try_from(code).unwrap_or(u8::MAX),
        })
    }
}
