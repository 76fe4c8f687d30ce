//! Selection, filtering and long lists, without a terminal.

use std::sync::Arc;

use chrono::TimeDelta;
use donedeck::config::{BINDINGS, Keymap};
use donedeck::model::{Age, Branch, CheckId, Load, Workspace};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use super::ask;
use super::stage::{Stage, busy, change_checkouts, now, observe, pull, read, repo_of};
use crate::support::{Repo, seeded};

const NOTHING: [&str; 0] = [];

fn with_older_branches(mut workspace: Workspace, count: usize) -> Workspace {
    let branch = |n| Branch {
        damaged: false,
        name: format!("topic-{n:05}"),
        age: Age::Older,
        trunk: false,
        relation: Load::NotAsked,
    };
    let Load::Ready(branches) = &mut repo_of(&mut workspace).branches else {
        panic!("the branches are not read")
    };
    Arc::make_mut(branches).all.extend((0..count).map(branch));
    workspace
}

#[test]
fn a_question_asked_from_the_keys_is_selected_and_does_not_ring() {
    let repo = busy();
    let mut stage = Stage::new(read(&repo));
    stage.press("n W h y ? enter");
    let written = stage.work_unheard();
    assert_eq!(stage.refresh(&repo), NOTHING);
    assert_eq!(stage.send(written), NOTHING);
    assert!(stage.selection().contains("Why?"));
}

#[test]
fn the_selection_stays_on_a_branch_that_moves_and_gains_a_worktree() {
    let repo = Repo::with_task("select");
    repo.git(["branch", "feature"]);
    repo.git(["branch", "other"]);
    let mut stage = Stage::new(read(&repo));
    stage.press("3 j j");
    assert!(stage.selection().contains("other"));

    repo.git(["worktree", "add", "--quiet", "../elsewhere", "other"]);
    stage.refresh(&repo);
    assert!(stage.selection().contains("other"));
    repo.worktree("aaa");
    stage.refresh(&repo);
    stage.press("d");
    stage.work();
    let frame = stage.frame((120, 36));
    assert!(
        frame.contains("emove other") && frame.contains("/elsewhere"),
        "{frame}"
    );
}

#[test]
fn after_an_answer_the_next_question_is_selected_although_the_reading_overtakes_the_write() {
    let repo = busy();
    let mut stage = Stage::new(read(&repo));
    stage.press("a n o enter");
    let written = stage.work_unheard();
    stage.refresh(&repo);
    stage.send(written);
    assert!(stage.selection().contains("15 or 60 minutes?"));
}

#[test]
fn a_command_typed_behind_v_before_the_first_reading_is_no_keys() {
    let repo = Repo::with_task("early");
    let mut early = read(&repo);
    change_checkouts(&mut early, |it| it.verify_command = Load::Pending);
    let mut stage = Stage::new(early);
    assert_eq!(stage.press("v s q"), NOTHING);
    assert!(stage.jobs.is_empty());
    stage.refresh(&repo);
    assert!(stage.frame((80, 24)).contains("› sq"));
}

#[test]
fn many_older_branches_are_read_when_they_are_looked_at() {
    let repo = busy();
    let mut stage = Stage::new(with_older_branches(read(&repo), 100));
    assert_eq!(stage.press("3"), ["ReadOlderBranches"]);
    assert_eq!(stage.refresh(&repo), NOTHING);
}

#[test]
fn only_a_question_that_is_new_rings() {
    let repo = busy();
    let mut stage = Stage::new(read(&repo));
    ask(&repo, "And this?");
    assert_eq!(stage.refresh(&repo), ["Notify(\"oauth asks: And this?\")"]);
    assert_eq!(stage.refresh(&repo), NOTHING);
}

