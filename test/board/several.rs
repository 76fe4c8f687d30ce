//! Several repositories at once.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Ran, Repo};

/// The folder that holds `shop`, its worktree `billing`, `site` and the broken `wreck`.
fn workshop() -> (Repo, Repo) {
    let shop = Repo::new();
    shop.worktree("billing").sh("donedeck question add Seats?");
    shop.sh(
        "git init -q ../site; donedeck -C ../site question add Colours?
             mkdir ../wreck; echo 'gitdir: nowhere' >../wreck/.git",
    );
    (shop.at(".."), shop)
}

fn documents(printed: &Ran) -> Vec<Value> {
    let lines = printed.stdout.lines();
    lines
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn each_repository_has_one_document_and_a_broken_one_costs_no_more() {
    let (folder, shop) = workshop();
    let named = "--json -C shop -C site -C wreck -C shop/../billing";
    for printed in [folder.run(named.split(' ')), folder.run(["--json"])] {
        let [first, second, broken] = &documents(&printed.exits(10))[..] else {
            panic!("there are three repositories");
        };
        assert_eq!(first["checkout"], json!(shop.root()));
        assert_eq!(
            first["other_checkouts"][0]["open_questions"][0]["text"],
            "Seats?"
        );
        assert_eq!(second["open_questions"][0]["text"], "Colours?");
        assert_eq!(
            (&broken["state"], &broken["questions"]),
            (&json!("unknown"), &Value::Null)
        );
    }
    let line = folder.run(["--line"]).exits(10).stdout;
    assert!(line.starts_with("2+ waiting · 1 fail"), "{line}");
    folder
        .run(["--once"])
        .says("Seats?")
        .says("Colours?")
        .says("wreck · unknown");
}

#[test]
fn bad_rules_in_one_of_several_hide_none_of_its_questions() {
    let (folder, shop) = workshop();
    shop.write(".ai/repo/donedeck.toml", "verify =");
    shop.run(["--once"]).refuses(2, "donedeck.toml");
    folder.run(["--once"]).says("Seats?").says("donedeck.toml");
}

#[test]
fn other_commands_take_one_repository() {
    let (folder, _) = workshop();
    folder
        .run("-C shop -C site check".split(' '))
        .refuses(2, "one repository");
    folder.run(["check"]).refuses(2, "not a git repository");
    folder
        .run("--once -C wreck -C nowhere".split(' '))
        .refuses(2, "wreck");
}

#[test]
fn watch_prints_the_document_of_the_repository_that_changed() {
    let (folder, _) = workshop();
    let mut command = folder.command("watch --json -C shop -C site".split(' '));
    let mut watch = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(watch.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap);
    let first_two = lines.by_ref().take(2).collect::<String>();
    assert!(
        first_two.contains("Seats?") && first_two.contains("Colours?"),
        "{first_two}"
    );

    folder.sh("donedeck -C site question add Fonts?");
    let changed = lines.find(|line| line.contains("Fonts?")).unwrap();
    assert!(!changed.contains("Seats?"));
    drop(lines);
    assert!(watch.wait().unwrap().success());
}
