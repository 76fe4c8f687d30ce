//! Long-lived branches. Such a branch is level with the trunk now and then, and is still wanted.

use globset::Glob;

use crate::model::Reading;
use crate::repo::{Repo, Step};

#[rustfmt::skip]
const USUAL_NAMES: [&str; 33] = [
    "main", "master", "trunk", "default", "develop", "development", "devel", "dev", "next",
    "integration", "test", "testing", "qa", "uat", "sandbox", "demo", "preview", "stage", "staging",
    "preprod", "prod", "production", "live", "alpha", "beta", "canary", "nightly", "stable", "lts",
    "maint", "release", "pages", "gh-pages",
];
const USUAL_FOLDERS: [&str; 7] = [
    "release",
    "releases",
    "stable",
    "support",
    "maint",
    "maintenance",
    "env",
];

/// Why the branch is taken to be long-lived, if it is.
pub fn why_lasting(repo: &Repo, branch: &str) -> Reading<Option<&'static str>> {
    let matches = |pattern: &String| {
        Glob::new(pattern).is_ok_and(|glob| glob.compile_matcher().is_match(branch))
    };
    Ok(if has_usual_name(&branch.to_lowercase()) {
        Some("by its name")
    } else if repo.lasting_branches().iter().any(matches) {
        Some("by the git config")
    } else if repo.is_base_of_another_branch(branch) {
        Some("since another branch follows it")
    } else if only_follows_a_remote(repo, branch)? {
        Some("since it only follows a remote's branch")
    } else {
        None
    })
}

fn has_usual_name(branch: &str) -> bool {
    match branch.split_once('/') {
        Some((folder, _)) => USUAL_FOLDERS.contains(&folder),
        None => USUAL_NAMES.contains(&branch) || is_release_line(branch),
    }
}

/// As in `v2`, `1.x`, `3.12`, `release-1.4` and `7-1-stable`, but not `1234`, which is a ticket's.
fn is_release_line(branch: &str) -> bool {
    let is_number = |word: &str| word.trim_start_matches('v').parse::<u32>().is_ok();
    let is_wording = |word: &str| word == "x" || USUAL_NAMES.contains(&word);
    let words: Vec<_> = branch.split(['.', '-', '_']).collect();
    branch.parse::<u64>().is_err()
        && words.iter().any(|word| is_number(word))
        && words.iter().all(|word| is_number(word) || is_wording(word))
}

/// Nothing was committed on it here, and a remote still has it.
fn only_follows_a_remote(repo: &Repo, branch: &str) -> Reading<bool> {
    for remote in repo.forge_settings().remotes {
        let theirs = format!("refs/remotes/{}/{branch}", remote.name);
        if repo.tip(&theirs)?.is_some() {
            let log = repo.reflog(&format!("refs/heads/{branch}"))?;
            return Ok(!log.iter().any(Step::is_commit));
        }
    }
    Ok(false)
}
