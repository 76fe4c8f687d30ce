//! The rules file.

use donedeck::error::Kind;
use donedeck::store::rules::parse;

const RULES: &str = r#"verify = "make test"
require = ["no-new-debt", "documented"]
skip = ["backlog-not-grown"]
baselines = ["phpstan-baseline.neon"]

[[check]]
id = "documented"
question = "Do the docs build?"
run = "make docs"
"#;

#[test]
fn rules_as_people_save_them_read_the_same() {
    let clean = parse(RULES.as_bytes()).unwrap();
    assert_eq!(
        (clean.verify.as_deref(), clean.checks[0].run.as_str()),
        (Some("make test"), "make docs")
    );
    for saved in [
        format!("\u{feff}{RULES}"),
        RULES.replace('\n', "\r\n"),
        RULES.replace('\n', " \t\n  "),
        RULES.trim_end().replace("\"phpstan", "\"./phpstan"),
    ] {
        assert_eq!(parse(saved.as_bytes()), Ok(clean.clone()));
    }
}

#[test]
fn a_mistake_names_its_line_and_cause() {
    let twice =
        "run = \"make docs\"\n[[check]]\nid = \"documented\"\nquestion = \"?\"\nrun = \"x\"";
    for (right, wrong, line, cause) in [
        ("verify", "Verify", 1, "unknown field `Verify`"),
        ("\"make test\"", "\" \"", 1, "blank"),
        ("\"make test\"", "make test", 1, ""),
        (
            "no-new-debt",
            "no-debt",
            2,
            "\"no-debt\" is the id of no question",
        ),
        ("backlog-not-grown", "tested", 3, "standing gate"),
        (
            "backlog-not-grown",
            "documented",
            3,
            "both required and skipped",
        ),
        ("phpstan-baseline", "[phpstan", 4, "glob"),
        ("phpstan-baseline", "../phpstan", 4, "leaves the checkout"),
        ("id = \"documented\"", "id = \"pushed\"", 7, "built-in"),
        ("id = \"documented\"", "id = \"a b\"", 7, "letters"),
        ("run =", "command =", 9, "unknown field `command`"),
        ("run = \"make docs\"", twice, 11, "earlier check"),
    ] {
        let error = parse(RULES.replacen(right, wrong, 1).as_bytes()).unwrap_err();
        let named =
            error.message.contains(&format!("line {line}:")) && error.message.contains(cause);
        assert!(
            named && error.kind == Kind::Usage && error.hint.is_some(),
            "{wrong}: {error:?}"
        );
    }
    assert!(
        parse(b"\ntrunk = \"d\xe9velop\"")
            .unwrap_err()
            .message
            .contains("line 2 is not UTF-8")
    );
}
