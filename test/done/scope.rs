//! `scope`, and with it which files a task has touched.

use crate::support::Repo;

const LINES: &str = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";

/// A shared repository in which `script` has run, then a task in `lib`; and the colleague's clone.
fn task_after(script: &str) -> (Repo, Repo) {
    let repo = Repo::new();
    let colleague = repo.write("docs/guide", LINES).save("lib/a", LINES).share();
    repo.sh(&format!("{script}\ndonedeck start work --scope lib"));
    (repo, colleague)
}

fn move_the_trunk(colleague: &Repo) {
    colleague.sh("git pull -q; echo more >>docs/guide; echo new >>docs/new; git rm -q --ignore-unmatch README.md
                  git add -A; git commit -qm Trunk; git push -q");
}

#[test]
fn it_is_asked_only_of_an_active_task_with_a_scope() {
    Repo::with_task("everything").answers("scope", "not asked");
    let (repo, _) = task_after("");
    repo.answers("scope", "pass");
    repo.sh("donedeck finish --outcome partial");
    repo.answers("scope", "not asked");
}

#[test]
fn every_kind_of_change_outside_is_named_and_undoing_it_passes() {
    let (repo, _) = task_after("");
    repo.sh(
        "echo x >lib/b; mkdir .ai/repo; echo x >.ai/repo/note; echo x >library; chmod +x docs/guide
             git mv README.md lib/README.md",
    );
    let outside = ["README.md", "docs/guide", "library"];
    repo.answers("scope", "fail").names(&outside);
    repo.commit("Stray");
    repo.answers("scope", "fail").names(&outside);
    repo.sh("rm library; chmod -x docs/guide; cp lib/README.md README.md");
    repo.answers("scope", "pass");
}

#[test]
fn a_file_that_was_dirty_at_the_start_is_not_the_tasks_until_it_changes() {
    let (repo, _) = task_after("echo mine >>docs/guide; echo mine >notes; rm README.md");
    repo.answers("scope", "pass");
    repo.commit("Take it all along");
    repo.answers("scope", "pass");
    repo.append("notes", "more")
        .answers("scope", "fail")
        .names(&["notes"]);
}

#[test]
fn what_comes_from_the_trunk_is_not_the_tasks() {
    let on_a_branch =
        "git switch -qc oauth; sed -i.bak 1d docs/guide; rm docs/*.bak; git commit -qam Earlier";
    for (before, update) in [
        ("", "git pull -q --rebase"),
        ("", "git pull -q --no-rebase"),
        ("", "git pull -q --no-rebase -X theirs origin main"),
        ("", "git fetch -q; git reset -q --hard origin/main"),
        ("", "git fetch -q; git switch -qc fix origin/main"),
        (on_a_branch, "git fetch -q; git rebase -q origin/main"),
        (on_a_branch, "git pull -q --rebase origin main"),
        (
            on_a_branch,
            "git fetch -q; sed -i.bak '$d' .git/logs/refs/remotes/origin/main; git rebase -q origin/main",
        ),
        (
            on_a_branch,
            "git fetch -q; git tag -am Release v1 origin/main; git merge -q v1",
        ),
        (
            on_a_branch,
            "git reset -q HEAD~; git add -A; git commit -q --amend -m One; git pull -q --rebase origin main",
        ),
        (
            on_a_branch,
            "echo dirt >>lib/a; git pull -q --rebase --autostash origin main; git commit -qa --amend -m All",
        ),
        (
            on_a_branch,
            "git fetch -q origin main:main; git merge -q main",
        ),
        (
            on_a_branch,
            "git fetch -q; git merge -q --no-commit origin/main",
        ),
        (
            on_a_branch,
            "git fetch -q; git remote set-head origin main; git merge -q origin",
        ),
        (on_a_branch, "git switch -q main; git pull -q"),
        (
            on_a_branch,
            "git switch -q main; git pull -q; git switch -q -; git rebase -q -",
        ),
    ] {
        let (repo, colleague) = task_after(before);
        repo.save("lib/b", "work");
        move_the_trunk(&colleague);
        repo.sh(update);
        assert_eq!(
            repo.done("scope")["items"],
            serde_json::json!([]),
            "{update}"
        );
        repo.append("docs/guide", "mine")
            .answers("scope", "fail")
            .names(&["docs/guide"]);
    }
}

#[test]
fn the_trunk_may_come_twice_and_through_a_conflict() {
    for (update, go_on) in [
        ("git merge", "git commit -q"),
        ("git rebase", "git rebase --continue"),
    ] {
        let (repo, colleague) = task_after("git switch -qc oauth");
        repo.save("lib/a", "ours\n");
        move_the_trunk(colleague.save("lib/a", "theirs\n"));
        repo.sh(&format!("git fetch -q; ! {update} origin/main"));
        repo.answers("scope", "pass");
        repo.sh(&format!("echo both >lib/a; git add -A; {go_on}"));
        move_the_trunk(&colleague);
        repo.sh(&format!("git fetch -q; {update} origin/main"));
        repo.answers("scope", "pass");
    }
}

#[test]
fn a_stacked_branch_may_move_onto_the_trunk_once_its_base_has_landed() {
    let (repo, colleague) =
        task_after("git switch -qc base; echo draft >docs/new; git add -A; git commit -qm Base");
    colleague.save("docs/new", "reviewed").sh("git push -q");
    repo.save("lib/b", "work")
        .sh("git fetch -q; git rebase -q --onto origin/main HEAD~");
    repo.answers("scope", "pass");
}

#[test]
fn a_commit_from_just_before_the_start_is_not_the_tasks_when_it_is_pulled() {
    let (repo, _) = task_after(
        "echo x >>docs/guide; git commit -qam Before; git push -q; git reset -q --hard HEAD~",
    );
    repo.sh("git pull -q");
    repo.answers("scope", "pass");
}

#[test]
fn a_branch_that_was_only_looked_at_is_not_the_tasks_when_it_lands() {
    let (repo, colleague) = task_after("");
    colleague
        .save("docs/new", "theirs")
        .sh("git push -q origin main:review");
    repo.sh("git fetch -q; git switch -q review; git switch -q main");
    colleague.sh("git push -q");
    repo.sh("git pull -q");
    repo.answers("scope", "pass");
}

#[test]
fn a_worktree_takes_the_local_trunk_while_the_main_checkout_is_in_a_merge() {
    let repo = Repo::new();
    let oauth = repo.worktree("oauth");
    oauth.sh("donedeck start work --scope lib");
    repo.worktree("other").save("other", "x");
    repo.save("docs/new", "x")
        .sh("git merge -q --no-commit other");
    oauth.save("lib/a", "x").sh("git rebase -q main");
    oauth.answers("scope", "pass");
}

#[test]
fn a_commit_made_here_stays_the_tasks_after_it_lands() {
    for landing in [
        "git switch -q main; git merge -q oauth; git push -q",
        "git push -q origin oauth:main; git switch -q main; git pull -q",
        "git push -q origin oauth; (cd ../colleague; git fetch -q; git merge -q --squash origin/oauth
         git commit -qm Squash; git push -q); git fetch -q; git switch -qc next origin/main",
        "git push -q origin oauth:main; git reset -q --hard main; git fetch -q; git rebase -q origin/main",
    ] {
        let (repo, _) = task_after("git switch -qc oauth");
        repo.save("docs/stray", "x").sh(landing);
        repo.answers("scope", "fail").names(&["docs/stray"]);
    }
}

