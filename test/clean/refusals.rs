//! Each reason not to remove something, with everything still there afterwards.

use donedeck::error::Kind;
use donedeck::ops::{self, Checkout, Consent};

use super::landed;
use crate::support::{Ran, Repo, installed, left_out};

/// Every file, and every ref.
fn inventory(repo: &Repo) -> String {
    repo.sh(
        "git for-each-ref; find ../oauth -type f ! -path '*/.ai/local/*' -exec cksum {} + | sort",
    )
}

/// Runs `script` in a landed worktree, and expects neither its name nor a sweep to remove it then.
#[track_caller]
fn refused_after(script: &str, reason: &str) {
    let (repo, oauth) = landed();
    oauth.sh(script);
    let before = inventory(&repo);
    repo.run(["clean", "../oauth", "--with-ignored"])
        .exits(15)
        .says(reason);
    repo.run(["clean", "--landed", "--with-ignored", "--dry-run"])
        .succeeds()
        .says(reason);
    assert_eq!(inventory(&repo), before);
}

#[test]
fn work_that_has_not_landed() {
    refused_after("git rm -q auth; git commit -qm Later", "not landed");
    refused_after(
        "git switch -q --detach; git rm -q README.md; git commit -qm Own",
        "detached commit",
    );
    refused_after(
        "git switch -q --detach; git rm -q README.md; git commit -qm Left; git switch -q -",
        "detached commit",
    );
    refused_after(
        "git rm -q README.md; git commit -qm Own; git update-ref refs/worktree/x @; git reset --hard @~",
        "detached commit",
    );
}

#[test]
fn uncommitted_files_however_they_are_hidden() {
    refused_after("echo x >>auth", "files: auth");
    refused_after(
        "echo x >auth; git add auth; git restore -s HEAD auth",
        "files: auth",
    );
    refused_after(
        "git config status.showUntrackedFiles no; touch notes",
        "files: notes",
    );
    refused_after(
        "git update-index --assume-unchanged auth; echo x >>auth",
        "files: auth",
    );
    refused_after(
        "git update-index --skip-worktree auth; echo x >>auth",
        "files: auth",
    );
}

#[test]
fn an_open_question_or_an_active_task() {
    refused_after("donedeck question add 'Keep it?'", "Keep it?");
    refused_after(
        "donedeck question add 'Keep it?'; git clean -qfdx",
        "Keep it?",
    );
    refused_after(
        "mkdir -p .ai/local/state; echo '- [unresolved] oops' >.ai/local/state/open-questions.md",
        "oops",
    );
    refused_after("donedeck start 'more work'", "more work");
}

#[test]
fn a_lock_or_an_operation_in_progress() {
    refused_after("git worktree lock .", "locked");
    refused_after("git merge -q --no-commit main", "merge is in progress");
    refused_after("! git rebase -qx false HEAD~", "rebase is in progress");
}

#[test]
fn another_repository_inside() {
    refused_after("git init -q build/deep/dependency", "build/deep/dependency");
    refused_after("git init -q --bare build/mirror", "build/mirror");
    refused_after("git worktree add -q --detach build/inner", "build/inner");
}

#[test]
fn anything_that_cannot_be_read() {
    refused_after(
        "echo junk >$(git rev-parse --git-path index)",
        "cannot read the index",
    );
    refused_after(
        "mkdir -p .ai/local/state/open-questions.md",
        "open-questions.md",
    );
    refused_after(
        "mkdir -p .ai/local/state; echo '{' >.ai/local/state/current.yaml",
        "current.yaml",
    );
    refused_after("rm .git", ".git file");

    let (repo, oauth) = landed();
    oauth.sh("mkdir -p build/secret; chmod 0 build/secret");
    Ran::of(&mut repo.unprivileged(&["clean", "oauth", "--with-ignored"]))
        .exits(15)
        .says("build/secret");
    oauth.sh("chmod 700 build/secret");
}

#[test]
fn ignored_files_are_listed_and_go_only_when_that_is_asked_for() {
    let (repo, oauth) = landed();
    oauth.write(".env", "KEY=1").write("build/out", "x");
    repo.run(["clean", "oauth"])
        .exits(15)
        .says(".env, build/")
        .says("--with-ignored");
    repo.run(["clean", "--landed"]).succeeds().says(".env");
    assert_eq!(oauth.read(".env"), "KEY=1");
    repo.run(["clean", "oauth", "--with-ignored"]).succeeds();
    assert!(!oauth.has("."));
}

