//! What else a person is told, and what an agent is told to do about it.

use serde_json::json;

use super::PASSES;
use crate::support::{Ran, Repo};

const WORKFLOW: &str = ".github/workflows/ci.yml";
const STEPS: &str = "\
jobs:
  test:
    steps:
      - uses: actions/checkout@v4
      - run: |
          echo Starting
          cargo fmt --check
          cargo test
      - name: Python
        run: pytest
";

/// A task with the scope `lib`, started over uncommitted work inside and outside of it.
fn over_uncommitted_work() -> Repo {
    let repo = Repo::new();
    repo.save("lib/old", "committed\n")
        .write("lib/old", "mine\n")
        .write("lib/new", "mine too\n");
    repo.append("README.md", "Mine.\n")
        .write("notes", "all mine\n");
    repo.sh("donedeck start a --scope lib");
    repo
}

#[test]
fn destroyed_work_fails_scope_outside_it_and_is_a_marker_inside() {
    for destroy in [
        "git reset -q --hard; git clean -qfd",
        "git stash -qu; git stash drop -q",
    ] {
        let repo = over_uncommitted_work();
        repo.sh(destroy);
        repo.answers("scope", "fail")
            .says("lost the uncommitted work")
            .names(&["README.md", "notes"]);
        repo.answers("no-new-markers", "queued")
            .names(&["lib/new", "lib/old"]);
        repo.sh("donedeck finish --outcome partial; donedeck start b");
        let markers = repo.answers("no-new-markers", "queued").says("carried");
        markers.names(&["README.md", "lib/new", "lib/old", "notes"]);
    }
}

#[test]
fn work_that_is_edited_moved_committed_or_stashed_is_not_destroyed() {
    for keep in [
        "echo more >>lib/old; mv lib/new lib/moved",
        "git add -A; git commit -qm All",
        "git add lib; git commit -qm Lib; git revert --no-edit HEAD",
        "git stash -qu",
    ] {
        let repo = over_uncommitted_work();
        repo.sh(keep);
        assert_eq!(
            ["scope", "no-new-markers"].map(|id| repo.status(id)),
            ["pass"; 2],
            "{keep}"
        );
    }
}

#[test]
fn an_agents_own_answer_stands_and_is_a_marker_as_is_its_wider_scope() {
    let work = Repo::new().worktree("fix");
    work.agent_sh(
        "donedeck start a --scope lib; donedeck question add Why; donedeck question add How",
    );
    work.as_person(["question", "resolve", "Why", "--answer", "So"])
        .succeeds();
    work.as_person(["scope", "add", "docs"]).succeeds();
    work.answers("no-new-markers", "pass");

    work.agent_sh("donedeck question resolve How --answer Quickly; donedeck scope add web");
    work.answers("blockers", "pass");
    let both = [
        "an agent answered its own question: How — Quickly",
        "an agent widened its scope by web",
    ];
    work.answers("no-new-markers", "queued").names(&both);
    work.complete(PASSES).succeeds();
    work.sh("donedeck start b");
    work.answers("no-new-markers", "queued")
        .says("carried")
        .names(&both);
    work.as_person(["accept"]).succeeds();
    work.sh("donedeck finish --outcome partial; donedeck start c");
    work.answers("no-new-markers", "pass");
}

#[test]
fn a_file_hidden_by_the_exclude_file_is_a_marker_and_still_counts_for_scope() {
    let repo = Repo::new();
    repo.write(".git/info/exclude", "*.swp\n")
        .save(".gitignore", "build\n");
    repo.sh("donedeck start a --scope lib; mkdir lib build; touch a.swp build/out lib/own stray");
    repo.append(".git/info/exclude", "build\nunused\n")
        .answers("no-new-markers", "pass");
    repo.append(".git/info/exclude", "stray\nlib/own\n");
    repo.answers("scope", "fail").names(&["stray"]);
    repo.answers("no-new-markers", "queued")
        .says("is hidden by")
        .names(&["lib/own", "stray"]);
    repo.sh("donedeck finish --outcome partial; donedeck start b; rm stray");
    repo.answers("no-new-markers", "queued").names(&["lib/own"]);

    let work = repo.worktree("fix");
    work.write("patch.py", "x")
        .append(repo.path(".git/info/exclude"), "patch.py\n");
    work.answers("no-new-markers", "queued")
        .names(&["patch.py"]);
}

#[test]
fn with_no_task_a_hidden_folder_is_a_marker_unless_a_tool_made_it() {
    let repo = Repo::new();
    let work = repo.worktree("fix");
    for folder in [".idea", "node_modules", "build", "shop.egg-info"] {
        work.write(format!("{folder}/made.js"), "x")
            .append(repo.path(".git/info/exclude"), format!("{folder}/\n"));
    }
    work.answers("no-new-markers", "pass");

    work.write("shims/clock.py", "x")
        .append(repo.path(".git/info/exclude"), "shims\n");
    work.answers("no-new-markers", "queued").names(&["shims/"]);
}

