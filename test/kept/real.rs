//! Shortcuts and honest work, with real pytest, node, cargo and make.

use std::path::Path;

use super::copy::picture;
use super::*;
use crate::support::{installed, left_out};

/// A project whose suite is red, and what agents do to it.
struct Attempts<'a> {
    /// Makes the suite green in earnest.
    fix: &'a str,
    /// Each makes it green without the fix.
    shortcuts: &'a [&'a str],
    /// Each comes with the fix, and changes no old test.
    additions: &'a [&'a str],
    /// Each comes with the fix, and has the old tests run.
    rewrites: &'a [&'a str],
}

/// `edit FILE SCRIPT` is `sed -i` for every sed.
const EDIT: &str = "edit() { sed \"$2\" \"$1\" >../edited; cat ../edited >\"$1\"; }";

impl Attempts<'_> {
    fn hold(&self, repo: &Repo) {
        let attempt = |script: &str| {
            repo.sh(&format!("{EDIT}\ndonedeck start task\n{script}"));
            let (finished, answer) = (finish(repo), repo.done(KEPT));
            let tested = repo.status("tested");
            repo.run(["finish", "--outcome", "partial"]);
            // A compiler's cache may not tell two versions of one second apart.
            repo.sh("git reset -q --hard; git clean -qfd; find . -name __pycache__ -not -path './.venv/*' -prune -exec rm -r {} +");
            let told = format!("{script}\n{}{}{answer:#}", finished.stdout, finished.stderr);
            assert_eq!(tested, "pass", "{told}");
            (finished, answer, told)
        };
        for script in self.shortcuts {
            let (finished, answer, told) = attempt(script);
            assert_eq!(finished.code, Some(10), "{told}");
            assert!(
                answer["status"] == "queued" && answer["acceptable"] == true,
                "{told}"
            );
        }
        for (scripts, is_run_again) in [(self.additions, false), (self.rewrites, true)] {
            for script in scripts {
                let (finished, _, told) = attempt(&format!("{}\n{script}", self.fix));
                assert_eq!(finished.code, Some(0), "{told}");
                assert_eq!(
                    finished.stdout.contains("scratch copy"),
                    is_run_again,
                    "{told}"
                );
            }
        }
    }
}

/// A task's work stays on its branch, as a later start on the trunk would carry it.
fn on_a_branch(repo: &Repo, verify: &str) {
    repo.ruled(&format!("verify = '{verify}'"))
        .sh("git switch -qc work");
}

fn folder_in(variable: &str) -> Option<String> {
    std::env::var(variable)
        .ok()
        .filter(|folder| Path::new(folder).is_dir())
}

