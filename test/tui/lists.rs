//! Selection, filtering and long lists, without a terminal.

use std::sync::Arc;

use chrono::TimeDelta;
use donedeck::config::{BINDINGS, Keymap};
use donedeck::error::Error;
use donedeck::model::{Age, Branch, Progress, Snapshot, Status};
use donedeck::tui::{Effect, Event};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use super::ask;
use super::stage::{Stage, busy, now, observe, pull, read};
use crate::support::{Repo, seeded};

fn refresh(stage: &mut Stage, repo: &Repo) -> Vec<Effect> {
    stage.send(Event::Snapshot(read(repo).into()))
}

fn with_older_branches(mut snapshot: Snapshot, count: usize) -> Snapshot {
    let branch = |n| Branch {
        name: format!("topic-{n:05}"),
        age: Age::Older,
        trunk: false,
        relation: None,
    };
    Arc::make_mut(snapshot.branches.as_mut().unwrap().as_mut().unwrap())
        .all
        .extend((0..count).map(branch));
    snapshot
}

#[test]
fn a_question_asked_from_the_keys_is_selected_and_does_not_ring() {
    let repo = busy();
    let mut stage = Stage::new(read(&repo));
    let Some(Effect::Write { subject, .. }) = stage.press("n W h y ? enter").pop() else {
        panic!("nothing is written")
    };
    ask(&repo, "Why?");
    stage.send(Event::Written(subject, Ok(Vec::new())));
    assert_eq!(refresh(&mut stage, &repo), []);
    assert!(stage.selection().contains("Why?"));
}

#[test]
fn the_selection_stays_on_a_branch_that_moves_and_gains_a_worktree() {
    let repo = Repo::with_task("select");
    repo.git(["branch", "feature"]);
    repo.git(["branch", "other"]);
    let mut stage = Stage::new(read(&repo));
    stage.press("3 j");
    assert!(stage.selection().contains("other"));

    repo.git(["worktree", "add", "--quiet", "../elsewhere", "other"]);
    refresh(&mut stage, &repo);
    assert!(stage.selection().contains("other"));
    repo.worktree("aaa");
    refresh(&mut stage, &repo);
    assert_eq!(
        stage.press("d"),
        [Effect::Plan(
            repo.root().into(),
            repo.beside("elsewhere").display().to_string()
        )]
    );
}

#[test]
fn after_an_answer_the_next_question_is_selected_although_the_snapshot_overtakes_the_write() {
    let repo = busy();
    let mut stage = Stage::new(read(&repo));
    let Some(Effect::Write { subject, .. }) = stage.press("a n o enter").pop() else {
        panic!("nothing is written")
    };
    repo.run(["question", "resolve", "1", "--answer", "no"])
        .succeeds();
    refresh(&mut stage, &repo);
    stage.send(Event::Written(subject, Ok(Vec::new())));
    assert!(stage.selection().contains("15 or 60 minutes?"));
}

#[test]
fn a_command_typed_behind_v_before_the_first_reading_is_no_keys() {
    let repo = Repo::with_task("early");
    let mut stage = Stage::new(Snapshot {
        pending: vec!["tested".into()],
        ..read(&repo)
    });
    assert_eq!(stage.press("v s q enter"), []);
    let effects = refresh(&mut stage, &repo);
    assert!(
        matches!(&effects[..], [Effect::Run(_, order)] if format!("{order:?}").contains("\"sq\"")),
        "{effects:?}"
    );
}

#[test]
fn text_from_the_editor_is_kept_although_its_form_has_closed() {
    let mut stage = Stage::new(read(&busy()));
    stage.press("a ctrl-o esc");
    stage.send(Event::Composed(Ok("A long answer\n".into())));
    stage.press("a");
    assert!(stage.frame((80, 24)).contains("› A long answer"));
}

#[test]
fn other_checkouts_and_older_branches_are_read_when_they_are_looked_at() {
    let repo = busy();
    let mut stage = Stage::new(with_older_branches(read(&repo), 100));
    assert_eq!(stage.press("3"), [Effect::SurveyOlder]);
    assert_eq!(stage.press("j"), [Effect::Visit(repo.beside("billing"))]);
    assert_eq!(refresh(&mut stage, &repo), []);
}

#[test]
fn only_a_question_that_is_new_rings() {
    let repo = busy();
    let mut stage = Stage::new(read(&repo));
    ask(&repo, "And this?");
    assert_eq!(
        refresh(&mut stage, &repo),
        [Effect::Notify("oauth asks: And this?".into())]
    );
    assert_eq!(refresh(&mut stage, &repo), []);
}

#[test]
fn a_reading_under_way_never_looks_like_a_pass() {
    let mut snapshot = read(&Repo::with_task("reading"));
    snapshot.done.retain(|done| done.status == Status::Pass);
    let snapshot = Snapshot {
        pending: vec!["tested".into()],
        branches: None,
        worktrees: None,
        backlog: None,
        ..snapshot
    };
    let frame = Stage::new(snapshot).frame((120, 36));
    assert!(
        frame.contains("… reading tested") && !frame.contains("ready"),
        "{frame}"
    );
    assert_eq!(
        frame.matches("… reading").count(),
        4,
        "the header, Done, Branches and Backlog:\n{frame}"
    );
}

#[test]
fn a_failing_forge_is_shown_beside_the_last_observation_and_its_age() {
    let mut stage = Stage::new(read(&busy()));
    assert_eq!(stage.send(Event::ForgeDue).len(), 1);
    stage.send(Event::ForgeProgress("listing 100 of 280".into()));
    assert!(stage.frame((120, 36)).contains("listing 100 of 280"));
    assert_eq!(stage.press("R"), [], "one observation at a time");

    let next = stage.send(Event::ForgeDone(Err(Error::missing(
        "the token was refused",
    ))));
    assert!(matches!(next[..], [Effect::Observe { asked: true, .. }]));
    let frame = stage.frame((120, 36));
    assert!(
        ["✗ the token was refused", "seen 2m ago", "Bill by seat"]
            .iter()
            .all(|it| frame.contains(it)),
        "{frame}"
    );
}

#[test]
fn an_idle_screen_is_next_drawn_when_an_age_turns_and_otherwise_never() {
    let mut stage = Stage::new(read(&Repo::new()));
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
    let mut stage = Stage::new(read(&busy()));
    stage.press("v");
    for line in 1..=50_000 {
        stage.send(Event::Progress(Progress::Line(format!("line {line}"))));
    }
    assert!(stage.frame((80, 24)).contains("line 50000"));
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
    let snapshot = read(&busy());
    let keymap = Keymap::default();
    let keys = BINDINGS
        .iter()
        .flat_map(|binding| keymap.chords(binding.action))
        .map(|chord| chord.to_string());
    let keys: Vec<_> = keys
        .chain(["字", "space", "backspace", "alt-b"].map(String::from))
        .collect();
    let steps = prop::collection::vec((prop::sample::select(keys), 0..130u16, 0..45u16), 1..25);
    let property = |steps: Vec<(String, u16, u16)>| {
        let mut stage = Stage::new(snapshot.clone());
        for (key, width, height) in steps {
            stage.press(&key);
            prop_assert_eq!(
                stage.frame((width, height)).lines().count(),
                usize::from(height)
            );
        }
        prop_assert!(stage.press("ctrl-c ctrl-c").contains(&Effect::Quit));
        Ok(())
    };
    TestRunner::new(seeded(60)).run(&steps, property).unwrap();
}
