//! What a check found.

use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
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
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FileFinding {
    OpenQuestion {
        text: String,
    },
    MalformedEntry {
        reason: String,
    },
    OutOfScope,
    ChangedDuringRun,
    Uncommitted,
    Debt {
        entry: String,
    },
    /// A suppression, a skipped test or a stub, with its line of code.
    Marker {
        code: String,
    },
    RulesChanged,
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
            FileFinding::Debt { entry } => entry.replace(char::is_numeric, ""),
            _ => path.clone(),
        }
    }

    /// The file and the line to open for it.
    pub fn location(&self) -> Option<(&str, Option<usize>)> {
        match self {
            Self::File { path, line, .. } => Some((path, *line)),
            _ => None,
        }
    }
}

/// As the JSON lists it under `items`.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File { path, line, what } => match (what, line) {
                (FileFinding::OpenQuestion { text }, _) => f.write_str(text),
                (FileFinding::Debt { entry }, _) => f.write_str(entry),
                (FileFinding::MalformedEntry { reason }, Some(line)) => {
                    write!(f, "line {line}: {reason}")
                }
                (_, Some(line)) => write!(f, "{path}:{line}"),
                (_, None) => f.write_str(path),
            },
            Self::Branch(text) | Self::FailedCi(text) => f.write_str(text),
            Self::Worktree(path) => path.display().fmt(f),
            Self::Pull(number) => write!(f, "#{number}"),
        }
    }
}
