//! Shows a text as it was written, with its lines, lists and code. No character is left out.

use donedeck_widgets::{Role, hang};

use super::renderer::{Renderer, Text};
use crate::text::headline;

const TAB: &str = "    ";

/// `role` is for its headline.
pub fn as_written(r: &Renderer, role: Role, text: &str, width: usize) -> Vec<Text> {
    let mut lines = Vec::new();
    let mut in_code = false;
    let headline = headline(text);
    for line in text.lines() {
        let role = if line.trim() == headline {
            role
        } else {
            Role::Text
        };
        let line = line.replace('\t', TAB);
        let content = line.trim_start_matches(' ');
        let is_fence = content.starts_with("```") || content.starts_with("~~~");
        in_code ^= is_fence;

        let mut indent = line.len() - content.len();
        if !in_code {
            indent += list_marker(content).len();
        }
        // The lead is ASCII, so any cut is at a character.
        let (lead, rest) = line.split_at(indent.min(width / 2));
        let body = if is_fence {
            r.muted(rest).into()
        } else if in_code {
            r.styled(Role::Accent, rest).into()
        } else {
            with_code_spans(r, role, rest)
        };
        lines.extend(hang(r.muted(lead), body, width));
    }
    lines
}

/// `- `, `* `, `> ` or `12. ` at the start of a line, else nothing.
fn list_marker(line: &str) -> &str {
    let Some((word, _)) = line.split_once(' ') else {
        return "";
    };
    let number = word.strip_suffix(['.', ')']);
    let is_numbered = number.is_some_and(|number| number.parse::<u16>().is_ok());
    if is_numbered || matches!(word, "-" | "*" | "+" | ">") {
        &line[..=word.len()]
    } else {
        ""
    }
}

fn with_code_spans(r: &Renderer, role: Role, mut rest: &str) -> Text {
    let mut line = Text::default();
    while let Some((before, after)) = rest.split_once('`')
        && let Some((code, after)) = after.split_once('`')
    {
        line.push_span(r.styled(role, before));
        line.push_span(r.styled(Role::Accent, format!("`{code}`")));
        rest = after;
    }
    line.push_span(r.styled(role, rest));
    line
}
