//! Names that differ only in case or in Unicode composition, and names that look like options.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::support::Repo;

const COMPOSED: &str = "caf\u{e9}";
const DECOMPOSED: &str = "cafe\u{301}";

/// With the settings that git gives a repository on macOS.
fn folding() -> Repo {
    let repo = Repo::new();
    repo.write("lib/a", "1").save(COMPOSED, "1");
    repo.sh("git config core.ignoreCase true; git config core.precomposeUnicode true");
    repo
}

#[test]
fn a_name_is_another_spelling_only_where_the_disk_takes_it_for_one() {
    for (other, file) in [
        ("lib/A", "lib/a"),
        ("LIB/a", "lib/a"),
        (DECOMPOSED, COMPOSED),
    ] {
        let repo = folding();
        let changed = if repo.has(other) { file } else { other };
        repo.write(other, "2");
        repo.answers("committed", "queued").names(&[changed]);
    }
}

#[test]
fn a_rename_that_changes_only_the_case_is_a_change_unless_the_disk_folds_it() {
    let repo = folding();
    repo.sh("mv lib/a lib/A");
    if repo.has("lib/a") {
        repo.answers("committed", "pass");
    } else {
        let answer = repo.answers("committed", "queued");
        answer.names(&["lib/A", "lib/a"]);
    }
}

/// The events are made up, as a system names a file in one as the writer spelled it.
#[test]
fn an_event_in_any_spelling_gives_what_a_full_pass_gives() {
    let repo = folding();
    let git = donedeck::repo::Repo::at(repo.root()).unwrap();
    let mut status = git.status(None).unwrap();
    for (step, event) in [
        ("touch README.md", "Readme.md"),
        ("echo 2 >README.md", "Readme.md"),
        ("echo 2 >lib/a", "LIB/A"),
        (&format!("echo 2 >{COMPOSED}"), DECOMPOSED),
        ("echo 1 >lib/New", "lib/new"),
        ("mv lib/New lib/NEW", "lib/NEW"),
        ("rm lib/NEW", "Lib/new"),
        ("rm README.md", "readme.md"),
        (&format!("echo 1 >{DECOMPOSED}.txt"), "CAF\u{e9}.txt"),
    ] {
        repo.sh(step);
        let events = BTreeSet::from([PathBuf::from(event)]);
        status.refresh(&events, None).unwrap();
        let expected = git.status(None).unwrap().changed();
        assert_eq!(status.changed(), expected, "{step}");
    }
}

#[test]
fn a_printed_command_can_be_pasted_for_a_name_that_starts_with_a_dash() {
    let repo = Repo::new();
    repo.sh("donedeck start first --scope lib; echo x >'./-rf x'");
    let hint = repo.answers("scope", "fail").0["remediation"].clone();
    let hint = hint.as_str().unwrap();
    repo.sh(&hint[hint.find("donedeck scope add").unwrap()..]);
    repo.answers("scope", "pass");
}
