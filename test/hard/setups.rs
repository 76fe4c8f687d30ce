//! Less usual ways in which git is installed, configured and cloned.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::support::{Ran, Repo, left_out_for_rights};

#[test]
fn the_working_tree_is_the_one_that_core_worktree_names() {
    for setting in [
        "git config core.worktree ../../tree",
        "git config core.worktree \"$PWD/../tree\"",
    ] {
        let repo = Repo::new();
        let linked = repo.worktree("linked");
        repo.sh(&format!("mkdir ../tree; cp README.md ../tree; {setting}"));
        repo.sh("donedeck start first --scope lib; echo unseen >decoy");
        repo.answers("committed", "pass");
        repo.write("../tree/README.md", "edited");
        repo.answers("committed", "queued").names(&["README.md"]);
        repo.answers("scope", "fail");
        repo.run(["verify", "grep edited README.md"]).succeeds();
        repo.answers("tested", "pass");

        linked.answers("committed", "pass");
        let others = &linked.run(["--once", "--json", "--all"]).json()["other_checkouts"];
        assert_eq!(others[0]["path"], json!(repo.beside("tree")), "{setting}");
    }
}

#[test]
fn a_folder_staged_outside_the_cone_of_a_sparse_index_is_a_change() {
    let repo = Repo::new();
    repo.write("lib/a", "1").save("docs/d", "1");
    repo.sh("git switch -qc other; echo 2 >docs/d; git commit -qam Other; git switch -q main
             git sparse-checkout set --sparse-index lib; git restore --source other --staged . || :");
    match &*repo.git(["status", "--porcelain"]) {
        // Older versions leave what is outside the cone alone.
        "" => repo.answers("committed", "pass"),
        _ => repo.answers("committed", "queued").names(&["docs/d"]),
    };
}

#[test]
fn the_remedy_for_unpushed_work_makes_it_pass() {
    for (options, move_off) in [
        ("--depth 1", "git switch -qc topic"),
        (
            "--single-branch",
            "git switch -qc topic; git push -qu origin topic",
        ),
        ("", "git switch -qc topic origin/main"),
        ("", "git switch -q --detach"),
        ("--origin=-x", "git switch -qc topic"),
        ("--depth 1", ":"),
    ] {
        let repo = Repo::new();
        repo.save("a", "1").share();
        repo.sh(&format!(
            "git clone -q {options} \"file://$PWD/../origin.git\" ../clone"
        ));
        let clone = repo.at("../clone");
        clone.sh(move_off);
        let answer = clone.save("a", "2").answers("pushed", "queued");
        clone.sh(answer.0["remediation"].as_str().unwrap());
        clone.answers("pushed", "pass");
    }
}

#[test]
fn a_worktree_with_a_relative_path_whose_folder_is_gone_is_missing() {
    let repo = Repo::new();
    repo.worktree("topic");
    // As `git worktree add --relative-paths` writes it, from git 2.48 on.
    repo.write(".git/worktrees/topic/gitdir", "../../../../topic/.git\n");
    repo.sh("donedeck start first; rm -r ../topic");
    let document = repo.json();
    let worktrees = &document["worktrees"];
    assert_eq!([&worktrees["new"], &worktrees["gone"]], [&json!([]); 2]);
    assert_eq!(
        document["other_checkouts"][0]["path"],
        json!(repo.beside("topic"))
    );
}

#[test]
fn an_old_branch_whose_reflog_has_expired_is_not_new_when_it_gets_a_commit() {
    for format in ["--ref-format=files", "--ref-format=reftable"] {
        let repo = Repo::init(&[format]);
        repo.sh("(export GIT_COMMITTER_DATE=2020-01-01T00:00:00Z
                  git commit -q --allow-empty -m First; git branch old)
                 git reflog expire --all; git commit -q --allow-empty -m Second
                 git switch -q old; git commit -q --allow-empty -m Late; git switch -q main");
        let only = ["--once", "--since", "main", "--only", "nothing-accumulated"];
        repo.run(only).succeeds();
        repo.sh("git branch new");
        repo.run(only).exits(11).never_says("old");
    }
}

#[test]
fn safe_directory_in_the_environment_opens_the_checkout_of_another_user() {
    if !rustix::process::geteuid().is_root() {
        left_out_for_rights("a checkout of another user, which only root can make");
        return;
    }
    let repo = Repo::new();
    repo.sh("chown -R 12345 .");
    let (root, above) = (repo.root().to_owned(), repo.beside("*"));
    let check = || repo.command(["--once", "--only", "committed"]);
    Ran::of(&mut check()).exits(2);
    for (safe, code) in [
        (root, 0),
        (above, 0),
        ("*".into(), 0),
        (repo.beside("home"), 2),
    ] {
        let mut by_count = check();
        by_count.env("GIT_CONFIG_COUNT", "1");
        by_count.env("GIT_CONFIG_KEY_0", "safe.directory");
        Ran::of(by_count.env("GIT_CONFIG_VALUE_0", &safe)).exits(code);
        let parameter = format!("'safe.directory'='{}'", safe.display());
        Ran::of(check().env("GIT_CONFIG_PARAMETERS", parameter)).exits(code);
    }
}

#[test]
fn the_system_config_is_found_beside_git_without_running_it() {
    for (program, config) in [
        ("brew/Cellar/git/2.56.0/bin/git", "brew/etc/gitconfig"),
        ("conda/bin/git", "conda/etc/gitconfig"),
    ] {
        let repo = Repo::new();
        let (program, ignores) = (repo.beside(program), repo.beside("ignores"));
        let setting = format!("[core]\nexcludesFile = {}\n", ignores.display());
        repo.write(repo.beside(config), setting)
            .write(ignores, "dirt\n")
            .write(&program, "not a program")
            .write("dirt", "x");
        repo.sh("mkdir ../bin");
        symlink(program, repo.beside("bin/git")).unwrap();

        let mut check = repo.command(["--once", "--only", "committed"]);
        Ran::of(check.env("PATH", repo.beside("bin"))).exits(11);
        Ran::of(check.env_remove("GIT_CONFIG_NOSYSTEM")).succeeds();
        Ran::of(check.env("GIT_CONFIG_SYSTEM", "/dev/null")).exits(11);
    }
}
