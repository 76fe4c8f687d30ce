//! Filters and large files: the answer is git's, and getting it writes nothing and costs little.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Child;

use proptest::prelude::*;
use proptest::sample::select;

use crate::support::{Ran, Repo, eventually, installed, left_out, seeded};

/// Like git-fat or git-annex, it keeps what it is shown, and it needs a key from the git folder.
const HOARDER: &str = r#"
    mkdir .git/hoard; echo salt >.git/hoard/key; chmod 600 .git/hoard/key
    cat >../hoard <<'END'
        hoard=$(git rev-parse --git-common-dir)/hoard
        echo "$1" >>"$hoard/log"
        tee "$hoard/copy.$$" | cat "$hoard/key" - | git hash-object -w --stdin
END
    git config filter.hoard.clean "sh -e '$PWD/../hoard' %f"; git config filter.hoard.smudge cat
    git config filter.hoard.required true; echo '*.bin filter=hoard' >.gitattributes"#;

const LFS: &str = "git lfs install --local; git lfs track '*.bin'";

/// With an extension, the real git-lfs has to be run, as a long-running filter.
const LFS_WITH_EXTENSION: &str = "git lfs install --local; git lfs track '*.bin'
    git config lfs.extension.upper.clean 'tr a-z A-Z'; git config lfs.extension.upper.priority 0
    git config lfs.extension.upper.smudge 'tr A-Z a-z'";

const EDITS: [&str; 9] = [
    "echo more >>model.bin",
    "head -c 1100000 /dev/zero >>model.bin",
    "touch model.bin",
    ": >model.bin",
    "git show HEAD:model.bin >model.bin",
    "echo fresh >new.bin",
    "rm -f model.bin",
    "chmod +x model.bin || :",
    "echo text >>README.md",
];

fn has_lfs() -> bool {
    let found = installed("git-lfs").is_some();
    if !found {
        left_out("git-lfs is not installed");
    }
    found
}

