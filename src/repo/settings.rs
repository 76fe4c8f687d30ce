//! The git config that concerns remotes and the forge.

use gix::remote::Direction;

use super::Repo;
use crate::model::{ForgeSettings, Remote};

impl Repo {
    pub fn forge_settings(&self) -> ForgeSettings {
        let local = self.local();
        let config = local.config_snapshot();
        let value = |key: &str| config.string(key).map(|value| value.to_string());
        let remote = |name: String| Remote {
            url: local
                .find_remote(name.as_str())
                .ok()
                .and_then(|remote| Some(remote.url(Direction::Fetch)?.to_bstring().to_string())),
            gh_resolved: value(&format!("remote.{name}.gh-resolved")),
            name,
        };
        // A global `remote.origin.prune` does not make a remote.
        let names = local.remote_names().into_iter().map(|name| name.to_string());
        let names = names.filter(|name| value(&format!("remote.{name}.url")).is_some());
        ForgeSettings {
            kind: value("donedeck.forge"),
            api_url: value("donedeck.apiUrl"),
            remote: value("donedeck.remote"),
            remotes: names.map(remote).collect(),
        }
    }

    /// The remote that a local branch follows.
    pub(super) fn remote_of(&self, branch: &str) -> Option<String> {
        self.local().config_snapshot().string(format!("branch.{branch}.remote").as_str()).map(|name| name.to_string())
    }
}