#[test]
fn a_process_working_in_it() {
    let (repo, _) = landed();
    let worktree = repo.worktree("café");
    let inside = worktree.write("build/x", "").at("build");
    let mut resident = inside.program("sleep").arg("600").spawn().unwrap();
    let mut clean = repo.command(["clean", "café", "--with-ignored"]);
    let mut runs = vec![Ran::of(&mut clean)];
    if installed("lsof").is_some() {
        runs.push(Ran::of(clean.env("DONEDECK_TEST_LSOF", "1")));
    } else {
        left_out("the list of processes as on macOS, since lsof is not installed");
    }
    resident.kill().and_then(|()| resident.wait()).unwrap();
    for ran in runs {
        ran.exits(15).says(&format!("sleep ({})", resident.id()));
    }
    assert!(worktree.has("auth"));
}

#[test]
fn a_folder_that_this_user_may_not_empty() {
    for folder in ["build/modules", ".", "../shop/.git/worktrees"] {
        let (repo, oauth) = landed();
        oauth.write("build/modules/go.mod", "x");
        oauth.sh(&format!("chmod a-w {folder}"));
        let mut clean = repo.unprivileged(&["clean", "oauth", "--with-ignored"]);
        Ran::of(&mut clean).exits(15).says("may not delete");
        assert!(oauth.has("auth") && oauth.has("build/modules/go.mod"));
        oauth.sh(&format!("chmod u+w {folder}"));
        Ran::of(&mut clean).succeeds();
        assert!(!oauth.has("."));
    }
}

#[test]
fn a_worktree_that_lives_on_under_another_path() {
    let register = |path: &str| format!("echo {path}/.git >.git/worktrees/oauth/gitdir");
    let from_inside = "echo 'gitdir: /box/shop/.git/worktrees/oauth' >../oauth/.git";
    for (script, reason) in [
        (register("/box/oauth"), "its files are in"),
        (register("/oauth") + ";" + from_inside, "its files are in"),
        ("mv ../oauth ../renamed".to_owned(), "renamed"),
        (register("/box/oauth") + "; rm -r ../oauth", "leads nowhere"),
    ] {
        let (repo, oauth) = landed();
        oauth.run(["question", "add", "Keep it?"]).succeeds();
        repo.sh(&script);
        repo.run(["clean", "oauth"]).exits(15).says(reason);
        assert!(repo.has(".git/worktrees/oauth") && repo.has_branch("oauth"));
    }
}

#[test]
fn the_trunk_this_checkout_and_the_main_working_tree() {
    let (repo, oauth) = landed();
    oauth
        .run(["clean", "oauth"])
        .exits(15)
        .says("this checkout");
    repo.sh("git switch -qc spare; git worktree add -q ../trunk main; git -C ../trunk commit -q --allow-empty -m Own");
    oauth
        .run(["clean", "spare"])
        .exits(15)
        .says("main working tree");
    oauth.run(["clean", "main"]).exits(15).says("the trunk");
    oauth.run(["clean", "../trunk"]).exits(15).says("the trunk");
    oauth
        .run(["clean", "--landed", "--all"])
        .succeeds()
        .never_says("removed");
    assert!(
        oauth.has("auth")
            && repo.has("auth")
            && repo.has("../trunk/auth")
            && repo.has_branch("spare")
    );
}

#[test]
fn a_branch_that_is_being_rebased_or_has_no_trunk_to_land_on() {
    let (repo, oauth) = landed();
    oauth.sh("! git rebase -qx false HEAD~");
    repo.run(["clean", "oauth"])
        .exits(15)
        .says("a rebase is in progress");
    repo.sh("git branch spare; git branch -m main work");
    repo.run(["clean", "spare"]).exits(15).says("no trunk");
    repo.run(["clean", "spare~1"]).refuses(12, "no branch");
    assert!(repo.has_branch("oauth") && repo.has_branch("spare"));
}

#[test]
fn a_hazard_that_appears_after_the_plan() {
    for (script, reason) in [
        ("touch notes", "notes"),
        ("touch .env", ".env"),
        ("donedeck question add 'Wait?'", "Wait?"),
        ("git commit -q --allow-empty -m Later", "not landed"),
        ("git switch -qc another", "changed since"),
    ] {
        let (repo, oauth) = landed();
        let checkout = Checkout::open(repo.root()).unwrap();
        let plan = ops::plan_removal(&checkout, "oauth").unwrap();
        assert_eq!(plan.hazards, [""; 0]);
        oauth.sh(script);
        let before = inventory(&repo);
        let refusal = ops::remove(&checkout, &plan, Consent::DespiteObjection).unwrap_err();
        assert!(
            refusal.kind == Kind::Conflict && refusal.message.contains(reason),
            "{refusal:?}"
        );
        assert_eq!(inventory(&repo), before);
    }
}
