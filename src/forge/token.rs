//! Which token, if any, goes to a forge.

use std::process::Command;
use std::time::Duration;
use std::{env, fmt};

use url::{Host, Url};

use super::target::{Forge, Target, web_url};
use super::unattended::run_unattended;
use crate::error::{Error, Result};

/// gh may wait for a locked keyring that nobody is there to open.
const GH_TIMEOUT: Duration = Duration::from_secs(10);
/// In the order in which glab reads them.
const GITLAB_HOST_VARIABLES: [&str; 3] = ["GITLAB_HOST", "GITLAB_URI", "GL_HOST"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TokenSource {
    Variable(&'static str),
    /// `gh auth token` for this host.
    Gh(String),
}

/// It has no `Debug`, and its `Display` names the source alone.
pub enum Access {
    Token { secret: String, source: TokenSource },
    Anonymous { because: String },
}

impl TokenSource {
    /// Where to look, in order, or why no token may be sent. `gitlab_host` is the value of
    /// `GITLAB_HOST`, under any of its names.
    pub fn for_target(target: &Target, gitlab_host: Option<&str>) -> Result<Vec<Self>, String> {
        use TokenSource::{Gh, Variable};
        if target.api.scheme() != "https" && !is_loopback(&target.api) {
            return Err("none is sent over plain http".into());
        }
        let host = target.host();
        match target.forge {
            Forge::GitHub => {
                let site = host
                    .strip_prefix("api.")
                    .filter(|site| *site == "github.com" || site.ends_with(".ghe.com"));
                let [first, second] = match site {
                    Some(_) => ["GH_TOKEN", "GITHUB_TOKEN"],
                    None => ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"],
                };
                Ok(vec![
                    Variable(first),
                    Variable(second),
                    Gh(site.unwrap_or(host).to_owned()),
                ])
            }
            Forge::GitLab if gitlab_host.is_some_and(|only| !names_host(only, &target.api)) => {
                Err("GITLAB_HOST, GITLAB_URI or GL_HOST keeps the token for another host".into())
            }
            Forge::GitLab => Ok(vec![
                Variable("GITLAB_TOKEN"),
                Variable("GITLAB_ACCESS_TOKEN"),
            ]),
            Forge::Gitea if target.named => Ok(vec![Variable("GITEA_TOKEN")]),
            Forge::Gitea => {
                Err("GITEA_TOKEN is sent only after git config donedeck.forge gitea".into())
            }
        }
    }

    fn read(&self) -> Option<String> {
        match self {
            Self::Variable(name) => variable(name),
            Self::Gh(host) => {
                let mut gh = Command::new("gh");
                gh.args(["auth", "token", "--hostname", host]);
                // gh would hand back github.com's variables for some other hosts too.
                gh.env_remove("GH_TOKEN").env_remove("GITHUB_TOKEN");
                let output = run_unattended(gh, GH_TIMEOUT)
                    .ok()
                    .filter(|output| output.status.success())?;
                filled(&String::from_utf8_lossy(&output.stdout))
            }
        }
    }
}

impl Access {
    /// Reads the environment and may ask `gh`; it uses no network.
    pub fn find(target: &Target) -> Result<Self> {
        let gitlab_host = GITLAB_HOST_VARIABLES.into_iter().find_map(variable);
        let sources = match TokenSource::for_target(target, gitlab_host.as_deref()) {
            Ok(sources) => sources,
            Err(because) => return Ok(Self::Anonymous { because }),
        };
        let Some((secret, source)) = sources
            .iter()
            .find_map(|source| Some((source.read()?, source.clone())))
        else {
            let places: Vec<_> = sources.iter().map(TokenSource::to_string).collect();
            return Ok(Self::Anonymous {
                because: format!("there is none in {}", places.join(" or ")),
            });
        };
        if !secret.chars().all(|c| c.is_ascii_graphic()) {
            return Err(Error::usage(format!(
                "the token from {source} holds a blank or a character that no token has"
            ))
            .hint("set it to the token alone"));
        }
        Ok(Self::Token { secret, source })
    }

    pub(super) fn secret(&self) -> Option<&str> {
        match self {
            Self::Token { secret, .. } => Some(secret),
            Self::Anonymous { .. } => None,
        }
    }
}

impl fmt::Display for TokenSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(name) => f.write_str(name),
            Self::Gh(host) => write!(f, "gh auth token --hostname {host}"),
        }
    }
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Token { source, .. } => write!(f, "the token from {source}"),
            Self::Anonymous { because } => write!(f, "no token ({because})"),
        }
    }
}

pub(super) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// `GITLAB_HOST` is a host, a host and port, or a URL.
fn names_host(value: &str, api: &Url) -> bool {
    let url = if value.contains("://") {
        web_url(value)
    } else {
        web_url(&format!("{}://{value}", api.scheme()))
    };
    url.is_some_and(|url| url.authority() == api.authority())
}

pub(super) fn variable(name: &str) -> Option<String> {
    filled(&env::var_os(name)?.to_string_lossy())
}

fn filled(text: &str) -> Option<String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}
