//! Conflicts as the state, the JSON and the text show them.

use std::sync::{Arc, Mutex};

use donedeck::engine::{Engine, Query};
use donedeck::model::{CheckoutState, State, Workspace};
use serde_json::json;

use super::{edit_line, judged, project, ready};
use crate::support::{Repo, eventually};

#[test]
fn a_conflict_with_the_trunk_is_a_state_and_changes_the_hint() {
    let repo = project();
    let wrap = ready(&repo, "wrap", &edit_line(1, "wrap"));
    repo.sh(&format!("{}; git commit -qam Far", edit_line(9, "far")));
    let clean = judged(&repo, "wrap");
    assert_eq!(clean["reason"], "tested, merges cleanly");
    assert_eq!(clean["conflicts"], json!([]));

    repo.sh(&format!("{}; git commit -qam Near", edit_line(1, "near")));
    let expected = json!([{"with": "main", "files": ["list"]}]);
    assert_eq!(judged(&repo, "wrap")["conflicts"], expected);
    assert_eq!(judged(&wrap, "wrap")["conflicts"], expected);
    assert_eq!(judged(&repo, "main")["conflicts"], json!([]));
    let document = wrap.json();
    assert_eq!(document["state"], "conflicts");
    assert_eq!(document.get("conflicts"), None);
    wrap.run(["--once"])
        .says("conflicts · with main, in list")
        .says("git merge main here");
    wrap.run(["--once", "--only", "integrated"])
        .never_says("merge it into main");
}

#[test]
fn uncommitted_work_conflicts_with_a_sibling_and_marks_both() {
    let repo = project();
    ready(&repo, "wrap", &edit_line(1, "wrap"));
    ready(&repo, "apart", &edit_line(9, "apart"));
    repo.worktree("clamp").sh(&edit_line(1, "clamp"));
    let objects = repo.git(["count-objects"]);

    let wrap = judged(&repo, "wrap");
    assert_eq!(wrap["state"], "ready");
    assert_eq!(
        wrap["conflicts"],
        json!([{"with": "clamp", "files": ["list"]}])
    );
    assert_eq!(judged(&repo, "clamp")["conflicts"][0]["with"], "wrap");
    assert_eq!(judged(&repo, "apart")["conflicts"], json!([]));
    repo.run(["--once", "--all"])
        .says("conflicts with clamp in list")
        .says("conflicts with wrap in list");
    assert_eq!(repo.git(["count-objects"]), objects);
}

#[test]
fn the_newest_of_the_local_and_the_remote_trunk_counts() {
    let repo = project();
    let colleague = repo.share();
    let wrap = ready(&repo, "wrap", &edit_line(1, "wrap"));
    colleague.sh(&format!(
        "{}; git commit -qam Near; git push -q",
        edit_line(1, "near")
    ));
    repo.sh("git fetch -q");
    assert_eq!(wrap.json()["state"], "conflicts");
    repo.sh("git merge -q origin/main; git revert --no-edit HEAD");
    assert_eq!(wrap.json()["state"], "ready");
}

#[test]
fn squashed_work_conflicts_with_nothing_and_unrelated_work_is_never_ready() {
    let repo = project();
    ready(&repo, "wrap", &edit_line(1, "wrap"));
    repo.sh("git merge -q --squash wrap; git commit -qm Squash");
    repo.sh(&format!("{}; git commit -qam Later", edit_line(1, "later")));
    let wrap = judged(&repo, "wrap");
    assert_eq!(
        (&wrap["state"], &wrap["conflicts"]),
        (&json!("landed"), &json!([]))
    );

    let pages = repo.worktree("pages");
    pages.sh("git checkout -q --orphan site; touch index; git add -A; git commit -qm Site");
    pages.sh("donedeck verify");
    let site = judged(&repo, "site");
    assert_eq!(
        (&site["state"], &site["conflicts"]),
        (&json!("unknown"), &json!(null))
    );
}

/// Every state that a live engine has published for the branch `wrap`.
struct Watched {
    states: Arc<Mutex<Vec<CheckoutState>>>,
    _engine: Engine,
}

impl Watched {
    fn of(repo: &Repo) -> Self {
        let states = Arc::<Mutex<Vec<_>>>::default();
        let to_fill = Arc::clone(&states);
        let publish = move |workspace: Workspace| {
            let all = workspace.checkouts().map(|(_, checkout)| checkout);
            let wrap = all.filter(|it| it.branch() == Some("wrap")).cloned();
            to_fill.lock().unwrap().extend(wrap);
        };
        let _engine = Engine::live(&[repo.root().into()], Query::everything(None), publish);
        let _engine = _engine.unwrap();
        Self { states, _engine }
    }

    #[track_caller]
    fn comes_to(&self, state: State, rivals: usize) {
        eventually(&format!("it is {state}, with {rivals} rivals"), || {
            let last = self.states.lock().unwrap().last()?.clone();
            (last.summary.as_ref()?.state == state && last.rivals().len() == rivals).then_some(())
        });
    }
}

#[test]
fn an_open_engine_follows_conflicts_and_is_never_ready_before_it_has_tried() {
    let repo = project();
    ready(&repo, "wrap", &edit_line(1, "wrap"));
    let clamp = repo.worktree("clamp");
    let watched = Watched::of(&repo);
    watched.comes_to(State::Ready, 0);
    clamp.sh(&edit_line(1, "clamp"));
    watched.comes_to(State::Ready, 1);
    clamp.sh(&edit_line(1, "wrap"));
    watched.comes_to(State::Ready, 0);
    clamp.sh(&format!("{}; git commit -qam Clamp", edit_line(1, "clamp")));
    watched.comes_to(State::Ready, 1);

    repo.sh("git merge -q clamp; git worktree remove --force ../clamp");
    watched.comes_to(State::Conflicts, 0);
    for state in watched.states.lock().unwrap().iter() {
        let is_behind = matches!(state.relation.ready(), Some(Some(it)) if it.behind > 0);
        let is_ready = state
            .summary
            .as_ref()
            .is_some_and(|it| it.state == State::Ready);
        assert!(!(is_behind && is_ready), "{state:?}");
    }
}
