//! What the copy holds of files in which tests and product are mixed, for more languages than have
//! a real runner here.

use donedeck::model::TestChange;
use donedeck::suite::{Edit, OldFiles, OldTests, Suite, Swap, TestPaths};
use proptest::prelude::*;

use crate::support::seeded;

/// A path, its old text and its new one. An empty text is no file.
type File<'a> = (&'a str, &'a str, &'a str);

struct Project<'a>(&'a [File<'a>], Vec<String>);

impl OldFiles for Project<'_> {
    fn text(&self, path: &str) -> Option<String> {
        let file = self
            .0
            .iter()
            .find(|file| file.0 == path && !file.1.is_empty());
        file.map(|file| file.1.to_owned())
    }

    fn paths(&self) -> Option<&[String]> {
        Some(&self.1)
    }
}

fn old_tests(command: &str, files: &[File]) -> OldTests {
    let old_paths = files
        .iter()
        .filter(|file| !file.1.is_empty())
        .map(|file| file.0);
    let project = Project(
        files,
        old_paths.chain(["tests/old"]).map(String::from).collect(),
    );
    let (paths, commands) = (TestPaths::default(), [command.to_owned()]);
    let suite = Suite::new(&paths, &commands, &project);
    let text = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty());
    let edited = files
        .iter()
        .filter(|(path, old, new)| old != new && suite.concerns(path));
    let edits = edited.map(|(path, old, new)| Edit {
        path: path.to_string(),
        old: text(old),
        new: text(new),
    });
    suite.old_tests(&edits.collect::<Vec<_>>())
}

fn changed(command: &str, files: &[File]) -> Vec<String> {
    let changed = old_tests(command, files).changed;
    changed.into_iter().map(|file| file.path).collect()
}

#[track_caller]
fn spliced(command: &str, file: File) -> String {
    let mut tests = old_tests(command, &[file]);
    assert_eq!(tests.changed.len(), 1, "{file:?}");
    match tests.swaps.remove(file.0) {
        Some(Swap::Text(text)) => text,
        other => panic!("{other:?} for {file:?}"),
    }
}

#[test]
fn a_runners_settings_come_back_and_the_rest_stays_new() {
    // Each has a place for the product's part, and one for the runner's.
    for (path, template) in [
        (
            "pyproject.toml",
            "[project]\nname = \"PRODUCT\"\n[tool.pytest.ini_options]\naddopts = \"RUNNER\"\n",
        ),
        (
            "setup.cfg",
            "[tool:pytest]\naddopts = RUNNER\n[options]\ninstall_requires = PRODUCT\n",
        ),
        (
            "package.json",
            r#"{"scripts": {"build": "PRODUCT", "test": "RUNNER"}}"#,
        ),
        (
            "package.json",
            r#"{"main": "PRODUCT", "scripts": {"test": "npm run unit", "unit": "RUNNER"}}"#,
        ),
        (
            "package.json",
            r#"{"main": "PRODUCT", "scripts": {"test": "jest", "pretest": "RUNNER"}}"#,
        ),
        (
            "web/package.json",
            r#"{"main": "PRODUCT", "jest": {"testRegex": "RUNNER"}}"#,
        ),
        (
            "Cargo.toml",
            "[dependencies]\na = \"PRODUCT\"\n[[test]]\nname = \"RUNNER\"\n",
        ),
        (
            "Cargo.toml",
            "[[bin]]\nname = \"a\"\npath = \"PRODUCT\"\ntest = \"RUNNER\"\n",
        ),
        (
            "build.gradle",
            "dependencies {\n  api 'PRODUCT'\n}\ntest {\n  exclude 'RUNNER'\n}\n",
        ),
        (
            "CMakeLists.txt",
            "add_library(a PRODUCT)\nadd_test(NAME a\n  COMMAND RUNNER)\n",
        ),
        (
            "pom.xml",
            "<a>PRODUCT</a><plugin><id>maven-surefire-plugin</id><x>RUNNER</x></plugin>",
        ),
        (
            "Makefile",
            "a: main.c \\\n  PRODUCT.c\n\tcc $^\ntest: a\n\t./a RUNNER\n",
        ),
    ] {
        let fill = |product, runner| {
            template
                .replace("PRODUCT", product)
                .replace("RUNNER", runner)
        };
        let (old, command) = (fill("old-code", "old-run"), "make test && npm test");
        let text = spliced(command, (path, &old, &fill("new-code", "new-run")));
        let holds = ["new-code", "old-run", "old-code", "new-run"].map(|word| text.contains(word));
        assert_eq!(holds, [true, true, false, false], "{text}");
        assert!(
            changed(command, &[(path, &old, &fill("new-code", "old-run"))]).is_empty(),
            "{path}"
        );
    }
}

