//! Our trial merges agree with `git merge-tree`, and leave no trace.

use std::collections::BTreeSet;

use donedeck::repo::{self, MergeMemory, Merger};
use proptest::prelude::*;
use proptest::sample::select;

use crate::support::{Ran, Repo, seeded};

const CHECKOUTS: [&str; 3] = ["shop", "one", "two"];
const FILES: [&str; 7] = ["a", "b", "lib/c", "lib/d", "lib/new", "src/c", "a/x"];

/// Each move may fail, as when its file is not there; it then changes nothing.
const MOVES: &str = r#"
room() { rm -rf "$1"; [ -d "$(dirname "$1")" ] || { rm -f "$(dirname "$1")"; mkdir -p "$(dirname "$1")"; }; }
edit() { [ -f $1 ] && [ ! -h $1 ] && sed "$2s/.*/$3/" $1 >../new && cat ../new >$1; }
add() { room $1; seq -f "$2 line %g" 12 >$1; }
binary() { room $1; printf "\0$2" >$1; }
link() { room $1; ln -s $2 $1; }
move() { [ -e $1 ] && mv $1 ../moved && room $2 && mv ../moved $2; }
commit() { git add -A; git commit -qm "Step $((n += 1))"; }
join() { commit; git merge -q --no-edit $1 || commit; }
cross() { commit; before=$(git rev-parse @); join $1; (cd ../$2; join $before); }
"#;

fn edits() -> impl Strategy<Value = String> {
    let (file, value) = (select(&FILES[..]), select(&["x", "y"][..]));
    let line = select(&[1, 2, 4, 12][..]);
    let folder = select(&["lib", "src", "lib/deep"][..]);
    prop_oneof![
        10 => (select(&FILES[..4]), line, value.clone())
            .prop_map(|(file, line, value)| format!("edit {file} {line} {value}")),
        2 => (file.clone(), value.clone()).prop_map(|(file, value)| format!("add {file} {value}")),
        2 => (file.clone(), file.clone()).prop_map(|(from, to)| format!("move {from} {to}")),
        1 => folder.prop_map(|to| format!("move lib {to}")),
        1 => file.clone().prop_map(|file| format!("rm -r {file}")),
        1 => file.clone().prop_map(|file| format!("chmod +x {file}")),
        1 => (file.clone(), value.clone()).prop_map(|(file, it)| format!("binary {file} {it}")),
        1 => (file, value).prop_map(|(file, value)| format!("link {file} {value}")),
    ]
}

/// A line of shell that moves in one of the checkouts.
fn moves() -> impl Strategy<Value = String> {
    let branch = select(&["main", "one", "two"][..]);
    let action = prop_oneof![
        5 => edits().prop_map(|edit| edit + "; commit"),
        4 => edits(),
        1 => edits().prop_map(|edit| edit + "; git add -A"),
        1 => branch.prop_map(|branch| format!("join {branch}")),
        1 => select(&["main shop", "one one", "two two"][..]).prop_map(|it| format!("cross {it}")),
    ];
    (select(&CHECKOUTS[..]), action).prop_map(|(name, action)| format!("cd ../{name}; {action}"))
}

fn by_us(ours: &Repo, theirs: &Repo) -> Vec<String> {
    remembering(&mut MergeMemory::default(), ours, theirs)
}

fn remembering(memory: &mut MergeMemory, ours: &Repo, theirs: &Repo) -> Vec<String> {
    let [ours, theirs] = [ours, theirs].map(|it| repo::Repo::at(it.root()).unwrap());
    let work = |repo: &repo::Repo| repo.status(None).unwrap().work().unwrap();
    let mut merger = Merger::new(memory);
    merger.conflicts(&work(&ours), &work(&theirs)).unwrap()
}

/// `None` if they merge cleanly. Both must have committed everything.
fn by_git(ours: &Repo, theirs: &Repo) -> Option<BTreeSet<String>> {
    let theirs = theirs.git(["rev-parse", "HEAD"]);
    let mut git = ours.program("git");
    git.args([
        "merge-tree",
        "--name-only",
        "--no-messages",
        "HEAD",
        &theirs,
    ]);
    let ran = Ran::of(&mut git);
    assert!(matches!(ran.code, Some(0 | 1)), "{ran:?}");
    (ran.code == Some(1)).then(|| plain_names(ran.stdout.lines().skip(1)))
}

