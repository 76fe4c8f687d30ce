//! Random histories: whatever a sweep removes, some commit of the trunk held every change of it.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;

use crate::support::{Repo, seeded};

const BRANCHES: [&str; 3] = ["main", "one", "two"];

#[derive(Clone, Debug)]
enum Move {
    /// Sets a slot of a file. Few values, so that edits often repeat or undo each other.
    Edit {
        branch: usize,
        file: u8,
        slot: u8,
        value: u8,
    },
    Toggle {
        branch: usize,
        file: u8,
    },
    Land {
        branch: usize,
        how: &'static str,
    },
    Update {
        branch: usize,
        how: &'static str,
    },
}

fn moves() -> impl Strategy<Value = Move> {
    let landings = [
        "merge",
        "merge --squash",
        "cherry-pick",
        "cherry-pick ^main",
    ];
    prop_oneof![
        6 => (0..3usize, 0..2u8, 0..3u8, 0..3u8).prop_map(|(branch, file, slot, value)| Move::Edit { branch, file, slot, value }),
        2 => (0..3usize, 0..2u8).prop_map(|(branch, file)| Move::Toggle { branch, file }),
        4 => (1..3usize, prop::sample::select(landings.to_vec())).prop_map(|(branch, how)| Move::Land { branch, how }),
        1 => (1..3usize, prop::sample::select(vec!["merge", "rebase"])).prop_map(|(branch, how)| Move::Update { branch, how }),
    ]
}

impl Move {
    fn script(&self) -> String {
        let (branch, command) = match *self {
            Self::Edit {
                branch,
                file,
                slot,
                value,
            } => (
                branch,
                format!(
                    "sed 's/^slot{slot}=.*/slot{slot}={value}/' file{file} >../new; cp ../new file{file}"
                ),
            ),
            Self::Toggle { branch, file } => (
                branch,
                format!("rm extra{file} || echo here=1 >extra{file}"),
            ),
            Self::Land { branch, how } => (0, format!("git {how} {} || undo", BRANCHES[branch])),
            Self::Update { branch, how } => (branch, format!("git {how} main || undo")),
        };
        format!(
            "git switch -q {}; {command}; git add -A; git commit -qm Step$((n += 1)) || :\n",
            BRANCHES[branch]
        )
    }
}

/// The value of each slot of each file in a commit.
fn slots(repo: &Repo, commit: &str) -> BTreeMap<String, String> {
    let lines = repo.git(["grep", "=", commit]);
    let pairs = lines
        .lines()
        .map(|line| line.split_once(':').unwrap().1.split_once('=').unwrap());
    pairs
        .map(|(slot, value)| (slot.to_owned(), value.to_owned()))
        .collect()
}

/// Whether a commit of the trunk agrees with the tip on every slot that the branch's own commits ever changed.
fn was_held(repo: &Repo, tip: &str) -> bool {
    let mut changed = BTreeSet::new();
    for commit in repo.git(["rev-list", "--no-merges", tip, "^main"]).lines() {
        let (before, after) = (slots(repo, &format!("{commit}~")), slots(repo, commit));
        changed.extend(
            before
                .keys()
                .chain(after.keys())
                .filter(|slot| before.get(*slot) != after.get(*slot))
                .cloned(),
        );
    }
    let last = slots(repo, tip);
    let holds = |held: BTreeMap<_, _>| changed.iter().all(|slot| held.get(slot) == last.get(slot));
    changed.is_empty()
        || repo
            .git(["rev-list", "main", &format!("^{tip}")])
            .lines()
            .any(|it| holds(slots(repo, it)))
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn whatever_a_sweep_removes_was_on_the_trunk(
        moves in prop::collection::vec(moves(), 4..14),
        // Far behind the trunk, a branch is looked for in another way.
        is_far: bool,
    ) {
        let repo = Repo::new();
        let file: String = (0..3).map(|slot| format!("slot{slot}=0\n{slot}a\n{slot}b\n{slot}c\n")).collect();
        repo.write("file0", &file).save("file1", &file);
        let script: String = moves.iter().map(Move::script).collect();
        repo.sh(&format!(
            "undo() {{ git rebase --abort || git cherry-pick --abort || git reset -q --hard; }}
             n=0; git branch one; git branch two\n{script}git switch -q main"
        ));
        if is_far {
            repo.add_empty_commits(200);
        }
        let tips = ["one", "two"].map(|branch| (branch, repo.git(["rev-parse", branch])));

        repo.run(["clean", "--landed", "--all"]).succeeds();
        for (branch, tip) in tips {
            if repo.has_branch(branch) {
                prop_assert_ne!(repo.git(["rev-list", &tip, "^main"]), "", "{} is merged, and was left", branch);
            } else {
                prop_assert!(was_held(&repo, &tip), "{} was removed", branch);
            }
        }
    }
}
