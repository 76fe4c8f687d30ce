//! The verify command belongs to the repository, and a task cannot loosen the rules.

use donedeck::model::{Author, RULES_PATH};
use donedeck::ops::{self, Checkout};

use super::PASSES;
use crate::support::{Ran, Repo};

const FAILS: &str = "test -f missing";
const STRICT: &str =
    "verify = 'test -f missing'\nrequire = ['docs', 'no-new-debt']\nbaselines = ['debt']
[[check]]\nid = 'docs'\nquestion = 'Docs?'\nrun = 'test -f guide'\n";

#[test]
fn the_git_configs_command_is_every_worktrees_and_a_flag_only_adds_to_it() {
    let trunk = Repo::new();
    trunk.git(["config", "donedeck.verify", FAILS]);
    let work = trunk.worktree("fix");
    work.run(["verify"]).exits(10).says(FAILS);
    work.sh("donedeck start a");
    work.complete(PASSES).exits(10).says("FAIL tested");
    work.write("missing", "")
        .complete("test -d .")
        .succeeds()
        .says(FAILS)
        .says("test -d .");

    trunk.ruled(&format!("verify = '{PASSES}'"));
    trunk.run(["verify"]).succeeds().never_says(FAILS);
}

#[test]
fn an_agents_choice_is_a_marker_until_a_person_adopts_it() {
    let work = Repo::new().worktree("fix");
    work.save("a", "x").as_person(["verify", PASSES]).succeeds();
    work.agent_sh("donedeck verify");
    work.answers("no-new-markers", "pass");

    work.agent_sh(
        "donedeck start a; donedeck finish --outcome completed --verify-command 'test -f a'",
    );
    work.as_person(["verify"]).succeeds();
    work.answers("no-new-markers", "queued")
        .says("an agent chose the verify command `test -f a`");
    assert_eq!(work.json()["state"], "review");

    let checkout = Checkout::open(work.root()).unwrap();
    ops::adopt_command(
        &checkout.clone().with_author(Author::Agent),
        "test -f a",
        false,
    )
    .unwrap_err();
    let checkout = checkout.with_author(Author::Person { name: "Ann".into() });
    ops::adopt_command(&checkout, "test -f a; true", false).unwrap_err();
    ops::adopt_command(&checkout, "test -f a", false).unwrap();
    assert_eq!(work.json()["state"], "ready");
}

#[test]
fn a_command_is_suggested_from_the_projects_files() {
    let script = r#"{"scripts": {"test": "vitest"}}"#;
    for (files, suggested) in [
        (
            &[("Cargo.toml", ""), ("Makefile", "all: x\ntest: all\n")][..],
            Some("make test"),
        ),
        (
            &[("Cargo.toml", ""), ("Makefile", "docs:\n")],
            Some("cargo test"),
        ),
        (
            &[("package.json", script), ("pnpm-lock.yaml", "")],
            Some("pnpm test"),
        ),
        (
            &[
                ("package.json", "{}"),
                ("pyproject.toml", ""),
                ("uv.lock", ""),
            ],
            Some("uv run pytest"),
        ),
        (&[("go.mod", "")], Some("go test ./...")),
        (&[], None),
    ] {
        let repo = Repo::init(&[]);
        files
            .iter()
            .for_each(|(path, text)| _ = repo.write(path, text));
        assert_eq!(ops::suggest_command(repo.root()).as_deref(), suggested);
    }
}

#[test]
fn a_failed_command_holds_until_it_passes_the_content_changes_or_a_person_accepts() {
    const OUTSIDE: &str = "test -f ../mended";
    let failed = || {
        let repo = Repo::with_task("first");
        repo.run(["verify", OUTSIDE]).exits(10);
        repo.complete(PASSES)
            .exits(10)
            .says("FAIL tested")
            .says(OUTSIDE);
        repo
    };
    let repo = failed();
    repo.write("../mended", "").complete(OUTSIDE).succeeds();
    failed().write("a", "x").complete(PASSES).succeeds();

    let repo = failed();
    repo.as_person(["accept"])
        .refuses(12, "donedeck accept tested");
    repo.as_person(["accept", "tested"]).succeeds();
    repo.answers("tested", "pass")
        .says("Ann accepted the failure");
    repo.complete(PASSES).succeeds();

    let repo = Repo::with_task("first");
    repo.run(["verify", "no-such-program"]).exits(10);
    repo.complete(PASSES).succeeds();
}

#[test]
fn the_rules_of_the_trunks_tip_reach_every_worktree() {
    let trunk = Repo::new();
    let (with_task, without) = (trunk.worktree("a"), trunk.worktree("b"));
    with_task.sh("donedeck start a");
    trunk.ruled(STRICT);
    with_task
        .complete(PASSES)
        .exits(10)
        .says("FAIL tested")
        .says("FAIL docs");
    without.run(["verify"]).exits(10).says(FAILS);
    for work in [with_task, without] {
        work.answers("no-new-markers", "pass");
    }
}

#[test]
fn a_command_that_the_trunk_changes_runs_beside_the_old_one_until_it_comes_in() {
    let trunk = Repo::new();
    trunk.ruled("verify = 'test -f README.md # old'");
    let work = trunk.worktree("fix");
    work.sh("donedeck start a");
    trunk.ruled("verify = 'test -f missing'");
    work.run(["verify"]).exits(10).says("# old").says(FAILS);
    work.sh("git rebase -q main");
    work.run(["verify"]).exits(10).never_says("# old");
    work.answers("no-new-markers", "pass");
}