/// git renames a file that is in a folder's way to `NAME~SIDE`.
fn plain_names<'a>(names: impl Iterator<Item = &'a str>) -> BTreeSet<String> {
    let plain = names.map(|name| name.split('~').next().unwrap().to_owned());
    plain.collect()
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn conflicts_agree_with_git(moves in prop::collection::vec(moves(), 3..12)) {
        let repo = Repo::new();
        repo.sh(&format!("{MOVES} for file in a b lib/c lib/d; do add $file $file; done; commit"));
        let all = [repo.clone(), repo.worktree("one"), repo.worktree("two")];
        repo.sh(&format!("set +e; {MOVES}{}\n:", moves.join("\n")));

        let pairs = [(1, 0), (2, 0), (1, 2)].map(|(ours, theirs)| (&all[ours], &all[theirs]));
        let objects = repo.git(["count-objects"]);
        let found = pairs.map(|(ours, theirs)| by_us(ours, theirs));
        prop_assert_eq!(repo.git(["count-objects"]), objects);

        for checkout in &all {
            checkout.commit("The rest");
        }
        for ((ours, theirs), found) in pairs.into_iter().zip(found) {
            prop_assert_eq!(&by_us(ours, theirs), &found, "committing changed the answer");
            match by_git(ours, theirs) {
                None => prop_assert_eq!(found, [""; 0]),
                Some(files) if files.is_empty() => prop_assert!(!found.is_empty()),
                Some(files) => prop_assert_eq!(plain_names(found.iter().map(|it| &**it)), files),
            }
        }
    }
}

#[test]
fn attributes_apply_and_no_merge_driver_runs() {
    let repo = Repo::new();
    repo.write("NEWS", "1\n")
        .write("lock", "1\n")
        .write("dos", "1\n2\n3\n4\n");
    repo.save(
        ".gitattributes",
        "NEWS merge=union\nlock merge=own\ndos text eol=crlf\n",
    );
    repo.sh("git config merge.own.driver \"touch $PWD/ran\"");
    let other = repo.worktree("other");
    repo.sh("echo a >>NEWS; echo a >>lock; printf 'a\\r\\n2\\r\\n3\\r\\n4\\r\\n' >dos");
    other.sh("echo b >>NEWS; echo b >>lock; printf '1\\n2\\n3\\nb\\n' >dos; git commit -qam Work");
    assert_eq!(by_us(&repo, &other), ["lock"]);
    assert!(!repo.has("ran"));
}

#[test]
fn what_is_remembered_of_a_file_gives_way_to_an_edit_and_to_new_attributes() {
    let repo = Repo::new();
    repo.sh("seq 9 >a; seq 9 >b; git add -A; git commit -qm Files");
    let other = repo.worktree("other");
    other.sh("echo theirs | tee -a a >>b; git commit -qam Work");
    let memory = &mut MergeMemory::default();
    for (step, conflicts) in [
        ("echo ours | tee -a a >>b", &["a", "b"][..]),
        ("(echo ours; seq 9) >a", &["b"]),
        ("git commit -qam Work", &["b"]),
        ("echo 'b merge=union' >.gitattributes", &[]),
        ("echo 'a binary' >.git/info/attributes", &["a"]),
        ("cp ../other/a a", &[]),
    ] {
        repo.sh(step);
        assert_eq!(remembering(memory, &repo, &other), conflicts, "{step}");
    }
}

#[test]
fn two_moves_of_a_submodule_conflict_unless_one_holds_the_other() {
    let repo = Repo::new();
    repo.sh(
        "git clone -q . ../dep; git submodule -q add ../dep dep; git commit -qm Dep
             cd ../dep; git commit -q --allow-empty -m 1; git tag first
             git commit -q --allow-empty -m 2; git tag second
             git reset -q --hard @~2; git commit -q --allow-empty -m 3; git tag apart",
    );
    let other = repo.worktree("other");
    other.sh("git submodule -q update --init; git -C dep checkout -q first; git commit -qam Bump");
    repo.sh("git -C dep fetch -q --tags; git -C dep checkout -q second");
    assert_eq!(by_us(&repo, &other), [""; 0]);
    repo.sh("git -C dep checkout -q apart");
    assert_eq!(by_us(&repo, &other), ["dep"]);
}