/// The name, size, time and bytes of everything in the git folder but our own records.
fn git_folder(repo: &Repo) -> String {
    repo.sh(r#"cd "$(git rev-parse --git-common-dir)"
        find . -name donedeck -prune -o -type f -exec cksum {} + -newer ../../stamp -print -o -print | sort"#)
}

/// The content that `verify` records is the tree that git makes.
#[track_caller]
fn agrees_with_git(repo: &Repo) {
    repo.run(["verify", "test -e .git"]).succeeds();
    let tree = repo.sh("git add -A 2>/dev/null; git write-tree");
    let runs = repo.read(".ai/local/state/donedeck/runs.json");
    assert!(runs.contains(&format!("\"{tree}\"")), "{tree}: {runs}");
}

/// A `watch --json` that prints to a file, and is killed when it is dropped.
struct Watch {
    child: Child,
    output: PathBuf,
}

impl Watch {
    fn start(repo: &Repo) -> Self {
        let output = repo.beside("watched");
        let mut command = repo.command(["watch", "--json", "--all"]);
        let child = command.stdout(File::create(&output).unwrap()).spawn();
        let child = child.unwrap();
        Self { child, output }
    }

    /// Waits for the first whole document that holds `text`.
    fn prints(&self, text: &str) -> serde_json::Value {
        eventually(text, || {
            let printed = fs::read_to_string(&self.output).ok()?;
            serde_json::from_str(printed.lines().find(|line| line.contains(text))?).ok()
        })
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

fn read_in_every_way(repo: &Repo, main: &Repo) {
    repo.run(["--once", "--all"]).says("conflicts with");
    repo.sh("donedeck check || :; donedeck doctor || :");
    main.run(["diff", "rival"]).succeeds().says("new.bin");
    main.run(["land", "--dry-run", "clash"]).says("conflict");
    main.run(["land", "--dry-run", "sound"]).says("sound");
    main.run(["clean", "--landed", "--all", "--dry-run"])
        .succeeds()
        .says("rival");
}

proptest! {
    #![proptest_config(seeded(4))]

    #[test]
    fn no_reading_changes_a_byte_of_the_git_folder(
        in_linked_worktree in any::<bool>(),
        edits in prop::collection::vec(select(&EDITS[..]), 1..4),
    ) {
        let filters: &[&str] = if has_lfs() { &[HOARDER, LFS, LFS_WITH_EXTENSION] } else { &[HOARDER] };
        for filter in filters {
            let main = Repo::new();
            main.sh(filter);
            main.save("model.bin", "weights\n");
            let (topic, rival) = (main.worktree("topic"), main.worktree("rival"));
            let (clash, sound) = (main.worktree("clash"), main.worktree("sound"));
            for (number, checkout) in [&topic, &rival, &clash, &main].iter().enumerate() {
                let text = format!("version {number}");
                checkout.write("model.bin", &text).save("README.md", &text);
            }
            sound.save("other.bin", "lands cleanly");
            rival.write("model.bin", "not committed").write("new.bin", "untracked");
            let repo = if in_linked_worktree { &topic } else { &main };
            repo.sh("donedeck start first --scope lib; touch ../stamp");
            let before = git_folder(repo);

            repo.run(["verify", "test -e .git"]).succeeds();
            let watch = Watch::start(repo);
            for (turn, edit) in edits.iter().enumerate() {
                repo.sh(edit);
                let sign = format!("turn-{turn}");
                repo.write(&sign, "");
                watch.prints(&sign);
            }
            // First the open engine answers, and then each command reads for itself.
            read_in_every_way(repo, &main);
            drop(watch);
            read_in_every_way(repo, &main);
            repo.answers("scope", "fail");
            prop_assert_eq!(git_folder(repo), before, "{}", filter);
            agrees_with_git(repo);
        }
    }
}

#[test]
fn a_file_in_lfs_that_is_only_touched_or_still_a_pointer_is_unchanged() {
    if !has_lfs() {
        return;
    }
    let repo = Repo::new();
    repo.sh(LFS);
    repo.save("model.bin", vec![7; 2 << 20]);
    for harmless in ["touch model.bin", "git show HEAD:model.bin >model.bin"] {
        repo.sh(harmless);
        repo.answers("committed", "pass");
    }
    repo.write("model.bin", vec![8; 2 << 20]);
    repo.answers("committed", "queued").names(&["model.bin"]);
}

#[test]
fn what_a_failing_filter_says_is_the_evidence_and_reaches_no_terminal() {
    for kind in ["clean", "process"] {
        let repo = Repo::new();
        repo.write("secret", "1")
            .save(".gitattributes", "secret filter=crypt\n");
        repo.sh(&format!(
            "donedeck start first --scope secret; git config filter.crypt.required true
             git config filter.crypt.{kind} 'echo Unable to open key file >&2; exit 1'"
        ));
        repo.write("secret", "2");
        assert_eq!(repo.run(["--once", "--json"]).stderr, "");
        repo.answers("committed", "unknown")
            .says("Unable to open key file");
        repo.answers("scope", "pass");

        // git takes the file as it is when the filter is not required.
        repo.sh("git config filter.crypt.required false");
        assert_eq!(repo.run(["--once", "--json"]).stderr, "");
        repo.answers("committed", "queued").names(&["secret"]);
    }
}

#[test]
fn large_files_get_the_line_ends_that_git_gives_them() {
    // The length of a line is odd, so that some CRLF lies across every size of block.
    let text = "line 1234\r\n".repeat(100_000);
    let files = [
        ("crlf", text.clone()),
        ("lf", text.replace('\r', " ")),
        ("late-nul", text.clone() + "\0"),
        ("early-nul", "\0".to_owned() + &text),
        ("lone-cr", text.clone() + "\r"),
        ("id", text + "$Id: 1 $"),
    ];
    for setting in [
        "echo '* text=auto' >.gitattributes",
        "echo '* text' >.gitattributes",
        "echo 'id ident' >.gitattributes; git config core.autocrlf true",
        "echo '* text=auto filter=copy' >.gitattributes; git config filter.copy.clean cat",
    ] {
        let repo = Repo::new();
        repo.sh(setting);
        for (name, content) in &files {
            repo.write(name, content);
        }
        agrees_with_git(&repo);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it caps memory with ulimit")]
fn a_huge_file_is_hashed_in_flat_memory() {
    let repo = Repo::new();
    repo.save(".gitattributes", "* text=auto\n");
    repo.sh("truncate -s 80M dump");
    let mut start = repo.after_shell("ulimit -d 60000", &["start", "first"]);
    Ran::of(start.env("RAYON_NUM_THREADS", "1")).succeeds();
    let hash = repo.git(["hash-object", "dump"]);
    repo.sh(&format!("grep -q {hash} .ai/local/state/donedeck/census/*"));
}

/// Hashing a terabyte would outlast any patience, and a sparse file takes no room.
#[test]
fn a_large_file_that_has_grown_is_not_hashed() {
    let repo = Repo::new();
    let lines = "a line of the log\n".repeat(70_000);
    repo.write(".gitattributes", "* text=auto\n")
        .save("tracked.log", &lines);
    repo.write("untracked.log", &lines).write("small.log", "x");
    repo.sh("donedeck start first --scope lib; donedeck verify 'test -e .git'");
    for name in ["tracked.log", "untracked.log", "small.log", "new.log"] {
        let before = fs::read(repo.path(name));
        let file = File::options().append(true).create(true).clone();
        file.open(repo.path(name))
            .unwrap()
            .set_len(1 << 40)
            .unwrap();

        let document = Watch::start(&repo).prints(name);
        let statuses = super::statuses(&document);
        let statuses = ["scope", "tested", "committed"].map(|id| &statuses[id]);
        assert_eq!(statuses, ["fail", "queued", "queued"], "{name}");
        match before {
            Ok(bytes) => _ = repo.write(name, bytes),
            Err(_) => fs::remove_file(repo.path(name)).unwrap(),
        }
    }
    repo.answers("tested", "pass");
    repo.answers("scope", "pass");
}
