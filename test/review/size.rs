//! The size of a change is what `git diff --numstat` adds up to.

use std::fs;

use donedeck::repo::SizeCache;
use proptest::prelude::*;

use super::histories::{branched, steps, working_tree};
use crate::support::{Repo, seeded};

fn ours(repo: &Repo, cache: &mut SizeCache) -> [usize; 3] {
    let opened = donedeck::repo::Repo::at(repo.root()).unwrap();
    let base = opened.tip("refs/heads/main").unwrap();
    let size = opened.status(None).unwrap().size(base, cache).unwrap();
    [size.files, size.added, size.removed]
}

fn gits(repo: &Repo) -> [usize; 3] {
    let numstat = repo.git(["diff", "--numstat", "main", &working_tree(repo)]);
    let column = |place| {
        let cells = numstat
            .lines()
            .map(|line| line.split('\t').nth(place).unwrap());
        cells.map(|cell| cell.parse().unwrap_or(0)).sum()
    };
    [numstat.lines().count(), column(0), column(1)]
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn a_kept_cache_agrees_with_git_after_every_step(steps in steps()) {
        let (repo, mut cache) = (branched(), SizeCache::default());
        for (turn, step) in steps.iter().enumerate() {
            step.take(&repo, turn);
            prop_assert_eq!(ours(&repo, &mut cache), gits(&repo), "after step {}", turn);
        }
    }
}

#[test]
fn a_file_that_git_is_told_not_to_diff_counts_no_lines() {
    let (repo, mut cache) = (branched(), SizeCache::default());
    repo.write("data/table.csv", "a\nb\n");
    assert_eq!(ours(&repo, &mut cache), [1, 2, 0]);
    repo.write("data/.gitattributes", "*.csv binary\n");
    assert_eq!(ours(&repo, &mut cache), [2, 1, 0]);
    assert_eq!(gits(&repo), [2, 1, 0]);
}

#[test]
fn a_huge_untracked_file_is_one_file_and_is_not_read() {
    let repo = branched();
    let file = fs::File::create(repo.path("dump.sql")).unwrap();
    file.set_len(1 << 36).unwrap();
    assert_eq!(ours(&repo, &mut SizeCache::default()), [1, 0, 0]);
}
