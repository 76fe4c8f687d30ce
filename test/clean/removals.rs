//! What a removal takes, and what it keeps.

use super::landed;
use crate::support::{Ran, Repo};

fn printed<'a>(ran: &'a Ran, label: &str) -> &'a str {
    ran.stdout
        .lines()
        .find_map(|line| line.trim().strip_prefix(label))
        .expect(label)
}

#[test]
fn the_records_are_archived_and_the_printed_command_restores_the_branch_after_gc() {
    let (repo, oauth) = landed();
    let tip =
        oauth.sh("donedeck question add Why? >&2; donedeck question resolve 1 --answer Because >&2; git rev-parse @");
    repo.run(["clean", "oauth", "--dry-run"])
        .succeeds()
        .says("would remove oauth");
    assert!(oauth.has("auth"));

    let ran = repo.run(["clean", "oauth"]).succeeds();
    assert!(!oauth.has(".") && !repo.has_branch("oauth"));
    let archive = repo.at(printed(&ran, "archive: "));
    assert!(
        archive
            .read(".ai/local/state/open-questions.md")
            .contains("Because")
    );
    assert!(
        archive.read("branch.reflog").contains(&tip)
            && archive.read("git/logs/HEAD").contains(&tip)
    );
    repo.answers("nothing-accumulated", "pass");

    let restore = printed(&ran, "to restore: ");
    repo.run(["history"]).says(restore);
    repo.sh(&format!(
        "git reflog expire --expire=now --all; git gc -q --prune=now; {restore}; git fsck"
    ));
    assert_eq!(repo.git(["rev-parse", "oauth"]), tip);
}

#[test]
fn odd_names_and_detached_worktrees_are_restored_too() {
    let (repo, _) = landed();
    let name = "fix/it's;$(a)";
    repo.git(["branch", name]);
    repo.git(["tag", name, "HEAD~"]);
    repo.sh("git worktree add -q --detach '../a b'");
    repo.sh("git update-ref refs/heads/-f HEAD");
    for target in [name, "../a b/", "-f"] {
        let ran = repo.run(["clean", "--", target]).succeeds();
        assert!(!repo.has_branch(target) && !repo.has(target));
        repo.sh(printed(&ran, "to restore: "));
    }
    assert!(repo.has_branch(name) && repo.has_branch("-f") && repo.has("../a b/auth"));
}

#[test]
fn a_sweep_takes_what_is_new_and_safe_and_says_why_it_leaves_the_rest() {
    let (repo, oauth) = landed();
    repo.sh("donedeck finish --outcome partial; donedeck start second; git branch spare");
    repo.worktree("billing").save("seats", "x");
    repo.worktree("fresh");
    repo.worktree("merged").save("typo", "x");
    repo.worktree("reused")
        .save("first", "x")
        .sh("git switch -qc next");
    repo.worktree("unmounted").save("disk", "x");
    repo.sh("git merge -q merged reused unmounted; mv ../unmounted ../elsewhere");

    repo.run(["clean", "--landed"])
        .succeeds()
        .says("not landed")
        .says("no commit of its own")
        .says("is missing");
    assert_eq!(
        repo.sh("echo $(git branch --format='%(refname:short)')"),
        "billing fresh main next oauth unmounted"
    );
    repo.run(["clean", "--landed", "--all"])
        .succeeds()
        .says("removed oauth");
    assert!(!oauth.has(".") && repo.has(".git/worktrees/unmounted"));
}

#[test]
fn a_missing_worktree_goes_by_name_and_no_other_entry_is_pruned() {
    let (repo, oauth) = landed();
    repo.worktree("other");
    repo.sh("rm -r ../oauth ../other");
    repo.run(["clean", "../oauth"]).succeeds();
    assert!(
        !oauth.has(".") && !repo.has(".git/worktrees/oauth") && repo.has(".git/worktrees/other")
    );
}

