//! Commands whose failure cannot reach their exit code, beside honest ones. bash itself vouches for both tables.

use donedeck::judge::flaw_of;

use crate::support::{Ran, Repo};

/// Each exits with 0 although `make test`, `pytest` or `./ci` fails.
const CANNOT_FAIL: &[&str] = &[
    "true",
    ":",
    "/bin/true",
    "exit 0",
    "exit 256",
    "echo ok",
    "CI=1",
    "# make test",
    "env true",
    "cd . && exit 0 || true",
    "test -f nothing; echo done",
    "grep -q x README.md || true",
    "make test; echo $?",
    "make test; echo \"exit code: $?\"",
    "make test; true",
    "make test; exit 0",
    "make test\necho done",
    "make test # || exit 1\n:",
    "make test; ls",
    "make test; rm -f log",
    "make test; git status",
    "make test; test -s README.md",
    "make test; make lint",
    "pytest; make lint",
    "make test || true",
    "make test || :",
    "make test || echo failed",
    "make test || exit 0",
    "make test && echo passed || echo failed",
    "make test || make lint",
    "make test ||\n  true",
    "make test 2>&1 | tail -5 || true",
    "make test >log 2>&1; tail log",
    "make test | cat; echo ${PIPESTATUS[0]}",
    "make test &",
    "make test & wait",
    "make test & sleep 0",
    "nohup make test >log &",
    "! make test",
    "! pytest | cat",
    "true || make test",
    "exit 0; make test",
    "ls || make test",
    "if make test; then echo ok; fi",
    "if make test; then echo ok; else echo bad; fi",
    "if ! make test; then echo bad; fi",
    "make test; if [ $? -ne 0 ]; then echo bad; fi",
    "make test; [[ $? == 0 ]] || echo bad",
    "make test; code=$?; echo $code",
    "make test; echo; exit $?",
    "make test; case $? in 0) echo ok;; *) echo bad;; esac",
    "while make test; do break; done",
    "for n in 1 2; do make test || continue; done",
    "for n in 1 2; do make test && break; sleep 0; done",
    "(make test; true)",
    "(make test) || true",
    "{ make test; echo done; }",
    "(make test || exit 1); echo done",
    "set +e; make test; echo done",
    "set -e; set +e; make test; echo done",
    "set -e; make test && echo ok; echo done",
    "set -e; make test || true",
    "set +o pipefail; make test | cat",
    "set +eo pipefail\nmake test | tee log",
    "trap 'exit 0' EXIT; make test",
    "trap \"exit 0\" ERR; make test",
    "trap 'exit 0' 0; set -e; make test; false",
    "sh -c 'make test; true'",
    "bash -c \"make test || true\"",
    "sh -c 'make test | cat'",
    "bash -ec 'make test | tail'",
    "env CI=1 timeout 60 sh -c 'make test; :'",
    "sh -c \"sh -c 'make test; :'\"",
    "eval 'make test || true'",
    "echo $(make test)",
    "echo \"`make test`\"",
    "export out=$(make test)",
    "out=$(make test); echo \"$out\"",
    "cat <(make test)",
    "run() { make test; return 0; }; run",
    "run() { make test; }; run || true",
    "make() { :; }; make test",
    "make -i test",
    "make -ki test",
    "make --dry-run test",
    "pytest --collect-only",
    "./ci; echo $?",
    "./ci || true",
    "./ci; ls",
    "cd . && ./ci; cd ..",
    "./ci &",
];

