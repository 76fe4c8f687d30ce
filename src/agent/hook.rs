//! The stop hook: it sends an agent back to work when its turn ends while a done question fails.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Doing, Error, Result};
use crate::model::{Done, Questions, Reading, Status};
use crate::ops::{self, Checkout, Query};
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
    reason: String,
}

/// Judges the checkout at the input's `cwd`, or else the one at `dir`. `None` lets the agent stop.
pub fn stop(input: impl Read, dir: &Path) -> Result<Option<Block>> {
    let checkout = Checkout::open(&dir.join(parse(input)?.cwd.unwrap_or_default()))?;
    // Most turns end here, before git is asked anything.
    if checkout.store.task()?.active().is_none()
        || someone_must_answer(&checkout.store.questions())?
    {
        return Ok(None);
    }
    let snapshot = ops::snapshot(
        &checkout,
        &Query {
            failing: true,
            ..Query::default()
        },
    )?;
    let Some(task) = snapshot.here.task.as_ref().map_err(Clone::clone)?.active() else {
        return Ok(None);
    };
    let failing: Vec<_> = snapshot
        .done
        .iter()
        .filter(|done| done.status == Status::Fail)
        .collect();
    if failing.is_empty()
        || someone_must_answer(&snapshot.here.questions)?
        || !is_news(&checkout, &task.id, &failing)?
    {
        return Ok(None);
    }
    Ok(Some(Block {
        reason: reason(&task.id, &failing),
    }))
}

fn parse(input: impl Read) -> Result<Input> {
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

fn someone_must_answer(questions: &Reading<Questions>) -> Result<bool> {
    Ok(questions
        .as_ref()
        .map_err(Clone::clone)?
        .open()
        .next()
        .is_some())
}

/// Counts a block, if one is due. Some agents have no limit of their own, so what cannot be counted is an error.
fn is_news(checkout: &Checkout, task_id: &str, failing: &[&Done]) -> Result<bool> {
    let ids = failing
        .iter()
        .map(|done| done.id.as_str())
        .collect::<Vec<_>>()
        .join(" ");
    // Counts, line numbers and times move while a failure stays the same.
    let items = failing
        .iter()
        .flat_map(|done| &done.items)
        .map(|item| item.replace(char::is_numeric, ""));
    let mut hasher = DefaultHasher::new();
    items.collect::<BTreeSet<_>>().hash(&mut hasher);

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

fn reason(task_id: &str, failing: &[&Done]) -> String {
    let line = |done: &&Done| {
        format!(
            "- {}: {}. Next: {}\n",
            done.id,
            harmless(&done.evidence),
            harmless(&done.remediation)
        )
    };
    format!(
        "donedeck: task {task_id} is still active, with {}.\n{}\
         Mend this before you stop. If it takes a person's decision, ask: donedeck question add \"…\". \
         If it cannot be mended, report that: donedeck finish --outcome partial",
        count(failing.len(), "failing question"),
        failing.iter().map(line).collect::<String>(),
    )
}
