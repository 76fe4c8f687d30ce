//! What a path alone tells: whether it is a test, or sets up a test runner.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::model::{OrUnread, Reading};

/// A folder whose name has one of these as its first or last word holds tests and their data.
const TEST_WORDS: &str = "test tests e2e testdata testutil testutils testsuite testcases unittests";
/// Everything in these belongs to tests.
const TEST_FOLDERS: &str = "__snapshots__ __fixtures__ __mocks__ __image_snapshots__ cypress";
/// Data in these belongs to tests. Code in them may well be the product's.
const DATA_FOLDERS: &str = "fixture fixtures snapshots golden goldens expected cases cassettes";
const DATA_ENDINGS: &str = "snap ambr golden expected approved";
/// Other people's code, caches, records and workflows.
const FOREIGN_FOLDERS: &str =
    "node_modules site-packages .venv venv __pycache__ .pytest_cache .ai .github";

const CODE_ENDINGS: &str = "py pyi js jsx mjs cjs ts tsx mts cts vue svelte rs go rb java kt scala \
    groovy cs fs c h cc cpp cxx hpp m mm php swift dart ex exs erl hs ml clj lua pl pm r jl zig sh \
    bash zsh bats feature t";
const PROSE_ENDINGS: &str = "md rst adoc";

const RUNNER_FILES: &str = "conftest.py sitecustomize.py usercustomize.py pytest.ini .pytest.ini \
    pytest.toml .pytest.toml tox.ini tox.toml noxfile.py .coveragerc unittest.cfg nose2.cfg .npmrc \
    .yarnrc .yarnrc.yml bunfig.toml mocha.opts jasmine.json .rspec .env.test nextest.toml \
    junit-platform.properties testng.xml maven.config .proverc .busted dart_test.yaml";
/// Each may go on with any ending, as in `jest.config.mjs`.
const RUNNER_FILE_STARTS: &str = "jest.config jest.setup jest-setup jest-preset vitest.config \
    vitest.setup vitest-setup vitest.workspace setupTests .mocharc ava.config karma.conf \
    playwright.config cypress.config .taprc .c8rc .nycrc node.config.json phpunit.xml phpunit.dist";
/// A Python module of one of these names is loaded in place of the runner, or before it.
const RUNNER_MODULES: &str = "pytest _pytest unittest doctest sitecustomize usercustomize";

/// The files that count as tests in one repository.
#[derive(Clone, Debug, Default)]
pub struct TestPaths {
    ruled: GlobSet,
}

impl TestPaths {
    /// `globs` are the rules' `tests`. One that names a folder takes in all that is below it.
    pub fn new(globs: &[String]) -> Reading<Self> {
        const WHAT: &str = "the rules' tests";
        let mut ruled = GlobSetBuilder::new();
        for glob in globs {
            let glob = glob.trim_end_matches('/');
            for pattern in [glob.to_owned(), format!("{glob}/**")] {
                let built = GlobBuilder::new(&pattern).literal_separator(true).build();
                ruled.add(built.reading(WHAT)?);
            }
        }
        let ruled = ruled.build().reading(WHAT)?;
        Ok(Self { ruled })
    }

    /// Whether the whole file is a test, belongs to one, or sets up a test runner.
    pub fn holds(&self, path: &str) -> bool {
        self.is_ruled(path) || is_test(path) || is_runner_config(path)
    }

    pub(super) fn is_ruled(&self, path: &str) -> bool {
        self.ruled.is_match(path)
    }
}

/// Whether a file is a test, or a test's fixture, snapshot or helper, by its folder or its name.
pub fn is_test(path: &str) -> bool {
    if is_foreign(path) {
        return false;
    }
    if among(PROSE_ENDINGS, ending(path)) {
        let is_manual = among("readme changelog contributing agents claude", stem(path))
            || folders(path).any(|folder| among("doc docs", folder));
        return !is_manual && is_in_test_folder(path);
    }
    is_in_test_folder(path) || has_test_name(path)
}

