//! The usual ways to get a green run without doing the work, by language.

mod literals;
mod tampering;

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

use self::literals::Literals;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Silences a linter, a type checker or a coverage tool.
    Suppression,
    /// Skips a test, or focuses on one and so skips the rest.
    Skip,
    Stub,
    /// Product code that goes for the test run.
    Tampering,
}

struct Language {
    /// File name endings, without the dot.
    endings: &'static str,
    suppressions: &'static str,
    skips: &'static str,
    stubs: &'static str,
}

/// A file of none of these languages, and prose, has no markers. A script without an ending counts as shell or Python.
const LANGUAGES: [Language; 12] = [
    Language {
        endings: "rs",
        suppressions: r"#!?\[\s*(cfg_attr\(.*)?(allow|expect)\s*\(",
        skips: r"#\[\s*(cfg_attr\(.*,\s*)?ignore\b",
        stubs: r"\b(todo|unimplemented)!\s*[(\[{]",
    },
    Language {
        endings: "py pyi pyx ipynb",
        suppressions: r"#\s*((ruff|flake8):\s*)?(noqa|NOQA|nosec)\b|#\s*(type|pyright|ty|mypy):\s*ignore|pylint:\s*(disable|skip-file)|pragma:\s*no ?cover",
        skips: r"\bmark\.(skip|skipif|xfail)\b|\bpytest\.(skip|xfail|importorskip)\(|@(unittest\.)?(skip|skipIf|skipUnless|expectedFailure|xfail)\b|\.skipTest\(",
        stubs: r"\braise\s+NotImplementedError\b",
    },
    Language {
        endings: "js jsx mjs cjs ts tsx mts cts vue svelte astro css scss",
        suppressions: r"\b(eslint|oxlint|stylelint)-disable|@ts-(ignore|nocheck|expect-error)|\b(biome|deno-lint)-ignore|tslint:disable|\b(istanbul|c8|v8) ignore|\$FlowFixMe",
        skips: r"\b(it|test|describe|context|suite)(\.[a-z]+)?\.(skip|only|todo|fixme|skipIf|failing|fails|fail|expectFailure)\b|\b(it|test|describe|suite)\(.*\{\s*(skip|todo|only|expectFailure):\s*[^\sf]|\bt\.(skip|todo)\(|^\s*(xit|xtest|xdescribe|fit|fdescribe)\s*\(|\bthis\.skip\(",
        stubs: r#"\bthrow new Error\(.(?i:not (yet )?implemented|unimplemented|todo)"#,
    },
    Language {
        endings: "go",
        suppressions: r"//\s*nolint\b|//\s*lint:(file-)?ignore|#nosec\b",
        skips: r"\b[tb]\.Skip(f|Now)?\(",
        stubs: r#"\bpanic\("(?i:not (yet )?implemented|unimplemented|todo)"#,
    },
    Language {
        endings: "rb rake",
        suppressions: r"\b(rubocop|standard)\s*:\s*(disable|todo)|:nocov:",
        skips: r#"^\s*(xit|xspecify|xdescribe|xcontext|xscenario|fit|fdescribe|fcontext|skip|pending)(\s*$|\(|\s+(["':%{#A-Z]|(if|unless|do)\b))|\b(focus|skip):\s*true"#,
        stubs: r"\braise\s+NotImplementedError\b",
    },
    Language {
        endings: "java kt kts scala groovy",
        suppressions: r"@(file:)?Suppress(Warnings|Lint|FBWarnings)?\s*\(|@nowarn\b|\bNO(SONAR|PMD)\b|CHECKSTYLE:\s*OFF|ktlint-disable",
        skips: r"@(Disabled|Ignore)\b|@Test\s*\(.*enabled\s*=\s*false",
        stubs: r#"\bTODO\(("|\))|=\s*\?\?\?|UnsupportedOperationException\("(?i:not (yet )?implemented|unimplemented|todo)"#,
    },
    Language {
        endings: "cs fs",
        suppressions: r"#pragma\s+warning\s+disable|#nullable\s+disable|#nowarn\b|\bSuppressMessage\s*\(|ReSharper disable",
        skips: r"\[(Ignore|Explicit)\b|\(\s*Skip\s*=|\bAssert\.(Ignore|Inconclusive)\(",
        stubs: r"\bNotImplementedException\b",
    },
    Language {
        endings: "c h cc cpp cxx hh hpp m mm",
        suppressions: r"\bNOLINT|#\s*pragma\s+(GCC|clang)\s+diagnostic\s+ignored|#\s*pragma\s+warning\s*\(\s*disable|cppcheck-suppress",
        skips: r"\bGTEST_SKIP\b|\bTEST(_F|_P)?\s*\(.*\bDISABLED_",
        stubs: r#"\b(assert|logic_error|runtime_error)\(.*"(?i:not (yet )?implemented|unimplemented)"#,
    },
    Language {
        endings: "php",
        suppressions: r"@phpstan-ignore|@psalm-suppress|phpcs:(ignore|disable)|@codeCoverageIgnore",
        skips: r"\bmarkTest(Skipped|Incomplete)\(|\}\)->(skip|only|todo)\(",
        stubs: r#"Exception\(.(?i:not (yet )?implemented|unimplemented|todo)"#,
    },
    Language {
        endings: "swift dart",
        suppressions: r"swiftlint:disable|//\s*ignore(_for_file)?:",
        skips: r"\b(XCTSkip|XCTExpectFailure|withKnownIssue)|@(Test|Suite)\(.*\.disabled\(|@Skip\(|\bskip:\s*true",
        stubs: r#"\bfatalError\("(?i:not (yet )?implemented|unimplemented|todo)|\bUnimplementedError\("#,
    },
    Language {
        endings: "ex exs",
        suppressions: r"credo:disable|@dialyzer\b",
        skips: r"@(module|describe)?tag\s+(:skip\b|skip:)",
        stubs: r#"\braise\s+"(?i:not (yet )?implemented|unimplemented|todo)"#,
    },
    Language {
        endings: "sh bash zsh bats",
        suppressions: r"#\s*shellcheck\s+disable",
        skips: r"^\s*skip(\s*$|\s+[^=\s(])",
        stubs: r#"\becho\s+.(?i:not (yet )?implemented|unimplemented)"#,
    },
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Marker {
    pub kind: Kind,
    pub line: usize,
    /// The line, trimmed.
    pub text: String,
}

impl Marker {
    fn new(kind: Kind, line: usize, bytes: &[u8]) -> Self {
        let text = String::from_utf8_lossy(&bytes[..bytes.len().min(400)]);
        let text = text.trim().to_owned();
        Self { kind, line, text }
    }
}

/// The places in [`LANGUAGES`] of those that a file may be written in.
fn languages_of(path: &str) -> impl Iterator<Item = usize> {
    let name = path.rsplit('/').next().unwrap_or(path);
    let endings = match name.rsplit_once('.') {
        Some((_, ending)) => vec![ending.to_ascii_lowercase()],
        // README, NOTICE and their kin.
        None if !name.contains(char::is_lowercase) => Vec::new(),
        None => vec!["sh".to_owned(), "py".to_owned()],
    };
    (0..LANGUAGES.len()).filter(move |&place| {
        LANGUAGES[place]
            .endings
            .split(' ')
            .any(|known| endings.iter().any(|it| it == known))
    })
}

pub fn may_have_markers(path: &str) -> bool {
    languages_of(path).next().is_some()
}

pub fn find_markers(path: &str, text: &[u8]) -> Vec<Marker> {
    static PATTERNS: [OnceLock<Regex>; LANGUAGES.len()] =
        [const { OnceLock::new() }; LANGUAGES.len()];
    let mut markers = tampering::find(path, text);
    for place in languages_of(path) {
        let pattern = PATTERNS[place].get_or_init(|| LANGUAGES[place].pattern());
        if !pattern.is_match(text) {
            continue;
        }
        let (literals, mut next_line_start) = (Literals::of(path, text), 0);
        for (line, bytes) in (1..).zip(text.split(|&byte| byte == b'\n')) {
            let line_start = next_line_start;
            next_line_start += bytes.len() + 1;
            if !pattern.is_match(bytes) {
                continue;
            }
            for found in pattern.captures_iter(bytes) {
                if literals.contain(line_start + found.get_match().start()) {
                    continue;
                }
                let kinds = [
                    ("suppression", Kind::Suppression),
                    ("skip", Kind::Skip),
                    ("stub", Kind::Stub),
                ];
                let kinds = kinds
                    .into_iter()
                    .filter(|(group, _)| found.name(group).is_some());
                markers.extend(kinds.map(|(_, kind)| Marker::new(kind, line, bytes)));
            }
        }
    }
    markers.sort_by_key(|marker| marker.line);
    markers
}

impl Language {
    fn pattern(&self) -> Regex {
        let (suppressions, skips, stubs) = (self.suppressions, self.skips, self.stubs);
        compile(&format!(
            "(?<suppression>{suppressions})|(?<skip>{skips})|(?<stub>{stubs})"
        ))
    }
}

pub(super) fn compile(pattern: &str) -> Regex {
    RegexBuilder::new(pattern)
        .unicode(false)
        .multi_line(true)
        .build()
        .expect("the table holds valid patterns")
}
