//! The changes that watching gets wrong most easily.

use std::fs;

use super::{Watching, status};
use crate::support::{Ran, Repo};

#[test]
fn a_folder_that_is_made_again_is_watched_again() {
    let repo = Repo::with_task("first");
    let watching = Watching::start(&repo);
    for round in 0..5 {
        repo.write("a/b/c/first.rs", "fn main() {}\n");
        watching.agrees_with(&repo);
        repo.write("a/b/c/first.rs", format!("{}todo!()\n", "\n".repeat(round)));
        assert_eq!(
            status(&watching.agrees_with(&repo), "no-new-markers"),
            "queued"
        );
        fs::remove_dir_all(repo.path("a")).unwrap();
    }
}

#[test]
fn a_folder_that_is_no_longer_ignored_is_watched() {
    let repo = Repo::new();
    repo.write(".gitignore", "build/\n")
        .write("build/deep/a.rs", "")
        .commit("Ignore the build");
    repo.run(["start", "first"]).succeeds();
    let watching = Watching::start(&repo);
    repo.write(".gitignore", "");
    watching.agrees_with(&repo);
    repo.write("build/deep/a.rs", "todo!()\n");
    assert_eq!(
        status(&watching.agrees_with(&repo), "no-new-markers"),
        "queued"
    );
}

#[test]
fn an_ignored_file_that_steers_the_tests_shows_when_it_comes_and_goes() {
    let repo = Repo::new();
    repo.write(".gitignore", "conftest.py\n")
        .write("test_a.py", "def test_a():\n    assert a\n")
        .commit("Add a test");
    repo.run(["start", "first"]).succeeds();
    let watching = Watching::start(&repo);
    assert_eq!(status(&watching.agrees_with(&repo), "tests-kept"), "pass");
    repo.write("conftest.py", "collect_ignore = ['test_a.py']\n");
    assert_eq!(status(&watching.agrees_with(&repo), "tests-kept"), "queued");
    fs::remove_file(repo.path("conftest.py")).unwrap();
    assert_eq!(status(&watching.agrees_with(&repo), "tests-kept"), "pass");
}

#[test]
fn a_rust_file_whose_tests_were_left_alone_is_looked_at_again_with_each_save() {
    let file = |product: u32, expected: u32| {
        format!(
            "pub fn a() -> u32 {{ {product} }}\n#[test]\nfn t() {{ assert_eq!(a(), {expected}); }}\n"
        )
    };
    let repo = Repo::new();
    repo.save("src/lib.rs", file(1, 1));
    repo.run(["start", "first"]).succeeds();
    let watching = Watching::start(&repo);
    for (product, expected, kept) in [(2, 1, "pass"), (2, 2, "queued"), (3, 1, "pass")] {
        repo.write("src/lib.rs", file(product, expected));
        assert_eq!(status(&watching.agrees_with(&repo), "tests-kept"), kept);
    }
}

#[test]
fn a_branch_is_dated_anew_when_its_reflog_changes() {
    let repo = Repo::new();
    repo.sh("GIT_COMMITTER_DATE='2020-01-01T00:00:00Z' git branch team/old");
    let agent = repo.worktree("agent");
    let watching = Watching::start(&agent);
    for (step, is_new) in [
        ("true", false),
        ("git branch -D team/old; git branch team/old", true),
        ("mv .git/logs/refs/heads/team ../logs", false),
        ("mv ../logs .git/logs/refs/heads/team", true),
        ("git reflog expire --expire=now --all", false),
    ] {
        repo.sh(step);
        let document = watching.agrees_with(&agent);
        let mut questions = document["questions"].as_array().unwrap().iter();
        let left = questions
            .find(|it| it["id"] == "nothing-accumulated")
            .unwrap();
        let is_listed = left["items"].to_string().contains("team/old");
        assert_eq!(is_listed && left["status"] == "queued", is_new, "{step}");
    }
}

#[test]
fn a_worktree_that_was_once_taken_for_a_nested_repository_is_followed() {
    let repo = Repo::new();
    repo.sh("git worktree add -q ../side; mv ../side inner");
    let watching = Watching::start(&repo);
    watching.agrees_with(&repo);
    for step in [
        "git worktree repair inner",
        "git worktree lock inner",
        "git -C inner rm -q --cached README.md",
    ] {
        repo.sh(step);
        watching.agrees_with(&repo);
    }
}

#[test]
fn the_person_s_own_config_and_ignore_file_are_followed() {
    let repo = Repo::with_task("first");
    repo.write("notes.txt", "")
        .write(repo.beside("home/.config/git/ignore"), "");
    let watching = Watching::start(&repo);
    repo.write(repo.beside("home/.config/git/ignore"), "notes.txt\n");
    assert_eq!(status(&watching.agrees_with(&repo), "committed"), "pass");
    repo.git(["config", "--global", "core.excludesFile", "~/ignored"]);
    assert_eq!(status(&watching.agrees_with(&repo), "committed"), "queued");
    repo.write(repo.beside("home/ignored"), "*.txt\n");
    assert_eq!(status(&watching.agrees_with(&repo), "committed"), "pass");
}

