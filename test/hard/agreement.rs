//! Random repositories, read by us and by git.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::support::{Repo, seeded};

const SETTINGS: [&str; 9] = [
    ":",
    "git config core.autocrlf true",
    "git config core.autocrlf input",
    "git config core.fileMode false",
    "git config index.version 4",
    "git config core.splitIndex true",
    "echo '* text=auto' >.gitattributes",
    "echo '*.log ident eol=crlf' >.gitattributes",
    "echo '*.log filter=upper' >.gitattributes; git config filter.upper.clean 'tr a-z A-Z'",
];

/// `a.b` sorts between the file `a` and the folder `a`.
const PATHS: [&str; 8] = [
    "a",
    "a.b",
    "a/b",
    "a/c.log",
    "d/e/f",
    "d/e.log",
    "d",
    "sp ace é",
];

/// Each may use the paths `$p` and `$q`, and the number `$n` of its step. Many fail, which is fine.
const STEPS: [&str; 26] = [
    "put \"$p\" \"text $n\\n\"",
    "put \"$p\" 'same\\n'",
    "put \"$p\" 'SAME\\n'",
    "put \"$p\" 'same\\r\\n'",
    "put \"$p\" ''",
    "rm -r \"$p\"",
    "chmod +x \"$p\"",
    "room \"$p\"; ln -s nowhere \"$p\"",
    "room \"$p\"; mkdir \"$p\"",
    "git mv \"$p\" \"$q\"",
    "git add -f \"$p\"",
    "git add -N \"$p\"",
    "git rm -r --cached \"$p\"",
    "echo \"$p\" >>.gitignore",
    "printf '*.log\\n!e.log\\n' >>.git/info/exclude",
    "mkdir -p d; printf '/e/\\n!*.log\\n' >d/.gitignore",
    "git add -A",
    "git add -A; git commit -m $n",
    "git add -A; git commit -m $n",
    "git switch -c branch$n",
    "git switch -",
    "git merge -",
    "git stash -u",
    "git worktree add ../tree$n HEAD~; git -C ../tree$n commit --allow-empty -m $n",
    "git worktree add ../tree$n; git -C ../tree$n commit --allow-empty -m $n; git pack-refs --all",
    "git add -A; git commit -m $n; git switch -c side$n; put \"$p\" 'theirs'; git add -A; git commit -m theirs
     git switch -; put \"$p\" 'ours'; git add -A; git commit -m ours; git merge -",
];

const PRELUDE: &str = r#"set +e; exec >/dev/null 2>&1
room() { rm -rf "$1"; up=$1; while up=$(dirname "$up"); [ "$up" != . ]; do [ -d "$up" ] || rm -f "$up"; done
         mkdir -p "$(dirname "$1")"; }
put() { room "$1"; printf "$2" >"$1"; }
put a 'same\n'; put d/e.log 'same\n'; put d/e/f 'same\n'; git add -A; git commit -m Files; donedeck start first
"#;

/// What `git status` lists. It takes a file of another size for changed, even where a filter makes it the same again.
fn changed_for_git(repo: &Repo) -> BTreeSet<String> {
    let listed = repo.git(["status", "--porcelain", "-z", "-uall", "--no-renames"]);
    let differing = repo.git(["diff", "--name-only", "-z", "--no-renames"]);
    let is_real = |entry: &&str| {
        !entry.starts_with(" M") || differing.split('\0').any(|path| path == &entry[3..])
    };
    listed
        .split_terminator('\0')
        .filter(is_real)
        .map(|entry| entry[3..].to_owned())
        .collect()
}

fn branches_for_git(repo: &Repo) -> Value {
    let row = |name: &str| {
        let counts = repo.git([
            "rev-list",
            "--left-right",
            "--count",
            &format!("{name}...main"),
        ]);
        let (ahead, behind) = counts.split_once('\t').unwrap();
        json!([
            name,
            ahead.parse::<u32>().unwrap(),
            behind.parse::<u32>().unwrap()
        ])
    };
    repo.git(["branch", "--format=%(refname:short)"])
        .lines()
        .filter(|name| *name != "main")
        .map(row)
        .collect()
}

fn worktrees_for_git(repo: &Repo) -> Value {
    let row = |block: &str| {
        let field = |key| block.lines().find_map(|line| line.strip_prefix(key));
        json!([field("worktree "), field("branch refs/heads/")])
    };
    repo.git(["worktree", "list", "--porcelain"])
        .split("\n\n")
        .skip(1)
        .map(row)
        .collect()
}

fn columns(rows: &Value, keys: &[&str]) -> Value {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| keys.iter().map(|key| row[key].clone()).collect::<Value>())
        .collect()
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn files_branches_and_worktrees_are_those_of_git(
        setting in select(&SETTINGS[..]),
        steps in prop::collection::vec((select(&STEPS[..]), select(&PATHS[..]), select(&PATHS[..])), 1..16),
    ) {
        let repo = Repo::new();
        let steps = steps.iter().enumerate().map(|(n, (step, p, q))| format!("n={n} p='{p}' q='{q}'; {step}\n"));
        repo.sh(&format!("{setting}\n{PRELUDE}{}:", steps.collect::<String>()));

        let document = repo.json();
        let committed = document["questions"].as_array().unwrap().iter().find(|done| done["id"] == "committed").unwrap();
        prop_assert_ne!(&committed["status"], "unknown", "{}", committed);
        prop_assert_eq!(&committed["items"], &json!(changed_for_git(&repo)));
        prop_assert_eq!(columns(&document["branches"]["new"], &["name", "ahead", "behind"]), branches_for_git(&repo));
        prop_assert_eq!(columns(&document["worktrees"]["new"], &["path", "branch"]), worktrees_for_git(&repo));

        repo.run(["verify", "test -d .git"]).succeeds();
        let tree = repo.sh("git add -A; git write-tree");
        prop_assert!(repo.read(".ai/local/state/donedeck/runs.json").contains(&tree), "the content is not git's tree");
    }
}
