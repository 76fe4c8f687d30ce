//! Recording what happened: in the ledger where majordomus has a name for it, else in a file of our own.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use chrono::Utc;
use serde::Serialize;
use serde_json::{Value, json};

use super::task::{DETACHED, NO_COMMIT};
use super::{Locked, Store, json::SCHEMA};
use crate::error::Result;
use crate::model::{Author, Head, Outcome, Run};
use crate::text;

/// How one question stood in the contract of a finish.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    Pass,
    Fail,
    Skipped,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    TaskStarted {
        profile: String,
        owner: String,
        scope: Vec<String>,
    },
    QuestionOpened {
        question: String,
    },
    QuestionResolved {
        question: String,
        answer: String,
    },
    TaskRefused {
        outcome: Outcome,
        refused: Vec<String>,
        contract: BTreeMap<String, Mark>,
    },
    TaskFinished {
        outcome: Outcome,
        contract: BTreeMap<String, Mark>,
        verify: Option<Run>,
    },
    TaskHandedOver {
        path: PathBuf,
        closed: bool,
    },
    VerifyRan {
        id: String,
        run: Run,
    },
    ScopeWidened {
        paths: Vec<String>,
    },
    Removed {
        branch: Option<String>,
        worktree: Option<PathBuf>,
        tip: Option<String>,
        archive: PathBuf,
        restore: Option<String>,
    },
}

impl Event {
    /// majordomus rejects a ledger with any of these in it.
    fn is_ours(&self) -> bool {
        matches!(
            self,
            Self::VerifyRan { .. } | Self::ScopeWidened { .. } | Self::Removed { .. }
        )
    }

    fn name_and_fields(self, root: &Path) -> (&'static str, Value) {
        let ran = |run: Run| json!({"command": run.command_line(), "exit": run.exit, "seconds": run.seconds});
        match self {
            Self::TaskStarted {
                profile,
                owner,
                scope,
            } => (
                "task.started",
                json!({"profile": profile, "owner": owner, "scope": scope.join(" ")}),
            ),
            Self::QuestionOpened { question } => ("question.opened", json!({"question": question})),
            Self::QuestionResolved { question, answer } => (
                "question.resolved",
                json!({"question": question, "answer": answer}),
            ),
            Self::TaskRefused {
                outcome,
                refused,
                contract,
            } => (
                "task.refused",
                json!({"outcome": outcome.name(), "unmet": refused.len(), "refused": refused, "contract": contract}),
            ),
            Self::TaskFinished {
                outcome,
                contract,
                verify,
            } => (
                "task.finished",
                json!({"outcome": outcome.name(), "contract": contract, "verify": verify.map(ran), "checkpoints": 0}),
            ),
            Self::TaskHandedOver { path, closed } => {
                let path = path.strip_prefix(root).unwrap_or(&path).to_string_lossy();
                (
                    "task.handed_over",
                    json!({"handover_path": path, "closed": closed}),
                )
            }
            Self::VerifyRan { id, run } => (
                "verify.ran",
                json!({"id": id, "passed": run.passed(), "verify": ran(run)}),
            ),
            Self::ScopeWidened { paths } => ("scope.widened", json!({"paths": paths})),
            Self::Removed {
                branch,
                worktree,
                tip,
                archive,
                restore,
            } => (
                "clean.removed",
                json!({
                    "removed_branch": branch,
                    "worktree": worktree.as_deref().map(Path::to_string_lossy),
                    "tip": tip,
                    "archive": archive.to_string_lossy(),
                    "restore": restore,
                }),
            ),
        }
    }
}

#[derive(Serialize)]
struct Line<'a> {
    ts: String,
    event: &'static str,
    head: &'a str,
    branch: &'a str,
    by: &'static str,
    author: &'a Author,
    #[serde(skip_serializing_if = "Option::is_none")]
    task_id: Option<&'a str>,
    #[serde(flatten)]
    fields: Value,
}

impl Store {
    pub fn ledger_path(&self) -> PathBuf {
        self.state_dir().join("ledger.jsonl")
    }

    pub(super) fn own_events_path(&self) -> PathBuf {
        self.own_dir().join("events.jsonl")
    }
}

impl Locked<'_> {
    pub fn log(&self, head: &Head, task_id: Option<&str>, event: Event) -> Result<()> {
        let mut path = self.store.ledger_path();
        let is_ours = event.is_ours();
        let (event, mut fields) = event.name_and_fields(&self.store.root);
        if is_ours {
            fields["schema"] = SCHEMA.into();
            // Times have whole seconds, so this orders it among the ledger's events of the same second.
            fields["ledger_length"] = self.store.log_length(&path).into();
            path = self.store.own_events_path();
        }
        let line = Line {
            ts: text::stamp(Utc::now()),
            event,
            head: head.commit.as_deref().unwrap_or(NO_COMMIT),
            branch: head.branch.as_deref().unwrap_or(DETACHED),
            by: concat!("donedeck/", env!("CARGO_PKG_VERSION")),
            author: &self.store.author,
            task_id,
            fields,
        };
        self.append_json(&path, &line)
    }
}
