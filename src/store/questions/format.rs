//! The lines of `open-questions.md`.

use std::borrow::Cow;
use std::ops::Range;

use chrono::NaiveDate;

use super::wording::{escape, unescape};
use crate::model::{Malformed, Question};

pub const PREAMBLE: &str = "\
# Open questions

What only a person can decide. An unresolved entry keeps a task from finishing as completed.

<!--
- [unresolved] <task id> — <question> (<YYYY-MM-DD>)
- [resolved <YYYY-MM-DD>] <task id> — <question> (<YYYY-MM-DD>) — <answer>
-->

";

/// The most entries, malformed ones included. A short one takes ten times its bytes in memory.
pub const ENTRY_LIMIT: usize = 200_000;
const SEPARATOR: &str = " — ";
const BOM: char = '\u{feff}';

/// One well-formed line.
#[derive(Debug)]
pub struct Entry<'a> {
    pub line: usize,
    /// Its bytes in the store, without the blanks and the line ending after it.
    pub span: Range<usize>,
    pub task: &'a str,
    pub body: Body<'a>,
    /// What follows the task id, as it is spelled.
    rest: &'a str,
}

#[derive(Debug)]
pub struct Body<'a> {
    pub text: Cow<'a, str>,
    pub asked_on: Option<NaiveDate>,
    pub answer: Option<(Cow<'a, str>, NaiveDate)>,
}

impl<'a> Entry<'a> {
    /// The other way to read a resolved line: the asking date was dropped, and what looks like it is part of the text.
    pub fn undated(&self) -> Option<Body<'a>> {
        let (_, on) = self.body.answer.as_ref()?;
        let (text, answer) = self.rest.split_once(SEPARATOR)?;
        Some(Body {
            text: unescape(text.trim()),
            asked_on: None,
            answer: Some((unescape(answer.trim()), *on)),
        })
    }
}

pub fn render(question: &Question) -> String {
    let asked_on = question
        .asked_on
        .map(|date| format!(" ({date})"))
        .unwrap_or_default();
    let asked = format!(
        "{}{SEPARATOR}{}{asked_on}",
        question.task,
        escape(&question.text)
    );
    match &question.answer {
        None => format!("- [unresolved] {asked}"),
        Some(answer) => format!(
            "- [resolved {}] {asked}{SEPARATOR}{}",
            answer.on,
            escape(&answer.text)
        ),
    }
}

pub fn parse(store: &str) -> Result<(Vec<Entry<'_>>, Vec<Malformed>), String> {
    let (mut entries, mut malformed) = (Vec::new(), Vec::new());
    let last_close = store.rfind("-->");
    let mut in_comment = false;
    for (index, (start, text)) in lines(store).enumerate() {
        let line = index + 1;
        let mut report = |reason: &str| {
            malformed.push(Malformed {
                line,
                text: text.into(),
                reason: reason.into(),
            })
        };
        if !in_comment && text.starts_with("<!--") {
            // What follows a comment that never closes is still read, so that no question hides in it.
            in_comment = last_close.is_some_and(|close| close > start);
            if !in_comment {
                report("a comment opens here and is never closed with '-->'");
            }
        } else if !in_comment && looks_like_entry(text) {
            match entry(text) {
                Ok((task, body, rest)) => entries.push(Entry {
                    line,
                    span: start..start + text.len(),
                    task,
                    body,
                    rest,
                }),
                Err(reason) => report(reason),
            }
        }
        if in_comment && let Some((_, after)) = text.split_once("-->") {
            in_comment = false;
            if has_status(after) {
                report("an entry needs a line of its own, after the comment");
            }
        }
        if entries.len() + malformed.len() > ENTRY_LIMIT {
            return Err(format!(
                "it has more entries than the limit of {ENTRY_LIMIT}"
            ));
        }
    }
    Ok((entries, malformed))
}

/// Each line with its offset, less byte-order marks and trailing blanks. A lone CR ends a line too.
fn lines(store: &str) -> impl Iterator<Item = (usize, &str)> {
    let pieces = store
        .split('\n')
        .flat_map(|line| line.trim_end().split('\r'));
    let lines = pieces.map(|line| line.trim_start_matches(BOM).trim_end());
    lines.map(|line| (line.as_ptr().addr() - store.as_ptr().addr(), line))
}

fn looks_like_entry(line: &str) -> bool {
    line.starts_with("- [") || has_status(line)
}

/// Whether `[unresolved` or `[resolved` comes first, after any indent or bullet.
fn has_status(line: &str) -> bool {
    let lead =
        |c: char| c.is_whitespace() || c.is_ascii_digit() || "-*+>#.)•–—\u{200b}".contains(c);
    let Some(status) = line
        .trim_start_matches(lead)
        .strip_prefix('[')
        .map(str::trim_start)
    else {
        return false;
    };
    let opens_with = |word: &str| {
        status
            .get(..word.len())
            .is_some_and(|head| head.eq_ignore_ascii_case(word))
    };
    opens_with("unresolved") || opens_with("resolved")
}

fn entry(line: &str) -> Result<(&str, Body<'_>, &str), &'static str> {
    let line = line
        .strip_prefix("- [")
        .ok_or("an entry starts with '- [', with no indent")?;
    let (status, rest) = line
        .split_once("] ")
        .ok_or("no '] ' and task id after the status")?;
    let resolved_on = match status.strip_prefix("resolved") {
        Some(on) => Some(
            on.strip_prefix(' ')
                .and_then(date)
                .ok_or("no valid date in '[resolved YYYY-MM-DD]'")?,
        ),
        None if status == "unresolved" => None,
        None => return Err("the status is neither '[unresolved]' nor '[resolved YYYY-MM-DD]'"),
    };
    let (task, rest) = rest
        .split_once(SEPARATOR)
        .ok_or("no ' — ' after the task id")?;
    let (asked, answer) = match resolved_on {
        Some(on) => split_answer(rest)
            .map(|(asked, answer)| (asked, Some((unescape(answer.trim()), on))))?,
        None => (rest, None),
    };
    let (text, asked_on) = match split_date(asked) {
        Some((text, on)) => (text, Some(on)),
        None if answer.is_some() => (asked.trim(), None),
        None => return Err("no valid '(YYYY-MM-DD)' at the end"),
    };
    match (task.trim(), text) {
        ("", _) => Err("no task id"),
        (_, "") => Err("no question"),
        (task, text) => Ok((
            task,
            Body {
                text: unescape(text),
                asked_on,
                answer,
            },
            rest,
        )),
    }
}

/// Splits after the asking date, as a question written by hand may hold the separator; else at the first separator.
fn split_answer(rest: &str) -> Result<(&str, &str), &'static str> {
    let mut splits = rest
        .match_indices(SEPARATOR)
        .map(|(at, _)| (&rest[..at], &rest[at + SEPARATOR.len()..]));
    let dated = splits.find(|(asked, _)| split_date(asked).is_some());
    dated
        .or_else(|| rest.split_once(SEPARATOR))
        .ok_or("no ' — ' and answer after the question")
}

fn split_date(asked: &str) -> Option<(&str, NaiveDate)> {
    let asked = asked.trim_end().strip_suffix(')')?;
    let (text, on) = asked.split_at_checked(asked.len().checked_sub("YYYY-MM-DD".len())?)?;
    Some((text.strip_suffix('(')?.trim(), date(on)?))
}

fn date(text: &str) -> Option<NaiveDate> {
    text.parse()
        .ok()
        .filter(|_| text.len() == "YYYY-MM-DD".len())
}
