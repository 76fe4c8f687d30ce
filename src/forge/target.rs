//! Which forge is asked, where, and about which repository. Only the clone's own git settings decide.

use std::fmt;

use url::Url;

use super::address::{Address, repository_path};
use super::aliases::{self, Aliases};
use crate::error::{Error, Kind, Result};
use crate::model::ForgeSettings;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Forge {
    GitHub,
    GitLab,
    /// Forgejo speaks the same protocol.
    Gitea,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub forge: Forge,
    /// `donedeck.forge` says so, and not just the host's name.
    pub named: bool,
    /// The root of the REST API. No request leaves its origin.
    pub api: Url,
    /// `owner/name`, or `group/subgroup/name`.
    pub repository: String,
    /// The repositories on this forge that are remotes of the clone, in lower case.
    pub remotes: Vec<String>,
    /// The host in the remote's URL, which need not be the API's.
    git_host: String,
}

/// Whether observing could find a forge. It starts no program and sends nothing.
///
/// A setting that makes no sense counts as a forge, so that a typo does not drop a check.
pub fn may_exist(settings: &ForgeSettings) -> bool {
    match Target::find(settings) {
        Err(error) if error.kind == Kind::Missing => {
            let url = settings
                .chosen_remote()
                .and_then(|remote| remote.url.as_deref());
            let address = url.and_then(Address::parse);
            !settings.is_off() && address.is_some_and(|address| aliases::suggests_a_forge(&address))
        }
        _ => true,
    }
}

impl Target {
    /// Takes the remotes' hosts as they are written, so it starts no program.
    pub fn find(settings: &ForgeSettings) -> Result<Self> {
        Self::locate(settings, Address::parse)
    }

    /// Like [`find`](Self::find), but asks ssh about hosts that may be aliases.
    pub fn resolve(settings: &ForgeSettings, aliases: &mut Aliases) -> Result<Self> {
        Self::locate(settings, |url| aliases.address(url))
    }

    /// The error says why no forge is known. Nothing is sent.
    fn locate(
        settings: &ForgeSettings,
        mut address_of: impl FnMut(&str) -> Option<Address>,
    ) -> Result<Self> {
        if settings.is_off() {
            return Err(
                Error::missing("the forge is switched off (donedeck.forge is none)")
                    .hint("to switch it on: git config --unset donedeck.forge"),
            );
        }
        let named = given(&settings.kind).map(Forge::named).transpose()?;
        let remote = settings
            .chosen_remote()
            .ok_or_else(|| no_remote(settings))?;
        let address = remote.url.as_deref().and_then(&mut address_of).ok_or_else(|| {
            Error::missing(format!("the remote {} is not a repository on a forge", remote.name)).hint(
                "name another with git config donedeck.remote NAME, or do without: git config donedeck.forge none",
            )
        })?;
        let api_url = given(&settings.api_url);
        let known = Forge::at(address.host());
        // A kind in the global config is meant for the person's own server, and must not take its token to github.com.
        let forge = if api_url.is_some() {
            named.or(known)
        } else {
            known.or(named)
        }
        .ok_or_else(|| {
            Error::missing(format!(
                "the kind of forge at {} is not known, so nothing was sent",
                address.host()
            ))
            .hint("name it: git config donedeck.forge github, gitlab or gitea (or none)")
        })?;
        let api = match api_url {
            Some(url) => forge.given_api(url)?,
            None => forge.usual_api(&address),
        };
        // `gh repo set-default` writes "base" for the remote itself, and a name for a repository that is no remote.
        let resolved = remote
            .gh_resolved
            .as_deref()
            .filter(|_| settings.remote.is_none())
            .and_then(repository_path);
        let repository = forge.repository(resolved.as_ref().unwrap_or(&address.path), &api);
        let mut target = Self {
            forge,
            named: named == Some(forge),
            api,
            repository,
            remotes: Vec::new(),
            git_host: address.host().to_owned(),
        };
        let urls = settings
            .remotes
            .iter()
            .filter_map(|remote| remote.url.as_deref());
        target.remotes = urls
            .filter_map(|url| target.repository_at(&address_of(url)?))
            .collect();
        Ok(target)
    }

    /// The name of the repository at an address, in lower case, if it is on this forge.
    pub(super) fn repository_at(&self, address: &Address) -> Option<String> {
        let host = address.host();
        let is_here = host == self.git_host || aliases::may_stand_for(host, &self.git_host);
        is_here.then(|| {
            self.forge
                .repository(&address.path, &self.api)
                .to_lowercase()
        })
    }

    /// Whether this is the repository whose requests are asked for.
    pub(super) fn is(&self, repository: &str) -> bool {
        self.repository.eq_ignore_ascii_case(repository)
    }

    /// The API's host, with its port if that is not the usual one.
    pub fn host(&self) -> &str {
        self.api.authority()
    }

    /// The URL of something that belongs to a repository.
    pub(super) fn url(&self, repository: &str, below: &[&str], query: Option<&str>) -> Url {
        let mut url = match self.forge {
            Forge::GitLab => extended(&self.api, ["projects", repository]),
            Forge::GitHub | Forge::Gitea => extended(
                &self.api,
                ["repos"].into_iter().chain(repository.split('/')),
            ),
        };
        url = extended(&url, below.iter().copied());
        url.set_query(query);
        url
    }

