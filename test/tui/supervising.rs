//! The seat of someone who sits on the trunk while agents work in other worktrees.

use std::fs;

use donedeck::model::{CiStatus, Observation, Pull};
use donedeck::store::observation;
use serde_json::json;

use super::stage::{Stage, change_checkouts, now, pull, read};
use super::{ESC, STORE, ask};
use crate::support::{Pty, Repo};

/// A trunk whose tests fail where there is a file `broken`.
fn trunk() -> Repo {
    let repo = Repo::new();
    repo.ruled("verify = \"echo testing $(basename $PWD); test ! -e broken\"\n");
    repo
}

fn ready(repo: &Repo, name: &str) -> Repo {
    let work = repo.worktree(name);
    work.save(name, "1\n").run(["verify"]).succeeds();
    work
}

/// Whether a line has these words, one after the other.
fn has_words(text: &str, words: &str) -> bool {
    let mut lines = text.lines();
    lines.any(|line| {
        Vec::from_iter(line.split_whitespace())
            .join(" ")
            .contains(words)
    })
}

#[track_caller]
fn sees_words(cockpit: &mut Pty, words: &str) {
    cockpit.until(&format!("a line reads {words:?}"), |pty| {
        has_words(&pty.text(), words)
    });
}

#[test]
fn each_state_is_the_same_word_in_the_json_the_text_and_on_the_screen() {
    let repo = trunk();
    ready(&repo, "in-landed");
    repo.sh("git merge -q in-landed");
    ready(&repo, "in-ready");
    repo.worktree("in-empty");
    let marked = repo.worktree("in-review");
    marked
        .save("a.py", "x = 1  # noqa\n")
        .run(["verify"])
        .succeeds();
    fs::remove_dir_all(repo.worktree("in-missing").root()).unwrap();
    ask(&repo.worktree("in-waiting"), "Keep it?");
    repo.worktree("in-unfinished").write("notes", "1\n");
    repo.worktree("in-failing")
        .save("broken", "1\n")
        .run(["verify"])
        .exits(10);
    ready(&repo, "in-unknown");
    repo.write(".git/worktrees/in-unknown/index", "torn");
    repo.worktree("in-conflicts").save("README.md", "# Store\n");
    let stuck = repo.worktree("in-stuck");
    stuck.save("README.md", "# Market\n");
    repo.save("README.md", "# Bazaar\n");
    stuck.sh("! git rebase -q main");

    let document = repo.run(["--once", "--all", "--json"]).json();
    let text = repo.run(["--once", "--all"]).stdout;
    let mut cockpit = Pty::spawn(&repo.command([""; 0]), (150, 50));
    assert_eq!(document["state"], "trunk");
    sees_words(&mut cockpit, "trunk main");
    let others = document["other_checkouts"].as_array().unwrap();
    assert_eq!(others.len(), 11);
    for other in others {
        let name = other["path"].as_str().unwrap().rsplit('/').next().unwrap();
        let state = name.strip_prefix("in-").unwrap();
        assert_eq!(other["state"], state, "{other:#}");
        assert!(
            has_words(&text, &format!("{state} {name}")),
            "{name}:\n{text}"
        );
        let reason = other["reason"].as_str().unwrap();
        let start_of_reason: String = reason.chars().take(20).collect();
        let is_its_row = |line: &str| {
            has_words(line, &format!("{state} {name}")) && line.contains(&start_of_reason)
        };
        cockpit.until(&format!("{name} is {state}: {reason}"), |pty| {
            pty.text().lines().any(is_its_row)
        });
    }
}

#[test]
fn done_follows_the_selected_worktree_and_v_tests_that_one() {
    let repo = trunk();
    let other = repo.worktree("another");
    let work = repo.worktree("work");
    work.save("a", "1\n2\n");
    let mut cockpit = repo.cockpit();
    cockpit.sees("Done · main").sees("a task to measure from");

    cockpit
        .press("3jj")
        .sees("Done · work")
        .sees("1 commit not on main");
    cockpit
        .press("v")
        .sees("testing work")
        .sees("verify · ✓ passed");
    sees_words(&mut cockpit, "ready work tested");
    assert_eq!(
        [&repo, &other, &work].map(|checkout| checkout.status("tested")),
        ["queued", "queued", "pass"]
    );
    cockpit.press("i").sees("../work").sees("esc close");
    cockpit.press("i").stops_seeing("esc close");
    for (key, title) in [
        ("n", "New question"),
        ("s", "Start a task"),
        ("f", "Finish"),
        ("H", "History"),
    ] {
        cockpit.press(key).sees(&format!("{title} · work"));
        cockpit.press(ESC).stops_seeing(&format!("{title} · work"));
    }
}

