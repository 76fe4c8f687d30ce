//! One thing that cannot be read stops no work, and makes only what depends on it `unknown`.

use super::statuses;
use crate::support::{BINARY, Pty, Ran, Repo, left_out_for_rights};

/// The statuses of `scope`, `tested`, `committed` and `no-new-markers`, for a user whom permissions bind.
fn of_files(repo: &Repo) -> [String; 4] {
    let statuses = statuses(&run(repo, &["--once", "--json"]).json());
    ["scope", "tested", "committed", "no-new-markers"].map(|id| statuses[id].clone())
}

fn run(repo: &Repo, args: &[&str]) -> Ran {
    Ran::of(&mut repo.unprivileged(args))
}

fn start_and_verify(repo: &Repo) {
    run(repo, &["start", "first", "--scope", "lib"]).succeeds();
    run(repo, &["verify", "test -s README.md"]).succeeds();
}

#[test]
fn a_folder_that_cannot_be_entered() {
    let repo = Repo::new();
    repo.sh("mkdir volume; echo x >volume/data; chmod 0 volume");
    start_and_verify(&repo);
    assert_eq!(of_files(&repo), ["unknown"; 4]);
    run(&repo, &["--once"]).says("cannot read volume");

    repo.write("stray.rs", "todo!()");
    assert_eq!(of_files(&repo), ["fail", "unknown", "queued", "queued"]);
    repo.sh("rm stray.rs; chmod 755 volume");
    assert_eq!(of_files(&repo), ["unknown", "queued", "queued", "unknown"]);

    repo.sh("chmod 0 volume; echo volume >.git/info/exclude");
    run(&repo, &["verify"]).succeeds();
    assert_eq!(of_files(&repo), ["pass"; 4]);
    repo.sh("chmod 755 volume");
}

#[test]
fn a_tracked_file_that_cannot_be_opened_inside_the_scope() {
    let repo = Repo::new();
    repo.save("lib/a.rs", "1").sh("chmod 0 lib/a.rs");
    start_and_verify(&repo);
    assert_eq!(of_files(&repo), ["pass", "unknown", "unknown", "unknown"]);
}

#[test]
fn a_damaged_index_or_branch_costs_nothing_once_it_is_mended() {
    for file in [".git/index", ".git/refs/heads/main"] {
        let repo = Repo::new();
        repo.sh(&format!("echo dirt >dirt; cp {file} ../whole; : >{file}"));
        start_and_verify(&repo);
        assert_eq!(of_files(&repo), ["unknown"; 4], "{file}");
        repo.sh(&format!("cp ../whole {file}"));
        assert_eq!(of_files(&repo), ["pass", "pass", "queued", "pass"]);
    }
}

#[test]
fn a_damaged_ref_of_another_branch_spoils_only_that_branch() {
    for damage in [":", "echo garbage", "head -c 41 /dev/zero"] {
        let repo = Repo::new();
        repo.sh("git branch packed; git branch a/old; git pack-refs --all; git branch a/loose");
        repo.sh(&format!("{damage} >.git/refs/heads/a/old"));
        repo.sh("touch '.git/refs/heads/main 2' .git/refs/heads/.DS_Store");
        repo.sh("donedeck start first --scope lib");
        repo.complete("test -s README.md").succeeds();
        repo.answers("nothing-accumulated", "pass");
        repo.run(["--once"]).says("cannot read refs/heads/a/old");

        repo.sh(&format!("git branch sound; {damage} >.git/refs/heads/new"));
        let branches = &repo.run(["--once", "--json"]).json()["branches"];
        assert_eq!(branches["total"], 6, "{damage}");
        assert_eq!(branches["new"][0]["state"], "unknown");
        assert!(branches["new"][0]["damage"].is_string());
        assert_eq!(branches["new"][1]["state"], "landed");

        repo.run(["clean", "--landed"])
            .succeeds()
            .says("removed sound")
            .says("cannot read refs/heads/new");
        repo.answers("nothing-accumulated", "queued")
            .names(&["new"]);
    }
}

#[test]
fn with_no_census_a_damaged_branch_is_not_taken_for_an_old_one() {
    let repo = Repo::new();
    repo.sh(": >.git/refs/heads/undated");
    repo.run(["--once", "--since", "main", "--only", "nothing-accumulated"])
        .exits(11)
        .says("no reflog dates undated");
}

#[test]
fn a_damaged_worktree_holds_up_no_other_landing_or_removal() {
    for file in [
        "worktrees/bad/HEAD",
        "worktrees/bad/gitdir",
        "refs/heads/bad",
    ] {
        let repo = Repo::new();
        repo.worktree("bad").save("bad", "1");
        let sound = repo.worktree("sound");
        sound
            .save("sound", "1")
            .sh("donedeck verify 'test -e sound'");
        repo.write(format!(".git/{file}"), "");
        repo.run(["--once", "--all"]).never_says(".git/worktrees");
        repo.run(["land", "--ready"]).says("landed sound");
        repo.run(["clean", "--landed", "--all"])
            .succeeds()
            .says("removed sound");
        assert!(repo.has("../bad/bad"), "{file}");
    }
}

#[test]
fn a_torn_line_in_the_stash_list_hides_no_state_and_no_other_stash() {
    let repo = Repo::new();
    let topic = repo.worktree("topic");
    topic.sh("echo edit >>README.md; git stash -q");
    repo.sh("echo torn >>.git/logs/refs/stash");
    repo.run(["--once", "--all"]).says("only 1 stash");
}

#[test]
fn an_empty_ref_of_another_remote_branch() {
    let repo = Repo::new();
    repo.share();
    repo.sh(": >.git/refs/remotes/origin/other");
    repo.answers("pushed", "pass");
    repo.save("a", "1").answers("pushed", "unknown");
}

#[test]
fn a_submodule_that_was_moved_behind_the_back_of_git() {
    for place in ["moved", "lib/moved"] {
        let repo = Repo::new();
        repo.sh(&format!(
            "git clone -q . ../library; git submodule -q add ../library vendor
             git commit -qm Vendor; mkdir lib; mv vendor {place}"
        ));
        start_and_verify(&repo);
        let [_, _, committed, _] = of_files(&repo);
        assert_eq!(committed, "queued");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it takes a mount namespace")]
fn a_device_that_a_sandbox_mounts_over_a_file_is_no_change() {
    let repo = Repo::new();
    let sandboxed = |script: &str| {
        let mut unshare = repo.program("unshare");
        Ran::of(unshare.args(["-rm", "sh", "-ec", script, BINARY]))
    };
    if sandboxed("mount --bind /dev/null README.md").code != Some(0) {
        left_out_for_rights("a mount over a file, which takes a mount namespace");
        return;
    }
    repo.sh("donedeck start first --scope lib; donedeck verify 'test -e .git'");
    sandboxed(
        r#"touch .bashrc; mount --bind /dev/null .bashrc; mount --bind /dev/null README.md
           "$0" --once --only scope,committed,tested"#,
    )
    .succeeds();
}

#[test]
fn a_verify_command_that_touches_the_terminal_fails_at_once() {
    let repo = Repo::with_task("first");
    for command in ["stty -echo </dev/tty", "read -r answer </dev/tty"] {
        let mut terminal = Pty::spawn(&repo.command(["verify", command]), (120, 36));
        terminal.sees("/dev/tty: ").exits(10);
        repo.answers("tested", "fail");
    }
}
