//! What stands behind the verify command: the Makefile, package scripts and script files that it
//! reaches, as they were before the task.

use std::collections::BTreeSet;

use serde_json::Value;

use super::OldFiles;
use super::paths::{among, ending, folder, folders, is_code, join, name, stem, words};

pub const MAKEFILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
/// Programs that take their recipes from a file of a fixed name.
const RECIPE_FILES: [(&str, &[&str]); 6] = [
    ("make gmake MAKE", &MAKEFILES),
    ("just", &["justfile", "Justfile", ".justfile"]),
    ("task", &["Taskfile.yml", "Taskfile.yaml"]),
    ("rake", &["Rakefile"]),
    ("invoke inv", &["tasks.py"]),
    ("mise", &["mise.toml", ".mise.toml"]),
];
const PACKAGE_RUNNERS: &str = "npm pnpm yarn bun --run";
const INTERPRETERS: &str = "sh bash zsh dash source . python node tsx ts-node ruby perl php lua";
/// Words that may stand before the program of a command.
const PREFIXES: &str = "env exec time nice timeout uv poetry pdm pipenv run npx bundle if then !";
/// After one of these comes a folder in which later words may name files.
const FOLDER_OPTIONS: &str = "cd pushd -C --directory --prefix --dir --cwd";
/// A file with one of these in its name runs tests, if a recipe or a runner's config names it.
const TOOL_WORDS: &str = "test tests check checks verify ci run runner setup harness plugin";
/// Where runners are told of further files to load, and of doctests.
const ROOT_CONFIGS: &str = "pyproject.toml pytest.ini setup.cfg tox.ini conftest.py jest.config.js \
    jest.config.ts vitest.config.js vitest.config.ts .mocharc.json .mocharc.yml .mocharc.js";

#[derive(Debug, Default)]
pub struct Behind {
    /// Scripts and files of recipes. Some may not exist.
    pub files: BTreeSet<String>,
    /// Every word of the command and of what it reaches.
    pub words: BTreeSet<String>,
    folders: BTreeSet<String>,
}

impl Behind {
    pub fn find(commands: &[String], old: &dyn OldFiles) -> Self {
        let mut behind = Self::default();
        behind.folders.insert(String::new());
        for command in commands {
            behind.follow(command, old);
            for program in programs(command) {
                behind.add_file(program, old);
            }
        }
        for config in ROOT_CONFIGS
            .split_whitespace()
            .filter_map(|path| old.text(path))
        {
            let about_tests = |line: &&str| {
                ["doctest", "setup", "Setup", "require", "plugins", "-p "]
                    .iter()
                    .any(|sign| line.contains(sign))
            };
            for line in config.lines().filter(about_tests) {
                behind.follow(line, old);
            }
        }
        behind
    }

    pub fn runs_doctests(&self) -> bool {
        self.words.iter().any(|word| word.contains("doctest"))
    }

    fn follow(&mut self, text: &str, old: &dyn OldFiles) {
        let words: Vec<_> = shell_words(text).collect();
        self.words.extend(words.iter().map(ToString::to_string));
        for pair in words.windows(2) {
            if FOLDER_OPTIONS.split(' ').any(|option| option == pair[0]) {
                self.folders.insert(join("", pair[1]));
            } else if pair[0] == "-p" || pair[0] == "pytest_plugins" {
                self.add_file(&format!("{}.py", pair[1].replace('.', "/")), old);
            }
        }
        for word in words {
            for (programs, files) in RECIPE_FILES {
                if programs.split(' ').any(|program| program == name(word)) {
                    files.iter().for_each(|file| self.add_file(file, old));
                }
            }
            if among(PACKAGE_RUNNERS, word) {
                self.add_package_scripts(old);
            }
            if word.contains(['.', '/']) && is_tool(word) {
                self.add_file(word, old);
            }
        }
    }

    fn add_file(&mut self, relative: &str, old: &dyn OldFiles) {
        for folder in self.folders.clone() {
            let path = join(&folder, relative);
            if self.files.insert(path.clone())
                && (!is_code(&path) || among("sh bash zsh", ending(&path)))
                && let Some(text) = old.text(&path)
            {
                self.folders.insert(super::paths::folder(&path).to_owned());
                self.follow(&text, old);
            }
        }
    }

