//! Puts what an agent asks for into words. A permission leaves out nothing that the tool is given.

use std::fmt::Write;

use serde_json::{Map, Value};

use crate::model::{NOTE_LIMIT, PromptKind, PromptQuestion, Request};

const CUT_SHORT: &str = "\n[cut short: the rest is in the agent's terminal]";

pub fn is_question(tool: &str) -> bool {
    matches!(tool, "AskUserQuestion" | "request_user_input" | "ask_user")
}

pub fn is_plan(tool: &str) -> bool {
    tool == "ExitPlanMode"
}

/// Whether the person is shown enough of it to answer from outside.
pub fn is_whole(request: &Request) -> bool {
    let lacks_questions = request.kind == PromptKind::Question && request.questions.is_empty();
    !lacks_questions && !request.text.ends_with(CUT_SHORT)
}

pub fn within_limit(text: &str) -> String {
    match text.floor_char_boundary(NOTE_LIMIT as usize) {
        end if end < text.len() => format!("{}{CUT_SHORT}", &text[..end]),
        _ => text.to_owned(),
    }
}

pub fn tool_call(tool: &str, input: &Value) -> Request {
    if is_question(tool) {
        return questions(tool, &input["questions"]);
    }
    if is_plan(tool) {
        let plan = input["plan"]
            .as_str()
            .unwrap_or("Leave plan mode, with no written plan.");
        return request(PromptKind::Plan, tool, plan);
    }
    let Some(mut fields) = input.as_object().cloned() else {
        return request(PromptKind::Permission, tool, &input.to_string());
    };
    let is_shell = tool == "Bash" || tool == "PowerShell";
    // For any other tool, a description is part of what it would write or send.
    let reason = is_shell
        .then(|| take_text(&mut fields, "description"))
        .flatten();
    let mut text = match tool {
        "Write" | "Edit" => change_to_file(&mut fields),
        _ if is_shell || tool == "apply_patch" => {
            take_text(&mut fields, "command").unwrap_or_default()
        }
        _ => String::new(),
    };
    if !text.is_empty() && !fields.is_empty() {
        text.push_str("\n\n");
    }
    text.push_str(&listed(&fields));
    Request {
        reason,
        ..request(PromptKind::Permission, tool, &text)
    }
}

/// The dialog that the details of Gemini's notification tell of.
pub fn gemini_dialog(details: &Value) -> Request {
    let mut fields = details.as_object().cloned().unwrap_or_default();
    let tool = take_text(&mut fields, "type").unwrap_or_default();
    let title = take_text(&mut fields, "title").unwrap_or_default();
    let (kind, text) = match tool.as_str() {
        "ask_user" => (PromptKind::Question, None),
        "exit_plan_mode" => (PromptKind::Plan, None),
        "exec" => (PromptKind::Permission, take_text(&mut fields, "command")),
        "edit" => (PromptKind::Permission, take_text(&mut fields, "fileDiff")),
        _ => (PromptKind::Permission, None),
    };
    request(
        kind,
        &tool,
        &text.unwrap_or_else(|| format!("{title}\n{}", listed(&fields))),
    )
}

/// A dialog of which only the agent's one-line notice is known.
pub fn unknown_dialog(notice: &str) -> Request {
    request(PromptKind::Permission, "", notice)
}

pub fn request(kind: PromptKind, tool: &str, text: &str) -> Request {
    Request {
        kind,
        tool: tool.to_owned(),
        text: within_limit(text.trim_end()),
        reason: None,
        questions: Vec::new(),
    }
}

pub fn questions(tool: &str, asked: &Value) -> Request {
    let text_of = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let mut questions = Vec::new();
    for question in asked.as_array().into_iter().flatten() {
        let options = question["options"]
            .as_array()
            .map_or(&[][..], Vec::as_slice);
        questions.push(PromptQuestion {
            text: text_of(&question["question"]),
            options: options.iter().map(|it| text_of(&it["label"])).collect(),
            descriptions: options
                .iter()
                .map(|it| text_of(&it["description"]))
                .collect(),
            multiple: question["multiSelect"] == true,
        });
    }
    let texts: Vec<_> = questions.iter().map(|it| it.text.as_str()).collect();
    let request = request(PromptKind::Question, tool, &texts.join("\n"));
    Request {
        questions,
        ..request
    }
}

/// The file's path, then the lines that go and those that come.
fn change_to_file(fields: &mut Map<String, Value>) -> String {
    let mut text = take_text(fields, "file_path").unwrap_or_default();
    for (key, mark) in [("old_string", '-'), ("new_string", '+'), ("content", '+')] {
        for line in take_text(fields, key).unwrap_or_default().lines() {
            write!(text, "\n{mark}{line}").ok();
        }
    }
    fields.retain(|key, value| key != "replace_all" || *value != false);
    text
}

/// `name: value`, one to a line.
pub fn listed(fields: &Map<String, Value>) -> String {
    let line = |(name, value): (&String, &Value)| match value {
        Value::String(text) => format!("{name}: {text}"),
        other => format!("{name}: {other}"),
    };
    fields.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// Takes a field out if it is text. Anything else stays, and is listed with the rest.
pub fn take_text(fields: &mut Map<String, Value>, key: &str) -> Option<String> {
    let text = fields.get(key)?.as_str()?.to_owned();
    fields.shift_remove(key);
    Some(text)
}
