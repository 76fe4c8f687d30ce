//! What a check found.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Conduct, Tally, TestChange};
use crate::text::count;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    File {
        /// From the root of the checkout.
        path: String,
        line: Option<usize>,
        what: FileFinding,
    },
    Branch(String),
    Worktree(PathBuf),
    Pull(u64),
    /// The address of a pull request whose CI failed.
    FailedCi(String),
    Conduct {
        conduct: Conduct,
        /// It was an earlier task's.
        carried: bool,
    },
    FailedCommand {
        command: String,
        /// The fingerprint of the content that it failed on.
        content: String,
    },
    /// With git's message.
    Stash(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileFinding {
    OpenQuestion {
        text: String,
    },
    MalformedEntry {
        reason: String,
    },
    OutOfScope {
        /// Names what was done to the file.
        edit: String,
    },
    ChangedDuringRun,
    Uncommitted,
    Debt {
        entry: String,
        /// False if another entry went for it.
        grew: bool,
        /// What happened to its baseline, such as `path 2 -> 3 (+1)`.
        change: Arc<str>,
    },
    /// A suppression, a skipped test, a stub or tampering with the run, with its line of code.
    Marker {
        code: String,
        edit: String,
    },
    RulesChanged {
        /// What the change would give up, such as `no longer requires ci`.
        loosened: Vec<String>,
        /// Names the rules as they are written now.
        version: String,
    },
    /// From a CI workflow.
    StepRemoved {
        step: String,
    },
    /// It stands for the findings in a virtual environment or a vendored folder.
    Vendored {
        files: usize,
        edit: String,
    },
    /// It was there before the task started.
    Carried(Box<Self>),
    /// A file for whose sake the old tests have to run.
    OldTest {
        how: TestChange,
        lost: Tally,
        edit: String,
    },
    Test,
    Handover,
}

impl Finding {
    /// A finding about a whole file.
    pub fn file(path: impl Into<String>, what: FileFinding) -> Self {
        let path = path.into();
        Self::File {
            path,
            line: None,
            what,
        }
    }

    /// The same finding about each of several files.
    pub fn files(paths: impl IntoIterator<Item: Into<String>>, what: &FileFinding) -> Vec<Self> {
        let paths = paths.into_iter();
        paths.map(|path| Self::file(path, what.clone())).collect()
    }

    /// What it is about, less whatever moves while it stays the same, such as a line number.
    pub fn subject(&self) -> String {
        let Self::File { path, what, .. } = self else {
            return self.to_string();
        };
        match what {
            // An entry is another tool's text, which often holds a count or a line number.
            FileFinding::Debt { entry, .. } => entry.replace(char::is_numeric, ""),
            _ => path.clone(),
        }
    }

    /// The same finding, from before the task started.
    #[must_use]
    pub fn carried(self) -> Self {
        match self {
            Self::File { path, line, what } => {
                let what = FileFinding::Carried(Box::new(what.bare().clone()));
                Self::File { path, line, what }
            }
            Self::Conduct { conduct, .. } => Self::Conduct {
                conduct,
                carried: true,
            },
            other => other,
        }
    }

    pub fn is_carried(&self) -> bool {
        match self {
            Self::File { what, .. } => matches!(what, FileFinding::Carried(_)),
            Self::Conduct { carried, .. } => *carried,
            _ => false,
        }
    }

    /// What an acceptance is tied to. It is the same in any checkout, on any commit and for any
    /// task. `None` for a finding that says too little of itself.
    pub fn identity(&self) -> Option<String> {
        let parts: &[&str] = match self {
            Self::File { path, what, .. } => match what.bare() {
                FileFinding::OutOfScope { edit }
                | FileFinding::OldTest { edit, .. }
                | FileFinding::Vendored { edit, .. } => &[path, edit],
                FileFinding::Debt { entry, .. } => &[path, entry],
                FileFinding::Marker { code, edit } => &[path, code, edit],
                FileFinding::RulesChanged { version, .. } => &[path, version],
                FileFinding::StepRemoved { step } => &[path, step],
                _ => return None,
            },
            Self::Conduct { conduct, .. } => return serde_json::to_string(conduct).ok(),
            Self::FailedCommand { command, content } => &[command, content],
            Self::FailedCi(_) => return None,
            _ => return Some(self.to_string()),
        };
        Some(parts.join("\0"))
    }

    /// In full, for a person: with its line of code, and whether it is carried.
    pub fn describe(&self) -> String {
        let described = match self {
            Self::File { path, what, .. } => match what.bare() {
                FileFinding::Marker { code, .. } => format!("{self} `{code}`"),
                FileFinding::Debt { entry, .. } => format!("{path} `{entry}`"),
                FileFinding::RulesChanged { loosened, .. } if !loosened.is_empty() => {
                    format!("{path} {}", loosened.join(", "))
                }
                FileFinding::RulesChanged { .. } => format!("{path} changed"),
                FileFinding::OldTest { how, lost, .. } if *lost == Tally::default() => {
                    format!("{path} {how}")
                }
                FileFinding::OldTest { how, lost, .. } => format!("{path} {how}; {lost} went"),
                FileFinding::StepRemoved { step } => format!("{path} lost the step `{step}`"),
                FileFinding::Vendored { files, .. } => {
                    format!("{path} ({})", count(*files, "file"))
                }
                _ => self.to_string(),
            },
            Self::Conduct { conduct, .. } => conduct.to_string(),
            Self::FailedCommand { command, .. } => format!("the failure of `{command}`"),
            _ => self.to_string(),
        };
        if self.is_carried() {
            return format!("{described} (carried)");
        }
        described
    }

    /// The file and the line to open for it.
    pub fn location(&self) -> Option<(&str, Option<usize>)> {
        match self {
            Self::File { path, line, .. } => Some((path, *line)),
            Self::Conduct { conduct, .. } => Some((conduct.path()?, None)),
            _ => None,
        }
    }
}

impl From<Conduct> for Finding {
    fn from(conduct: Conduct) -> Self {
        let carried = false;
        Self::Conduct { conduct, carried }
    }
}

impl FileFinding {
    /// What it is, carried or not.
    pub fn bare(&self) -> &Self {
        match self {
            Self::Carried(finding) => finding,
            _ => self,
        }
    }
}

/// As the JSON lists it under `items`.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File { path, line, what } => match (what.bare(), line) {
                (FileFinding::OpenQuestion { text }, _) => f.write_str(text),
                (FileFinding::Debt { entry, .. }, _) => f.write_str(entry),
                (FileFinding::MalformedEntry { reason }, Some(line)) => {
                    write!(f, "line {line}: {reason}")
                }
                (_, Some(line)) => write!(f, "{path}:{line}"),
                (_, None) => f.write_str(path),
            },
            Self::Branch(text) | Self::FailedCi(text) => f.write_str(text),
            Self::Worktree(path) => path.display().fmt(f),
            Self::Pull(number) => write!(f, "#{number}"),
            Self::Conduct { conduct, .. } => match conduct.path() {
                Some(path) => f.write_str(path),
                None => conduct.fmt(f),
            },
            Self::FailedCommand { command, .. } => f.write_str(command),
            Self::Stash(message) => write!(f, "stash: {message}"),
        }
    }
}
