//! `watch`.

use std::io::{self, BufRead, BufReader};

use super::{Running, ask, indebted, resolve, undated};
use crate::support::Repo;

/// Reads on to what `--once --line` says now. No line on the way repeats the one before.
#[track_caller]
fn catch_up(watch: &Running, repo: &Repo, last: &mut String) {
    let expected = repo.run(["--once", "--line"]).stdout;
    while last != expected.trim_end() {
        let line = watch.line();
        assert_ne!(line, *last);
        *last = line;
    }
}

#[test]
fn the_line_is_whole_at_first_and_follows_every_checkout() {
    let repo = indebted();
    let billing = repo.worktree("billing");
    let watch = Running::start(&repo, &["watch"]);
    let mut last = watch.line();
    assert_eq!(last, repo.run(["--once", "--line"]).stdout.trim_end());

    let id = ask(&billing, "Bill by seat?");
    catch_up(&watch, &repo, &mut last);
    assert!(last.starts_with("1 waiting · 1 fail"), "{last}");
    repo.write("lib/unseen.rb", "");
    repo.write("outside.rb", "");
    catch_up(&watch, &repo, &mut last);
    resolve(&repo, &id, "Yes");
    catch_up(&watch, &repo, &mut last);
    assert!(last.starts_with("0 waiting · 2 fail"), "{last}");
}

#[test]
fn each_document_differs_from_the_one_before_in_more_than_its_time() {
    let repo = indebted();
    let watch = Running::start(&repo, &["watch", "--json", "--since", "HEAD"]);
    let mut last = undated(watch.json());
    assert_eq!(last["start"]["from"], "since");

    repo.write("README.md", "# Shop\n");
    ask(&repo, "Keep the old URL?");
    let expected = undated(repo.run(["--once", "--json", "--since", "HEAD"]).json());
    while last != expected {
        let document = undated(watch.json());
        assert_ne!(document, last);
        last = document;
    }
}

#[test]
fn watch_ends_quietly_when_its_reader_leaves_while_nothing_changes() {
    let repo = Repo::new();
    let (reader, writer) = io::pipe().unwrap();
    let watch = Running::of(repo.command(["watch"]).stdout(writer));
    let mut lines = BufReader::new(reader).lines();
    assert!(lines.next().unwrap().unwrap().starts_with("0 waiting"));
    watch.falls_asleep();
    drop(lines);
    watch.exits(0);
    assert!(!repo.path(".ai").exists());
}

#[test]
fn a_slow_reader_gets_the_newest_document_and_no_backlog() {
    let repo = Repo::new();
    // One document is more than a pipe holds.
    for n in 0..5 {
        ask(&repo, &format!("{n} {}", "long ".repeat(3000)));
    }
    let (reader, writer) = io::pipe().unwrap();
    let watch = Running::of(repo.command(["watch", "--json"]).stdout(writer));
    let mut reader = BufReader::new(reader);
    reader.fill_buf().unwrap();
    for n in 0..10 {
        ask(&repo, &format!("Question {n}?"));
    }
    watch.falls_asleep();
    let stale = reader
        .lines()
        .position(|line| line.unwrap().contains("Question 9?"))
        .unwrap();
    assert!(stale < 9, "{stale} older documents came first");
}

#[test]
fn watch_refuses_what_once_refuses() {
    let repo = Repo::new();
    repo.at(repo.beside("home"))
        .run(["watch"])
        .refuses(2, "not a git repository");
    repo.run(["watch", "--since", "nowhere"])
        .refuses(2, "nowhere");
}
