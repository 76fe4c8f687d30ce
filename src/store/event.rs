//! What can happen, as it is recorded. To add an event, add a variant and its summary.
//!
//! Other tools write some of these too, so a field that a summary can do without has a default,
//! and one that no summary needs is not read.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::model::{AgentKind, Landed, Outcome, Run};
use crate::text::first_few;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "event")]
pub enum Event {
    #[serde(rename = "task.started")]
    TaskStarted {
        #[serde(skip_deserializing)]
        profile: String,
        #[serde(skip_deserializing)]
        owner: String,
        /// The paths, joined by spaces.
        #[serde(default)]
        scope: String,
    },
    #[serde(rename = "question.opened")]
    QuestionOpened {
        #[serde(default)]
        question: String,
    },
    #[serde(rename = "question.resolved")]
    QuestionResolved {
        #[serde(default)]
        question: String,
        #[serde(default)]
        answer: String,
    },
    #[serde(rename = "task.refused")]
    TaskRefused {
        #[serde(skip_deserializing)]
        outcome: String,
        #[serde(skip_deserializing)]
        unmet: usize,
        #[serde(default)]
        refused: Vec<String>,
        #[serde(skip_deserializing)]
        contract: Contract,
    },
    #[serde(rename = "task.finished")]
    TaskFinished {
        #[serde(default)]
        outcome: String,
        #[serde(skip_deserializing)]
        contract: Contract,
        verify: Option<RunSummary>,
        #[serde(skip_deserializing)]
        checkpoints: usize,
    },
    #[serde(rename = "task.handed_over")]
    TaskHandedOver {
        /// From the checkout's root.
        #[serde(default)]
        handover_path: String,
        #[serde(default)]
        closed: bool,
    },
    #[serde(rename = "verify.ran")]
    VerifyRan {
        id: String,
        passed: bool,
        verify: RunSummary,
    },
    #[serde(rename = "prompt.answered")]
    PromptAnswered {
        agent: AgentKind,
        question: String,
        answer: String,
    },
    /// A permission or a plan.
    #[serde(rename = "prompt.decided")]
    PromptDecided {
        agent: AgentKind,
        tool: String,
        allowed: bool,
    },
    #[serde(rename = "scope.widened")]
    ScopeWidened { paths: Vec<String> },
    #[serde(rename = "land.landed")]
    Landed(Landed),
    #[serde(rename = "command.adopted")]
    CommandAdopted { command: String },
    #[serde(rename = "findings.accepted")]
    Accepted {
        /// That of the check.
        id: String,
        items: Vec<String>,
        note: Option<String>,
    },
    #[serde(rename = "clean.removed")]
    Removed {
        removed_branch: Option<String>,
        worktree: Option<String>,
        tip: Option<String>,
        archive: String,
        /// A command.
        restore: Option<String>,
    },
}

/// How each check stood at a finish, by its id.
type Contract = BTreeMap<String, Mark>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    Pass,
    Fail,
    Skipped,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunSummary {
    command: String,
    exit: i32,
    #[serde(skip_deserializing)]
    seconds: u64,
}

impl From<&Run> for RunSummary {
    fn from(run: &Run) -> Self {
        Self {
            command: run.command_line(),
            exit: run.exit,
            seconds: run.seconds,
        }
    }
}

impl Event {
    pub fn task_refused(outcome: Outcome, refused: Vec<String>, contract: Contract) -> Self {
        Self::TaskRefused {
            outcome: outcome.to_string(),
            unmet: refused.len(),
            refused,
            contract,
        }
    }

    pub fn task_finished(outcome: Outcome, contract: Contract, verify: Option<&Run>) -> Self {
        Self::TaskFinished {
            outcome: outcome.to_string(),
            contract,
            verify: verify.map(RunSummary::from),
            checkpoints: 0,
        }
    }

    pub fn verify_ran(id: &str, run: &Run) -> Self {
        Self::VerifyRan {
            id: id.to_owned(),
            passed: run.passed(),
            verify: run.into(),
        }
    }

    /// What happened, in one sentence for a person.
    pub(super) fn summary(&self, task_id: Option<&str>) -> String {
        let task = task_id.unwrap_or("a task");
        match self {
            Self::TaskStarted { scope, .. } => format!("started {task}{}", clause(" in ", scope)),
            Self::QuestionOpened { question } => format!("asked: {question}"),
            Self::QuestionResolved { question, answer } => {
                format!("answered: {question} — {answer}")
            }
            Self::TaskRefused { refused, .. } => {
                let refused = clause(": ", &first_few(refused));
                format!("refused to finish {task}{refused}")
            }
            Self::TaskFinished {
                outcome, verify, ..
            } => {
                let command = verify.as_ref().map_or("", |run| &run.command);
                format!(
                    "finished {task} as {outcome}{}",
                    clause(", after ", command)
                )
            }
            Self::TaskHandedOver {
                handover_path,
                closed: true,
            } => {
                format!("handed {task} over: {handover_path}")
            }
            Self::TaskHandedOver { handover_path, .. } => {
                format!("left a handover: {handover_path}")
            }
            Self::VerifyRan { id, passed, verify } => {
                let result = match (passed, verify.exit) {
                    (true, _) => "passed".to_owned(),
                    (false, 0) => "was spoiled by a change".to_owned(),
                    (false, exit) => format!("failed with exit {exit}"),
                };
                format!("{id} {result}: {}", verify.command)
            }
            Self::PromptAnswered {
                agent,
                question,
                answer,
            } => {
                format!("answered {}: {question} — {answer}", agent.name())
            }
            Self::PromptDecided {
                agent,
                tool,
                allowed,
            } => {
                let decision = if *allowed { "allowed" } else { "denied" };
                format!("{decision} {tool} for {}", agent.name())
            }
            Self::ScopeWidened { paths } => format!("widened the scope by {}", first_few(paths)),
            Self::Landed(landed) => {
                let Landed {
                    name, trunk, by, ..
                } = landed;
                let owed = clause(", anyway; owed: ", &landed.owed.join("; "));
                let note = clause("; note: ", landed.note.as_deref().unwrap_or_default());
                format!(
                    "landed {name} on {trunk} by {by}{owed}{note}; to undo: {}",
                    landed.undo
                )
            }
            Self::CommandAdopted { command } => {
                format!("set the repository's verify command: {command}")
            }
            Self::Accepted { id, items, note } => {
                let note = clause(" — ", note.as_deref().unwrap_or_default());
                format!("accepted {id}: {}{note}", first_few(items))
            }
            Self::Removed {
                removed_branch,
                worktree,
                restore,
                ..
            } => {
                let names: Vec<_> = removed_branch.iter().chain(worktree).cloned().collect();
                let restore = clause("; to restore: ", restore.as_deref().unwrap_or_default());
                format!("removed {}{restore}", names.join(" and "))
            }
        }
    }
}

/// `lead` and `words`, or nothing if there are no words.
fn clause(lead: &str, words: &str) -> String {
    if words.is_empty() {
        String::new()
    } else {
        format!("{lead}{words}")
    }
}