    fn add_package_scripts(&mut self, old: &dyn OldFiles) {
        for folder in self.folders.clone() {
            let path = join(&folder, "package.json");
            if !self.files.insert(path.clone()) {
                continue;
            }
            let text = old.text(&path).unwrap_or_default();
            let package: Value = serde_json::from_str(&text).unwrap_or_default();
            for script in test_scripts(&package, &self.words) {
                self.follow(
                    package["scripts"][&script].as_str().unwrap_or_default(),
                    old,
                );
            }
            self.follow(&package["jest"].to_string(), old);
        }
    }
}

/// The scripts of a package that run tests: `test`, those in `called`, and those that they call.
/// Their `pre` and `post` hooks are named too, whether the package has them or not.
pub fn test_scripts(package: &Value, called: &BTreeSet<String>) -> BTreeSet<String> {
    let Some(scripts) = package["scripts"].as_object() else {
        return BTreeSet::new();
    };
    let mut reached = BTreeSet::new();
    let mut waiting: Vec<&str> = called.iter().map(String::as_str).chain(["test"]).collect();
    while let Some(word) = waiting.pop() {
        let word = word.trim_start_matches("npm:");
        for (name, script) in scripts {
            let script = script.as_str().unwrap_or_default();
            let matches_pattern = word
                .strip_suffix(":*")
                .is_some_and(|start| name.starts_with(start));
            let is_placeholder = script.contains("no test specified");
            if (name == word || matches_pattern) && !is_placeholder && reached.insert(name.clone())
            {
                waiting.extend(shell_words(script));
                for hook in [format!("pre{name}"), format!("post{name}")] {
                    let script = scripts.get(&hook).and_then(Value::as_str);
                    waiting.extend(shell_words(script.unwrap_or_default()));
                    reached.insert(hook);
                }
            }
        }
    }
    reached
}

/// Whether a file could stand behind the command. This spares most readings the search.
pub fn may_be_behind(path: &str, commands: &[String]) -> bool {
    is_tool(path)
        || RECIPE_FILES
            .iter()
            .any(|(_, files)| files.contains(&name(path)))
        || commands.iter().any(|command| command.contains(name(path)))
}

pub fn is_makefile(path: &str) -> bool {
    MAKEFILES.contains(&name(path)) || ending(path) == "mk"
}

/// Whether a file's name says that it runs tests. A recipe names the product's files too.
fn is_tool(path: &str) -> bool {
    let is_product = folders(path).any(|folder| among("src lib app", folder))
        || name(path) == "setup.py"
        || among("c h cc cpp rs go java o toml cfg json md txt", ending(path));
    let has_tool_name = words(stem(path)).iter().any(|word| among(TOOL_WORDS, word));
    let is_script =
        among("sh bash", ending(path)) && among("scripts script tools hack", name(folder(path)));
    ending(path) == "mk" || is_script || (has_tool_name && !is_product)
}

/// The files that a command line runs itself, as `./check.sh` or `python check.py`.
fn programs(command: &str) -> Vec<&str> {
    let mut programs = Vec::new();
    for simple in command.split([';', '&', '|', '(', '\n']) {
        let is_prefix = |word: &&str| {
            word.contains('=')
                || among(PREFIXES, word)
                || word.starts_with(|c: char| c.is_ascii_digit())
        };
        let unquoted = simple
            .split_whitespace()
            .map(|word| word.trim_matches(['"', '\'', ')']));
        let mut words = unquoted.skip_while(is_prefix);
        let Some(program) = words.next() else {
            continue;
        };
        let unversioned = name(program).trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        if program == "." || among(INTERPRETERS, unversioned) {
            let mut own_words = words.take_while(|word| !matches!(*word, "-m" | "-c"));
            programs.extend(own_words.find(|word| !word.starts_with('-')));
        } else if program.contains('/') {
            programs.push(program);
        }
    }
    programs
}

fn shell_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || ";&|()<>\"'`=,[]{}$@\\".contains(c))
        .filter(|word| !word.is_empty())
}
