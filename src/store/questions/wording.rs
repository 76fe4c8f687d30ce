//! The text of a question or an answer: what is accepted, and how it is spelled in the store.

use std::borrow::Cow;

use crate::error::{Error, Result};
use crate::model::TEXT_LIMIT;
use crate::text;

/// A question that fits on one line of the store.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QuestionText(pub(super) String);

/// An answer that fits on one line of the store.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AnswerText(pub(super) String);

impl QuestionText {
    pub fn new(typed: &str) -> Result<Self> {
        if typed.contains('—') {
            return Err(Error::usage(
                "a question cannot hold '—', which separates the fields of an entry",
            )
            .hint("write '-' or ':' in its place"));
        }
        accept(typed, "question").map(Self)
    }
}

impl AnswerText {
    pub fn new(typed: &str) -> Result<Self> {
        accept(typed, "answer").map(Self)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

fn accept(typed: &str, what: &str) -> Result<String> {
    let line = text::one_line(typed);
    let refuse = |why: &str, hint: &str| Err(Error::usage(format!("the {what} {why}")).hint(hint));
    if line.is_empty() {
        refuse("is blank", "write it out in a few words")
    } else if line.len() as u64 > TEXT_LIMIT {
        Err(Error::too_long(what, TEXT_LIMIT).hint("put the details in a file and name that"))
    } else if line.contains('\0') {
        refuse("holds a NUL byte", "give it as UTF-8 text")
    } else {
        Ok(line)
    }
}

/// Disguises the comment marks, which majordomus would obey anywhere in a line.
pub fn escape(plain: &str) -> String {
    let mut spelled = String::with_capacity(plain.len());
    for (at, c) in plain.char_indices() {
        let (before, rest) = plain.split_at(at);
        match c {
            '<' if rest.starts_with("<!--") => spelled.push_str("&lt;"),
            '>' if before.ends_with("--") => spelled.push_str("&gt;"),
            // Text that already looks disguised gets one more layer, so that it comes back as it was typed.
            '&' if is_disguise(before, rest) => spelled.push_str("&amp;"),
            c => spelled.push(c),
        }
    }
    spelled
}

pub fn unescape(spelled: &str) -> Cow<'_, str> {
    let mut plain = String::new();
    let mut done = 0;
    for (at, _) in spelled.match_indices('&') {
        let (before, rest) = spelled.split_at(at);
        let layers = [("&amp;", '&'), ("&lt;", '<'), ("&gt;", '>')];
        if is_disguise(before, rest)
            && let Some((entity, c)) = layers
                .into_iter()
                .find(|(entity, _)| rest.starts_with(entity))
        {
            plain.push_str(&before[done..]);
            plain.push(c);
            done = at + entity.len();
        }
    }
    if done == 0 {
        spelled.into()
    } else {
        (plain + &spelled[done..]).into()
    }
}

/// Whether the `&` that opens `rest` is part of a disguised comment mark.
fn is_disguise(before: &str, rest: &str) -> bool {
    let entity = rest[1..].trim_start_matches("amp;");
    entity.starts_with("lt;!--") || (before.ends_with("--") && entity.starts_with("gt;"))
}
