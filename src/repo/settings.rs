//! The git config: where it comes from, and what it says of remotes and the forge.

use std::collections::BTreeSet;
use std::path::PathBuf;

use gix::remote::Direction;

use super::Repo;
use crate::model::{ForgeSettings, Remote};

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

    /// The files outside the git folder that steer git here: the person's config and their ignore file.
    pub fn outside_settings(&self) -> BTreeSet<PathBuf> {
        let local = self.local();
        let config = local.config_snapshot();
        let usual_ignores =
            || gix::path::env::xdg_config("ignore", &mut |name| std::env::var_os(name));
        let ignores = config
            .trusted_path("core.excludesFile")
            .ok()
            .flatten()
            .or_else(usual_ignores);
        let configs = config
            .plumbing()
            .sections()
            .filter_map(|section| section.meta().path.clone());
        let real = |file: PathBuf| file.canonicalize().unwrap_or(file);
        let files = configs
            .chain(ignores)
            .map(|file| real(self.root.join(file)));
        files
            .filter(|file| !file.starts_with(&self.common))
            .collect()
    }

    /// The remote that a local branch follows.
    pub(super) fn remote_of(&self, branch: &str) -> Option<String> {
        self.local()
            .config_snapshot()
            .string(format!("branch.{branch}.remote").as_str())
            .map(|name| name.to_string())
    }
}
