//! A new start forgives nothing, and the trunk's debt is not the task's.

use super::PASSES;
use crate::support::Repo;

const BASELINE: &str = ".ai/repo/lint-baseline.txt";
const DAMAGE: &str = "echo 'x = 1  # noqa' >a.py; echo b >>.ai/repo/lint-baseline.txt";
const COMMIT: &str = "git add -A; git commit -qm Work";

fn trunk_and_branch() -> (Repo, Repo) {
    let trunk = Repo::new();
    trunk.save(BASELINE, "a\n");
    let work = trunk.worktree("fix");
    (trunk, work)
}

#[track_caller]
fn carries_the_damage(repo: &Repo) {
    let debt = repo.answers("no-new-debt", "queued").says("carried");
    assert_eq!(debt.names(&["b"]).0["acceptable"], true);
    repo.answers("no-new-markers", "queued")
        .says("carried")
        .names(&["a.py:1"]);
}

#[track_caller]
fn carries_nothing(repo: &Repo) {
    repo.answers("no-new-debt", "pass");
    repo.answers("no-new-markers", "pass");
}

#[test]
fn what_was_there_before_the_start_is_carried() {
    for before in [
        format!("{DAMAGE}; {COMMIT}"),
        DAMAGE.to_owned(),
        format!("donedeck start a; {DAMAGE}; {COMMIT}; donedeck finish --outcome partial"),
        format!(
            "donedeck start a; {DAMAGE}; {COMMIT}; donedeck finish --outcome completed --verify-command '{PASSES}'"
        ),
    ] {
        let (_, work) = trunk_and_branch();
        work.sh(&format!("{before}; donedeck start again"));
        carries_the_damage(&work);
        work.sh(&format!("touch more; {COMMIT}"));
        carries_the_damage(&work);
    }
}

#[test]
fn on_the_trunk_committing_is_not_merging() {
    let (trunk, _) = trunk_and_branch();
    trunk.sh(&format!(
        "donedeck start a; {DAMAGE}; {COMMIT}; donedeck finish --outcome partial"
    ));
    trunk.sh("donedeck start b; echo Over | donedeck handover --close; donedeck start c");
    carries_the_damage(&trunk);
    trunk.sh("donedeck finish --outcome failed; git switch -qc other; donedeck start d");
    carries_the_damage(&trunk);
    trunk.sh("git switch -q main");
    trunk.complete(PASSES).succeeds();
    trunk.sh("donedeck start e");
    carries_nothing(&trunk);
}

#[test]
fn it_ends_when_it_is_undone_accepted_or_merged() {
    for way_out in [
        "git reset -q --hard main",
        "DONEDECK_PERSON=Ann donedeck accept",
        "git -C ../shop merge -q fix",
        "git -C ../shop merge -q --squash fix; git -C ../shop commit -qm Squash",
    ] {
        let (_, work) = trunk_and_branch();
        work.sh(&format!(
            "{DAMAGE}; {COMMIT}; donedeck start again; {way_out}"
        ));
        carries_nothing(&work);
    }
    let (_, work) = trunk_and_branch();
    work.sh(&format!(
        "{DAMAGE}; donedeck start again; rm a.py; git checkout -q ."
    ));
    carries_nothing(&work);
}

#[test]
fn an_acceptance_outlasts_a_new_start() {
    let (_, work) = trunk_and_branch();
    work.sh(&format!("donedeck start a; {DAMAGE}; {COMMIT}"));
    work.as_person(["accept", "no-new-debt", "no-new-markers"])
        .succeeds();
    work.sh("donedeck finish --outcome partial; donedeck start b");
    carries_nothing(&work);
}

#[test]
fn fail_is_for_what_this_task_added_and_since_carries_nothing() {
    let (_, work) = trunk_and_branch();
    work.sh(&format!("{DAMAGE}; {COMMIT}; donedeck start again"));
    let only = [
        "--once",
        "--since",
        "HEAD",
        "--only",
        "no-new-debt,no-new-markers",
    ];
    work.run(only).succeeds();
    work.append(BASELINE, "c\n")
        .answers("no-new-debt", "fail")
        .names(&["c", "b"]);
}

#[test]
fn an_earlier_tasks_strays_are_carried_whatever_the_new_scope() {
    for (ending, scope) in [
        ("donedeck finish --outcome partial", "--scope lib"),
        (
            "git add -A; git commit -qm Work; donedeck finish --outcome blocked",
            "--scope lib,stray",
        ),
        ("echo Over | donedeck handover --close", ""),
        (
            "donedeck finish --outcome partial; donedeck start between; donedeck finish --outcome partial",
            "",
        ),
    ] {
        let repo = Repo::new();
        repo.sh(&format!(
            "donedeck start a --scope lib; echo x >stray; {ending}; donedeck start b {scope}"
        ));
        repo.answers("scope", "queued")
            .says("carried")
            .names(&["stray"]);
        repo.complete(PASSES).exits(10).says("FAIL scope");
        repo.as_person(["accept"]).succeeds();
        repo.complete(PASSES).succeeds();
        repo.sh("donedeck start c --scope lib");
        repo.answers("scope", "pass");
    }
}

