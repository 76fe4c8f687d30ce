//! The ways in which asking a forge fails, each with its cause and its way out.

use std::time::Duration;

use super::target::{Forge, Target};
use super::token::Access;
use crate::error::Error;
use crate::model::Time;
use crate::text;

/// Each completes a sentence that starts with the forge's host.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    #[error("cannot be reached: {0}")]
    Unreachable(String),
    #[error("timed out: no whole answer within {}s", .0.as_secs())]
    Silent(Duration),
    #[error("refused access ({0})")]
    Refused(String),
    #[error("answered 404 Not Found")]
    NotFound,
    #[error("has set a rate limit until {}", text::stamp(*.0))]
    RateLimited(Time),
    #[error("redirects to another origin, {0}, where nothing was sent")]
    Elsewhere(String),
    #[error("has a fault of its own ({0})")]
    Down(String),
    #[error("sent {0}")]
    Unexpected(String),
}

impl Failure {
    /// Why a request's checks could not be read, with the permission that may be missing.
    pub(super) fn for_checks(&self, target: &Target) -> String {
        let cause = format!("{} {self}", target.host());
        let permission = match target.forge {
            Forge::GitHub => {
                "read access to Checks, Commit statuses and Contents, or the repo scope"
            }
            Forge::GitLab => "the read_api scope",
            Forge::Gitea => "the read:repository scope",
        };
        match self {
            Self::Refused(_) => format!("{cause}; the token needs {permission}"),
            _ => cause,
        }
    }

    pub fn explain(&self, target: &Target, access: &Access) -> Error {
        let hint = match self {
            Self::Unreachable(cause) if cause.contains("certificate") => {
                "if the server has its own authority, add that to the system's certificates".into()
            }
            Self::Unreachable(_) | Self::Down(_) => {
                "check the network and the server, then try again".into()
            }
            Self::Silent(_) => {
                "try again; DONEDECK_FORGE_TIMEOUT sets the seconds that a request may take".into()
            }
            Self::Refused(_) | Self::NotFound => {
                format!(
                    "{} was asked for with {access}; a private repository needs a token that may read it",
                    target.repository
                )
            }
            Self::RateLimited(_) => {
                format!("nothing is sent until then; the limit is for requests with {access}")
            }
            Self::Elsewhere(_) => {
                "if the forge has moved there, change the remote's URL or donedeck.apiUrl".into()
            }
            Self::Unexpected(_) => {
                format!("if this is not {target}, set donedeck.forge or donedeck.apiUrl")
            }
        };
        Error::missing(format!("{} {self}", target.host())).hint(hint)
    }
}