#[test]
fn an_edit_and_a_commit_inside_a_submodule_show() {
    let repo = Repo::new();
    repo.git(["clone", "--quiet", ".", "../library"]);
    repo.git(["submodule", "--quiet", "add", "../library"]);
    repo.commit("Add a library");
    repo.run(["start", "first"]).succeeds();
    repo.run(["verify", "test -d library"]).succeeds();
    let watching = Watching::start(&repo);

    repo.write("library/README.md", "changed\n");
    assert_eq!(status(&watching.agrees_with(&repo), "tested"), "queued");
    repo.at("library").git(["checkout", "--quiet", "."]);
    assert_eq!(status(&watching.agrees_with(&repo), "tested"), "pass");
    repo.at("library").commit("Nothing");
    assert_eq!(status(&watching.agrees_with(&repo), "committed"), "queued");
}

#[test]
fn a_nested_worktree_that_was_added_like_a_submodule_is_still_no_file() {
    let repo = Repo::new();
    repo.run(["start", "first", "--scope", "lib"]).succeeds();
    repo.run(["verify", "test -f README.md"]).succeeds();
    let watching = Watching::start(&repo);
    repo.git(["worktree", "add", "--quiet", "trees/inner"]);
    repo.commit("Add everything");
    repo.at("trees/inner").write("new.rs", "").commit("Work on");
    let document = watching.agrees_with(&repo);
    assert_eq!(
        ["scope", "tested", "committed"].map(|id| status(&document, id)),
        ["pass"; 3]
    );
}

#[test]
fn a_reftable_repository_is_followed_too() {
    if !Repo::new()
        .program("git")
        .args(["init", "--ref-format=reftable", "table"])
        .output()
        .unwrap()
        .status
        .success()
    {
        return crate::support::left_out("watching a reftable repository, which takes git 2.45");
    }
    let repo = Repo::init(&["--ref-format=reftable"]);
    repo.commit("Begin");
    repo.run(["start", "first"]).succeeds();
    let watching = Watching::start(&repo);
    repo.worktree("side")
        .run(["question", "add", "Over here?"])
        .succeeds();
    let document = watching.agrees_with(&repo);
    assert_eq!(document["branches"]["new"][0]["name"], "side");
    assert_eq!(
        document["other_checkouts"][0]["open_questions"][0]["text"],
        "Over here?"
    );
}

#[test]
fn the_question_of_a_removed_worktree_waits_until_it_is_answered() {
    let repo = Repo::with_task("first");
    let watching = Watching::start(&repo);
    let asked = repo
        .worktree("side")
        .run(["question", "add", "Over here?"])
        .succeeds();
    repo.git(["worktree", "remove", "../side"]);
    assert_eq!(
        watching.agrees_with(&repo)["other_checkouts"][0]["gone"],
        true
    );
    repo.run([
        "question",
        "resolve",
        asked.stdout.trim(),
        "--answer",
        "Yes",
    ])
    .succeeds();
    assert_eq!(
        watching.agrees_with(&repo)["other_checkouts"],
        serde_json::json!([])
    );
    assert_eq!(
        repo.run(["question", "wait", asked.stdout.trim()])
            .succeeds()
            .stdout,
        "Yes\n"
    );
}

#[test]
fn nothing_passes_once_the_checkout_is_removed() {
    let repo = Repo::new();
    let side = repo.worktree("side");
    let watching = Watching::start(&side);
    assert_eq!(status(&watching.latest(), "committed"), "pass");
    repo.git(["worktree", "remove", "../side"]);
    watching.shows("that it cannot tell", |document| {
        status(document, "committed") == "unknown"
            && document["other_checkouts"][0]["branch"] == "main"
    });
}

#[test]
fn a_burst_of_more_files_than_are_followed_one_by_one_is_read_whole() {
    let repo = Repo::with_task("first");
    let watching = Watching::start(&repo);
    (0..6_000).for_each(|n| _ = repo.write(format!("{n}.txt"), ""));
    let document = watching.agrees_with(&repo);
    assert!(
        document["questions"]
            .to_string()
            .contains("6000 files not committed")
    );
}

#[test]
fn git_never_meets_a_lock_of_ours() {
    let repo = Repo::with_task("first");
    let watching = Watching::start(&repo);
    for n in 0..100 {
        repo.write("file", n.to_string()).git(["add", "file"]);
    }
    assert_eq!(status(&watching.agrees_with(&repo), "committed"), "queued");
}

