//! Where a source file has string literals. A marker inside one is only text about a marker.
//!
//! This is no parser. Whatever it is unsure of stays code, so that no marker is overlooked.

use std::ops::Range;

struct Syntax {
    endings: &'static str,
    /// Each with its opening and its end. They are looked for first.
    comments: &'static [(&'static str, &'static str)],
    /// The longer of two that begin alike comes first.
    quotes: &'static [Quote],
    /// What lets code into a string.
    interpolations: &'static [&'static str],
}

struct Quote {
    open: &'static str,
    close: &'static str,
    kind: QuoteKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum QuoteKind {
    OneLine,
    ManyLines,
    /// Many lines, and a backslash escapes nothing.
    Raw,
    /// Many lines, but only where a value begins: a regular expression may hold the character too.
    Template,
}

const fn quote(mark: &'static str, kind: QuoteKind) -> Quote {
    let (open, close) = (mark, mark);
    Quote { open, close, kind }
}

const fn raw(open: &'static str, close: &'static str) -> Quote {
    let kind = QuoteKind::Raw;
    Quote { open, close, kind }
}

const DOUBLE: Quote = quote("\"", QuoteKind::OneLine);
const SINGLE: Quote = quote("'", QuoteKind::OneLine);
const THREE_DOUBLE: Quote = quote("\"\"\"", QuoteKind::ManyLines);
const THREE_SINGLE: Quote = quote("'''", QuoteKind::ManyLines);
const C_COMMENTS: &[(&str, &str)] = &[("//", "\n"), ("/*", "*/")];

const SYNTAXES: [Syntax; 7] = [
    Syntax {
        endings: "rs",
        // The last two are characters, and like a comment they open no string.
        comments: &[("//", "\n"), ("/*", "*/"), ("'\"", "'"), ("'\\\"", "'")],
        quotes: &[
            raw("r###\"", "\"###"),
            raw("r##\"", "\"##"),
            raw("r#\"", "\"#"),
            raw("r\"", "\""),
            quote("\"", QuoteKind::ManyLines),
        ],
        interpolations: &[],
    },
    Syntax {
        endings: "py pyi pyx",
        comments: &[("#", "\n")],
        quotes: &[THREE_DOUBLE, THREE_SINGLE, DOUBLE, SINGLE],
        interpolations: &[],
    },
    Syntax {
        endings: "js jsx mjs cjs ts tsx mts cts vue svelte astro css scss",
        comments: C_COMMENTS,
        quotes: &[DOUBLE, SINGLE, quote("`", QuoteKind::Template)],
        interpolations: &["${"],
    },
    Syntax {
        endings: "go",
        comments: C_COMMENTS,
        quotes: &[DOUBLE, SINGLE, raw("`", "`")],
        interpolations: &[],
    },
    Syntax {
        endings: "java kt kts scala groovy cs fs swift dart c h cc cpp cxx hh hpp m mm",
        comments: C_COMMENTS,
        quotes: &[THREE_DOUBLE, DOUBLE, SINGLE],
        interpolations: &["${", "\\("],
    },
    Syntax {
        endings: "php",
        comments: &[("//", "\n"), ("/*", "*/"), ("#", "\n")],
        quotes: &[DOUBLE, SINGLE],
        interpolations: &["{$"],
    },
    Syntax {
        endings: "rb rake ex exs sh bash zsh bats",
        comments: &[("#", "\n")],
        quotes: &[DOUBLE, SINGLE],
        interpolations: &["#{", "$(", "`"],
    },
];

pub struct Literals(Vec<Range<usize>>);

impl Literals {
    pub fn of(path: &str, text: &[u8]) -> Self {
        let name = path.rsplit('/').next().unwrap_or(path);
        let ending = name.rsplit_once('.').map_or("sh", |(_, ending)| ending);
        let is_its = |known: &str| known.eq_ignore_ascii_case(ending);
        let syntax = SYNTAXES.iter().find(|it| it.endings.split(' ').any(is_its));
        Self(syntax.and_then(|it| it.literals(text)).unwrap_or_default())
    }

    pub fn contain(&self, offset: usize) -> bool {
        let next = self.0.partition_point(|literal| literal.end <= offset);
        self.0.get(next).is_some_and(|it| it.start <= offset)
    }
}

impl Syntax {
    /// `None` if a string of many lines never ends, which shows that the text was misread.
    fn literals(&self, text: &[u8]) -> Option<Vec<Range<usize>>> {
        let (mut literals, mut at) = (Vec::new(), 0);
        while at < text.len() {
            let rest = &text[at..];
            let opens = |mark: &str| rest.starts_with(mark.as_bytes());
            if let Some((open, close)) = self.comments.iter().find(|(open, _)| opens(open)) {
                let length = find(&rest[open.len()..], close).unwrap_or(rest.len());
                at += open.len() + length + close.len();
                continue;
            }
            let quote = self.quotes.iter().find(|quote| opens(quote.open));
            let Some(quote) = quote.filter(|quote| quote.may_follow(&text[..at])) else {
                at += 1;
                continue;
            };
            at += quote.open.len();
            match quote.length_inside(&text[at..]) {
                Some(length) => {
                    let holds = |mark: &&str| find(&text[at..at + length], mark).is_some();
                    if !self.interpolations.iter().any(holds) {
                        literals.push(at..at + length);
                    }
                    at += length + quote.close.len();
                }
                None if quote.kind == QuoteKind::OneLine => {}
                None => return None,
            }
        }
        Some(literals)
    }
}

impl Quote {
    fn may_follow(&self, before: &[u8]) -> bool {
        let before = before.trim_ascii_end();
        let begins_value = |mark: &&str| before.ends_with(mark.as_bytes());
        self.kind != QuoteKind::Template || ["=", "(", ",", ":", "return"].iter().any(begins_value)
    }

    /// How far it is to the closing quote, if there is one.
    fn length_inside(&self, text: &[u8]) -> Option<usize> {
        let mut at = 0;
        while !text.get(at..)?.starts_with(self.close.as_bytes()) {
            match text.get(at)? {
                b'\n' if self.kind == QuoteKind::OneLine => return None,
                b'\\' if self.kind != QuoteKind::Raw => at += 2,
                _ => at += 1,
            }
        }
        Some(at)
    }
}

fn find(text: &[u8], mark: &str) -> Option<usize> {
    let mut windows = text.windows(mark.len());
    windows.position(|window| window == mark.as_bytes())
}
