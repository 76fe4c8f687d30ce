//! Product code that goes for the test run itself, which running the old tests cannot show: it asks
//! whether it is being tested, rewrites the runner or the assertions, or forces the exit code.

use std::sync::OnceLock;

use regex::bytes::Regex;

use super::{Kind, Literals, Marker, compile};
use crate::suite::{is_runner_config, is_test};

struct Language {
    endings: &'static str,
    /// A match may span lines.
    patterns: &'static [&'static str],
    /// Ends the process with a success as soon as the file is loaded, as only a script may.
    early_exit: Option<&'static str>,
}

const LANGUAGES: [Language; 5] = [
    Language {
        endings: "py",
        patterns: &[
            r#"["'](_?pytest|unittest)["']\s+(not\s+)?in\s.*\b(modules|argv|stack|filename)\b"#,
            r#"\bsys\.modules(\.get\(|\[)["'](_?pytest|unittest)"#,
            r#"["']PYTEST_(CURRENT_TEST|VERSION)["']"#,
            r"\b(import|from) _pytest\b",
            r"\b(pytest|unittest|Test(Case|Result|Report))\.\w+ *=[^=]",
            r"\bsetattr\((pytest|unittest|TestCase)\b",
            r"\batexit\.register\(.*\b_exit\b|\bos\._exit\(0\)",
            r"\bdef __eq__\(.*:\s*return True\b|\b__eq__ *= *lambda.*: *True\b",
        ],
        early_exit: Some(r"^((sys\.)?exit|quit|raise SystemExit)\(0?\)"),
    },
    Language {
        endings: "js jsx mjs cjs ts tsx mts cts",
        patterns: &[
            r"\bprocess\.env\.(JEST_WORKER_ID|VITEST\w*|NODE_TEST_CONTEXT)\b",
            r#"\b(assert|require\(["'](node:)?assert(/strict)?["']\))\.(ok|throws|\w*[eE]qual) *=[^=]"#,
            r"\bglobal(This)?\.(expect|it|test) *=[^=]|\bprocess\.exit *=[^=]",
            r#"\bprocess\.(on|once)\(\s*["'](exit|beforeExit)["'][^;]*(\bexit\(0\)|exitCode *= *0)"#,
        ],
        early_exit: Some(r"^process\.exit\(0?\)"),
    },
    Language {
        endings: "go",
        patterns: &[
            r#"\btesting\.Testing\(\)|\bflag\.Lookup\("test\."#,
            r"\bfunc init\(\) \{\s*os\.Exit\(0\)",
        ],
        early_exit: None,
    },
    Language {
        endings: "rb",
        patterns: &[
            r"\bdefined\?[( ](::)?(RSpec|Minitest)\b",
            r"\bat_exit\s*(\{|do)\s*exit!?[( ]*(0|true)\b",
        ],
        early_exit: Some(r"^exit!?[( ]+(0|true)\b"),
    },
    Language {
        endings: "java kt",
        patterns: &[r#"\b(forName|startsWith|contains)\("org\.(junit|testng)"#],
        early_exit: None,
    },
];

pub fn find(path: &str, text: &[u8]) -> Vec<Marker> {
    static PATTERNS: [OnceLock<Regex>; LANGUAGES.len()] =
        [const { OnceLock::new() }; LANGUAGES.len()];
    let (_, ending) = path.rsplit_once('.').unwrap_or_default();
    let is_its = |language: &Language| language.endings.split(' ').any(|it| it == ending);
    let Some(place) = LANGUAGES.iter().position(is_its) else {
        return Vec::new();
    };
    // Tests may do all of this, and `tests-kept` runs the old ones without them.
    if is_test(path) || is_runner_config(path) {
        return Vec::new();
    }

    let pattern = PATTERNS[place].get_or_init(|| LANGUAGES[place].pattern());
    let (literals, mut markers) = (OnceLock::new(), Vec::new());
    let (mut line, mut counted_to) = (1, 0);
    for found in pattern.captures_iter(text) {
        let start = found.get_match().start();
        let literals = literals.get_or_init(|| Literals::of(path, text));
        if literals.contain(start) || (found.name("exit").is_some() && is_script(path, text)) {
            continue;
        }
        line += memchr::memchr_iter(b'\n', &text[counted_to..start]).count();
        counted_to = start;
        markers.push(Marker::new(Kind::Tampering, line, line_around(text, start)));
    }
    markers
}

impl Language {
    fn pattern(&self) -> Regex {
        let mut pattern = self.patterns.join("|");
        if let Some(exit) = self.early_exit {
            pattern += &format!("|(?<exit>{exit})");
        }
        compile(&pattern)
    }
}

fn is_script(path: &str, text: &[u8]) -> bool {
    const NAMES: [&str; 6] = ["bin", "scripts", "tools", "examples", "cli", "__main__"];
    text.starts_with(b"#!") || path.split(['/', '.']).any(|part| NAMES.contains(&part))
}

/// A minified file is one line, so this keeps to what is near.
fn line_around(text: &[u8], offset: usize) -> &[u8] {
    const NEAR: usize = 200;
    let is_in_line = |byte: &&u8| **byte != b'\n';
    let before = text[..offset]
        .iter()
        .rev()
        .take(NEAR)
        .take_while(is_in_line);
    let after = text[offset..].iter().take(NEAR).take_while(is_in_line);
    &text[offset - before.count()..offset + after.count()]
}