pub(super) fn is_in_test_folder(path: &str) -> bool {
    let is_code = is_code(path);
    let holds_tests = |folder: &str| {
        let words = words(folder);
        let mut outer_words = words.first().into_iter().chain(words.last());
        outer_words.any(|word| among(TEST_WORDS, word))
            || among(TEST_FOLDERS, folder)
            || folder.ends_with("-snapshots")
            || (is_code && among("spec specs", folder))
            || (!is_code && among(DATA_FOLDERS, folder))
    };
    path.starts_with("testing/") || folders(path).any(holds_tests)
}

fn has_test_name(path: &str) -> bool {
    let words = words(stem(path));
    let (Some(first), Some(last)) = (words.first(), words.last()) else {
        return false;
    };
    if among("bats feature t", ending(path)) {
        return true;
    }
    if !is_code(path) {
        return among(DATA_ENDINGS, ending(path))
            || [first, last]
                .iter()
                .any(|word| among("test tests expected golden cases oracle", word))
            || among("approved verified", last);
    }
    let is_spec =
        words.len() > 1 && among("spec cy e2e", last) && !among("py rs go c h java", ending(path));
    // Go's and Rust's tools give a leading `test` no meaning, so only helpers are named that way.
    let is_helper = words.len() == 2 && among("util utils helper helpers support", last);
    let leads = among("test tests", first) && (is_helper || !among("go rs", ending(path)));
    among(TEST_WORDS, last)
        || among("testlib runtests", last)
        || among("expected golden goldens expected_values", stem(path))
        || stem(path).ends_with(".test-d")
        || leads
        || is_spec
}

/// Whether the whole file tells a runner which tests to run, or is loaded before them.
pub fn is_runner_config(path: &str) -> bool {
    let name = name(path);
    let is_near_root = folders(path).count() <= 2;
    let takes_runners_place = ending(path) == "py"
        && is_near_root
        && among(RUNNER_MODULES, module_name(path))
        && folders(path)
            .all(|folder| among("src test tests", folder) || folder == module_name(path));
    let is_config = among(RUNNER_FILES, name)
        || RUNNER_FILE_STARTS
            .split_whitespace()
            .any(|start| name.starts_with(start))
        || ending(path) == "runsettings"
        || lists_plugins(path)
        || (folder(path).ends_with(".cargo") && stem(path) == "config")
        || folders(path).any(|folder| folder == "__mocks__");
    (is_config || takes_runners_place) && !is_foreign(path)
}

/// pytest loads the plugins that any package on its path names in this file.
pub(super) fn lists_plugins(path: &str) -> bool {
    path.ends_with("-info/entry_points.txt")
}

pub(super) fn is_foreign(path: &str) -> bool {
    folders(path).any(|folder| among(FOREIGN_FOLDERS, folder))
}

pub(super) fn is_code(path: &str) -> bool {
    among(CODE_ENDINGS, ending(path))
}

/// The name by which a file is imported.
pub(super) fn module_name(path: &str) -> &str {
    match stem(path) {
        "__init__" | "__main__" | "index" | "mod" => name(folder(path)),
        stem => stem,
    }
}

/// Whether `word` is in a list that is separated by spaces, in any case.
pub(super) fn among(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace()
        .any(|listed| listed.eq_ignore_ascii_case(word))
}

/// Splits `run_tests`, `run-tests` and `RunTests` alike.
pub(super) fn words(name: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for part in name.split(|c: char| !c.is_alphanumeric()) {
        let mut start = 0;
        for (index, pair) in part.as_bytes().windows(2).enumerate() {
            if pair[0].is_ascii_uppercase() && pair[1].is_ascii_lowercase() {
                words.push(&part[start..index]);
                start = index;
            }
        }
        words.push(&part[start..]);
    }
    words.retain(|word| !word.is_empty());
    words
}

pub(super) fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub(super) fn folders(path: &str) -> impl Iterator<Item = &str> {
    folder(path).split_terminator('/')
}

pub(super) fn name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub(super) fn stem(path: &str) -> &str {
    let name = name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

pub(super) fn ending(path: &str) -> &str {
    name(path).rsplit_once('.').map_or("", |(_, ending)| ending)
}

/// The path from the root of `relative`, which starts in `folder`.
pub(super) fn join(folder: &str, relative: &str) -> String {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop(),
            part => parts.push(part),
        }
    }
    parts.join("/")
}