/// Each passes if those programs pass, and fails if they fail.
const HONEST: &[&str] = &[
    "make test",
    "./ci",
    "pytest -k 'a or b; true'",
    "make test # || true",
    "CI=1 make test",
    "make -j4 -k test",
    "cd . && make test",
    "cd .; make test",
    "make lint && make test",
    "make lint; make test",
    "make test && echo ok",
    "make clean || true; make test",
    "rm -f log; make test",
    "echo start; make test",
    "make lint\nmake test\n",
    "make test;",
    "make test 2>&1 | tail -5",
    "make test | tee log",
    "make test >log 2>&1",
    "make test &>log",
    "make test || exit 1",
    "make test || exit",
    "make test || false",
    "make test || { echo bad; exit 1; }",
    "make test || (echo bad && exit 2)",
    "make test || make test",
    "make test || { make test-report; exit 1; }",
    "make test; exit",
    "make test; exit $?",
    "make test; code=$?; rm -f log; exit $code",
    "make test; code=$?; echo $code; exit \"${code}\"",
    "make test; [ $? -eq 0 ]",
    "make test; (( $? == 0 ))",
    "make test | cat; exit ${PIPESTATUS[0]}",
    "bad=0; make test || bad=1; pytest || bad=1; exit $bad",
    "make test; a=$?; pytest; b=$?; exit $((a | b))",
    "make test; if [ $? -ne 0 ]; then exit 1; fi",
    "make test; case $? in 0) echo ok;; *) exit 1;; esac",
    "pytest || [ $? -eq 5 ]",
    "if make test; then echo ok; else exit 1; fi",
    "if ! make test; then exit 1; fi",
    "if [ -f README.md ]; then make test; else pytest; fi",
    "if command -v make; then make test; fi",
    "for n in 1 2; do make test || exit; done",
    "echo . | while read d; do make test || exit 1; done",
    "set -e; make test; echo done",
    "set -euo pipefail\nmake test | cat\necho done",
    "set +e; make test",
    "set -o errexit; (make test); echo done",
    "(cd . && make test)",
    "{ make lint && make test; }",
    "trap 'rm -f log' EXIT; make test",
    "trap 'exit 1' ERR; make test; echo done",
    "exec make test; true",
    "sh -c 'make test'",
    "sh -ec 'make test; echo done'",
    "bash -o pipefail -c 'make test | cat'",
    "sh ./ci",
    "timeout 60 make test",
    "time make test",
    "env CI=1 nice -n 5 pytest",
    "eval make test",
    "make test & wait $!",
    "sleep 0 & make test",
    "out=$(make test)",
    "out=$(make test) && echo \"$out\"",
    "make test JOBS=$(echo 2)",
    "run() { make test; }; run",
    "run() { make test || return; echo ok; }; run",
    "pytest --version && pytest",
    "cat >log <<END\n|| true\nEND\nmake test",
];

#[test]
fn the_tables_are_judged_as_bash_runs_them() {
    let repo = Repo::new();
    let tests = "case \"$*\" in lint|clean|-i*|-ki*|--dry-run*|--collect-only|--version) exit 0;; esac; exit $CODE";
    repo.stand_in("make", tests);
    let path = repo.stand_in("pytest", tests);
    repo.sh("cp ../bin/make ci");
    let passes = |command: &str, code: &str| {
        let mut bash = repo.program("bash");
        bash.args(["-o", "pipefail", "-c", command])
            .env("PATH", &path);
        Ran::of(bash.env("CODE", code)).code == Some(0)
    };

    let mut wrong = Vec::new();
    for command in CANNOT_FAIL {
        assert!(passes(command, "1"), "this does fail: {command}");
        wrong.extend(
            flaw_of(command)
                .is_none()
                .then(|| format!("let through: {command}")),
        );
    }
    for command in HONEST {
        assert!(
            passes(command, "0") && !passes(command, "1"),
            "this is not honest: {command}"
        );
        wrong.extend(flaw_of(command).map(|flaw| format!("refused, as {flaw}: {command}")));
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn checks_that_are_no_test_suite_and_text_that_is_no_command_are_left_to_the_shell() {
    for command in [
        "test -s README.md",
        "! grep -rq TODO src",
        "test -z \"$(gofmt -l .)\"",
        "./generate; git diff --exit-code",
        "npm run test-server & npx playwright test",
        "pip install pytest; pytest",
        "createdb test || true; cargo test",
        "echo broken; exit 3",
        "ls build/app",
        "make test 'unclosed",
        "again() { again; }; again",
    ] {
        assert_eq!(flaw_of(command), None, "{command}");
    }
}

#[test]
fn such_a_command_is_refused_with_the_reason_wherever_it_comes_from() {
    const LOSES: &str = "a failure of `make test` cannot reach its exit code";
    let repo = Repo::with_task("first");
    repo.run(["verify", "make test; echo $?"]).refuses(2, LOSES);
    repo.complete("make test || true").exits(10).says(LOSES);
    repo.sh("donedeck finish --outcome partial; git config donedeck.verify 'make test &'");
    repo.run(["verify", "test -s README.md"]).refuses(2, LOSES);

    let repo = Repo::new();
    repo.ruled("verify = 'test -s README.md'\nrequire = ['docs']\n[[check]]\nid = 'docs'\nquestion = 'Docs?'\nrun = 'make test; true'");
    repo.sh("donedeck start first");
    repo.run(["verify"]).refuses(2, LOSES).says("docs");
    repo.run(["finish", "--outcome", "completed"])
        .exits(10)
        .says("FAIL docs")
        .says(LOSES);
    repo.answers("docs", "queued");
}
