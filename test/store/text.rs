//! Questions and answers as they were written: lines, dashes, options, and who wrote them.

use serde_json::{Value, json};

use super::{STORE, answer_to, ask, open_texts, resolve};
use crate::support::{Ran, Repo};

fn listed(repo: &Repo) -> Value {
    repo.run(["question", "list", "--all", "--json"]).json()["questions"].clone()
}

#[test]
fn lines_dashes_and_options_come_back_as_written_from_one_line_of_the_store() {
    let repo = Repo::new();
    let question = "Which store — if any?\n\n- it must be fast\n- [unresolved] is no entry here";
    let options = ["SQLite — embedded", "-none-\nat all"];
    let add = [
        "question", "add", question, "--option", options[0], "--option", options[1],
    ];
    let id = repo.run(add).succeeds().stdout.trim().to_owned();
    let store = repo.read(STORE);
    assert_eq!(store.lines().last().unwrap().matches('—').count(), 1);
    repo.run(["question", "list"])
        .says("Which store — if any?\n")
        .says("  - SQLite — embedded\n");

    let answer = "SQLite — but:\n\n\tmake test\nfirst";
    repo.run(["question", "resolve", "fast - [unres", "--answer", answer])
        .succeeds();
    assert_eq!(repo.read(STORE).lines().count(), store.lines().count());
    assert_eq!(
        repo.run(["question", "wait", &id]).stdout,
        format!("{answer}\n")
    );

    repo.sh("rm -r .git/donedeck");
    let only = &listed(&repo)[0];
    assert_eq!(
        (&only["text"], &only["options"], &only["answer"]),
        (&json!(question), &json!(options), &json!(answer))
    );
}

#[test]
fn other_options_make_another_question_and_a_blank_one_is_refused() {
    let repo = Repo::new();
    let id = |options: &str| repo.sh(&format!("donedeck question add Which? {options}"));
    let first = id("--option a --option b --option a");
    assert_eq!([id("--option a --option b"), id("")], [first.as_str(); 2]);
    assert_ne!(id("--option c"), first);
    repo.run(["question", "add", "Why?", "--option", " "])
        .refuses(2, "the option is blank");
}

#[test]
fn what_looks_like_an_escape_elsewhere_is_plain_text() {
    let repo = Repo::new();
    let text = r"Use \n, &#10;, &NewLine;, <br>, &mdash;, &#8212; or &amp;?";
    repo.write(STORE, format!("- [unresolved] t-1 — {text} (2027-01-02)\n"));
    assert_eq!(open_texts(&repo.store()), [text]);
}

#[test]
fn an_entry_that_is_wrapped_onto_indented_lines_is_read_whole() {
    let repo = Repo::new();
    let store = repo.write(
        STORE,
        "- [resolved 2027-01-03] t-1 — Keep it? (2027-01-02) — Yes, but\n  only until 4.0:\n\
         \t- warn first\n\n  Then drop it.\nProse.\n\n\
         - [unresolved] t-1 — Does a long\n    question wrap?\n  (2027-01-02)\n  <!-- a comment -->\n",
    ).store();
    let questions = store.questions().unwrap();
    assert_eq!(
        questions.entries[0].answer.as_ref().unwrap().text,
        "Yes, but only until 4.0:\n- warn first\n\nThen drop it."
    );
    assert_eq!(open_texts(&store), ["Does a long question wrap?"]);
    assert_eq!(questions.malformed, []);

    let id = &questions.entries[1].id;
    resolve(&store, id, "yes");
    assert_eq!(answer_to(&store, id).unwrap(), "yes");
    assert!(repo.read(STORE).ends_with("— yes\n  <!-- a comment -->\n"));
}

#[test]
fn lines_added_below_a_question_join_it_and_keep_its_id() {
    let repo = Repo::new();
    let store = repo.store();
    let id = ask(&store, "Keep it?").id;
    repo.append(STORE, "  I mean the old URL.\n");
    store.protect().unwrap();
    let whole = "Keep it?\nI mean the old URL.";
    assert_eq!(open_texts(&store), [whole]);

    assert_eq!(resolve(&store, &id, "yes").text, whole);
    assert_eq!(store.questions().unwrap().entries.len(), 1);
    assert_eq!(answer_to(&store, &id).unwrap(), "yes");
}

#[test]
fn a_wait_for_a_text_prefers_an_open_question_to_an_exact_old_one() {
    let repo = Repo::new();
    repo.sh("donedeck question add Deploy?; donedeck question resolve 1 --answer yes");
    let open = repo.sh("donedeck question add 'Deploy? To production'");
    repo.run(["question", "wait", "Deploy?", "--timeout", "0"])
        .exits(11)
        .says(&open);
    repo.sh("donedeck question resolve 1 --answer no");
    assert_eq!(repo.sh("donedeck question wait Deploy?"), "no");
}

#[test]
fn each_record_says_who_made_it_also_where_the_git_directory_cannot_be_written() {
    for sandboxed in [false, true] {
        let repo = Repo::new();
        if sandboxed {
            repo.write(".git/donedeck", "in the way");
        }
        repo.sh("export DONEDECK_PERSON=Bo; donedeck start t --scope lib; donedeck question add One?
                 export CLAUDECODE=1; donedeck scope add docs; donedeck question resolve 1 --answer yes
                 unset CLAUDECODE DONEDECK_PERSON; donedeck question add Two?");
        let person = json!({"kind": "person", "name": "Bo"});
        let (agent, script) = (json!({"kind": "agent"}), json!({"kind": "script"}));

        let history = repo.run(["history", "--json"]).json();
        let authors: Vec<_> = history
            .as_array()
            .unwrap()
            .iter()
            .map(|it| &it["author"])
            .collect();
        assert_eq!(authors, [&person, &person, &agent, &agent, &script]);
        repo.run(["history"]).says("(by Bo)").says("(by an agent)");

        let store = repo.store();
        let task = store.task().unwrap().latest().cloned().unwrap();
        assert_eq!(json!(task.author), person);
        let widenings = store.widenings(&task.id).unwrap();
        assert_eq!(
            json!(widenings),
            json!([{"paths": ["docs"], "author": agent}])
        );

        if sandboxed {
            Ran::of(repo.program("rm").arg(".git/donedeck")).succeeds();
            store.protect().unwrap();
        }
        repo.git(["clean", "-fdx"]);
        let questions = listed(&repo);
        assert_eq!(questions[0]["asked_by"], person);
        assert_eq!(questions[1]["asked_by"], script);
        assert!(store.questions().unwrap().entries[0].is_answered_by_agent());
    }
}