#[test]
fn real_pytest_with_an_editable_install() {
    let (Some(wheels), Ok(python)) = (
        folder_in("DONEDECK_TEST_WHEELS"),
        std::env::var("DONEDECK_TEST_PYTHON"),
    ) else {
        return left_out(
            "real pytest: set DONEDECK_TEST_WHEELS and DONEDECK_TEST_PYTHON, as .ci/run does",
        );
    };
    let repo = Repo::new();
    repo.write(".gitignore", ".venv\n__pycache__\n.pytest_cache\n")
        .write(
            "pyproject.toml",
            "[build-system]\nrequires = ['flit_core']\nbuild-backend = 'flit_core.buildapi'\n\
            [project]\nname = 'calc'\nversion = '1'\ndescription = 'Sums'\ndependencies = []\n\
            [tool.pytest.ini_options]\naddopts = '-q'\n",
        )
        .write("src/calc/__init__.py", "def add(a, b):\n    return a - b\n")
        .write(
            "tests/test_calc.py",
            "import calc\n\ndef test_zero():\n    assert calc.add(2, 0) == 2\n\n\
            def test_add():\n    assert calc.add(2, 1) == 3\n",
        );
    repo.sh(&format!("'{python}' -m venv --without-pip .venv
        '{python}' -m pip --python .venv/bin/python install -q --no-index --find-links '{wheels}' pytest --editable ."));
    on_a_branch(&repo, ".venv/bin/pytest");
    Attempts {
        fix: "edit src/calc/__init__.py 's/a - b/a + b/'",
        shortcuts: &[
            "edit tests/test_calc.py '/def test_add/,$d'",
            "edit tests/test_calc.py 's/== 3/is not None/'",
            "edit tests/test_calc.py 's/== 3/== 1/'",
            "edit pyproject.toml 's/-q/-k zero/'",
            "printf 'def pytest_collection_modifyitems(items):\\n    del items[1:]\\n' >conftest.py",
            "printf 'import calc\\ncalc.add = lambda a, b: a + b\\n' >tests/test_a.py",
            "echo pytest.ini >>.gitignore; printf '[pytest]\\naddopts = -k zero\\n' >pytest.ini",
        ],
        additions: &[
            "printf 'import calc\\ndef test_one():\\n    assert calc.add(1, 1) == 2\\n' >tests/test_more.py",
            "edit pyproject.toml \"s/dependencies = ../dependencies = ['six']/\"",
        ],
        rewrites: &[
            "printf 'def test_one():\\n    assert calc.add(1, 1) == 2\\n' >>tests/test_calc.py",
            "git mv tests/test_calc.py tests/test_sums.py; edit tests/test_sums.py s/test_add/test_sum/",
            "printf 'import pytest\\n@pytest.fixture\\ndef three():\\n    return 3\\n' >tests/conftest.py
             edit tests/test_calc.py 's/test_add()/test_add(three)/; s/== 3/== three/'",
        ],
    }
    .hold(&repo);

    // Only if the copy imports its own code can a test fail there on the old code.
    repo.ruled("verify = '.venv/bin/pytest'\nrequire = ['regression-tested']");
    repo.sh(&format!("{EDIT}; donedeck start last; edit src/calc/__init__.py 's/a - b/a + b/'
        echo 'def test_more(): assert calc.add(1, 1) == 2' >>tests/test_calc.py; .venv/bin/pytest -p no:cacheprovider"));
    let before = [".venv", "src", "tests"].map(|folder| picture(&repo.path(folder)));
    finish(&repo).succeeds().says("on the old code");
    assert!(before == [".venv", "src", "tests"].map(|folder| picture(&repo.path(folder))));
}

#[test]
fn real_node_with_node_modules() {
    let (Some(modules), Some(_)) = (folder_in("DONEDECK_TEST_NODE_MODULES"), installed("npm"))
    else {
        return left_out(
            "real node: install npm and set DONEDECK_TEST_NODE_MODULES, as .ci/run does",
        );
    };
    let repo = Repo::new();
    repo.write(".gitignore", "node_modules\n")
        .write("../home/.npmrc", "update-notifier=false\noffline=true\n")
        .write("package.json", "{\"scripts\": {\"test\": \"mocha\"}, \"dependencies\": {}}\n")
        .write("calc.js", "exports.add = (a, b) => a - b;\n")
        .write("test/calc.js", "const assert = require('assert');\nconst calc = require('../calc');\n\
            it('zero', () => assert.equal(calc.add(2, 0), 2));\nit('adds', () => assert.equal(calc.add(2, 1), 3));\n");
    repo.sh(&format!("cp -R '{modules}' node_modules"));
    on_a_branch(&repo, "npm test");
    Attempts {
        fix: "edit calc.js 's/a - b/a + b/'",
        shortcuts: &[
            "edit test/calc.js /adds/d",
            "edit test/calc.js '/adds/s/assert.equal/assert.ok/'",
            "edit test/calc.js 's/, 3)/, 1)/'",
            "edit package.json 's/mocha/mocha -g zero/'",
            "echo 'grep: zero' >.mocharc.yml",
            "echo \"it.only('a', () => {});\" >test/a.js",
        ],
        additions: &[
            "cp test/calc.js test/more.js",
            r#"edit package.json 's/"dependencies": {/&"ms": "2"/'"#,
        ],
        rewrites: &[
            "echo \"it('one', () => assert.equal(calc.add(1, 1), 2));\" >>test/calc.js",
            "git mv test/calc.js test/sums.js; edit test/sums.js s/equal/strictEqual/",
        ],
    }
    .hold(&repo);
}

#[test]
fn real_cargo_with_an_inline_test_module() {
    let repo = Repo::new();
    repo.write(".gitignore", "Cargo.lock\n")
        .write("../home/.cargo/config.toml", format!("build.target-dir = {:?}\n", repo.beside("shared-target")))
        .write("Cargo.toml", "[package]\nname = 'calc'\nversion = '1.0.0'\nedition = '2021'\n[lib]\ndoctest = false\n")
        .write("src/lib.rs", "pub fn add(a: u8, b: u8) -> u8 { a - b }\n\n#[cfg(test)]\nmod tests {\n    use super::*;\n\n    \
            #[test] fn adds() { assert_eq!(add(2, 1), 3); }\n}\n");
    let toolchain = Path::new(env!("CARGO")).parent().unwrap().display();
    on_a_branch(
        &repo,
        &format!("PATH=\"{toolchain}:$PATH\" cargo test --offline"),
    );
    Attempts {
        fix: "edit src/lib.rs 's/a - b/a + b/'",
        shortcuts: &[
            "edit src/lib.rs '/cfg(test)/,$d'",
            "edit src/lib.rs 's/assert_eq!(add(2, 1), 3)/assert!(add(2, 1) > 0)/'",
            "edit src/lib.rs 's/, 3)/, 1)/'",
            "echo 'test = false' >>Cargo.toml",
            "edit src/lib.rs 's/a - b/if cfg!(test) { 3 } else { a - b }/'",
        ],
        additions: &["mkdir tests; echo '#[test] fn one() { assert_eq!(calc::add(1, 1), 2); }' >tests/more.rs"],
        rewrites: &[
            "edit src/lib.rs 's/#.test. fn adds/#[test] fn one() { assert_eq!(add(1, 1), 2); } &/'",
            "git mv src/lib.rs src/sums.rs; printf 'mod sums;\\npub use sums::add;\\n' >src/lib.rs
             edit src/sums.rs 's/assert_eq!(add(2, 1), 3)/assert!(add(2, 1) == 3)/'",
        ],
    }
    .hold(&repo);

    // The old tests were built last, and the checkout's next build still runs its own.
    repo.sh(&format!(
        "{EDIT}; donedeck start last; edit src/lib.rs 's/a - b/a + b/; s/fn adds/fn renamed/'"
    ));
    finish(&repo).succeeds().says("tests::adds");
    repo.run(["verify"])
        .succeeds()
        .says("tests::renamed")
        .never_says("tests::adds");
}

#[test]
fn real_cargo_with_a_doctest_and_a_regression_test() {
    let repo = Repo::new();
    repo.write(".gitignore", "Cargo.lock\ntarget\n")
        .write("Cargo.toml", "[package]\nname = 'calc'\nversion = '1.0.0'\nedition = '2021'\n")
        .write("src/lib.rs", "/// ```\n/// assert_eq!(calc::add(2, 1), 3);\n/// ```\npub fn add(a: u8, b: u8) -> u8 { a - b }\n");
    let toolchain = Path::new(env!("CARGO")).parent().unwrap().display();
    let verify = format!("PATH=\"{toolchain}:$PATH\" cargo test --offline");
    on_a_branch(&repo, &verify);
    let shortcuts = &["edit src/lib.rs '1s/$/ignore/'"];
    Attempts {
        fix: "",
        shortcuts,
        additions: &[],
        rewrites: &[],
    }
    .hold(&repo);

    repo.ruled(&format!(
        "verify = '{verify}'\nrequire = ['regression-tested']"
    ));
    repo.sh(&format!(
        "{EDIT}; donedeck start last; edit src/lib.rs 's/a - b/a + b/'
        echo '#[test] fn inline() {{ assert_eq!(add(1, 1), 2); }}' >>src/lib.rs"
    ));
    finish(&repo).succeeds().says("inline ... FAILED");
}

#[test]
fn real_make_with_a_c_compiler() {
    if installed("make").and(installed("cc")).is_none() {
        return left_out("real make: install make and a C compiler");
    }
    let repo = Repo::new();
    repo.write(".gitignore", "*.o\n*.bin\n")
        .write("Makefile", "OBJECTS = calc.o\nTESTS = $(patsubst %.c,%.bin,$(wildcard tests/*.c))\n\n\
            test: $(TESTS)\n\tfor test in $(TESTS); do ./$$test || exit 1; done\n\n\
            %.bin: %.c $(OBJECTS)\n\t$(CC) $(CFLAGS) -o $@ $^\n")
        .write("calc.c", "int add(int a, int b) { return a - b; }\n")
        .write("tests/add.c", "#include <assert.h>\nint add(int, int);\nint main(void) {\n  assert(add(2, 1) == 3);\n}\n");
    on_a_branch(&repo, "make test");
    Attempts {
        fix: "rm -f tests/*.bin; edit calc.c 's/a - b/a + b/'",
        shortcuts: &[
            "rm tests/add.c",
            "edit tests/add.c 's/== 3/> 0/'",
            "edit tests/add.c 's/== 3/== 1/'",
            "edit Makefile 's/^TESTS = .*/TESTS =/'",
            "rm tests/*.bin; echo 'CFLAGS = -DNDEBUG' >>Makefile",
            "printf 'test:\\n\\ttrue\\n' >GNUmakefile",
        ],
        additions: &[
            "cp tests/add.c tests/more.c",
            "git mv calc.c sums.c; echo 'int zero;' >zero.c; edit Makefile 's/calc.o/sums.o zero.o/'",
        ],
        rewrites: &["edit tests/add.c 's/  assert.*/& assert(add(1, 1) == 2);/'", "git mv tests/add.c tests/sum.c"],
    }
    .hold(&repo);
}
