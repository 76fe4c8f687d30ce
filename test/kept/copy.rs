//! The scratch copy changes nothing in the checkout or the repository, and goes when it is not needed.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Stdio;

use super::*;
use crate::support::eventually;

/// Does in the copy all that careless tests do.
const VANDAL: &str = r#"
case $PWD in */copies/*) ;; *) exit 0 ;; esac
git tag vandal; git config vandal.was here; git branch vandal; git commit -qam Vandal --allow-empty
test -z "$(git remote)"
echo damage >>node_modules/lib/index.js; echo damage >>node_modules/link; echo damage >>.env
echo damage >>"$(cat .venv/lib/shop.pth)/calc.sh"; echo damage >"$SHOP/stray"
rm -r build; mkdir -p "$CARGO_TARGET_DIR"; echo old >"$CARGO_TARGET_DIR/binary"
touch "$HOME/done"
test ! -e "$HOME/hang" || sleep 600
"#;

/// The bytes, mode and date of every file below a folder, but for donedeck's own records.
pub fn picture(folder: &Path) -> BTreeMap<PathBuf, (Vec<u8>, u32, i64)> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let metadata = path.symlink_metadata().unwrap();
        if path.ends_with(".ai/local") || path.ends_with(".git/donedeck") {
            continue;
        } else if metadata.is_dir() {
            files.extend(picture(&path));
            continue;
        }
        let link = fs::read_link(&path).map(|target| target.into_os_string().into_vec());
        let bytes = link.or_else(|_| fs::read(&path)).unwrap();
        // Git touches an object that it finds it has already.
        let is_object = path.iter().any(|name| name == "objects");
        let date = if is_object { 0 } else { metadata.mtime_nsec() };
        files.insert(path, (bytes, metadata.mode(), date));
    }
    files
}

fn copies(repo: &Repo) -> usize {
    fs::read_dir(repo.beside("home/.cache/donedeck/copies")).map_or(0, Iterator::count)
}

/// A task whose old tests have run in a copy.
fn copied() -> Repo {
    let repo = red_task();
    repo.write("calc.sh", MENDED)
        .append("tests/add.sh", "true\n");
    repo.run(["verify"]).succeeds();
    assert_eq!(copies(&repo), 1);
    repo
}

#[test]
fn nothing_changes_in_the_checkout_or_the_repository_even_after_a_kill() {
    for is_killed in [false, true] {
        let main = red_project("");
        main.write("calc.sh", MENDED).write("tests/z.sh", VANDAL);
        main.save(".gitignore", ".env\n.venv\nnode_modules\nbuild\n")
            .share();
        let repo = main.worktree("fix");
        repo.sh(r#"donedeck start first; echo true >>tests/add.sh; mkdir -p .venv/lib build node_modules/lib
            echo "$PWD" >.venv/lib/shop.pth; touch .env build/a.o node_modules/lib/index.js
            ln -s "$PWD/node_modules/lib/index.js" node_modules/link"#);
        repo.write("../target/binary", "new");
        let pictures = || [repo.root(), main.root(), &repo.beside("target")].map(picture);
        let before = pictures();

        let mut verify = repo.command(["verify"]);
        verify
            .env("SHOP", repo.root())
            .env("CARGO_TARGET_DIR", repo.beside("target"));
        repo.write(
            if is_killed {
                "../home/hang"
            } else {
                "../home/calm"
            },
            "",
        );
        let mut child = verify.stdout(Stdio::null()).spawn().unwrap();
        eventually("the tests have done their damage", || {
            repo.has("../home/done").then_some(())
        });
        if is_killed {
            child.kill().unwrap();
        }
        assert_eq!(child.wait().unwrap().success(), !is_killed);
        assert!(pictures() == before, "killed: {is_killed}");
        repo.answers(KEPT, if is_killed { "queued" } else { "pass" });

        // The next run mends the copy.
        repo.sh("rm -f ../home/hang; echo true >>tests/add.sh");
        Ran::of(verify.stdout(Stdio::piped())).succeeds();
        repo.answers(KEPT, "pass");
    }
}

#[test]
fn the_checkouts_path_is_rewritten_in_the_command_but_not_its_neighbours() {
    let repo = Repo::new();
    repo.write("calc.sh", BROKEN)
        .write("tests/add.sh", TEST)
        .save("check.sh", RUNNER);
    repo.write("../shop-tools/ok", "")
        .sh("donedeck start first; echo true >tests/add.sh");
    let root = repo.root().display();
    let command = format!("test -e {root}-tools/ok && cd {root} && sh check.sh");
    repo.complete(&command).exits(10).says("the old tests fail");
}

#[test]
fn packages_that_are_shared_or_inherited_are_really_copied() {
    let main = red_project("");
    let test =
        "case $PWD in */copies/*) echo damage >>.venv/a; echo damage >>../node_modules/a;; esac";
    main.write("package.json", "{}").write("tests/add.sh", test);
    main.save(".gitignore", ".venv\nnode_modules\nnested\n");
    main.sh("mkdir .venv node_modules; touch .venv/a node_modules/a; git worktree add -q nested; ln -s ../.venv nested/.venv");
    let repo = main.at("nested");
    repo.write("tests/add.sh", "true\n")
        .sh("donedeck start first");
    finish(&repo).succeeds();
    assert_eq!(
        [main.read(".venv/a"), main.read("node_modules/a")],
        ["", ""]
    );
}

#[test]
fn only_files_that_changed_get_a_new_date_and_own_builds_stay() {
    let repo = copied();
    let copy = runs(&repo).pop().unwrap();
    repo.write(copy.join("target/CACHEDIR.TAG"), "")
        .write(copy.join("left-over"), "");
    let date = |path: &str| copy.join(path).metadata().unwrap().modified().unwrap();
    let (unchanged, changed) = (date("check.sh"), date("calc.sh"));
    repo.sh("echo '# More' >>calc.sh; touch -t 200001010000 calc.sh; donedeck verify");
    assert_eq!(date("check.sh"), unchanged);
    assert!(date("calc.sh") > changed);
    assert!(copy.join("target").exists() && !copy.join("left-over").exists());
}

#[test]
fn the_copy_is_in_the_cache_folder_or_else_the_temporary_one() {
    let repo = copied();
    assert!(runs(&repo)[1].starts_with(repo.beside("home/.cache/donedeck/copies")));
    assert_eq!(
        repo.beside("home/.cache/donedeck/copies")
            .metadata()
            .unwrap()
            .mode()
            & 0o77,
        0
    );

    repo.write("../not-a-folder", "").write("../tmp/.keep", "");
    for cache in [
        repo.beside("not-a-folder"),
        repo.path("cache"),
        repo.beside("my cache"),
    ] {
        repo.append("calc.sh", "# More\n");
        let mut verify = repo.command(["verify"]);
        Ran::of(
            verify
                .env("XDG_CACHE_HOME", cache)
                .env("TMPDIR", repo.beside("tmp")),
        )
        .succeeds();
        assert!(runs(&repo).pop().unwrap().starts_with(repo.beside("tmp")));
        repo.answers(KEPT, "pass");
    }
    assert!(!repo.has("cache"));
}

#[test]
fn with_no_room_for_a_copy_it_is_unknown_until_there_is() {
    let repo = red_task();
    repo.write("calc.sh", MENDED)
        .append("tests/add.sh", "true\n")
        .write("../file", "");
    let mut verify = repo.command(["verify"]);
    Ran::of(
        verify
            .env("XDG_CACHE_HOME", repo.beside("file"))
            .env("TMPDIR", repo.beside("file")),
    )
    .succeeds();
    repo.answers(KEPT, "unknown").says("cannot make");
    finish(&repo).succeeds();
}

#[test]
fn an_edit_just_before_the_copy_is_made_earns_no_result() {
    let repo =
        red_project("[[check]]\nid = 'late'\nquestion = 'Late?'\nrun = 'cp ../mended calc.sh'");
    repo.write("../mended", MENDED)
        .sh("donedeck start first; echo true >tests/add.sh");
    repo.run(["verify"]).exits(10);
    repo.write("calc.sh", BROKEN);
    repo.answers(KEPT, "queued").says("have not run");
}

#[test]
fn a_copy_goes_with_its_worktree() {
    let repo = copied();
    let main = repo.at("../shop");
    repo.sh("git commit -qam Mend; donedeck finish --outcome completed");
    main.sh("git merge -q fix; donedeck clean ../fix");
    assert!(!repo.root().exists());
    assert_eq!(copies(&main), 0);

    let main = copied().at("../shop");
    main.write("calc.sh", MENDED)
        .sh("git worktree remove --force ../fix; donedeck start first; donedeck verify");
    assert_eq!(copies(&main), 0);
}

#[test]
fn a_copy_goes_after_a_week_unused_and_doctor_tells_their_size() {
    let repo = copied();
    repo.run(["doctor"])
        .says("1 scratch copy")
        .says(".cache/donedeck/copies");
    repo.sh("donedeck verify");
    assert_eq!(copies(&repo), 1);
    repo.sh("touch -t 202001010000 ../home/.cache/donedeck/copies/*/checkout; donedeck verify");
    assert_eq!(copies(&repo), 0);
    repo.run(["doctor"]).says("no scratch copy");
}
