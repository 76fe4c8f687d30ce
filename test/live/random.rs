//! Random work under a running `watch`.

use proptest::prelude::*;
use proptest::sample::select;

use super::Watching;
use crate::support::{Repo, seeded};

const FILES: &[&str] = &[
    "a.rs",
    "lib/b.rs",
    "lib/deep/c.py",
    "lib/deep",
    "out/d.log",
    "new/er/est/e.rs",
    "README.md",
];
const FOLDERS: &[&str] = &["lib", "lib/deep", "out", "new", "new/er", "moved"];
const TEXTS: &[&str] = &["one", "two", "todo!()", "x  # noqa"];
const IGNORE_FILES: &[&str] = &[
    ".gitignore",
    "lib/.gitignore",
    "new/.gitignore",
    ".git/info/exclude",
];
const IGNORED: &[&str] = &["", "out/", "*.rs", "deep", "new", "er/", "*"];
const BRANCHES: &[&str] = &["main", "one", "team/two", "team/far/three"];
const WORKTREES: &[&str] = &["../side", ".claude/worktrees/inner", "out/tree"];

/// One line of shell. Many fail in the state that they meet, which is as good a history as any.
fn step() -> impl Strategy<Value = String> {
    let path = || prop_oneof![select(FILES), select(FOLDERS)];
    let write =
        |path: &str, text: &str| format!("mkdir -p $(dirname {path}) && echo '{text}' >{path}");
    let fixed = |lines: &'static [&str]| select(lines).prop_map(str::to_owned);
    let with = |values: &'static [&str], lines: &'static [&str]| {
        (select(values), select(lines)).prop_map(|(value, line)| line.replace("{}", value))
    };
    prop_oneof![
        5 => (select(FILES), select(TEXTS)).prop_map(move |(path, text)| write(path, text)),
        2 => (path(), path()).prop_map(|(from, to)| format!("mv {from} {to}")),
        2 => with(FILES, &["rm -rf {}", "chmod +x {}", "ln -sf README.md {}", "git add {}", "git rm -q --cached {}"]),
        1 => with(FOLDERS, &["rm -rf {}", "rm -rf {}; mkdir -p {}; echo again >{}/f.rs"]),
        3 => (select(IGNORE_FILES), select(IGNORED)).prop_map(move |(path, pattern)| write(path, pattern)),
        3 => fixed(&["git add -A; git commit -qm work", "git add -A", "git commit -qam work"]),
        2 => fixed(&["git reset -q --hard", "git reset -q --soft HEAD~", "git stash -qu", "git stash pop", "git clean -qfd", "git clean -qfdx", "git gc -q"]),
        3 => with(BRANCHES, &["git switch -q {}", "git switch -qc {}", "git branch {}", "git branch -D {}", "git merge -q --no-edit {}"]),
        3 => with(WORKTREES, &["git worktree add -q {}", "git worktree add -q --detach {}", "git worktree remove {}", "git worktree lock {}", "rm -rf {}", "git worktree prune"]),
        2 => with(WORKTREES, &["test -f {}/.git && donedeck -C {} question add Here?", "test -f {}/.git && git -C {} commit -q --allow-empty -m more"]),
        3 => fixed(&["donedeck question add Why?", "donedeck question resolve 1 --answer So", "donedeck start next --scope lib", "donedeck finish --outcome partial", "donedeck verify 'test -d lib'"]),
        1 => fixed(&["mkdir -p .ai/repo; echo $$ >>.ai/repo/lint-baseline.txt", "rm -rf .ai/repo", "mkdir -p .ai/repo; echo 'require = [\"handover\"]' >.ai/repo/donedeck.toml"]),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded(6) })]

    #[test]
    fn watch_settles_on_what_a_fresh_reading_says(bursts in prop::collection::vec(prop::collection::vec(step(), 1..5), 12)) {
        let repo = Repo::new();
        repo.write("lib/b.rs", "b\n").write("lib/deep/c.py", "c\n").write(".ai/repo/lint-baseline.txt", "old\n").commit("Add a library");
        repo.run(["start", "first", "--scope", "lib"]).succeeds();
        let watching = Watching::start(&repo);
        for burst in bursts {
            let script = format!("donedeck() {{ \"$0\" \"$@\"; }}\n{}", burst.join("\n"));
            println!("{burst:?}");
            repo.program("sh").args(["-c", &script, env!("CARGO_BIN_EXE_donedeck")]).output().unwrap();
            watching.agrees_with(&repo);
        }
    }
}
