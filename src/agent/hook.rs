//! The stop hook: it sends an agent back to work when its turn ends while a done question fails.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::engine::Query;
use crate::error::{Doing, Error, Result};
use crate::judge::Selection;
use crate::model::{Author, CheckId, CheckResult, Finding, Questions, Status};
use crate::ops::{self, Checkout};
use crate::text::{count, harmless, size};

/// The input may hold a whole prompt and its reply.
const INPUT_LIMIT: u64 = 16 << 20;
/// How often one set of failing questions can block a task, however much their items change.
const MOST_BLOCKS: usize = 3;

#[derive(Deserialize)]
struct Input {
    cwd: Option<PathBuf>,
}

/// Codex rejects any other key.
#[derive(Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "decision", rename = "block")]
pub struct Block {
    pub reason: String,
}

/// Judges the checkout at the input's `cwd`, or else the one at `dir`. `None` lets the agent stop.
pub fn stop(input: impl Read, dir: &Path) -> Result<Option<Block>> {
    let Input { cwd } = parse(input)?;
    judge(&dir.join(cwd.unwrap_or_default()))
}

/// Judges the checkout that holds `dir`.
pub(super) fn judge(dir: &Path) -> Result<Option<Block>> {
    let checkout = Checkout::open(dir)?.with_author(Author::Agent);
    // Most turns end here, before git is asked anything.
    if checkout.store.task()?.active().is_none()
        || someone_must_answer(&checkout.store.questions()?)
    {
        return Ok(None);
    }
    let query = Query {
        checks: Selection::ThatCanFail,
        ..Query::default()
    };
    let state = &ops::look(&checkout, &query)?.opened;
    let Some(task) = state.task.as_ref().map_err(Clone::clone)?.active() else {
        return Ok(None);
    };
    let mut failing = state.checks.clone();
    failing.retain(is_failure);
    if failing.is_empty() {
        failing.extend(failing_old_tests(&checkout)?);
    }
    if failing.is_empty()
        || someone_must_answer(state.questions.as_ref().map_err(Clone::clone)?)
        || !is_news(&checkout, &task.id, &failing)?
    {
        return Ok(None);
    }
    let reason = reason(&task.id, &failing);
    Ok(Some(Block { reason }))
}

pub(super) fn parse<T: DeserializeOwned>(input: impl Read) -> Result<T> {
    let refuse = |why| {
        Error::usage(format!("the hook's input {why}"))
            .hint(r#"it reads {"cwd": "DIR"} from stdin"#)
    };
    let mut bytes = Vec::new();
    if input
        .take(INPUT_LIMIT + 1)
        .read_to_end(&mut bytes)
        .doing("read the hook's input")? as u64
        > INPUT_LIMIT
    {
        return Err(refuse(format!("is longer than {}", size(INPUT_LIMIT))));
    }
    serde_json::from_slice(&bytes)
        .map_err(|cause| refuse(format!("is not an agent's JSON: {cause}")))
}

/// `tested` waits for a person only if tests have failed behind an exit code of 0.
fn is_failure(check: &CheckResult) -> bool {
    check.status == Status::Fail || (check.id == CheckId::TESTED && check.awaits_person())
}

/// Only a checkout where the old tests have had to run pays for this reading.
fn failing_old_tests(checkout: &Checkout) -> Result<Option<CheckResult>> {
    if !checkout.store.has_failed_trial() {
        return Ok(None);
    }
    let query = Query {
        checks: Selection::Only(vec![CheckId::TESTS_KEPT]),
        ..Query::default()
    };
    let state = &ops::read(checkout, &query)?.opened;
    Ok(state
        .awaited()
        .find(|it| it.status == Status::Queued)
        .cloned())
}

fn someone_must_answer(questions: &Questions) -> bool {
    questions.open().next().is_some()
}

/// Counts a block, if one is due. Some agents have no limit of their own, so what cannot be counted
/// is an error.
fn is_news(checkout: &Checkout, task_id: &str, failing: &[CheckResult]) -> Result<bool> {
    let ids: Vec<_> = failing.iter().map(|check| check.id.as_str()).collect();
    let ids = ids.join(" ");
    let findings = failing.iter().flat_map(|check| &*check.findings);
    let subjects: BTreeSet<_> = findings.map(Finding::subject).collect();
    let mut hasher = DefaultHasher::new();
    subjects.hash(&mut hasher);

    let locked = checkout.store.lock()?;
    if locked.remember_block(task_id, &format!("{ids}: items {:016x}", hasher.finish()))? {
        for nth in 1..=MOST_BLOCKS {
            if locked.remember_block(task_id, &format!("{ids}: block {nth}"))? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn reason(task_id: &str, failing: &[CheckResult]) -> String {
    let line = |check: &CheckResult| {
        format!(
            "- {}: {}. Next: {}\n",
            check.id,
            harmless(&check.evidence),
            harmless(&check.remediation)
        )
    };
    format!(
        "donedeck: task {task_id} is still active, with {}.\n{}\
         Mend the code before you stop; do not weaken a test, a rule or the verify command. \
         If one of them has to change, or it takes a person's decision, explain and ask: donedeck question add \"…\". \
         If it cannot be mended, report that: donedeck finish --outcome partial",
        count(failing.len(), "failing question"),
        failing.iter().map(line).collect::<String>(),
    )
}
