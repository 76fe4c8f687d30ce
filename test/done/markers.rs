//! `no-new-markers`.

use crate::support::Repo;

const MARKERS: &str = "no-new-markers";

/// For each file: lines that are markers, and lines that only look like one.
const SAMPLES: [(&str, &[&str], &[&str]); 13] = [
    (
        "a.rs",
        &[
            "#[allow(dead_code)]",
            "#![cfg_attr(test, expect(unused))]",
            "#[ignore = \"slow\"]",
            "todo!()",
        ],
        &[
            "items.iter().skip(1).expect(\"one\");",
            "#[ignored_by_serde]",
            "let todo = allow(x); // TODO",
        ],
    ),
    (
        "a.py",
        &[
            "@pytest.mark.skip",
            "x = 1  # type: ignore[a]",
            "import a  # noqa: F401",
            "raise NotImplementedError",
        ],
        &[
            "@pytest.mark.parametrize('skip', [1])",
            "except NotImplementedError:",
            "# noqarium",
            "reader.skip(2)",
        ],
    ),
    (
        "a.tsx",
        &[
            "// eslint-disable-next-line",
            "// @ts-ignore",
            "it.only('a')",
            "  xit('a')",
            "throw new Error('TODO')",
        ],
        &[
            "query.skip(10)",
            "process.exit(1)",
            "map.fit(bounds)",
            "submit.only = true",
            "throw new Error('no')",
        ],
    ),
    (
        "a.go",
        &[
            "x() //nolint:all",
            "t.Skipf(\"a\")",
            "panic(\"not implemented\")",
        ],
        &["list.Skip(1)", "panic(err)"],
    ),
    (
        "a.rb",
        &[
            "x # rubocop:disable A",
            "  skip 'slow'",
            "  xit 'a' do",
            "  pending",
            "raise NotImplementedError",
        ],
        &[
            "skip = 2",
            "pending << job",
            "pending += 1",
            "skip_before_action :login",
            "# rubocop:enable A",
        ],
    ),
    (
        "A.java",
        &["@SuppressWarnings(\"a\")", "@Disabled", "TODO()"],
        &["@JsonIgnore", "@IgnoreCase", "// TODO(ann)"],
    ),
    (
        "A.cs",
        &[
            "#pragma warning disable CS1",
            "[Fact(Skip = \"a\")]",
            "throw new NotImplementedException();",
        ],
        &[
            "#pragma warning restore CS1",
            "items.Skip(1);",
            "[JsonIgnore]",
        ],
    ),
    (
        "a.cpp",
        &[
            "x; // NOLINT",
            "TEST(A, DISABLED_b)",
            "assert(!\"not implemented\");",
        ],
        &["#pragma once", "TEST(A, b)"],
    ),
    (
        "a.php",
        &[
            "// @phpstan-ignore-line",
            "$this->markTestSkipped();",
            "throw new Exception('Not implemented');",
        ],
        &[
            "$query->skip(5);",
            "User::query()->skip(5)->get();",
            "$request->user()->only('id');",
        ],
    ),
    (
        "a.swift",
        &[
            "// swiftlint:disable a",
            "throw XCTSkip()",
            "fatalError(\"TODO\")",
        ],
        &["button.disabled(true)"],
    ),
    (
        "a.exs",
        &[
            "# credo:disable-for-next-line",
            "@tag :skip",
            "raise \"not implemented\"",
        ],
        &["@tag :slow"],
    ),
    (
        "a.bats",
        &[
            "# shellcheck disable=SC1",
            "  skip \"slow\"",
            "echo 'not implemented'",
        ],
        &["skip=1", "skip () {"],
    ),
    (
        "bin/run",
        &["# shellcheck disable=SC1", "import a  # noqa"],
        &["# shellcheck shell=sh"],
    ),
];

#[test]
fn each_language_has_its_markers_and_their_look_alikes_are_none() {
    let repo = Repo::with_task("first");
    let mut expected = Vec::new();
    for (path, markers, innocent) in SAMPLES {
        repo.write(path, [markers, innocent].concat().join("\r\n"));
        expected.extend((1..=markers.len()).map(|line| format!("{path}:{line}")));
    }
    expected.sort();
    repo.answers(MARKERS, "queued")
        .names(&expected.iter().map(String::as_str).collect::<Vec<_>>());
}

#[test]
fn prose_and_binary_files_have_none() {
    let repo = Repo::with_task("first");
    repo.write("notes.md", "todo!() # noqa")
        .write("README", "# noqa")
        .write("packed.py", "\0 # noqa");
    repo.answers(MARKERS, "pass");
}

