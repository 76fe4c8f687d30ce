//! The git config: where it comes from, and what it says of remotes and the forge.

use std::collections::BTreeSet;
use std::path::PathBuf;

use gix::config::Boolean;
use gix::config::file::Metadata;
use gix::remote::Direction;

use super::Repo;
use crate::model::{ForgeSettings, PushRoute, Reading, Remote};

impl Repo {
    pub fn forge_settings(&self) -> ForgeSettings {
        let local = self.local();
        let config = local.config_snapshot();
        let value = |key: &str| config.string(key).map(|value| value.to_string());
        let url_of = |name: &str| {
            let remote = local.find_remote(name).ok()?;
            let url = remote.url(Direction::Fetch)?.to_bstring().to_string();
            // gix puts the host in lower case, and ssh tells the alias `Work` from `work`.
            let written = value(&format!("remote.{name}.url"));
            Some(
                written
                    .filter(|written| written.eq_ignore_ascii_case(&url))
                    .unwrap_or(url),
            )
        };
        let remote = |name: String| Remote {
            url: url_of(&name),
            gh_resolved: value(&format!("remote.{name}.gh-resolved")),
            name,
        };
        // A global `remote.origin.prune` does not make a remote.
        let names = local
            .remote_names()
            .into_iter()
            .map(|name| name.to_string());
        let names = names.filter(|name| value(&format!("remote.{name}.url")).is_some());
        ForgeSettings {
            kind: value("donedeck.forge"),
            api_url: value("donedeck.apiUrl"),
            remote: value("donedeck.remote"),
            remotes: names.map(remote).collect(),
        }
    }

    /// `donedeck.verify`, unless it is blank.
    pub fn verify_setting(&self) -> Option<String> {
        let command = self
            .local()
            .config_snapshot()
            .string("donedeck.verify")?
            .to_string();
        Some(command.trim().to_owned()).filter(|command| !command.is_empty())
    }

    /// The files outside the git folder that steer git here: the person's config, ignore and attributes files.
    pub fn outside_settings(&self) -> BTreeSet<PathBuf> {
        let local = self.local();
        let config = local.config_snapshot();
        let configs = config
            .plumbing()
            .sections()
            .filter_map(|section| section.meta().path.clone());
        let real = |file: PathBuf| file.canonicalize().unwrap_or(file);
        let files = configs
            .chain(self.personal_files())
            .map(|file| real(self.root.join(file)));
        files
            .filter(|file| !file.starts_with(&self.common))
            .collect()
    }

    /// How `branch`, or a detached HEAD, would be pushed. There has to be a remote.
    pub fn push_route(&self, branch: Option<&str>) -> PushRoute {
        let local = self.local();
        let config = local.config_snapshot();
        let value = |key: String| config.string(key.as_str()).map(|value| value.to_string());
        let of_branch = |key: &str| value(format!("branch.{}.{key}", branch?));

        let remotes = self.forge_settings().remotes;
        let preferred = [
            of_branch("pushRemote"),
            value("remote.pushDefault".to_owned()),
            of_branch("remote"),
            Some("origin".to_owned()),
            remotes.first().map(|remote| remote.name.clone()),
        ];
        let exists = |name: &String| remotes.iter().any(|remote| remote.name == *name);
        let remote = preferred.into_iter().flatten().find(exists);
        let remote = remote.unwrap_or_default();
        let Some(branch) = branch else {
            return PushRoute::Detached { remote };
        };

        let full_name = format!("refs/heads/{branch}");
        let refspecs = config
            .plumbing()
            .strings(format!("remote.{remote}.fetch").as_str());
        let mut refspecs = refspecs.into_iter().flatten();
        if !refspecs.any(|refspec| fetches(&refspec.to_string(), &full_name)) {
            let branch = branch.to_owned();
            PushRoute::NotFetched { remote, branch }
        } else if of_branch("merge") == Some(full_name) {
            PushRoute::Upstream
        } else {
            PushRoute::FirstPush { remote }
        }
    }

    /// `donedeck.autoVerify`. It runs an agent's code outside its sandbox, so it counts only from
    /// a file that cannot have come with a clone.
    pub fn verifies_automatically(&self) -> bool {
        let local = self.local();
        let config = local.config_snapshot();
        let mut is_own = |file: &Metadata| self.is_the_persons(file);
        let value = config
            .plumbing()
            .string_filter("donedeck.autoVerify", &mut is_own);
        value.is_some_and(|value| Boolean::try_from(value).is_ok_and(|it| it.0))
    }

    pub fn set_verifies_automatically(&self, agrees: bool) -> Reading<()> {
        self.run([
            "config",
            "--local",
            "donedeck.autoVerify",
            &agrees.to_string(),
        ])
        .map(drop)
    }

    /// The environment has no file, and a tool such as direnv may fill it from the checkout.
    fn is_the_persons(&self, file: &Metadata) -> bool {
        let Some(path) = &file.path else {
            return false;
        };
        if file.level == 0 {
            return true;
        }
        // A config may include a tracked file, as in `include.path = ../.gitconfig`.
        let (Ok(path), Ok(trees)) = (self.root.join(path).canonicalize(), self.worktrees()) else {
            return false;
        };
        !trees.iter().any(|tree| path.starts_with(&tree.path))
    }

    /// The remote that a local branch follows.
    pub(super) fn remote_of(&self, branch: &str) -> Option<String> {
        self.local()
            .config_snapshot()
            .string(format!("branch.{branch}.remote").as_str())
            .map(|name| name.to_string())
    }
}

/// Whether a refspec such as `+refs/heads/*:refs/remotes/origin/*` takes in a ref.
fn fetches(refspec: &str, full_name: &str) -> bool {
    let Some((source, _)) = refspec.trim_start_matches('+').split_once(':') else {
        return false;
    };
    match source.split_once('*') {
        Some((start, end)) => full_name.starts_with(start) && full_name.ends_with(end),
        None => source == full_name,
    }
}