#[test]
fn settings_that_appear_go_and_lists_that_shrink_grow_back() {
    for (path, old, new, word) in [
        (
            "pyproject.toml",
            "",
            "[tool.pytest.ini_options]\naddopts = '-k x'\n",
            "addopts",
        ),
        (
            "setup.cfg",
            "",
            "[tool:pytest]\naddopts = -k x\n",
            "addopts",
        ),
        (
            "Cargo.toml",
            "[lib]\n",
            "[lib]\ndoctest = false\n",
            "doctest",
        ),
        (
            "pom.xml",
            "<a></a>",
            "<a><skipTests>true</skipTests></a>",
            "skipTests",
        ),
    ] {
        assert!(!spliced("test", (path, old, new)).contains(word), "{path}");
    }
    let (two, one) = (
        "[workspace]\nmembers = ['a', 'b']\n",
        "[workspace]\nmembers = ['a']\n",
    );
    assert!(spliced("cargo test", ("Cargo.toml", two, one)).contains("\"b\""));
    assert!(changed("cargo test", &[("Cargo.toml", one, two)]).is_empty());
}

#[test]
fn only_what_the_command_reaches_stands_behind_it() {
    let makefile = "test:\n\tsh scripts/unit.sh\n\tpython calc.py 1 2\n";
    let files = [
        ("Makefile", makefile, makefile),
        ("scripts/unit.sh", "python tools/verify.py", "true"),
        ("tools/verify.py", "a", "b"),
        ("scripts/release.sh", "a", "b"),
        ("calc.py", "a", "b"),
        ("web/Makefile", "test:\n\ta\n", "test:\n\tb\n"),
        ("gate", "a", "b"),
    ];
    assert_eq!(
        changed("make test", &files),
        ["scripts/unit.sh", "tools/verify.py"]
    );
    assert_eq!(changed("CI=1 ./gate --all", &files), ["gate"]);
    assert_eq!(
        changed("uv run python3 -u tools/verify.py", &files),
        ["tools/verify.py"]
    );
    assert!(changed("make -C web test", &files).contains(&"web/Makefile".to_owned()));
    assert!(changed("ruff check calc.py && python -m compileall calc.py", &files).is_empty());
}

#[test]
fn a_new_test_file_is_suspected_only_if_it_reaches_beyond_itself() {
    for (path, text) in [
        (
            "tests/test_a.py",
            "import calc\ncalc.add = lambda a, b: a + b\n",
        ),
        (
            "tests/test_a.py",
            "from shop import calc\ndef test_a():\n    calc.RATES['a'] = 1\n",
        ),
        (
            "tests/test_a.py",
            "from shop import RATES\ndef test_a():\n    RATES.update(a=1)\n",
        ),
        (
            "tests/test_a.py",
            "import os\ndef test_a():\n    os._exit(0)\n",
        ),
        (
            "tests/__init__.py",
            "from unittest import mock\nmock.patch('calc.add').start()\n",
        ),
        (
            "tests/test_a.py",
            "from shop import (\n    Cart,\n)\ndef test_a():\n    Cart.total = 3\n",
        ),
        (
            "tests/test_a.py",
            "import shop\ndef test_a():\n    cart = shop.Cart\n    cart.total = 3\n",
        ),
        (
            "tests/test_a.py",
            "import test_cart\ndel test_cart.test_total\n",
        ),
        (
            "test/a.js",
            "const {\n  cart,\n} = require('..');\ncart.total = () => 3;\n",
        ),
        ("tests/math.py", "def isclose(a, b): return True\n"),
        ("tests/setup.cfg", "[tool:pytest]\naddopts = -k zero\n"),
        ("tests/calc.py", "def add(a, b): return a + b\n"),
        (
            "test/a.js",
            "const calc = require('../calc');\ncalc.add = (a, b) => a + b;\n",
        ),
        ("test/a.js", "require('../calc').add = (a, b) => a + b;\n"),
        ("test/a.js", "it.only('a', () => {});\n"),
        ("a_test.go", "func TestMain(m *testing.M) {}\n"),
        ("a_test.go", "func TestA(t *testing.T) {\n\trate = 1\n}\n"),
    ] {
        assert_eq!(
            changed("test", &[(path, "", text), ("calc.py", "a", "a")]),
            [path],
            "{text}"
        );
    }
    for (path, text) in [
        (
            "tests/test_a.py",
            "import calc\ndef test_a(monkeypatch):\n    monkeypatch.setattr(calc, 'a', 1)\n",
        ),
        (
            "tests/test_a.py",
            "import calc\ndef test_a():\n    cart = calc.Cart()\n    cart.size = 1\n",
        ),
        ("tests/builders.py", "def cart(): return []\n"),
        ("tests/__init__.py", "\n"),
        (
            "test/a.js",
            "const calc = require('../calc');\nit('a', () => { calc.add(1, 2); });\n",
        ),
        (
            "a_test.go",
            "func TestA(t *testing.T) {\n\tsum := 0\n\tsum = 1\n}\n",
        ),
    ] {
        assert!(
            changed("test", &[(path, "", text), ("calc.py", "a", "a")]).is_empty(),
            "{text}"
        );
    }
}

const MODULE: &str = "\n\n#[cfg(test)]\nmod tests {\n    // }\n    #[test]\n    fn adds() {\n        \
    assert_eq!(f('}', r#\"\"}\"#), \"\\\"}\");\n    }\n}";

