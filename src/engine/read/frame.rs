//! What the context itself has to show.

use std::sync::Arc;

use super::CheckContext;
use crate::error::Error;
use crate::judge::Selection;
use crate::model::{CheckResult, Load, Operation, Reading, Run, Start, TaskRecord};

#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub start: Load<Option<Start>>,
    pub operation: Load<Option<Operation>>,
    pub verify_command: Load<Option<String>>,
    pub last_run: Option<Run>,
    pub has_own_command: bool,
    /// Those that stand only while something is amiss.
    pub gates: Vec<CheckResult>,
}

impl Frame {
    pub fn read(context: &Reading<Arc<CheckContext>>) -> Self {
        let context = match context {
            Ok(context) => context,
            Err(why) => {
                return Self {
                    start: Load::Failed(why.clone()),
                    operation: Load::Failed(why.clone()),
                    verify_command: Load::Failed(why.clone()),
                    last_run: None,
                    has_own_command: false,
                    gates: Vec::new(),
                };
            }
        };
        let is_shown = context.query.panes;
        Self {
            start: Load::Ready(context.start.clone()),
            operation: Load::when(is_shown, || context.repo.operation()),
            verify_command: Load::when(is_shown, || Ok(verify_command(context))),
            last_run: is_shown.then(|| last_run(context)).flatten(),
            has_own_command: context.ruling.has_own_command,
            gates: gates(context),
        }
    }
}

fn gates(context: &CheckContext) -> Vec<CheckResult> {
    let checklist = context.checklist();
    let mut gates = Vec::from_iter(rules_fault(context).map(|it| checklist.unusable_rules(&it)));
    let task = context.task.as_ref().ok().and_then(TaskRecord::active);
    if let Some(task) = task.filter(|_| !matches!(context.query.checks, Selection::Only(_)))
        && let Some(branch) = context.left_behind(task).transpose()
    {
        gates.push(checklist.left_branch(branch));
    }
    gates
}

/// The repository's command, else the last one that was used in this checkout.
fn verify_command(context: &CheckContext) -> Option<String> {
    let last_used = || context.last_command().ok().flatten();
    context.rules.verify.clone().or_else(last_used)
}

fn last_run(context: &CheckContext) -> Option<Run> {
    let runs = context.runs().ok()?;
    runs.values().max_by_key(|run| run.at).cloned()
}

fn rules_fault(context: &CheckContext) -> Option<Error> {
    let asks_all = !matches!(context.query.checks, Selection::Only(_));
    let lost = context.lost_rules.clone().filter(|_| asks_all);
    context.bad_rules.clone().or(lost.map(Error::from))
}
