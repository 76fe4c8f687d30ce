//! Writing plain YAML: block style, one value a line, nothing folded.

use std::borrow::Cow;

/// Text in double quotes, with whatever YAML would fold, refuse or obey escaped.
pub fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            c if c.is_control()
                || matches!(
                    c,
                    '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
                ) =>
            {
                quoted.push_str(&format!("\\u{:04x}", u32::from(c)));
            }
            c => quoted.push(c),
        }
    }
    quoted + "\""
}

/// Text as it is if every YAML reader takes it for text, else quoted.
pub fn scalar(text: &str) -> Cow<'_, str> {
    const WORDS: [&str; 11] = [
        "null", "true", "false", "yes", "no", "on", "off", "y", "n", ".inf", ".nan",
    ];
    let is_plain = text
        .trim_start_matches('.')
        .starts_with(|c: char| c.is_alphabetic() || c == '/' || c == '_')
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || "/._-+@".contains(c))
        && !WORDS.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_plain {
        text.into()
    } else {
        quoted(text).into()
    }
}

/// A key with its list, without the last line ending.
pub fn list(key: &str, items: &[String]) -> String {
    if items.is_empty() {
        return format!("{key}: []");
    }
    items.iter().fold(format!("{key}:"), |lines, item| {
        lines + "\n  - " + &scalar(item)
    })
}

/// Puts `lines` in place of a top-level key and its value, or at the end. Every other byte stays.
pub fn set(document: &str, key: &str, lines: &str) -> String {
    let newline = if document.contains("\r\n") {
        "\r\n"
    } else {
        "\n"
    };
    let lines = lines.replace('\n', newline) + newline;
    let (mark, document) =
        document.split_at(document.len() - document.trim_start_matches('\u{feff}').len());
    let old: Vec<_> = document.split_inclusive('\n').collect();
    let opens = |line: &&str| {
        line.strip_prefix(key)
            .is_some_and(|rest| rest.trim_start().starts_with(':'))
    };
    let Some(first) = old.iter().position(opens) else {
        return [mark, document.trim_end(), newline, &lines].concat();
    };
    let is_aside = |line: &str| line.trim().is_empty() || line.trim_start().starts_with('#');
    let below = old
        .iter()
        .enumerate()
        .skip(first + 1)
        .filter(|(_, line)| !is_aside(line));
    let last = below
        .take_while(|(_, line)| line.starts_with([' ', '-', ']']))
        .last()
        .map_or(first, |(at, _)| at);
    [
        mark,
        &old[..first].concat(),
        &lines,
        &old[last + 1..].concat(),
    ]
    .concat()
}