#[test]
fn our_own_records_are_no_ignored_files_where_git_ignores_their_whole_folder() {
    let (repo, oauth) = landed();
    repo.write(".git/info/exclude", ".ai/\n");
    oauth.write(".ai/plan.md", "mine");
    repo.run(["clean", "oauth"]).exits(15).says(".ai/");
    oauth.sh("rm -r .ai");
    repo.run(["clean", "oauth"]).succeeds();
}

#[test]
fn a_mistyped_name_removes_nothing() {
    let (repo, oauth) = landed();
    repo.run(["clean", "oauth", "oath"]).refuses(12, "oath");
    assert!(oauth.has("auth"));
}

#[test]
fn with_no_start_a_sweep_takes_the_landed_worktrees_and_no_other_branch() {
    let repo = Repo::new();
    repo.worktree("merged").save("typo", "x");
    repo.worktree("billing").save("seats", "x");
    repo.sh("git merge -q merged; git branch spare");
    repo.run(["clean", "--landed"])
        .succeeds()
        .says("removed merged");
    assert!(!repo.has("../merged") && !repo.has_branch("merged"));
    assert!(repo.has("../billing/seats") && repo.has_branch("spare"));
}

#[test]
fn a_sweep_never_takes_a_long_lived_branch() {
    let (repo, _) = landed();
    let lasting = "develop Staging release/2.1 1.x 7-1-stable v2 gh-pages ours/a base shared";
    let passing = "release-notes dev/ann/fix 1234 fix-1.2";
    repo.sh(&format!(
        "for name in {lasting} {passing}; do git branch $name; done
         git config donedeck.keep 'ours/*'; git config branch.oauth.merge refs/heads/base
         git init -q --bare ../origin; git remote add origin ../origin; git push -q origin shared"
    ));
    repo.run(["clean", "--landed", "--all"])
        .succeeds()
        .says("develop: it is a long-lived branch");
    assert!(lasting.split(' ').all(|name| repo.has_branch(name)));
    assert!(!passing.split(' ').any(|name| repo.has_branch(name)));
    repo.run(["clean", "develop"]).succeeds();
}

#[test]
fn caches_do_not_refuse_and_other_ignored_files_go_to_the_archive() {
    let (repo, oauth) = landed();
    repo.write(
        ".git/info/exclude",
        "node_modules/\n*.pyc\ntarget\n.venv\n*.cfg\n*.log\n",
    );
    for cache in [
        "web/node_modules/a/index.js",
        "lib/__pycache__/a.pyc",
        "target/CACHEDIR.TAG",
        ".venv/pyvenv.cfg",
        ".pytest_cache/CACHEDIR.TAG",
        ".pytest_cache/v/lastfailed",
        "build/py312/pyvenv.cfg",
    ] {
        oauth.write(cache, "x");
    }
    oauth.write(".pytest_cache/.gitignore", "*");
    repo.run(["clean", "oauth", "--dry-run"]).succeeds();

    // A virtual environment in a folder of the project does not make that folder a cache.
    oauth.save("api/main.py", "x");
    repo.sh("git cherry-pick oauth");
    let precious = ["api/pyvenv.cfg", "api/.env", "build/a", "1.log", "2.log"];
    for path in precious {
        oauth.write(path, path);
    }
    repo.run(["clean", "oauth"]).exits(15).says("api/.env");
    let ran = repo.run(["clean", "oauth", "--with-ignored"]).succeeds();
    let archive = repo.at(printed(&ran, "archive: ")).at("ignored");
    assert!(precious.iter().all(|path| archive.read(path) == *path));
    assert!(!oauth.has(".") && !archive.has("target"));
    ran.says("api/pyvenv.cfg").says("2.log").says("build/");
}

#[test]
fn commits_that_were_dropped_from_the_branch_outlast_gc_too() {
    let (repo, oauth) = landed();
    let dropped = oauth.write("idea", "x").commit("Try an idea");
    oauth.sh("git reset -q --hard @~");
    repo.run(["clean", "oauth"]).succeeds();
    repo.sh("git reflog expire --expire=now --all; git gc -q --prune=now");
    assert_eq!(repo.git(["show", &format!("{dropped}:idea")]), "x");
}
