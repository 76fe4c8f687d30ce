//! Random days of work beside a moving trunk: the files that count as touched are those that the task made.

use proptest::prelude::*;
use proptest::sample::select;

use crate::support::{Repo, seeded};

/// The task's files are named `own…`. Each step may use its number `$n`, and may fail.
const STEPS: [&str; 22] = [
    "echo $n >own$n; git add -A; git commit -m $n",
    "echo $n >own$n; git add -A; git commit -m $n",
    "echo $n >own$n; git add -A; git commit -m $n; echo $n >own$n-more; git add -A; git commit --amend -m $n",
    "git worktree add ../side$n; (cd ../side$n; echo $n >own$n; git add -A; git commit -m $n); git merge side$n",
    "trunk 'echo $n >theirs$n'",
    "trunk 'echo $n >>README.md'",
    "trunk 'rm theirs*'",
    "git push -f origin HEAD:review; trunk 'git merge --squash origin/review'",
    "git push -f origin HEAD:review; trunk 'git merge --no-ff origin/review'",
    "git push origin HEAD:main",
    "git pull --rebase origin main",
    "git pull --no-rebase origin main",
    "git pull --no-rebase",
    "git fetch; git rebase origin/main",
    "git fetch; git merge origin/main",
    "git fetch origin main:main; git rebase main",
    "git fetch; git reset --hard origin/main",
    "git fetch; git switch -c branch$n origin/main",
    "git switch -c branch$n",
    "git switch main",
    "git switch -",
    "git merge -",
];

const PRELUDE: &str = r#"donedeck start work --scope lib; set +e; exec >/dev/null 2>&1
trunk() (cd ../colleague; git pull; eval "$1"; git add -A; git commit -m $n; git push)
"#;

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn scope_names_the_tasks_files_and_none_of_the_trunks(steps in prop::collection::vec(select(&STEPS[..]), 3..14)) {
        let repo = Repo::new();
        repo.share();
        let steps: String = steps.iter().enumerate().map(|(n, step)| format!("n={n}; {step}\n")).collect();
        repo.sh(&format!("{PRELUDE}{steps}:"));
        prop_assume!(repo.git(["status", "--porcelain"]).is_empty());
        let own = repo.git(["ls-files", "own*"]);
        prop_assert_eq!(&repo.done("scope")["items"], &serde_json::json!(own.lines().collect::<Vec<_>>()));
    }
}
