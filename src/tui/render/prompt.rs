//! What an agent asks for at a prompt.

use donedeck_widgets::{Role, hang};

use super::renderer::{Renderer, Text, spaced};
use super::written::as_written;
use crate::model::{Prompt, PromptKind, PromptQuestion, Request};

/// All of it, though what would fall beyond `height` lines may be left out.
pub fn lines(r: &Renderer, prompt: &Prompt, width: usize, height: usize) -> Vec<Text> {
    let request = &prompt.request;
    let mut lines = Vec::new();
    if let Some(reason) = &request.reason {
        lines.extend(r.paragraph(Role::Muted, format!("It says: {reason}"), width));
        lines.push(Text::default());
    }
    if request.kind == PromptKind::Permission {
        lines.extend(verbatim(r, request, width, height));
    } else if request.questions.is_empty() {
        lines.extend(as_written(r, Role::Text, &request.text, width));
    }
    for question in &request.questions {
        lines.extend((!lines.is_empty()).then(Text::default));
        lines.extend(with_options(r, question, width));
    }
    lines
}

/// What the key for the agent's terminal does at this prompt, if anything.
pub fn terminal_hint(prompt: &Prompt) -> Option<&'static str> {
    match (prompt.hides_dialog, &prompt.pane) {
        (true, _) => Some("hand back"),
        (false, Some(_)) => Some("terminal"),
        (false, None) => None,
    }
}

/// Each line of a command or a change has a mark, and the rest of a wrapped one has none.
fn verbatim(r: &Renderer, request: &Request, width: usize, height: usize) -> Vec<Text> {
    let mut lines = Vec::new();
    for line in request.text.split('\n').take(height) {
        let role = match line.as_bytes().first() {
            Some(b'+') if request.is_edit() => Role::Good,
            Some(b'-') if request.is_edit() => Role::Bad,
            _ => Role::Strong,
        };
        lines.extend(hang(
            r.muted("│ "),
            r.styled(role, line.replace('\t', "    ")).into(),
            width,
        ));
    }
    lines
}

fn with_options(r: &Renderer, question: &PromptQuestion, width: usize) -> Vec<Text> {
    let mut lines = as_written(r, Role::Strong, &question.text, width);
    for (option, description) in question.options.iter().zip(&question.descriptions) {
        lines.extend(hang(
            r.muted("· "),
            spaced([r.plain(option), r.muted(description)]),
            width,
        ));
    }
    lines
}
