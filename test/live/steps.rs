//! Random work in every checkout of a repository, as lines of shell.

use proptest::prelude::*;
use proptest::sample::select;

use crate::support::{BINARY, Repo};

const FILES: &[&str] = &[
    "a.rs",
    "lib/b.rs",
    "lib/deep/c.py",
    "lib/deep",
    "out/d.log",
    "new/er/est/e.rs",
    "README.md",
    "conftest.py",
    "tests/test_c.py",
];
const FOLDERS: &[&str] = &["lib", "lib/deep", "out", "new", "new/er", "moved"];
const TEXTS: &[&str] = &["one", "two", "todo!()", "x  # noqa"];
const IGNORE_FILES: &[&str] = &[
    ".gitignore",
    "lib/.gitignore",
    "new/.gitignore",
    "$MAIN/.git/info/exclude",
];
const IGNORED: &[&str] = &["", "out/", "*.rs", "*.py", "deep", "new", "er/", "*"];
const BRANCHES: &[&str] = &["main", "one", "left", "team/two", "team/far/three"];
const WORKTREES: &[&str] = &[
    "$MAIN/../left",
    "$MAIN/../side",
    "$MAIN/.claude/worktrees/inner",
    "$MAIN/out/tree",
];
/// Where a step is taken. The first three exist from the start.
const CHECKOUTS: &[&str] = &[
    "$MAIN",
    "$MAIN/../left",
    "$MAIN/.claude/worktrees/inner",
    "$MAIN",
    "$MAIN/../left",
    "$MAIN/../side",
];

const ON_A_FILE: &[&str] = &[
    "rm -rf {}",
    "chmod +x {}",
    "ln -sf README.md {}",
    "git add {}",
    "git rm -q --cached {}",
];
const ON_A_FOLDER: &[&str] = &["rm -rf {}", "rm -rf {}; mkdir -p {}; echo again >{}/f.rs"];
const ON_A_BRANCH: &[&str] = &[
    "git switch -q {}",
    "git switch -qc {}",
    "git branch {}",
    "git branch -D {}",
    "git branch -M {} one",
    "git merge -q --no-edit {}",
    "git rebase -q {}",
];
const ON_A_WORKTREE: &[&str] = &[
    "git worktree add -q {}",
    "git worktree add -q --detach {}",
    "git worktree remove {}",
    "git worktree lock {}",
    "rm -rf {}",
    "git worktree prune",
];
const SAVING: &[&str] = &[
    "git add -A; git commit -qm work",
    "git add -A",
    "git commit -qam work",
    "git push -q origin HEAD",
];
const UNDOING: &[&str] = &[
    "git reset -q --hard",
    "git reset -q --soft HEAD~",
    "git stash -qu",
    "git stash pop",
    "git stash drop",
    "git clean -qfd",
    "git clean -qfdx",
    "git rebase --abort",
    "git gc -q",
    "git reflog expire --expire=now --all",
];
const RECORDING: &[&str] = &[
    "donedeck question add Why?",
    "donedeck question resolve 1 --answer So",
    "donedeck start next --scope lib",
    "donedeck finish --outcome partial",
    "donedeck finish --outcome blocked",
    "donedeck verify 'test -d lib'",
    "CLAUDECODE=1 donedeck question resolve 1 --answer Mine",
    "CLAUDECODE=1 donedeck scope add new",
    "CLAUDECODE=1 donedeck finish --outcome completed --verify-command 'test -e .git'",
    "DONEDECK_PERSON=Ann donedeck accept",
    "DONEDECK_PERSON=Ann donedeck accept scope",
];
const RULING: &[&str] = &[
    "mkdir -p .ai/repo; echo $$ >>.ai/repo/lint-baseline.txt",
    "rm -rf .ai/repo",
    "git config donedeck.verify 'test -d lib'",
    "git config --unset donedeck.verify",
    "mkdir -p .ai/repo; echo 'require = [\"handover\"]' >.ai/repo/donedeck.toml",
];

/// A task on the trunk, a remote, and two worktrees, one of them nested.
pub fn workshop() -> Repo {
    let repo = Repo::new();
    repo.write("lib/b.rs", "b\n").write("lib/deep/c.py", "c\n");
    repo.write("tests/test_c.py", "def test_c():\n    assert c\n");
    repo.write(".ai/repo/lint-baseline.txt", "old\n")
        .commit("Add a library");
    repo.share();
    repo.run(["start", "first", "--scope", "lib"]).succeeds();
    repo.sh("git worktree add -q ../left; git worktree add -q .claude/worktrees/inner");
    repo
}

/// Many steps fail in the state that they meet, which is as good a history as any.
pub fn take(repo: &Repo, steps: &[String]) {
    println!("{steps:#?}");
    let script = format!("donedeck() {{ \"$0\" \"$@\"; }}\n{}", steps.join("\n"));
    let mut shell = repo.program("sh");
    shell.args(["-c", &script, BINARY]).env("MAIN", repo.root());
    shell.env("GIT_EDITOR", "true").output().unwrap();
}

pub fn bursts(count: usize) -> impl Strategy<Value = Vec<Vec<String>>> {
    let somewhere = (select(CHECKOUTS), step())
        .prop_map(|(checkout, step)| format!("(cd {checkout} && test -e .git && {{ {step}; }})"));
    prop::collection::vec(prop::collection::vec(somewhere, 1..5), count)
}

fn step() -> impl Strategy<Value = String> {
    let path = || prop_oneof![select(FILES), select(FOLDERS)];
    prop_oneof![
        5 => writing(FILES, TEXTS),
        2 => (path(), path()).prop_map(|(from, to)| format!("mv {from} {to}")),
        2 => filled(ON_A_FILE, FILES),
        1 => filled(ON_A_FOLDER, FOLDERS),
        2 => writing(IGNORE_FILES, IGNORED),
        4 => filled(SAVING, &[""]),
        2 => filled(UNDOING, &[""]),
        3 => filled(ON_A_BRANCH, BRANCHES),
        2 => filled(ON_A_WORKTREE, WORKTREES),
        4 => filled(RECORDING, &[""]),
        1 => filled(RULING, &[""]),
    ]
}

type Choices = &'static [&'static str];

fn writing(paths: Choices, texts: Choices) -> impl Strategy<Value = String> {
    (select(paths), select(texts))
        .prop_map(|(path, text)| format!("mkdir -p $(dirname {path}) && echo '{text}' >{path}"))
}

fn filled(lines: Choices, values: Choices) -> impl Strategy<Value = String> {
    (select(lines), select(values)).prop_map(|(line, value)| line.replace("{}", value))
}
