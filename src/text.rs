//! Small pieces of wording that every layer shares.

use std::borrow::Cow;
use std::fmt::Display;

use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};
use sha2::{Digest, Sha256};

/// Whether a terminal would obey the character, or reorder a line for it.
pub fn is_obeyed(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Replaces whatever a terminal would obey with something it only shows.
pub fn harmless(text: &str) -> Cow<'_, str> {
    if !text.contains(is_obeyed) {
        return text.into();
    }
    let shown = |c| match c {
        '\t' | '\n' | '\r' => ' ',
        c if is_obeyed(c) => char::REPLACEMENT_CHARACTER,
        c => c,
    };
    text.chars().map(shown).collect()
}

/// A span in its largest whole unit: `42s`, `12m`, `3h`, `9d`.
pub fn span(delta: TimeDelta) -> String {
    match delta.num_seconds().max(0) {
        s @ 0..60 => format!("{s}s"),
        s @ 60..3_600 => format!("{}m", s / 60),
        s @ 3_600..86_400 => format!("{}h", s / 3_600),
        s => format!("{}d", s / 86_400),
    }
}

/// A time as the records hold it: `2027-01-02T09:18:00Z`.
pub fn stamp(time: DateTime<Utc>) -> String {
    time.to_rfc3339_opts(SecondsFormat::Secs, true)
}

/// `1 file`, `2 files`, `2 branches`, `2 entries`.
pub fn count(n: usize, noun: &str) -> String {
    match noun.strip_suffix('y') {
        _ if n == 1 => format!("1 {noun}"),
        Some(stem) => format!("{n} {stem}ies"),
        None if noun.ends_with("ch") => format!("{n} {noun}es"),
        None => format!("{n} {noun}s"),
    }
}

/// The first three items and how many more there are: `a, b, c and 4 more`.
pub fn first_few<T: Display>(items: &[T]) -> String {
    let (named, rest) = items.split_at(items.len().min(3));
    let named = named
        .iter()
        .map(T::to_string)
        .collect::<Vec<_>>()
        .join(", ");
    if rest.is_empty() {
        named
    } else {
        format!("{named} and {} more", rest.len())
    }
}

/// The first seven digits of a commit hash.
pub fn short(hash: &str) -> &str {
    hash.get(..7).unwrap_or(hash)
}

/// One word for a shell, so that a printed command can be pasted whatever a name holds.
pub fn shell_word(word: &str) -> Cow<'_, str> {
    shlex::Quoter::new()
        .allow_nul(true)
        .quote(word)
        .expect("only a NUL cannot be quoted, and it is allowed")
}

/// A name as the first operand of a printed command, so that it is not taken for an option.
pub fn operand(name: &str) -> String {
    let end_of_options = if name.starts_with('-') { "-- " } else { "" };
    format!("{end_of_options}{}", shell_word(name))
}

/// A limit in its unit: `16 KiB`, `64 MiB`.
pub fn size(bytes: u64) -> String {
    if bytes < 1 << 20 {
        format!("{} KiB", bytes >> 10)
    } else {
        format!("{} MiB", bytes >> 20)
    }
}

/// Why a file is not read.
pub fn too_large(limit: u64) -> String {
    format!("it is larger than the limit of {}", size(limit))
}

/// Typed text as one trimmed line, with a space for each line break.
pub fn one_line(typed: &str) -> String {
    lines(typed).replace('\n', " ")
}

/// Typed text, trimmed, with `\n` for each kind of line break.
pub fn lines(typed: &str) -> String {
    let breaks = ['\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];
    typed.trim().replace("\r\n", "\n").replace(breaks, "\n")
}

/// The line that stands for a text of several: the first that asks something, else the first.
pub fn headline(text: &str) -> &str {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let first = lines.clone().next().unwrap_or_default();
    let asking = lines.find(|line| line.ends_with(['?', '？']));
    asking.unwrap_or(first)
}

/// Twelve hex digits that stand for any bytes.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    let hash = Sha256::digest(bytes);
    hash[..6].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// At most 16 digits.
pub fn random_hex(digits: usize) -> String {
    let random = getrandom::u64().expect("the system has a source of randomness");
    format!("{random:016x}")[..digits].to_owned()
}