#[test]
fn a_key_on_a_branch_without_a_worktree_does_not_act_on_another_checkout() {
    let repo = trunk();
    repo.git(["branch", "idea"]);
    let mut cockpit = repo.cockpit();
    cockpit
        .press("3j\rjsmore work")
        .sees("idea is not checked out");
    cockpit
        .press("\rv")
        .sees("idea is not checked out")
        .press("\rq")
        .exits(0);
    assert!(repo.json()["task"].is_null());
    assert_eq!(repo.status("tested"), "queued");
}

#[test]
fn w_on_a_question_makes_its_checkout_current_and_no_row_moves() {
    let repo = trunk();
    ready(&repo, "first");
    let asking = repo.worktree("second");
    asking
        .run(["start", "a task with more checks", "--scope", "lib"])
        .succeeds();
    ask(&asking, "Which way?");
    for size in [(200, 50), (100, 30), (60, 50)] {
        let mut stage = Stage::new(read(&repo));
        let mut places = |keys: &str| {
            stage.press(keys);
            let frame = stage.frame(size);
            let place = |words| {
                frame
                    .lines()
                    .position(|line| has_words(line, words))
                    .unwrap()
            };
            let header = frame.lines().next().unwrap().to_owned();
            (
                header,
                ["trunk main", "ready first", "waiting second"].map(place),
            )
        };
        let (before, after, back) = (places(""), places("w"), places("3 k"));
        assert!(before.0.contains("shop · main"), "{before:?}");
        assert!(after.0.contains("shop · second"), "{after:?}");
        assert!(back.0.contains("shop · first"), "{back:?}");
        assert_eq!([after.1, back.1], [before.1; 2], "at {size:?}");
    }
}

#[test]
fn an_edit_a_push_and_an_observation_reach_another_worktrees_row_with_no_key() {
    let repo = Repo::new();
    repo.ruled("verify = \"test -f README.md\"\nrequire = [\"ci\"]\n")
        .share();
    let work = ready(&repo, "work");
    let observe = |checks| {
        let request = Pull {
            branch: Some("work".into()),
            head: Some(work.git(["rev-parse", "HEAD"])),
            checks: Some(checks),
            ..pull(41, "Work", 5)
        };
        let observed = Observation {
            observed_at: chrono::Utc::now(),
            complete: true,
            closed: Vec::new(),
            pulls: vec![request],
        };
        observation::write(&repo.path(".git"), &observed).unwrap();
    };
    observe(CiStatus::Passed);
    let mut cockpit = repo.cockpit();
    sees_words(&mut cockpit, "ready work");

    work.write("work", "2\n3\n4\n");
    sees_words(
        &mut cockpit,
        "unfinished work uncommitted changes ../work +3 #41",
    );
    work.write("work", "1\n");
    sees_words(&mut cockpit, "ready work");
    observe(CiStatus::Failed);
    sees_words(&mut cockpit, "failing work");
    work.sh("git push -q origin work:main");
    sees_words(&mut cockpit, "landed work");
}

#[test]
fn a_polled_row_shows_its_age_at_any_width() {
    let repo = trunk();
    ready(&repo, "work");
    let mut workspace = read(&repo);
    let polled = now() - chrono::TimeDelta::minutes(2);
    change_checkouts(&mut workspace, |it| it.polled_at = Some(polled));
    let mut stage = Stage::new(workspace);
    stage.press("3");
    for size in [(120, 36), (40, 15)] {
        let frame = stage.frame(size);
        let row = frame.lines().find(|line| has_words(line, "ready work"));
        assert!(row.is_some_and(|row| row.contains("read 2m")), "{frame}");
    }
}

#[test]
fn a_narrow_pane_drops_the_path_first_and_the_name_last() {
    let repo = trunk();
    ready(&repo, "a-rather-long-name");
    let mut stage = Stage::new(read(&repo));
    stage.press("3 j");
    let mut row = |width| {
        let frame = stage.frame((width, 30));
        frame
            .lines()
            .find(|line| line.contains('▌'))
            .unwrap()
            .to_owned()
    };
    assert!(has_words(&row(120), "cleanly ../a-rather-long-name +1 3m"));
    assert!(has_words(
        &row(70),
        "a-rather-long-name tested, merges cleanly +1 3m"
    ));
    assert!(has_words(&row(40), "ready a-rather-long"));
}

