//! One thing that cannot be read stops no work, and makes only what depends on it `unknown`.

use super::statuses;
use crate::support::{BINARY, Pty, Ran, Repo};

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
fn an_empty_ref_of_another_branch() {
    let repo = Repo::new();
    repo.sh("git branch packed; git pack-refs --all; git branch a/b; : >.git/refs/heads/a/b");
    repo.sh("donedeck start first --scope lib");
    repo.complete("test -s README.md").succeeds();
    repo.answers("nothing-accumulated", "unknown");
    repo.sh("git rev-parse main >.git/refs/heads/a/b");
    repo.answers("nothing-accumulated", "pass");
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
        // Many containers forbid this, and nothing can be installed to allow it.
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
