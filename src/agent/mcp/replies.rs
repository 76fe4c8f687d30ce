//! What each tool returns. Some clients show a model the text and others the structured content, so each says it all.

use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Value, json};

use super::transcript::Transcript;
use crate::error::{Doing, Error, Result};
use crate::model::{CheckId, CheckResult, Question};
use crate::ops::{Asked, Document, Finished, HandedOver, Started, answers};
use crate::store::majordomus;

pub fn asked(
    Asked {
        question,
        already_open,
        warnings,
    }: Asked,
) -> CallToolResult {
    plainly(
        &question.id,
        &warnings,
        json!({ "id": question.id, "already_open": already_open, "warnings": warnings }),
    )
}

pub fn awaited(question: &Question, warnings: &[String]) -> CallToolResult {
    let answer = question.answer.as_ref().map(|answer| answer.text.as_str());
    let status = if answer.is_some() {
        "answered"
    } else {
        "pending"
    };
    let whole = json!({ "id": question.id, "question": question.text, "status": status, "answer": answer, "warnings": warnings });
    plainly(answer.unwrap_or(status), warnings, whole)
}

pub fn document(document: &Document) -> Result<CallToolResult> {
    // A value sorts its keys, and the document's own order reads better.
    let text = serde_json::to_string(document).doing("write the JSON")?;
    Ok(plainly(&text, &[], json!(document)))
}

pub fn started(
    Started {
        task,
        open,
        handover,
        warnings,
    }: Started,
) -> CallToolResult {
    CallToolResult::structured(json!({
        "task": task.id,
        "title": task.title,
        "scope": task.scope,
        "open_questions": listed(&open),
        "latest_handover": handover.map(|path| path.display().to_string()),
        "warnings": warnings,
    }))
}

pub fn finished(finished: Finished, mut transcript: Transcript) -> CallToolResult {
    CallToolResult::structured(match finished {
        Finished::Accepted {
            task_id,
            outcome,
            owed,
            open,
            warnings,
        } => json!({
            "status": "finished",
            "task": task_id,
            "outcome": outcome.name(),
            "owed": answers(&owed),
            "open_questions": listed(&open),
            "runs": transcript.runs,
            "warnings": warnings,
        }),
        Finished::Refused { task_id, unmet } => {
            let next = if unmet.iter().any(|gate| gate.id == CheckId::BLOCKERS) {
                "Only the person resolves a question: call await_answer and then finish again, or finish as blocked."
            } else if unmet.iter().all(CheckResult::awaits_person) {
                "Undo what is listed and mend the code instead. If it has to stay, explain why with ask, and finish again once the person has accepted it. A new task does not clear it."
            } else {
                "Mend what is unmet and finish again, or finish with another outcome."
            };
            json!({ "status": "refused", "task": task_id, "unmet": answers(&unmet), "runs": transcript.runs, "next": next })
        }
        Finished::Delegated { exit } => json!({
            "status": if exit == 0 { "finished" } else { "refused" },
            "by": majordomus::NAME,
            "exit": exit,
            "output": transcript.take_tail(),
        }),
    })
}

pub fn handed_over(
    HandedOver {
        path,
        task_id,
        closed,
        warnings,
    }: HandedOver,
) -> CallToolResult {
    let path = path.to_string_lossy();
    CallToolResult::structured(
        json!({ "task": task_id, "path": path, "closed": closed, "warnings": warnings }),
    )
}

pub fn failed(Error { message, hint, .. }: Error) -> CallToolResult {
    let hint = hint
        .map(|hint| format!("\nhint: {hint}"))
        .unwrap_or_default();
    CallToolResult::error(vec![ContentBlock::text(format!("error: {message}{hint}"))])
}

/// The text stands alone in the first block, for a client to use as it is.
fn plainly(text: &str, warnings: &[String], whole: Value) -> CallToolResult {
    let warnings = warnings
        .iter()
        .map(|warning| ContentBlock::text(format!("warning: {warning}")));
    let mut result = CallToolResult::success(
        [ContentBlock::text(text)]
            .into_iter()
            .chain(warnings)
            .collect(),
    );
    result.structured_content = Some(whole);
    result
}

fn listed(questions: &[Question]) -> Vec<Value> {
    questions
        .iter()
        .map(|question| json!({ "id": question.id, "text": question.text }))
        .collect()
}
