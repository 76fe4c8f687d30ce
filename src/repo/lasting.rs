//! What the git config says of long-lived branches.

use super::Repo;

/// Ours, git's own, git-flow's and Git Town's.
const KEYS: [&str; 6] = [
    "donedeck.keep",
    "init.defaultBranch",
    "gitflow.branch.master",
    "gitflow.branch.develop",
    "git-town.main-branch",
    "git-town.perennial-branches",
];

impl Repo {
    /// The names and globs of the branches that the config calls long-lived.
    pub fn lasting_branches(&self) -> Vec<String> {
        let local = self.local();
        let config = local.config_snapshot();
        let mut names = Vec::new();
        for key in KEYS {
            for value in config.plumbing().strings(key).unwrap_or_default() {
                names.extend(value.to_string().split_whitespace().map(str::to_owned));
            }
        }
        names
    }

    /// Whether a branch of another name pulls from this one, here or on a remote.
    pub fn is_base_of_another_branch(&self, branch: &str) -> bool {
        let local = self.local();
        let config = local.config_snapshot();
        let full_name = format!("refs/heads/{branch}");
        let others = local.branch_names().into_iter();
        others.filter(|other| *other != branch).any(|other| {
            let followed = config.string(format!("branch.{other}.merge").as_str());
            followed.is_some_and(|followed| followed == full_name)
        })
    }
}
