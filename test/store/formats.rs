//! The question store as people and other tools write it.

use super::{STORE, answer_to, ask, open_texts, resolve};
use crate::support::Repo;

const CLEAN: &str = "\
# Open questions

<!--
- [unresolved] <task id> — <question> (<YYYY-MM-DD>)
-->
- [resolved 2027-01-02] t-0 — Rename it? — no — not before 4.0
- [unresolved] t-1 — Keep the old URL? (2027-01-02)
";

#[test]
fn line_endings_marks_and_blanks_change_nothing() {
    let repo = Repo::new();
    let read = |content: &str| repo.write(STORE, content).store().questions().unwrap();
    let clean = read(CLEAN);
    assert_eq!((clean.entries.len(), clean.malformed.len()), (2, 0));
    assert_eq!(
        clean.entries[0].answer.as_ref().unwrap().text,
        "no — not before 4.0"
    );
    for ending in ["\r\n", "\r", " \t\n", "\u{a0}\r\n"] {
        let content = CLEAN.replace("\n\n", "\n.\n").replace('\n', ending);
        assert_eq!(read(&content), clean, "{ending:?}");
    }
    assert_eq!(read(&format!("\u{feff}{CLEAN}")), clean);
    assert_eq!(read(CLEAN.trim_end()), clean);
}

#[test]
fn a_mistyped_entry_is_named_with_its_cause() {
    let repo = Repo::new();
    for (line, cause) in [
        (
            "- [unresolved] a line with no separator",
            "no ' — ' after the task id",
        ),
        (
            "- [unresolved] t-1 - a hyphen (2027-01-02)",
            "no ' — ' after the task id",
        ),
        ("- [unresolved] t-1 — no date", "(YYYY-MM-DD)"),
        (
            "- [unresolved] t-1 — no such day (2027-02-30)",
            "(YYYY-MM-DD)",
        ),
        ("- [unresolved] t-1 — (2027-01-02)", "no question"),
        ("- [Unresolved] t-1 — a capital (2027-01-02)", "the status"),
        ("- [x] t-1 — ticked off (2027-01-02)", "the status"),
        ("  - [unresolved] t-1 — indented (2027-01-02)", "no indent"),
        (
            "1. [UNRESOLVED] t-1 — numbered (2027-01-02)",
            "starts with '- ['",
        ),
        (
            "- [resolved] t-1 — when? (2027-01-02) — now",
            "no valid date",
        ),
        (
            "- [resolved 2027-01-02] t-1 — no answer (2027-01-02) — ",
            "answer",
        ),
        ("<!-- never closed", "never closed"),
        (
            "<!-- closed --> - [unresolved] t-1 — glued on (2027-01-02)",
            "a line of its own",
        ),
    ] {
        let questions = repo
            .write(STORE, format!("{CLEAN}{line}\n"))
            .store()
            .questions()
            .unwrap();
        let [malformed] = &questions.malformed[..] else {
            panic!("{line}: {questions:?}")
        };
        assert!(
            malformed.line == 8 && malformed.reason.contains(cause),
            "{malformed:?}"
        );
    }
}

#[test]
fn a_comment_that_never_closes_hides_no_question() {
    let repo = Repo::new();
    repo.write(
        STORE,
        "<!-- a note\n- [unresolved] t-1 — Still here? (2027-01-02)\n",
    );
    assert_eq!(open_texts(&repo.store()), ["Still here?"]);
}

#[test]
fn comment_marks_are_disguised_in_the_file_and_plain_when_read() {
    let repo = Repo::new();
    let store = repo.store();
    let texts = [
        "is <!-- allowed?",
        "should a --> b?",
        "and &lt;!-- or <!-->?",
    ];
    for text in texts {
        ask(&store, text);
    }
    repo.append(STORE, "- [unresolved] t-2 — by hand: <!-- (2027-01-02)\n- [unresolved] t-2 — after it (2027-01-02)\n");
    assert_eq!(
        open_texts(&store),
        [&texts[..], &["by hand: <!--", "after it"]].concat()
    );
    assert!(
        repo.read(STORE).contains("is &lt;!-- allowed?")
            && repo.read(STORE).contains("should a --&gt; b?")
    );
}

#[test]
fn resolving_rewrites_one_line_and_no_other_byte() {
    let repo = Repo::new();
    let before = "\u{feff}prose \r\n- [unresolved] t-1 — One — or two? (2027-01-02) \t\r\n- [oops]\r\nthe end";
    let store = repo.write(STORE, before).store();
    let id = store.questions().unwrap().entries[0].id.clone();
    let on = resolve(&store, &id, "two — really").answer.unwrap().on;
    let after = before
        .replace("[unresolved]", &format!("[resolved {on}]"))
        .replace("02) \t", "02) — two — really \t");
    assert_eq!(repo.read(STORE), after);
    assert_eq!(answer_to(&store, &id).unwrap(), "two — really");
}

#[test]
fn a_new_entry_starts_its_own_line_in_the_style_of_the_file() {
    let repo = Repo::new();
    let store = repo.write(STORE, "# Mine\r\nno last newline").store();
    let on = ask(&store, "Two\r\nlines?\n").asked_on.unwrap();
    assert_eq!(
        repo.read(STORE),
        format!(
            "# Mine\r\nno last newline\r\n- [unresolved] t-1 — Two&line-break;lines? ({on})\r\n"
        )
    );
}

#[test]
fn a_store_that_is_not_utf8_text_is_unread() {
    let repo = Repo::new();
    let utf16: Vec<u8> = CLEAN.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (content, cause) in [
        (&b"fine\ncaf\xe9\n"[..], "line 2 is not UTF-8"),
        (&utf16, "not UTF-8"),
    ] {
        let unread = repo.write(STORE, content).store().questions().unwrap_err();
        assert!(unread.to_string().contains(cause), "{unread}");
    }
}
