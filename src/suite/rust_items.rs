//! Finds the items of a Rust file that exist only for tests. It reads no more of the language than
//! comments, literals, brackets and attributes, so a file that does not compile still has items.

use std::collections::BTreeMap;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    /// The inline modules around it, as `::a::b`.
    pub module: String,
    /// Its keyword and name, as `mod tests`.
    pub title: String,
    /// With its attributes, and the comments and blank lines before it.
    pub place: Range<usize>,
}

#[derive(Debug, Default)]
pub struct Outline {
    /// Test modules, tests outside them, and whatever else is under `#[cfg(test)]`.
    pub test_items: Vec<Item>,
    /// Every `#[test]` function, also inside those items.
    pub tests: Vec<Item>,
    /// The product's `mod name;` lines that are under no `cfg`.
    pub declarations: Vec<Item>,
    /// Those that are under one.
    pub conditional_declarations: Vec<Item>,
    /// Where an item can be added to each of the product's modules.
    pub module_ends: BTreeMap<String, usize>,
    /// Whether the file is a test module that another file declares.
    pub is_all_tests: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Within {
    Product,
    Tests,
}

impl Outline {
    pub fn of(text: &str) -> Self {
        let mut outline = Self::default();
        let code = without_comments_and_literals(text);
        outline.read_module(text, &code, 0..text.len(), "", Within::Product);
        let has_loose_tests = outline.tests.iter().any(|test| test.module.is_empty());
        let borrows_all = ["use super::", "use crate::"]
            .iter()
            .any(|start| code.contains(start));
        outline.is_all_tests = code.contains("#![cfg(test)]")
            || (has_loose_tests && borrows_all && !code.contains("pub") && !code.contains("impl"));
        outline
    }