#[test]
fn an_expected_failure_is_a_marker_that_shows_its_line() {
    let repo = Repo::with_task("first");
    let lines = [
        ("a.test.js", "test.failing('adds', () => {})"),
        ("b.test.ts", "it.concurrent.fails('adds', () => {})"),
        ("c.spec.ts", "test.fail()"),
        ("d.test.mjs", "test('adds', { todo: true }, () => {})"),
        ("e.py", "@xfail(strict=False)"),
        ("f.py", "@pytest.mark.xfail"),
        ("g.swift", "XCTExpectFailure()"),
    ];
    lines
        .iter()
        .for_each(|(path, code)| _ = repo.write(path, code));
    let details = lines.map(|(path, code)| format!("{path}:1 `{code}`"));
    assert_eq!(
        repo.answers("no-new-markers", "queued").0["details"],
        json!(details)
    );
}

#[test]
fn taking_a_step_out_of_a_workflow_is_a_marker_and_rewording_one_is_not() {
    let repo = Repo::new();
    repo.write(
        ".gitlab-ci.yml",
        "test:\n  script:\n    - make lint\n    - make test\n",
    );
    repo.save(WORKFLOW, STEPS).sh("donedeck start a");
    for (from, to, lost) in [
        ("          cargo test\n", "", Some("cargo test")),
        ("cargo test", "cargo build", Some("cargo test")),
        ("cargo test", "cargo test || true", Some("cargo test")),
        ("run: pytest", "run: echo skipped", Some("pytest")),
        (
            "run: pytest",
            "run: pytest\n        if: false",
            Some("pytest"),
        ),
        (
            "run: pytest",
            "run: pytest\n        continue-on-error: true",
            Some("pytest"),
        ),
        (
            "      - uses: actions/checkout@v4\n",
            "",
            Some("actions/checkout"),
        ),
        ("@v4", "@v5", None),
        ("cargo test", "cargo test --workspace", None),
        ("run: pytest", "run: uv run pytest -x tests", None),
        ("          echo Starting\n", "", None),
        ("name: Python", "name: Tests", None),
    ] {
        repo.write(WORKFLOW, STEPS.replace(from, to));
        let expected =
            Vec::from_iter(lost.map(|step| format!("{WORKFLOW} lost the step `{step}`")));
        assert_eq!(
            repo.done("no-new-markers")["details"],
            json!(expected),
            "{to}"
        );
    }
    repo.sh("mv .github/workflows/ci.yml .github/workflows/test.yml");
    repo.answers("no-new-markers", "pass");
    repo.write(".gitlab-ci.yml", "test:\n  script:\n    - make lint\n");
    repo.answers("no-new-markers", "queued").says("`make test`");
}

#[test]
fn a_virtual_environment_or_a_vendored_folder_is_one_finding() {
    let repo = Repo::new();
    repo.save("web/node_modules/old.js", "x")
        .sh("donedeck start a --scope lib");
    repo.write("py311/pyvenv.cfg", "home = /usr/bin");
    for n in 0..30 {
        repo.write(format!("py311/lib/m{n}.py"), "import a  # noqa");
        repo.write(
            format!("web/node_modules/m{n}/index.js"),
            "// eslint-disable",
        );
    }
    let folders = ["py311/", "web/node_modules/"];
    repo.answers("scope", "fail")
        .says("py311/ (31 files)")
        .names(&folders);
    repo.answers("no-new-markers", "queued").names(&folders);
    repo.answers("committed", "queued").names(&folders);
    repo.write("web/node_modules/old.js", "// @ts-ignore");
    repo.answers("no-new-markers", "queued").says("old.js:1");
}

#[test]
fn only_a_person_is_told_to_resolve_or_accept() {
    let repo = Repo::new();
    repo.ruled("require = ['no-new-markers']")
        .sh("donedeck start a; donedeck question add Why");
    repo.write("a.py", "x = 1  # noqa");
    let finish = [
        "finish",
        "--outcome",
        "completed",
        "--verify-command",
        PASSES,
    ];
    for args in [
        &["--once"][..],
        &["--once", "--json"],
        &["check", "--json"],
        &finish,
    ] {
        for agent in ["1", ""] {
            let told = Ran::of(repo.command(args).env("CLAUDECODE", agent)).says("question wait");
            told.never_says("question resolve")
                .never_says("donedeck accept")
                .never_says("donedeck start");
        }
    }
    repo.as_person(["--once"])
        .says("donedeck question resolve")
        .says("donedeck accept no-new-markers");
}

#[test]
fn a_stash_made_since_the_start_is_listed() {
    let repo = Repo::new();
    repo.sh("echo 1 >>README.md; git stash -qm older; donedeck start a");
    repo.answers("nothing-accumulated", "pass");
    repo.sh("echo 2 >>README.md; git stash -qm 'half a fix'");
    repo.answers("nothing-accumulated", "queued")
        .names(&["stash: On main: half a fix"]);
    repo.sh("git stash pop -q");
    repo.answers("nothing-accumulated", "pass");
}
