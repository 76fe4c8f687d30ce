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
    for target in [name, "../a b/"] {
        let ran = repo.run(["clean", target]).succeeds();
        assert!(!repo.has_branch(target) && !repo.has(target));
        repo.sh(printed(&ran, "to restore: "));
    }
    assert!(repo.has_branch(name) && repo.has("../a b/auth"));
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
fn a_mistyped_name_removes_nothing_and_a_sweep_needs_a_start() {
    let (repo, oauth) = landed();
    repo.run(["clean", "oauth", "oath"]).refuses(12, "oath");
    assert!(oauth.has("auth"));
    Repo::new().run(["clean", "--landed"]).refuses(12, "--all");
}
