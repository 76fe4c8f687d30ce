//! The text of a question or an answer: what is accepted, and how it is spelled in the store.

use std::borrow::Cow;

use crate::error::{Error, Result};
use crate::model::TEXT_LIMIT;
use crate::text;

/// Stands between a question and each of its options.
pub const OPTION: &str = "&option;";
// These are no entities of HTML, so that a text about `&mdash;` or `&#10;` needs no escaping, also
// where it is typed into the store by hand.
const LINE_BREAK: &str = "&line-break;";
const DASH: &str = "&em-dash;";

/// A question with its options, within the limits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QuestionText {
    pub(super) text: String,
    pub(super) options: Vec<String>,
}

/// An answer within the limits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AnswerText(pub(super) String);

impl QuestionText {
    pub fn new(typed: &str) -> Result<Self> {
        Ok(Self {
            text: accept(typed, "question")?,
            options: Vec::new(),
        })
    }

    /// An option that is given twice counts once.
    pub fn with_options(mut self, typed: &[String]) -> Result<Self> {
        if typed.iter().map(String::len).sum::<usize>() as u64 > TEXT_LIMIT {
            return Err(Error::too_long("list of options", TEXT_LIMIT));
        }
        for option in typed {
            let option = accept(option, "option")?;
            if !self.options.contains(&option) {
                self.options.push(option);
            }
        }
        Ok(self)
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
    let lines = text::lines(typed);
    let refuse = |why: &str, hint: &str| Err(Error::usage(format!("the {what} {why}")).hint(hint));
    if lines.is_empty() {
        refuse("is blank", "write it out in a few words")
    } else if lines.len() as u64 > TEXT_LIMIT {
        Err(Error::too_long(what, TEXT_LIMIT).hint("put the details in a file and name that"))
    } else if lines.contains('\0') {
        refuse("holds a NUL byte", "give it as UTF-8 text")
    } else {
        Ok(lines)
    }
}

/// As [`escape`], for a field that another follows, so that it holds no separator.
pub fn escape_field(plain: &str) -> String {
    escape(plain).replace('—', DASH)
}

/// Spells a text on one line, with no comment mark in it.
pub fn escape(plain: &str) -> String {
    let mut spelled = String::with_capacity(plain.len());
    for (at, c) in plain.char_indices() {
        let (before, rest) = plain.split_at(at);
        match c {
            '\n' => spelled.push_str(LINE_BREAK),
            '<' if rest.starts_with("<!--") => spelled.push_str("&lt;"),
            '>' if before.ends_with("--") => spelled.push_str("&gt;"),
            // Text that already looks escaped gets one more layer, so that it comes back as typed.
            '&' if is_escape(before, rest) => spelled.push_str("&amp;"),
            c => spelled.push(c),
        }
    }
    spelled
}

pub fn unescape(spelled: &str) -> Cow<'_, str> {
    const MEANINGS: [(&str, char); 5] = [
        ("&amp;", '&'),
        ("&lt;", '<'),
        ("&gt;", '>'),
        (LINE_BREAK, '\n'),
        (DASH, '—'),
    ];
    let mut plain = String::new();
    let mut done = 0;
    for (at, _) in spelled.match_indices('&') {
        let (before, rest) = spelled.split_at(at);
        if is_escape(before, rest)
            && let Some((escape, c)) = MEANINGS.iter().find(|(it, _)| rest.starts_with(it))
        {
            plain.push_str(&before[done..]);
            plain.push(*c);
            done = at + escape.len();
        }
    }
    if done == 0 {
        spelled.into()
    } else {
        (plain + &spelled[done..]).into()
    }
}

/// Whether the `&` that opens `rest` begins one of our escapes, under any number of layers.
fn is_escape(before: &str, rest: &str) -> bool {
    let name = rest[1..].trim_start_matches("amp;");
    let is_named = |escape: &str| name.starts_with(&escape[1..]);
    ["&lt;!--", LINE_BREAK, DASH, OPTION]
        .into_iter()
        .any(is_named)
        || (before.ends_with("--") && is_named("&gt;"))
}