#[test]
fn runs_in_two_worktrees_go_on_side_by_side_each_with_its_own_output() {
    let repo = Repo::new();
    let script =
        "n=$(basename $PWD); echo in-$n; until test -e ../go-$n; do sleep 0.05; done; test -d .";
    repo.ruled(&format!("verify = '{script}'\n"));
    let (one, two) = (repo.worktree("one"), repo.worktree("two"));
    let mut cockpit = repo.cockpit();
    cockpit
        .press("3jv")
        .sees("in-one")
        .press("jv")
        .sees("in-two");
    assert!(!cockpit.text().contains("in-one"));
    sees_words(&mut cockpit, "one ● verify");

    repo.write(repo.beside("go-one"), "");
    cockpit
        .sees("one: verify passed")
        .press(ESC)
        .sees("○ stopped");
    cockpit.press("k").sees("in-one").sees("verify · ✓ passed");
    assert_eq!(
        [one.status("tested"), two.status("tested")],
        ["pass", "queued"]
    );
}

#[test]
fn the_output_of_a_run_that_an_agent_started_is_shown() {
    let repo = trunk();
    let work = ready(&repo, "work");
    let mut cockpit = repo.cockpit();
    cockpit.press("O").sees("Nothing has run yet in main");
    cockpit
        .press("3jO")
        .sees("last run · ✓ passed")
        .sees("testing work");
    work.write("broken", "").run(["verify"]).exits(10);
    cockpit.sees("last run · ✗ failed");
}

/// A folder that holds `shop`, `blog` and a repository that does not open.
fn several() -> (Repo, Repo, Repo) {
    let shop = Repo::new();
    shop.sh("git init -q ../blog; git -C ../blog commit -q --allow-empty -m Begin");
    shop.sh("git init -q ../ruin; echo '[torn' >../ruin/.git/config");
    let (blog, folder) = (shop.at(shop.beside("blog")), shop.at(shop.beside("")));
    (folder, shop, blog)
}

#[test]
fn two_repositories_share_an_inbox_and_a_broken_one_costs_one_row() {
    let (folder, shop, blog) = several();
    ask(&blog, "Publish it?");
    let mut cockpit = folder.cockpit();
    ask(&shop, "Sell it?");
    cockpit.sees("2 waiting");
    sees_words(&mut cockpit, "blog:main Publish it?");
    sees_words(&mut cockpit, "shop:main Sell it?");
    assert_eq!(
        cockpit
            .text()
            .lines()
            .filter(|it| it.contains("ruin"))
            .count(),
        1
    );

    cockpit
        .press("aTomorrow\r")
        .sees("1 waiting")
        .press("aToday\r")
        .sees("Nobody is waiting");
    assert!(blog.read(STORE).contains("Tomorrow") && !blog.read(STORE).contains("Today"));
    assert!(shop.read(STORE).contains("Today") && !shop.read(STORE).contains("Tomorrow"));

    cockpit
        .press("3j")
        .sees("shop · main")
        .press("sopen late\r")
        .sees("Started");
    assert_eq!(
        (&shop.json()["task"]["title"], &blog.json()["task"]),
        (&json!("open late"), &json!(null))
    );
}

#[test]
fn two_repositories_of_one_name_are_told_apart() {
    let shop = Repo::new();
    shop.sh("git clone -q . ../fork/shop");
    let mut both = Pty::spawn(&shop.command(["-C", ".", "-C", "../fork/shop"]), (120, 36));
    both.is_ready()
        .press("3jn")
        .sees("New question · fork/shop:main");
}

#[test]
fn each_repository_keeps_its_own_drafts() {
    let (_folder, shop, blog) = several();
    ask(&blog, "Publish it?");
    let mut both = Pty::spawn(&shop.command(["-C", ".", "-C", "../blog"]), (120, 36));
    both.is_ready().press("aNot yet\x03y").exits(0);
    assert!(!shop.cockpit().text().contains("[draft"));
    blog.cockpit().press("a").sees("› Not yet");
}

#[test]
fn without_a_forge_the_backlog_is_one_line_and_no_error() {
    let repo = trunk();
    let mut cockpit = repo.cockpit();
    cockpit.press("R").sees("✓ Refreshed");
    let screen = cockpit.text();
    let mut last_lines = screen.lines().rev().skip(1);
    assert!(
        last_lines.next().unwrap().contains("Backlog · no forge"),
        "{screen}"
    );
    assert!(!screen.contains('✗'), "{screen}");
}