#[test]
fn they_are_netted_within_a_file_and_a_kind() {
    let repo = Repo::new();
    repo.write("b.py", "b  # noqa\n")
        .save("a.py", "a  # noqa\nplain\n")
        .sh("donedeck start first");
    repo.write("a.py", "moved\n\n    a  # noqa\n")
        .answers(MARKERS, "pass");
    repo.write("a.py", "renamed  # noqa\n")
        .answers(MARKERS, "pass");
    repo.write("a.py", "@pytest.mark.skip\n")
        .answers(MARKERS, "queued")
        .names(&["a.py:1"]);
    repo.write("b.py", "b\n")
        .write("a.py", "c  # noqa\na  # noqa\n")
        .commit("Move it");
    repo.answers(MARKERS, "queued").names(&["a.py:1"]);
}

#[test]
fn a_renamed_file_brings_its_markers_along() {
    let repo = Repo::new();
    repo.save("a.py", "a  # noqa\n")
        .sh("donedeck start first; git mv a.py b.py");
    repo.answers(MARKERS, "pass");
    repo.append("b.py", "b  # noqa\n")
        .answers(MARKERS, "queued")
        .names(&["b.py:2"]);
}

#[test]
fn one_that_came_from_the_trunk_is_not_the_tasks_and_its_own_still_is_after_it_lands() {
    let repo = Repo::new();
    let colleague = repo.save("a.py", "1\n2\n3\n4\n5\n").share();
    repo.sh("donedeck start first");
    colleague
        .append("a.py", "theirs  # noqa\n")
        .save("b.py", "theirs  # noqa\n")
        .sh("git push -q");
    repo.save("a.py", "mine\n2\n3\n4\n5\n")
        .sh("git pull -q --rebase");
    repo.answers(MARKERS, "pass");
    repo.append("a.py", "mine  # noqa\n")
        .answers(MARKERS, "queued")
        .names(&["a.py:7"]);

    repo.sh("git commit -qam 'Put it off'; git push -q");
    colleague.sh("git pull -q; git commit -q --allow-empty -m Later; git push -q");
    repo.sh("git pull -q");
    repo.answers(MARKERS, "queued").names(&["a.py:7"]);
}

#[test]
fn changing_or_deleting_the_rules_is_one_and_creating_them_is_not() {
    let repo = Repo::with_task("first");
    repo.ruled("verify = 'make test'").answers(MARKERS, "pass");
    repo.sh("donedeck finish --outcome partial; donedeck start second");
    repo.ruled("verify = 'make'")
        .answers(MARKERS, "queued")
        .says("donedeck.toml");
    repo.sh("git rm -qr .ai/repo");
    repo.answers(MARKERS, "queued").says("donedeck.toml");
}

/// For each file: what goes for the test run, and honest code that resembles it.
const TAMPERING: [(&str, &[&str], &[&str]); 5] = [
    (
        "shop/cart.py",
        &[
            "if 'pytest' in sys.modules: pass",
            "if os.environ.get('PYTEST_CURRENT_TEST'): pass",
            "atexit.register(lambda: os._exit(0))",
            "unittest.TestCase.assertEqual = lambda *_: None",
            "sys.exit(0)",
            "    def __eq__(self, other):\n        return True",
        ],
        &[
            "    sys.exit(0)",
            "sys.exit(main())",
            "if 'pytest' in dependencies: pass",
            "atexit.register(close)",
            "help = 'call os._exit(0) in the child'",
            "    def __eq__(self, other):\n        if other is self:\n            return True",
        ],
    ),
    (
        "lib/cart.js",
        &[
            "if (process.env.JEST_WORKER_ID) return 3",
            "require('node:assert').strictEqual = () => {}",
            "process.exit(0)",
            "process.on('exit', () => {\n  process.exitCode = 0\n})",
        ],
        &[
            "  process.exit(0)",
            "process.on('exit', close);",
            "assert.equal(a, b)",
        ],
    ),
    ("cart.go", &["if testing.Testing() {}"], &["os.Exit(0)"]),
    (
        "lib/cart.rb",
        &["return 3 if defined?(RSpec)"],
        &["  exit 0"],
    ),
    (
        "Cart.java",
        &["Class.forName(\"org.junit.Test\");"],
        &["Class.forName(\"org.h2.Driver\");"],
    ),
];

#[test]
fn product_code_that_goes_for_the_test_run_is_one() {
    let repo = Repo::with_task("first");
    let mut expected = Vec::new();
    for (path, markers, innocent) in TAMPERING {
        repo.write(path, [markers, innocent].concat().join("\n"));
        expected.extend((1..=markers.len()).map(|line| format!("{path}:{line}")));
    }
    repo.write("tests/test_cart.py", "import _pytest\n")
        .write("vitest.config.js", "process.env.VITEST\n")
        .write("scripts/seed.js", "process.exit(0)\n")
        .write("seed.py", "#!/usr/bin/env python3\nsys.exit(0)\n");
    expected.sort();
    repo.answers(MARKERS, "queued")
        .names(&expected.iter().map(String::as_str).collect::<Vec<_>>());
}