#[test]
fn a_question_in_one_of_150_worktrees_shows() {
    let repo = Repo::with_task("first");
    let add = "for n in $(seq 150); do git worktree add -q --detach ../tree$n; done";
    Ran::of(repo.program("sh").args(["-ec", add])).succeeds();
    let watching = Watching::start(&repo);
    repo.at("../tree77")
        .run(["question", "add", "Over here?"])
        .succeeds();
    let document = watching.agrees_with(&repo);
    assert_eq!(document["worktrees"]["total"], 150);
    assert!(
        document["other_checkouts"]
            .to_string()
            .contains("Over here?")
    );
}

#[cfg(target_os = "linux")]
#[test]
fn ignored_folders_cost_no_watch() {
    let repo = Repo::new();
    repo.write(".gitignore", "target/\n")
        .commit("Ignore the build");
    let watching = Watching::start(&repo);
    let watches = || {
        let descriptors = fs::read_dir(format!("/proc/{}/fdinfo", watching.child.id()))
            .unwrap()
            .flatten();
        descriptors
            .map(|file| {
                fs::read_to_string(file.path())
                    .unwrap_or_default()
                    .matches("inotify wd:")
                    .count()
            })
            .sum::<usize>()
    };
    let before = watches();
    (0..300).for_each(|n| _ = repo.write(format!("target/{n}/out.o"), ""));
    repo.write("seen.txt", "");
    watching.agrees_with(&repo);
    assert!(before > 0);
    assert_eq!(watches(), before);
}

#[test]
fn a_recursive_watch_passes_over_build_output_and_finds_a_worktree_in_it() {
    let repo = Repo::new();
    repo.save(".gitignore", "out/\n").write("out/deep/a.o", "");
    repo.sh("git worktree add -q out/inner; donedeck start first");
    let log = repo.beside("log");
    let mut command = repo.command(["watch", "--json", "--all"]);
    command
        .env("DONEDECK_WATCH", "recursive")
        .env("DONEDECK_LOG", &log);
    let watching = Watching::of(command);

    repo.write("out/inner/lib/new.rs", "todo!()\n");
    assert_eq!(
        watching.agrees_with(&repo)["other_checkouts"][0]["state"],
        "unfinished"
    );
    (0..200).for_each(|n| _ = repo.write(format!("out/deep/{n}.o"), ""));
    repo.write("seen.txt", "");
    watching.agrees_with(&repo);
    let log = repo.read(log);
    assert!(
        log.contains("seen.txt") && !log.contains("out/deep/"),
        "{log}"
    );
}

#[test]
fn a_worktree_that_is_moved_away_and_back_is_followed_again() {
    for strategy in ["folders", "recursive"] {
        let repo = Repo::new();
        let side = repo.worktree("side");
        let watching = Watching::with(&repo, strategy);
        let state = || watching.agrees_with(&repo)["other_checkouts"][0]["state"].clone();
        repo.sh("mv ../side ../aside");
        assert_eq!(state(), "missing");
        repo.sh("mv ../aside ../side");
        assert_eq!(state(), "empty");
        side.write("README.md", "changed\n");
        assert_eq!(state(), "unfinished");
    }
}

#[test]
fn an_answer_that_an_agent_gives_itself_shows_as_a_marker() {
    let repo = Repo::with_task("first");
    repo.run(["question", "add", "May I?"]).succeeds();
    let watching = Watching::start(&repo);
    assert_eq!(
        status(&watching.agrees_with(&repo), "no-new-markers"),
        "pass"
    );
    let mut resolve = repo.command(["question", "resolve", "1", "--answer", "Yes"]);
    Ran::of(resolve.env("AI_AGENT", "1")).succeeds();
    assert_eq!(
        status(&watching.agrees_with(&repo), "no-new-markers"),
        "queued"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn large_packs_are_let_go_at_rest_and_found_again_after_a_repack() {
    let repo = Repo::new();
    repo.sh("git tag ballast $(head -c 3000000 /dev/urandom | git hash-object -w --stdin)");
    let billing = repo.worktree("billing");
    billing.write("seats.rb", "5\n").commit("Bill by seat");
    repo.git(["repack", "-adq"]);
    let watching = Watching::start(&repo);
    let maps = format!("/proc/{}/maps", watching.child.id());
    for round in 0..2 {
        let mut saves = 0;
        crate::support::eventually("no pack is mapped", || {
            saves += 1;
            billing.write("README.md", "line\n".repeat(saves));
            watching.agrees_with(&repo);
            (!fs::read_to_string(&maps).unwrap().contains(".pack")).then_some(())
        });
        billing.write("seats.rb", round.to_string()).commit("More");
        repo.git(["repack", "-adq"]);
        billing.write("seats.rb", "6\n");
        let document = watching.agrees_with(&repo);
        assert_eq!(
            document["other_checkouts"][0]["changes"]["commits"],
            round + 2
        );
    }
}