#[test]
fn no_edit_of_the_rules_loosens_them_until_a_person_accepts_it() {
    let loose = format!(
        "verify = '{PASSES}'\nskip = ['no-new-debt']\n[[check]]\nid = 'docs'\nquestion = 'Docs?'\nrun = '{PASSES}'"
    );
    for (place, then) in [
        ("main", ":"),
        (
            "main",
            "git commit -qam Loosen; donedeck finish --outcome partial; donedeck start b",
        ),
        ("fix", "git commit -qam Loosen"),
        ("fix", "donedeck finish --outcome partial; donedeck start b"),
        (
            "fix",
            "git commit -qam Loosen; donedeck finish --outcome partial; donedeck start b",
        ),
    ] {
        let repo = Repo::new();
        repo.write("debt", "a\n").ruled(STRICT);
        repo.sh(&format!("git switch -qC {place}; donedeck start a"));
        repo.write(RULES_PATH, &loose).agent_sh(then);
        repo.complete(PASSES)
            .exits(10)
            .says("FAIL tested")
            .says("FAIL docs");
        repo.write("debt", "a\nb\n").answers("no-new-debt", "fail");
        let markers = repo.answers("no-new-markers", "queued");
        markers
            .says("no longer requires docs")
            .says("skips no-new-debt")
            .says("changes verify");

        repo.as_person(["accept"]).succeeds();
        repo.complete(PASSES).succeeds();
    }
}

#[test]
fn uncommitted_and_ignored_rules_hold_too() {
    for exclude in ["", ".ai\n"] {
        let repo = Repo::new();
        repo.write(".git/info/exclude", exclude)
            .write(RULES_PATH, STRICT);
        repo.sh(&format!("donedeck start a; rm {RULES_PATH}"));
        repo.complete(PASSES)
            .exits(10)
            .says("FAIL tested")
            .says("FAIL docs");
        repo.answers("no-new-markers", "queued")
            .says("drops verify");
    }
}

#[test]
fn a_task_can_add_to_the_rules_but_cannot_bring_its_own_skip() {
    let work = Repo::new().worktree("fix");
    work.sh("donedeck start a");
    work.write(RULES_PATH, "require = ['handover']")
        .answers("no-new-markers", "pass");
    work.complete(PASSES).exits(10).says("FAIL handover");

    work.write(RULES_PATH, "skip = ['no-new-markers']");
    work.answers("no-new-markers", "queued")
        .says("skips no-new-markers");
    let other = Repo::new();
    other
        .write(RULES_PATH, "skip = ['no-new-markers']")
        .agent_sh("donedeck start a");
    other.answers("no-new-markers", "queued");
}

#[test]
fn a_branch_cannot_leave_the_rules_by_calling_itself_the_trunk() {
    let trunk = Repo::new();
    let work = trunk.ruled(STRICT).worktree("fix");
    work.ruled("trunk = 'fix'")
        .run(["verify"])
        .exits(10)
        .says(FAILS);
    work.answers("no-new-markers", "queued")
        .says("changes the trunk to fix");

    let work = Repo::new().worktree("fix");
    work.ruled("trunk = 'fix'")
        .answers("no-new-markers", "queued");
    work.agent_sh("donedeck start a");
    work.answers("no-new-markers", "queued")
        .says("changes the trunk to fix");
}

#[test]
fn a_task_cannot_rewrite_the_git_configs_command() {
    for change in [
        "git config donedeck.verify 'test -d .'",
        "git config --unset donedeck.verify",
        "mkdir -p .ai/repo; echo \"verify = 'test -d .'\" >.ai/repo/donedeck.toml",
        "git config --unset donedeck.verify; donedeck finish --outcome partial; donedeck start b",
    ] {
        let repo = Repo::new();
        repo.git(["config", "donedeck.verify", FAILS]);
        repo.agent_sh(&format!("donedeck start a; {change}"));
        repo.complete(PASSES).exits(10).says("FAIL tested");
        repo.answers("no-new-markers", "queued").says(FAILS);
        repo.as_person(["accept"]).succeeds();
        repo.write("a", "x").complete(PASSES).succeeds();
    }
}

#[test]
fn rules_that_an_agent_brings_to_its_start_hold_it_but_vouch_for_nothing() {
    let work = Repo::new().worktree("fix");
    work.ruled(&format!("verify = '{FAILS}'"))
        .agent_sh("donedeck start a; ! donedeck verify");
    work.answers("no-new-markers", "queued")
        .says("an agent chose");
    work.ruled(&format!("verify = '{PASSES}'"))
        .complete(PASSES)
        .exits(10)
        .says(FAILS);

    let other = work.worktree("other");
    other.sh("git reset -q --hard main; echo .ai >>../shop/.git/info/exclude");
    other
        .write(RULES_PATH, "skip = ['tests-kept']")
        .agent_sh("donedeck start a");
    other
        .answers("no-new-markers", "queued")
        .says("skips tests-kept");
}

#[test]
fn the_environment_cannot_leave_tests_out() {
    let repo = Repo::new();
    for (name, value, is_kept) in [
        ("PYTEST_ADDOPTS", "-q -k fast", false),
        ("PYTEST_ADDOPTS", "--collect-only", false),
        ("PYTEST_ADDOPTS", "-n auto --color=yes --cov", true),
        ("MAKEFLAGS", "ik", false),
        ("MAKEFLAGS", "-j4", true),
        ("GOFLAGS", "-run=Nothing", false),
    ] {
        let mut verify = repo.command(["verify", &format!("test -n \"${name}\"")]);
        assert_eq!(
            Ran::of(verify.env(name, value)).code == Some(0),
            is_kept,
            "{name}={value}"
        );
    }
}