#[test]
fn another_branch_brought_onto_the_trunk_here_is_the_tasks_change() {
    for bring in [
        "git merge -q other",
        "git merge -q --no-ff other",
        "git merge -q $(git rev-parse other)",
        "git fetch -q . other; git merge -q FETCH_HEAD",
        "git pull -q . other",
        "git pull -q --rebase . other",
        "git pull -q ../other",
        "git rebase -q other",
        "git reset -q --hard other",
        "git cherry-pick other",
    ] {
        let (repo, _) = task_after("");
        repo.worktree("other").save("docs/stray", "x");
        repo.sh(bring);
        assert_eq!(
            repo.done("scope")["items"],
            serde_json::json!(["docs/stray"]),
            "{bring}"
        );
    }
}

#[test]
fn undoing_the_branchs_earlier_work_is_a_change_even_after_a_look_at_the_trunk() {
    let (repo, _) =
        task_after("git switch -qc oauth; echo x >>docs/guide; git commit -qam Earlier");
    repo.save("lib/b", "x")
        .sh("git switch -q main; git switch -q oauth; git restore -s main docs");
    repo.answers("scope", "fail").names(&["docs/guide"]);
    repo.sh("git reset -q HEAD~; git commit -qa --amend --allow-empty -m Undone");
    repo.answers("scope", "fail").names(&["docs/guide"]);
}

#[test]
fn without_a_reflog_everything_counts() {
    let (repo, colleague) = task_after("git config core.logAllRefUpdates false; rm -r .git/logs");
    move_the_trunk(&colleague);
    repo.sh("git pull -q");
    repo.answers("scope", "fail")
        .names(&["README.md", "docs/guide", "docs/new"]);
}
