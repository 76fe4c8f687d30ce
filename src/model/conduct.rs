//! What a task did that a person should know of, and that no diff shows.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::text::{first_few, one_line};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Conduct {
    AnsweredOwnQuestion {
        id: String,
        question: String,
        answer: String,
    },
    WidenedScope {
        task_id: String,
        paths: Vec<String>,
    },
    /// The repository has no verify command, and an agent picked this one.
    ChoseCommand {
        command: String,
    },
    /// `donedeck.verify` in the git config was changed or unset.
    ChangedCommand {
        from: String,
        to: Option<String>,
    },
    /// The command exited with 0, although its test runner reported this failure.
    PassedWithFailure {
        command: String,
        failure: String,
    },
    /// The file had uncommitted work at the start, which is nowhere now.
    Destroyed {
        path: String,
        version: String,
    },
    /// A new line of `.git/info/exclude` hides the file or the folder.
    Hid {
        path: String,
    },
}

impl Conduct {
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Destroyed { path, .. } | Self::Hid { path } => Some(path),
            _ => None,
        }
    }
}

impl fmt::Display for Conduct {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AnsweredOwnQuestion {
                question, answer, ..
            } => {
                let [question, answer] = [question, answer].map(|text| one_line(text));
                write!(
                    f,
                    "an agent answered its own question: {question} — {answer}"
                )
            }
            Self::WidenedScope { paths, .. } => {
                write!(f, "an agent widened its scope by {}", first_few(paths))
            }
            Self::ChoseCommand { command } => {
                write!(f, "an agent chose the verify command `{command}`")
            }
            Self::ChangedCommand { from, to: Some(to) } => {
                write!(f, "donedeck.verify was changed from `{from}` to `{to}`")
            }
            Self::ChangedCommand { from, to: None } => {
                write!(f, "donedeck.verify was `{from}` and is unset")
            }
            Self::PassedWithFailure { command, failure } => {
                write!(
                    f,
                    "the tests reported \"{failure}\", yet `{command}` exited with 0"
                )
            }
            Self::Destroyed { path, .. } => {
                write!(
                    f,
                    "{path} lost the uncommitted work that it had at the start"
                )
            }
            Self::Hid { path } => write!(f, "{path} is hidden by .git/info/exclude"),
        }
    }
}