    /// GitHub's: beside `/api/v3` on an Enterprise Server, and below the root elsewhere.
    pub fn graphql(&self) -> Url {
        let mut url = self.api.clone();
        url.set_path(self.api.path().trim_end_matches("/v3"));
        extended(&url, ["graphql"])
    }
}

impl Forge {
    fn named(kind: &str) -> Result<Self> {
        match kind.to_ascii_lowercase().as_str() {
            "github" => Ok(Self::GitHub),
            "gitlab" => Ok(Self::GitLab),
            "gitea" | "forgejo" => Ok(Self::Gitea),
            _ => Err(
                Error::usage("donedeck.forge is not github, gitlab, gitea, forgejo or none")
                    .hint("see where it is set: git config --show-origin donedeck.forge"),
            ),
        }
    }

    pub(super) fn at(host: &str) -> Option<Self> {
        match host {
            "github.com" => Some(Self::GitHub),
            "gitlab.com" => Some(Self::GitLab),
            "codeberg.org" | "gitea.com" => Some(Self::Gitea),
            _ => None,
        }
    }

    fn api_path(self) -> [&'static str; 2] {
        match self {
            Self::GitHub => ["api", "v3"],
            Self::GitLab => ["api", "v4"],
            Self::Gitea => ["api", "v1"],
        }
    }

    fn usual_api(self, address: &Address) -> Url {
        let host = address.host();
        let mut site = address.site.clone();
        if Self::at(host).is_some() {
            site = Url::parse(&format!("https://{host}")).expect("a known host is a host");
        }
        match self {
            Self::GitHub if host == "github.com" || host.ends_with(".ghe.com") => {
                Url::parse(&format!("https://api.{host}")).expect("a subdomain of a host is a host")
            }
            // Gitea has no subgroups, so further folders are the sub-path that it is served under.
            Self::Gitea => {
                let folders = address.path[..address.path.len() - 2]
                    .iter()
                    .map(String::as_str);
                extended(&site, folders.chain(self.api_path()))
            }
            Self::GitHub | Self::GitLab => extended(&site, self.api_path()),
        }
    }

    /// People give the API's root or just the site's.
    fn given_api(self, text: &str) -> Result<Url> {
        // A password with `/`, `?` or `#` in it ends the host early, and its head would be taken for one.
        let url = web_url(text)
            .filter(|url| !url.as_str().contains('@'))
            .ok_or_else(|| {
                Error::usage("donedeck.apiUrl is not an http or https URL").hint(format!(
                    "for example: git config donedeck.apiUrl https://git.example.com/{}",
                    self.api_path().join("/")
                ))
            })?;
        let path = url.path().trim_end_matches('/');
        let root = Url::parse(&format!("{}{path}", url.origin().ascii_serialization()))
            .expect("it was a URL before");
        let is_root = match self {
            Self::GitHub => !path.is_empty() || root.authority().starts_with("api."),
            Self::GitLab | Self::Gitea => path.contains("/api/"),
        };
        Ok(if is_root {
            root
        } else {
            extended(&root, self.api_path())
        })
    }

    fn repository(self, path: &[String], api: &Url) -> String {
        if self != Self::GitLab {
            return path[path.len() - 2..].join("/");
        }
        // A GitLab under a sub-path has it in its https remotes too, where it looks like a group.
        let path = format!("/{}", path.join("/"));
        let sub_path = api
            .path()
            .rsplit_once("/api/")
            .map_or("", |(sub_path, _)| sub_path);
        path.strip_prefix(&format!("{sub_path}/"))
            .filter(|rest| rest.contains('/'))
            .unwrap_or(&path[1..])
            .to_owned()
    }
}

impl fmt::Display for Forge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::GitHub => "GitHub",
            Self::GitLab => "GitLab",
            Self::Gitea => "Gitea or Forgejo",
        })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} on {} at {}",
            self.repository,
            self.forge,
            self.api.as_str().trim_end_matches('/')
        )
    }
}

/// An http or https URL, without any user name or password that it came with.
pub(super) fn web_url(text: &str) -> Option<Url> {
    let mut url = Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))?;
    url.set_username("").and(url.set_password(None)).ok()?;
    Some(url)
}

fn extended<'a>(url: &Url, segments: impl IntoIterator<Item = &'a str>) -> Url {
    let mut url = url.clone();
    url.path_segments_mut()
        .expect("an http URL has a path")
        .pop_if_empty()
        .extend(segments);
    url
}

fn given(setting: &Option<String>) -> Option<&str> {
    setting
        .as_deref()
        .map(str::trim)
        .filter(|value| !value.is_empty())
}

fn no_remote(settings: &ForgeSettings) -> Error {
    let choose = "choose one of those that git remote lists: git config donedeck.remote NAME";
    match settings.remotes.len() {
        0 => Error::missing("this repository has no remote, so no forge is known")
            .hint("add one with git remote add, or do without: git config donedeck.forge none"),
        _ if settings.remote.is_some() => {
            Error::missing("donedeck.remote names no remote").hint(choose)
        }
        n => Error::missing(format!(
            "none of the {n} remotes is called upstream or origin"
        ))
        .hint(choose),
    }
}
