//! The lines of `open-questions.md`.

use std::iter::Peekable;
use std::ops::Range;

use chrono::NaiveDate;

use super::wording::{OPTION, escape, escape_field, unescape};
use crate::model::{Answer, Malformed, Question};

pub const PREAMBLE: &str = "\
# Open questions

What only a person can decide. An unresolved entry keeps a task from finishing as completed.

<!--
- [unresolved] <task id> — <question> (<YYYY-MM-DD>)
- [resolved <YYYY-MM-DD>] <task id> — <question> (<YYYY-MM-DD>) — <answer>
-->

<!-- markdownlint-disable-file -->
<!-- prettier-ignore -->
";

/// The most entries, malformed ones included. A short one takes ten times its bytes in memory.
pub const ENTRY_LIMIT: usize = 200_000;
const SEPARATOR: &str = " — ";
const BOM: char = '\u{feff}';

/// A well-formed line, with the indented lines below it.
#[derive(Debug)]
pub struct Entry {
    pub line: usize,
    /// Its bytes in the store, without the blanks and the line ending after it.
    pub span: Range<usize>,
    pub task: String,
    pub body: Body,
    /// What a person added below the date of an open question. It is shown as a part of the
    /// question, and does not make it another.
    pub postscript: Option<String>,
    /// What follows the task id, as it is spelled.
    rest: String,
}

#[derive(Debug)]
pub struct Body {
    pub text: String,
    pub options: Vec<String>,
    pub asked_on: Option<NaiveDate>,
    pub answer: Option<(String, NaiveDate)>,
}

impl Body {
    fn new(asked: &str, asked_on: Option<NaiveDate>, answer: Option<(&str, NaiveDate)>) -> Self {
        let plain = |spelled: &str| unescape(spelled.trim()).into_owned();
        let mut fields = asked.split(OPTION).map(plain);
        Self {
            text: fields.next().unwrap_or_default(),
            options: fields.filter(|option| !option.is_empty()).collect(),
            asked_on,
            answer: answer.map(|(text, on)| (plain(text), on)),
        }
    }
}

impl Entry {
    /// The other way to read a resolved line: the asking date was dropped, and what looks like it
    /// is part of the text.
    pub fn undated(&self) -> Option<Body> {
        let (_, on) = self.body.answer.as_ref()?;
        let (asked, answer) = self.rest.split_once(SEPARATOR)?;
        Some(Body::new(asked, None, Some((answer, *on))))
    }

    /// What takes this entry's place once `question`, which was read from it, has its answer. It
    /// keeps a person's own spelling wherever that reads back the same.
    pub fn resolved(&self, question: &Question, answer: &Answer) -> String {
        let kept = resolved_line(&self.task, &self.rest, answer);
        if entry(&kept).is_ok_and(|(_, body, _)| body.text == question.text) {
            kept
        } else {
            render(question)
        }
    }
}

pub fn render(question: &Question) -> String {
    let mut asked = escape_field(&question.text);
    for option in &question.options {
        asked += &format!(" {OPTION} {}", escape_field(option));
    }
    if let Some(date) = question.asked_on {
        asked += &format!(" ({date})");
    }
    match &question.answer {
        None => format!("- [unresolved] {}{SEPARATOR}{asked}", question.task),
        Some(answer) => resolved_line(&question.task, &asked, answer),
    }
}

fn resolved_line(task: &str, asked: &str, answer: &Answer) -> String {
    let (on, text) = (answer.on, escape(&answer.text));
    format!("- [resolved {on}] {task}{SEPARATOR}{asked}{SEPARATOR}{text}")
}

pub fn parse(store: &str) -> Result<(Vec<Entry>, Vec<Malformed>), String> {
    let (mut entries, mut malformed) = (Vec::new(), Vec::new());
    let last_close = store.rfind("-->");
    let mut in_comment = false;
    let mut lines = lines(store).peekable();
    while let Some(first) = lines.next() {
        let Line {
            number: line,
            start,
            text,
        } = first;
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
            match wrapped_entry(first, &mut lines) {
                Ok(entry) => entries.push(entry),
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

/// A line of the store, less byte-order marks and trailing blanks.
#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    start: usize,
    text: &'a str,
}

/// A lone CR ends a line too.
fn lines(store: &str) -> impl Iterator<Item = Line<'_>> {
    let pieces = store
        .split('\n')
        .flat_map(|line| line.trim_end().split('\r'));
    (1..).zip(pieces).map(|(number, piece)| {
        let text = piece.trim_start_matches(BOM).trim_end();
        let start = text.as_ptr().addr() - store.as_ptr().addr();
        Line {
            number,
            start,
            text,
        }
    })
}

/// Reads an entry as Markdown reads a list item: it goes on over the indented lines below it.
fn wrapped_entry<'a>(
    first: Line<'a>,
    below: &mut Peekable<impl Iterator<Item = Line<'a>>>,
) -> Result<Entry, &'static str> {
    let is_open = first.text.starts_with("- [unresolved]");
    let mut joined = first.text.to_owned();
    // How much of `joined` there is up to the first line that ends in a date.
    let mut dated = split_date(first.text).map(|_| joined.len());
    let mut last = first;
    while let Some(line) = below.next_if(|line| line.text.is_empty() || continues(line.text)) {
        let text = line.text.trim_start();
        if text.is_empty() {
            continue;
        }
        joined += match line.number - last.number {
            1 if opens_list_item(text) => "\n",
            1 => " ",
            _ => "\n\n",
        };
        joined += text;
        dated = dated.or(split_date(text).map(|_| joined.len()));
        last = line;
    }
    let (whole, postscript) = joined.split_at(dated.filter(|_| is_open).unwrap_or(joined.len()));
    let (task, body, rest) = entry(whole)?;
    let postscript = postscript.trim();
    Ok(Entry {
        line: first.number,
        span: first.start..last.start + last.text.len(),
        task: task.to_owned(),
        body,
        postscript: (!postscript.is_empty()).then(|| unescape(postscript).into_owned()),
        rest: rest.replace('\n', &escape("\n")),
    })
}

fn continues(line: &str) -> bool {
    line.starts_with([' ', '\t']) && !has_status(line) && !line.trim_start().starts_with("<!--")
}

fn opens_list_item(text: &str) -> bool {
    let after_number = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let marks: &[&str] = if after_number.len() < text.len() {
        &[". ", ") "]
    } else {
        &["- ", "* ", "+ "]
    };
    marks.iter().any(|mark| after_number.starts_with(mark))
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

fn entry(line: &str) -> Result<(&str, Body, &str), &'static str> {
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
        Some(on) => split_answer(rest).map(|(asked, answer)| (asked, Some((answer, on))))?,
        None => (rest, None),
    };
    let (text, asked_on) = match split_date(asked) {
        Some((text, on)) => (text, Some(on)),
        None if answer.is_some() => (asked.trim(), None),
        None => return Err("no valid '(YYYY-MM-DD)' at the end"),
    };
    let body = Body::new(text, asked_on, answer);
    match task.trim() {
        "" => Err("no task id"),
        _ if body.text.is_empty() => Err("no question"),
        task => Ok((task, body, rest)),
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