#[test]
fn a_reading_under_way_never_looks_like_a_pass_or_a_zero() {
    let mut workspace = read(&Repo::with_task("reading"));
    change_checkouts(&mut workspace, |checkout| {
        checkout.checks.retain(|check| check.passes());
        checkout.pending = vec![CheckId::TESTED];
        checkout.summary = None;
        checkout.size = Load::Pending;
    });
    repo_of(&mut workspace).branches = Load::Pending;
    repo_of(&mut workspace).backlog = Load::Pending;
    let frame = Stage::new(workspace).frame((120, 36));
    assert!(!frame.contains("ready") && !frame.contains("+0"), "{frame}");
    let words = Vec::from_iter(frame.split_whitespace()).join(" ");
    for unread in [
        "… reading tested",
        "… reading main …",
        "Branches · … reading",
        "Backlog · … reading",
    ] {
        assert!(words.contains(unread), "no {unread}:\n{frame}");
    }
}

#[test]
fn an_idle_screen_is_next_drawn_when_an_age_turns_and_otherwise_never() {
    let mut ageless = read(&Repo::new());
    change_checkouts(&mut ageless, |checkout| checkout.active_at = None);
    let mut stage = Stage::new(ageless);
    stage.frame((120, 36));
    assert_eq!(stage.changes_at, None);

    let mut stage = Stage::new(read(&busy()));
    stage.frame((120, 36));
    assert_eq!(stage.changes_at, Some(now() + TimeDelta::minutes(1)));
}

#[test]
fn thousands_of_rows_scroll_and_filter() {
    let repo = Repo::with_task("many");
    observe(
        &repo,
        (1..=3_000)
            .map(|n| pull(n, &format!("Change number {n}"), 4_000 - n as i64))
            .collect(),
    );
    let mut stage = Stage::new(with_older_branches(read(&repo), 20_000));

    stage.press("4 G");
    assert!(stage.selection().contains("#1 ") && stage.frame((80, 24)).contains("3000 open"));
    stage.press("/ N U M space 2 9 9 9 enter");
    assert!(stage.selection().contains("#2999"));
    stage.press("esc");
    assert!(
        stage.selection().contains("#2999"),
        "clearing the filter keeps the row"
    );

    stage.press("3 G");
    assert!(stage.selection().contains("20000 older branches"));
    stage.press("enter G");
    assert!(stage.selection().contains("topic-19999"));
}

#[test]
fn only_the_tail_of_a_flood_is_kept() {
    let repo = Repo::new();
    repo.ruled("verify = \"seq -f 'line %g' 49998\"\n");
    let mut stage = Stage::new(read(&repo));
    stage.press("v");
    stage.work();
    assert!(stage.frame((80, 24)).contains("line 49998"));
    stage.press("O");
    stage.frame((80, 24));
    stage.press("g");
    assert!(
        stage
            .frame((80, 24))
            .contains("48000 earlier lines are not kept")
    );
}

#[test]
fn any_keys_at_any_size_leave_a_screen_from_which_ctrl_c_leads_out() {
    let workspace = read(&busy());
    let keymap = Keymap::default();
    let keys = BINDINGS
        .iter()
        .flat_map(|binding| keymap.chords(binding.action))
        .map(|chord| chord.to_string());
    let keys: Vec<_> = keys
        .chain(["字", "space", "backspace", "alt-b"].map(String::from))
        .collect();
    let steps = prop::collection::vec((prop::sample::select(keys), 0..200u16, 0..45u16), 1..25);
    let property = |steps: Vec<(String, u16, u16)>| {
        let mut stage = Stage::new(workspace.clone());
        for (key, width, height) in steps {
            stage.press(&key);
            let frame = stage.frame((width, height));
            if width >= 40 && height >= 15 {
                // The top line says where this is, unless a dialog's corner covers it.
                let top = frame.lines().next().unwrap();
                let places = ["shop", "oauth", "billing", "typo", "main", "release", "╭"];
                prop_assert!(places.iter().any(|it| top.contains(it)), "{}", frame);
            } else if width >= 10 && height >= 2 {
                prop_assert!(frame.contains("3 waiting"), "{}", frame);
            }
        }
        prop_assert!(stage.press("ctrl-c ctrl-c").contains(&"Quit".into()));
        Ok(())
    };
    TestRunner::new(seeded(60)).run(&steps, property).unwrap();
}
