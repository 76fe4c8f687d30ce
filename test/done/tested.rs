//! `tested`, and the content that a run vouches for.

use super::PASSES;
use crate::support::Repo;

const RUNS: &str = ".ai/local/state/donedeck/runs.json";

#[test]
fn it_is_queued_then_follows_the_last_run_on_this_content() {
    let repo = Repo::with_task("first");
    repo.answers("tested", "queued").says("not run");
    repo.run(["verify"]).refuses(2, "no verify command");
    repo.run(["verify", "echo broken; exit 3"])
        .exits(10)
        .says("broken");
    repo.answers("tested", "fail").says("3");
    repo.write("a", "mended").answers("tested", "queued");
    repo.run(["verify", PASSES]).succeeds();
    repo.answers("tested", "pass");
    repo.run(["verify"]).succeeds().says(PASSES);
}

#[test]
fn any_change_of_content_undoes_a_pass_and_taking_it_back_restores_it() {
    let repo = Repo::with_task("first");
    repo.sh("echo 1 >a; ln -s a link; echo 1 >assumed; echo 1 >skipped; git add -A; git commit -qm Files; echo 1 >new
             git update-index --assume-unchanged assumed; git update-index --skip-worktree skipped");
    repo.run(["verify", PASSES]).succeeds();
    for (change, undo) in [
        (
            "touch -r a ../then; echo 2 >a; touch -r ../then a",
            "echo 1 >a",
        ),
        ("chmod +x a", "chmod -x a"),
        ("mv a b", "mv b a"),
        ("ln -sf new link", "ln -sf a link"),
        ("echo 2 >new", "echo 1 >new"),
        ("chmod +x new", "chmod -x new"),
        ("touch empty", "rm empty"),
        ("echo 2 >assumed", "echo 1 >assumed"),
        ("rm skipped", "echo 1 >skipped"),
    ] {
        repo.sh(change);
        assert_eq!(repo.status("tested"), "queued", "{change}");
        repo.sh(undo);
        assert_eq!(repo.status("tested"), "pass", "{undo}");
    }
}

#[test]
fn staging_committing_and_ignored_files_change_nothing() {
    let repo = Repo::with_task("first");
    repo.write("old/file", "x")
        .save("turns", "x")
        .write(".gitignore", "build\n")
        .write("a/b/c", "x");
    repo.sh("chmod +x a/b/c; ln -s a link; rm -r old turns; mkdir turns; echo x >turns/folder; echo x >old");
    repo.run(["verify", PASSES]).succeeds();
    for step in [
        "mkdir build; touch build/out",
        "git add -N .",
        "git add -A",
        "git commit -qm All",
        "git reset HEAD~",
    ] {
        repo.sh(step);
        assert_eq!(repo.status("tested"), "pass", "{step}");
    }
}

#[test]
fn the_files_of_a_submodule_are_content_and_its_commits_are_not() {
    let repo = Repo::with_task("first");
    repo.sh(
        "git clone -q . ../library; git submodule -q add ../library vendor; git commit -qm Vendor",
    );
    repo.run(["verify", PASSES]).succeeds();
    repo.write("vendor/README.md", "patched")
        .answers("tested", "queued");
    repo.run(["verify"]).succeeds();
    repo.write("vendor/README.md", "patched again")
        .answers("tested", "queued");
    repo.write("vendor/README.md", "patched")
        .sh("git -C vendor commit -qam Patch");
    repo.answers("tested", "pass");
    repo.commit("Take the patch");
    repo.answers("tested", "pass");
    repo.write("vendor/new", "x").answers("tested", "queued");
}

#[test]
fn a_run_of_another_command_does_not_vouch_for_the_ruled_one() {
    let repo = Repo::with_task("first");
    repo.write(".git/info/exclude", ".ai\n")
        .run(["verify", PASSES])
        .succeeds();
    repo.write(".ai/repo/donedeck.toml", "verify = 'test -d .git'")
        .answers("tested", "queued")
        .says("command changed");
}

#[test]
fn a_run_that_changed_a_file_vouches_for_neither_content() {
    let repo = Repo::with_task("first");
    repo.run(["verify", "test -s README.md && echo x >>README.md"])
        .exits(10)
        .says("README.md changed");
    repo.answers("tested", "queued");
    repo.sh("git restore README.md");
    repo.answers("tested", "queued").names(&["README.md"]);
}

#[test]
fn a_damaged_record_is_unknown_until_the_next_run_replaces_it() {
    let repo = Repo::with_task("first");
    repo.write(RUNS, "{\"schema\":1,\"ru");
    assert_eq!(
        repo.answers("tested", "unknown").says("runs.json").0["remediation"],
        "donedeck verify \"COMMAND\""
    );
    repo.run(["verify"]).refuses(13, "give the command");
    repo.run(["verify", PASSES]).succeeds();
    repo.answers("tested", "pass");
    repo.write(RUNS, b"\xff").complete(PASSES).succeeds();
}
