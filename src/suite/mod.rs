//! Tells a repository's tests from its product, and pairs one version's tests with another's code.
//! It works on the texts that it is given, and does no I/O.

mod blocks;
mod command;
mod coverage;
mod doctests;
mod makefile;
mod manifest;
mod meddling;
mod old_code;
mod old_tests;
mod paths;
mod rust;
mod rust_items;
mod tally;

use std::cell::OnceCell;
use std::collections::BTreeMap;

pub use coverage::{COVERAGE_SETTINGS, without_coverage_demands};
pub use old_code::OldCode;
pub use old_tests::{Changed, OldTests};
pub use paths::{TestPaths, is_runner_config, is_test};

use crate::model::Tally;
use command::Behind;
use paths::{among, ending, folders, name, stem};

/// The repository as it was before the task.
pub trait OldFiles {
    fn text(&self, path: &str) -> Option<String>;
    /// `None` if they cannot be listed.
    fn paths(&self) -> Option<&[String]>;
}

/// A changed file. A side is `None` where there is no file, and empty if it is no text.
#[derive(Clone, Debug)]
pub struct Edit {
    pub path: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

impl Edit {
    fn old_text(&self) -> &str {
        self.old.as_deref().unwrap_or_default()
    }

    fn new_text(&self) -> &str {
        self.new.as_deref().unwrap_or_default()
    }
}

/// What a scratch copy holds in place of a file of the checkout.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Swap {
    /// The old version, or no file if there was none.
    Old,
    Text(String),
}

pub type Swaps = BTreeMap<String, Swap>;

/// What a file is to the tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    /// A test, fixture, snapshot or helper.
    Test,
    /// All of it sets up a runner.
    RunnerConfig,
    /// The verify command runs it.
    Script,
    /// TOML or JSON with a runner's settings among others.
    Manifest,
    /// Other text with a runner's settings among others.
    BuildFile,
    Rust,
    /// Python or prose whose examples the command runs.
    Doctests,
    Product,
}

/// The tests of one repository, as one verify command runs them.
pub struct Suite<'a> {
    paths: &'a TestPaths,
    commands: &'a [String],
    old: &'a dyn OldFiles,
    behind: OnceCell<Behind>,
}

impl<'a> Suite<'a> {
    pub fn new(paths: &'a TestPaths, commands: &'a [String], old: &'a dyn OldFiles) -> Self {
        Self {
            paths,
            commands,
            old,
            behind: OnceCell::new(),
        }
    }

    /// Whether an edit of this file can touch a test. Other files need not be read.
    pub fn concerns(&self, path: &str) -> bool {
        self.role_by_path(path) != Role::Product || may_be_helper(path) || is_vite_config(path)
    }

    /// Whether the [`old_tests`](Self::old_tests) are the same without this edit.
    pub fn can_overlook(&self, edit: &Edit) -> bool {
        match self.role_by_path(&edit.path) {
            Role::Rust => rust::leaves_tests_alone(edit),
            _ => self.role(edit) == Role::Product,
        }
    }

    /// A test's data goes back whole, so it need not be read either. It may be large.
    pub fn needs_text(&self, path: &str) -> bool {
        self.concerns(path) && (paths::is_code(path) || self.role_by_path(path) != Role::Test)
    }

    /// Whether a runner loads this file also where git ignores it. Files that people ignore to keep
    /// their own settings in are left out, and so is what an editable install writes.
    pub fn is_loaded_unasked(path: &str) -> bool {
        let is_personal = among(".env.test .npmrc .yarnrc .yarnrc.yml .rspec", name(path))
            || stem(path) == "config";
        let is_python_test = name(path).starts_with("test_") && ending(path) == "py";
        (paths::is_runner_config(path) && !is_personal && !paths::lists_plugins(path))
            || is_python_test
            || name(path) == "GNUmakefile"
    }

    fn role(&self, edit: &Edit) -> Role {
        let (path, old, new) = (edit.path.as_str(), edit.old_text(), edit.new_text());
        match self.role_by_path(path) {
            Role::Script if ending(path) == "py" && old.contains("doctest.testmod") => {
                Role::Doctests
            }
            // Whether it is compiled is up to the file that declares it.
            Role::Test if edit.old.is_none() && is_rust_module(path) => Role::Rust,
            Role::Rust if old.contains("test") && rust::Source::new(old).outline.is_all_tests => {
                Role::Test
            }
            Role::Product | Role::Doctests if is_helper(path, old) => Role::Test,
            Role::Product
                if is_vite_config(path) && (old.contains("test:") || new.contains("test:")) =>
            {
                Role::RunnerConfig
            }
            role => role,
        }
    }

    fn role_by_path(&self, path: &str) -> Role {
        let is_ruled = self.paths.is_ruled(path);
        if paths::is_foreign(path) && !is_ruled && !path.starts_with(".github/") {
            Role::Product
        } else if paths::is_runner_config(path) {
            Role::RunnerConfig
        } else if is_ruled {
            Role::Test
        } else if manifest::is_manifest(path) && !is_test(path) {
            Role::Manifest
        } else if is_test(path) {
            Role::Test
        } else if blocks::has_blocks(path) {
            Role::BuildFile
        } else if ending(path) == "rs" {
            Role::Rust
        } else if command::may_be_behind(path, self.commands) && self.behind().files.contains(path)
        {
            Role::Script
        } else if among("py md rst txt", ending(path)) && self.behind().runs_doctests() {
            Role::Doctests
        } else {
            Role::Product
        }
    }

    fn behind(&self) -> &Behind {
        self.behind
            .get_or_init(|| Behind::find(self.commands, self.old))
    }
}

fn is_rust_module(path: &str) -> bool {
    ending(path) == "rs" && folders(path).any(|folder| folder == "src")
}

fn may_be_helper(path: &str) -> bool {
    const NAMES: &str =
        "helper helpers support assertions asserts checks matchers fixtures testing";
    among(NAMES, stem(path)) && paths::is_code(path) && !paths::is_foreign(path)
}

/// In a project without folders, the tests' helpers lie beside the product. Further down, a file
/// has to say more clearly that it is one.
fn is_helper(path: &str, text: &str) -> bool {
    let signs = [
        "import pytest",
        "def assert_",
        "function assert",
        "function expect",
    ];
    may_be_helper(path)
        && (signs.iter().any(|sign| text.contains(sign)) || (!path.contains('/') && asserts(text)))
}

fn asserts(text: &str) -> bool {
    Tally::of(text).assertions > 0
}

fn is_vite_config(path: &str) -> bool {
    stem(path) == "vite.config"
}
