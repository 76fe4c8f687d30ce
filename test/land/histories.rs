//! Random work and random landings: the trunk only ever gets content that was verified.

use proptest::prelude::*;
use proptest::sample::select;

use super::{edit_line, project, tip};
use crate::support::seeded;

const BRANCHES: [&str; 3] = ["one", "two", "three"];

/// Notes the content on which it passes, untracked files included.
const CHECK: &str = r#"
! { [ -e left ] && [ -e right ]; } || exit 1
export GIT_INDEX_FILE=$PWD/../index; rm -f ../index; git add -A; git write-tree >>../verified
"#;

#[derive(Clone, Debug)]
enum Move {
    Shell(String),
    Land(Vec<&'static str>),
}

fn moves() -> impl Strategy<Value = Move> {
    let branch = || select(&BRANCHES[..]);
    let edit = prop_oneof![
        (select(&[1, 5, 9][..]), select(&["x", "y"][..]))
            .prop_map(|(line, it)| edit_line(line, it)),
        select(&["left", "right", "other"][..]).prop_map(|it| format!("rm {it} || touch {it}")),
    ];
    let commit = "git add -A; git commit -qm Work";
    let ending = select(vec![
        format!("{commit}; donedeck verify"),
        commit.into(),
        ":".into(),
    ]);
    let place = select(&["shop", "one", "two", "three"][..]);
    let update = select(
        &[
            "merge -q --no-edit main || git merge --abort",
            "rebase -q main || git rebase --abort",
        ][..],
    );
    prop_oneof![
        6 => (place, edit, ending).prop_map(|(place, edit, end)| Move::Shell(format!("cd ../{place}; {edit}; {end}"))),
        1 => (branch(), update).prop_map(|(branch, how)| Move::Shell(format!("cd ../{branch}; git {how}"))),
        3 => branch().prop_map(|branch| Move::Land(vec![branch])),
        2 => branch().prop_map(|branch| Move::Land(vec![branch, "--squash"])),
        1 => Just(Move::Land(vec!["--ready"])),
    ]
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn the_trunk_gets_only_verified_content(moves in prop::collection::vec(moves(), 6..14)) {
        let repo = project();
        repo.write("../verified", "").save("check", CHECK);
        for branch in BRANCHES {
            repo.worktree(branch).save(branch, "work");
        }
        for step in moves {
            let args = match step {
                Move::Shell(script) => {
                    repo.sh(&format!("set +e; {script}; :"));
                    continue;
                }
                Move::Land(args) => args,
            };
            let (before, uncommitted) = (tip(&repo), repo.git(["status", "--porcelain"]));
            let ran = repo.run(["land"].iter().chain(&args));
            prop_assert!(matches!(ran.code, Some(0 | 10 | 15)), "{:?}", ran);
            prop_assert_eq!(tip(&repo) != before, ran.stdout.contains("to undo"), "{:?}", ran);
            prop_assert_eq!(repo.git(["status", "--porcelain"]), uncommitted);
            if tip(&repo) != before {
                let content = repo.git(["rev-parse", "main^{tree}"]);
                prop_assert!(repo.read("../verified").contains(&content), "{:?}", ran);
                prop_assert!(repo.git(["rev-list", "--first-parent", "main"]).contains(&before));
            }
        }
    }
}