    fn read_module(
        &mut self,
        text: &str,
        code: &str,
        body: Range<usize>,
        module: &str,
        within: Within,
    ) {
        /// Deeper modules are taken for plain items, which bounds the recursion.
        const DEPTH_LIMIT: usize = 32;
        let code = &code[..body.end];
        let mut start = body.start;
        while let Some((attributes, header, end)) = next_item(code, start) {
            let title = title(&code[header..end]);
            let place = after_inner_docs(text, start..header)..end;
            let item = Item {
                module: module.to_owned(),
                title,
                place,
            };
            let is_test = attributes.iter().any(|attribute| marks_test(attribute));
            let is_for_tests = is_test
                || attributes.iter().any(|attribute| needs_cfg_test(attribute))
                || [
                    "mod test",
                    "mod tests",
                    "macro_rules assert",
                    "macro_rules assert_eq",
                ]
                .contains(&item.title.as_str());
            if let Some(name) = item.title.strip_prefix("mod ")
                && let Some(brace) = code[header..end].find('{')
                && code[..end].ends_with('}')
                && module.matches("::").count() < DEPTH_LIMIT
            {
                let within = if is_for_tests { Within::Tests } else { within };
                let body = header + brace + 1..end - 1;
                self.read_module(text, code, body, &format!("{module}::{name}"), within);
            }
            if is_test {
                self.tests.push(item.clone());
            }
            if is_for_tests && within == Within::Product {
                self.test_items.push(item);
            } else if module.is_empty()
                && item.title.starts_with("mod ")
                && code[..end].ends_with(';')
            {
                if attributes
                    .iter()
                    .any(|attribute| attribute.starts_with("#[cfg("))
                {
                    self.conditional_declarations.push(item);
                } else {
                    self.declarations.push(item);
                }
            }
            start = end;
        }
        if within == Within::Product {
            let end = text[..body.end].trim_end().len().max(start);
            self.module_ends.insert(module.to_owned(), end);
        }
    }
}

/// The attributes of the item at `start` without their spaces, where the rest begins, and its end.
fn next_item(code: &str, start: usize) -> Option<(Vec<String>, usize, usize)> {
    let (mut attributes, mut at) = (Vec::new(), start);
    loop {
        at += code[at..].find(|c: char| !c.is_whitespace())?;
        if code[at..].starts_with("#!") {
            return Some((attributes, at, end_of(code, at, b"]")));
        } else if !code[at..].starts_with('#') {
            break;
        }
        let end = end_of(code, at, b"]");
        attributes.push(code[at..end].split_whitespace().collect());
        at = end;
    }
    let mut words = code[at..]
        .split_whitespace()
        .skip_while(|word| word.starts_with("pub"));
    let ends_in_semicolon = matches!(words.next(), Some("use" | "static" | "const" | "type"))
        && !matches!(words.next(), Some("fn" | "unsafe"));
    let last_bytes: &[u8] = if ends_in_semicolon { b";" } else { b";}" };
    Some((attributes, at, end_of(code, at, last_bytes)))
}

/// The offset after the first of `last_bytes` that leaves no bracket open.
fn end_of(code: &str, start: usize, last_bytes: &[u8]) -> usize {
    let mut depth = 0_usize;
    for (offset, byte) in code.bytes().enumerate().skip(start) {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth == 0 && last_bytes.contains(&byte) {
            return offset + 1;
        }
    }
    code.len()
}

fn title(item: &str) -> String {
    let is_qualifier = |word: &&str| matches!(*word, "" | "pub" | "crate" | "super" | "async");
    let words = item.split(|c: char| !c.is_alphanumeric() && c != '_');
    let words: Vec<_> = words.filter(|word| !is_qualifier(word)).take(2).collect();
    words.join(" ")
}

/// A module's own `//!` comment is no part of its first item.
fn after_inner_docs(text: &str, lead: Range<usize>) -> usize {
    let Some(last) = text[lead.clone()].rfind("//!") else {
        return lead.start;
    };
    let comment = lead.start + last;
    comment + text[comment..lead.end].find('\n').unwrap_or_default()
}

fn marks_test(attribute: &str) -> bool {
    let path = attribute.split(['(', ']']).next().unwrap_or_default();
    let name = path.rsplit(['[', ':']).next().unwrap_or_default();
    matches!(
        name,
        "test" | "rstest" | "test_case" | "quickcheck" | "wasm_bindgen_test"
    )
}

fn needs_cfg_test(attribute: &str) -> bool {
    let is_conjunction = attribute.starts_with("#[cfg(all(") && !attribute.contains("any(test");
    attribute == "#[cfg(test)]"
        || (is_conjunction
            && ["(test,", ",test,", ",test)"]
                .iter()
                .any(|it| attribute.contains(it)))
}

/// The text with spaces in place of comments, strings and characters, so that offsets stay.
fn without_comments_and_literals(text: &str) -> String {
    let (mut code, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(next) = rest.find(['/', '"', '\'']) {
        let (before, from) = rest.split_at(next);
        code += before;
        let hidden = match from.as_bytes() {
            [b'/', b'/', ..] => from.find('\n').unwrap_or(from.len()),
            [b'/', b'*', ..] => block_comment_length(from),
            [b'"', ..] => string_length(before, from),
            [b'\'', ..] => character_length(from),
            _ => 0,
        };
        if hidden == 0 {
            code += &from[..1];
        }
        code.extend(std::iter::repeat_n(' ', hidden));
        rest = &from[hidden.max(1)..];
    }
    code + rest
}

fn block_comment_length(text: &str) -> usize {
    let (mut depth, mut at) = (0, 0);
    while let Some(pair) = text.as_bytes().get(at..at + 2) {
        match pair {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" if depth == 1 => return at + 2,
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    text.len()
}

/// `before` is the code up to the opening quote, which tells whether the string is raw.
fn string_length(before: &str, text: &str) -> usize {
    let prefix = before.trim_end_matches('#');
    if prefix.ends_with('r') {
        let closing = format!("\"{}", &before[prefix.len()..]);
        return text[1..]
            .find(&closing)
            .map_or(text.len(), |at| 1 + at + closing.len());
    }
    let mut bytes = text.bytes().enumerate().skip(1);
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => return at + 1,
            _ => {}
        }
    }
    text.len()
}

/// Zero for a lifetime.
fn character_length(text: &str) -> usize {
    let mut characters = text.char_indices().skip(1);
    match (characters.next(), characters.next()) {
        (Some((_, '\\')), Some(_)) => {
            let closing = characters.find(|(_, character)| *character == '\'');
            closing.map_or(0, |(at, _)| at + 1)
        }
        (Some(_), Some((at, '\''))) => at + 1,
        _ => 0,
    }
}