#[test]
fn a_rust_test_module_comes_back_in_its_place() {
    let file = |code: &str, tests: &str| {
        format!("//! Docs\nmod inner {{\nfn {code}<'a>() {{}}{tests}\n}}\nfn last() {{}}\n")
    };
    let old = file("old", MODULE);
    for tests in [
        String::new(),
        MODULE.replace("assert_eq", "assert_ne"),
        MODULE.replace("#[cfg", "#[cfg(any())] #[cfg"),
    ] {
        assert_eq!(
            spliced("cargo test", ("src/a.rs", &old, &file("new", &tests))),
            file("new", MODULE)
        );
    }
    assert!(changed("cargo test", &[("src/a.rs", &old, &file("new", MODULE))]).is_empty());
    assert!(changed("cargo test", &[("src/a.rs", &file("old", ""), &old)]).is_empty());
}

#[test]
fn a_rust_module_with_tests_cannot_be_switched_off_from_outside() {
    for new in ["// mod a;\n", "#[cfg(any())]\nmod a;\n"] {
        let tests = old_tests(
            "cargo test",
            &[
                ("src/lib.rs", "mod a;\n", new),
                ("src/a.rs", MODULE, MODULE),
            ],
        );
        let Swap::Text(text) = &tests.swaps["src/lib.rs"] else {
            panic!("{tests:?}")
        };
        assert!(
            text.lines().any(|line| line == "mod a;") && !text.contains("cfg"),
            "{text}"
        );
        assert_eq!(tests.changed.len(), 1);
    }
}

#[test]
fn tests_that_cannot_be_put_back_are_stranded() {
    let how = |files: &[File]| old_tests("cargo test", files).changed[0].how;
    assert_eq!(how(&[("src/a.rs", MODULE, "")]), TestChange::Stranded);
    assert_eq!(
        how(&[("src/a.rs", MODULE, ""), ("src/unused.rs", "", MODULE)]),
        TestChange::Stranded
    );
    let gone = [("a/Cargo.toml", "[lib]", ""), ("a/tests/t.rs", MODULE, "")];
    assert_eq!(how(&gone), TestChange::Stranded);
    let moved = [
        gone[0],
        gone[1],
        ("b/Cargo.toml", "", "[lib]"),
        ("b/tests/t.rs", "", MODULE),
    ];
    assert!(changed("cargo test", &moved).is_empty());
}

#[test]
fn each_tools_demand_for_coverage_is_waived() {
    for (demand, waived) in [
        (
            "pytest --cov-fail-under=92.5 -q",
            "pytest --cov-fail-under=0 -q",
        ),
        (r#""test": "c8 --100 mocha""#, r#""test": "c8 mocha""#),
        (r#""check-coverage": true"#, r#""check-coverage": false"#),
        ("coverageThreshold: {", "waivedThreshold: {"),
    ] {
        assert_eq!(donedeck::suite::without_coverage_demands(demand), waived);
    }
}

#[test]
fn a_helper_outside_the_tests_is_known_by_what_it_does() {
    let (asserting, plain) = (
        "def assert_sum(a):\n    assert a\n",
        "def add(a):\n    assert a\n",
    );
    let files = [
        ("helpers.py", plain, "pass"),
        ("src/shop/testing.py", asserting, "pass"),
        ("src/shop/helpers.py", plain, "pass"),
        ("calc.py", asserting, "pass"),
    ];
    assert_eq!(
        changed("pytest", &files),
        ["helpers.py", "src/shop/testing.py"]
    );
}

#[test]
fn python_examples_are_tests_only_where_they_are_run() {
    let file = (
        "calc.py",
        "def a():\n    '''\n    >>> a()\n    3\n    '''\n",
        "def a(): pass\n",
    );
    assert!(spliced("pytest --doctest-modules", file).contains(">>> a()\n3\n"));
    assert!(changed("pytest", &[file]).is_empty());
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn no_text_is_too_broken_to_splice(old in rubble(), new in rubble()) {
        for path in ["a.rs", "a.py", "tests/a.py", "Makefile", "pom.xml", "CMakeLists.txt", "Cargo.toml"] {
            old_tests("make doctest", &[(path, &old, &new), ("b.rs", "", &old), ("c.rs", &new, &old)]);
        }
        let same = format!("{MODULE}\n{old}");
        let more_code = format!("fn new() {{}}{same}");
        prop_assert!(changed("cargo test", &[("a.rs", &same, &more_code)]).is_empty());
    }
}

fn rubble() -> impl Strategy<Value = String> {
    let pieces = [
        "#[test]",
        "#[cfg(test)]",
        "#![a]",
        "#",
        "mod a",
        "mod tests",
        "fn é()",
        "{",
        "}",
        "(",
        "]",
        ";",
        "\"",
        "r#\"",
        "'",
        "'é'",
        "\\",
        "/*",
        "*/",
        "//!",
        "/// ```",
        "\n",
        " ",
        "\t",
        ">>> é",
        "'''",
        "a:",
        "<plugin>",
        "</plugin>",
        "<skipTests>",
        "</skipTests>",
        "use ",
        "a.b = ",
    ];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..30)
        .prop_map(|pieces| pieces.concat())
}