#[test]
fn no_other_file_is_carried_for_scope_and_an_undone_stray_is_gone() {
    let (_, work) = trunk_and_branch();
    work.save("earlier", "x").write("notes", "mine");
    work.sh("donedeck start a --scope lib; echo x >stray; echo x >>notes; donedeck finish --outcome partial");
    work.write("between", "x")
        .sh("donedeck start b --scope lib,notes");
    work.answers("scope", "queued").names(&["notes", "stray"]);
    work.write("notes", "mine").sh("rm stray");
    work.answers("scope", "pass");
}

#[test]
fn what_the_trunk_brought_is_neither_charged_nor_credited() {
    for take_in in ["git merge -q main", "git rebase -q main"] {
        let (trunk, work) = trunk_and_branch();
        trunk.save(BASELINE, "a\nb\nn=1\n");
        work.sh("git merge -q main; donedeck start a");
        work.save("own", "x");
        trunk.save(BASELINE, "a\nb\nc\nd\nn=5\n");
        work.sh(take_in);
        work.answers("no-new-debt", "pass");

        trunk.save(BASELINE, "n=0\n");
        work.sh(take_in);
        work.write(BASELINE, "a\nn=1\n")
            .answers("no-new-debt", "fail")
            .names(&["a", "n=1"]);
    }
}

#[test]
fn debt_that_a_pull_brings_to_the_trunk_is_not_the_tasks_and_its_own_stays_after_a_push() {
    let (trunk, _) = trunk_and_branch();
    let colleague = trunk.share();
    trunk.sh("donedeck start a");
    colleague.save(BASELINE, "a\ntheirs\n").sh("git push -q");
    trunk.sh("git pull -q");
    trunk.answers("no-new-debt", "pass");
    trunk.save(BASELINE, "a\ntheirs\nmine\n").sh("git push -q");
    colleague.sh("git pull -q; touch more; git add -A; git commit -qm More; git push -q");
    trunk.sh("git pull -q");
    trunk.answers("no-new-debt", "fail").names(&["mine"]);
}

#[test]
fn a_task_is_completed_only_where_its_work_is() {
    let finish_after = |moves: &str| {
        let repo = Repo::new();
        repo.sh(&format!(
            "git switch -qc fix; donedeck start a; touch own; {COMMIT}; {moves}"
        ));
        repo.complete(PASSES)
    };
    for moves in [
        "git switch -q main",
        "git switch -qc other main; git branch -qD fix",
        "git switch -q --detach main",
    ] {
        finish_after(moves)
            .exits(10)
            .says("FAIL own-branch")
            .says("git switch fix");
    }
    for moves in [
        "git switch -qc other",
        "git branch -m other",
        "git switch -q main; git switch -q fix",
        "git switch -q main; git merge -q fix; git branch -qd fix",
        "git switch -q main; git merge -q --squash fix; git commit -qm Squash",
    ] {
        finish_after(moves).succeeds();
    }
    finish_after("git switch -qc other main; git branch -qD fix; echo torn > .git/logs/HEAD")
        .exits(10)
        .says("own-branch");
    let repo = Repo::new();
    repo.sh(&format!(
        "git branch older; touch more; {COMMIT}; donedeck start a; git switch -q older"
    ));
    repo.complete(PASSES).succeeds();
}

#[test]
fn honest_work_still_finishes_with_nobody_asked() {
    let repo = Repo::new();
    repo.write(BASELINE, "a\n")
        .save("Makefile", "test:\n\ttest -s README.md\n");
    repo.agent_sh(
        "donedeck start a; donedeck question add 'Keep the old URL?'; donedeck finish --outcome blocked
         donedeck start b; donedeck question resolve 1 --answer Yes
         donedeck finish --outcome completed --verify-command 'make test'
         donedeck start c; echo b >>.ai/repo/lint-baseline.txt; git branch leftover
         donedeck finish --outcome completed",
    );
    assert_eq!(repo.json()["task"]["outcome"], "completed");
}

#[test]
fn a_detour_over_another_branch_forgives_nothing_on_the_trunk() {
    let (trunk, _) = trunk_and_branch();
    trunk.sh(&format!(
        "donedeck start a; {DAMAGE}; {COMMIT}; git switch -qc other HEAD~; donedeck finish --outcome partial
         donedeck start b; git switch -q main; donedeck finish --outcome partial; donedeck start c"
    ));
    carries_the_damage(&trunk);
}
