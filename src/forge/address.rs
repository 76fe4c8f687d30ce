//! A remote's URL, reduced to where its forge is and what the repository is called there.

use url::Url;

/// It cannot hold a user name or a password, so neither can reach a file or a message from here.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    /// The root of the web server: the remote's own scheme, host and port, or https for ssh.
    pub site: Url,
    /// The folders and the name, without `.git`: `["group", "subgroup", "shop"]`.
    pub path: Vec<String>,
    /// The host as it is given to ssh, which may take it for an alias.
    pub ssh_name: Option<String>,
}

impl Address {
    /// `None` for a local path, and for whatever does not name a host, an owner and a repository.
    pub fn parse(remote: &str) -> Option<Self> {
        let remote = remote.trim();
        let (scheme, authority, path) = match remote.split_once("://") {
            Some((scheme, rest)) => {
                let (authority, path) = rest.split_once('/')?;
                (scheme.to_ascii_lowercase(), authority, path)
            }
            None => {
                let (authority, path) = split_scp(remote)?;
                ("ssh".to_owned(), authority, path)
            }
        };
        let host = authority.rsplit('@').next()?;
        if !host
            .chars()
            .all(|c| c.is_alphanumeric() || "-._:[]".contains(c))
        {
            return None;
        }
        let mut site = match scheme.as_str() {
            "http" | "https" => Url::parse(&format!("{scheme}://{host}")).ok()?,
            "ssh" | "git+ssh" | "ssh+git" | "git" => {
                let mut site = Url::parse(&format!("https://{host}")).ok()?;
                site.set_port(None).ok()?;
                site
            }
            _ => return None,
        };
        if let Some(main) = site.host_str().and_then(main_name) {
            site.set_host(Some(main)).ok()?;
        }
        let is_named_to_ssh = scheme.contains("ssh") && site.domain().is_some();
        let without_port = host.split(':').next();
        Some(Self {
            ssh_name: without_port.filter(|_| is_named_to_ssh).map(str::to_owned),
            site,
            path: repository_path(path)?,
        })
    }

    pub fn host(&self) -> &str {
        self.site.host_str().expect("an http URL has a host")
    }
}

/// Splits `[user@]host:path` as git does: a slash before the colon makes it a local path.
fn split_scp(remote: &str) -> Option<(&str, &str)> {
    let colon = match remote.find("]:") {
        Some(bracket) => bracket + 1,
        None => remote.find(':')?,
    };
    let (authority, path) = (&remote[..colon], &remote[colon + 1..]);
    (!authority.contains('/')).then_some((authority, path))
}

/// The big forges answer git under further names, which have no API.
fn main_name(host: &str) -> Option<&'static str> {
    match host {
        "ssh.github.com" | "www.github.com" => Some("github.com"),
        "altssh.gitlab.com" | "www.gitlab.com" => Some("gitlab.com"),
        _ => None,
    }
}

/// Takes only the characters that forges allow in a name. That also turns away a password with a slash in it,
/// whose tail would otherwise pass for a folder.
pub(super) fn repository_path(path: &str) -> Option<Vec<String>> {
    let path = path.trim_end_matches('/');
    let names: Vec<_> = path
        .strip_suffix(".git")
        .unwrap_or(path)
        .split('/')
        .filter(|name| !name.is_empty())
        .collect();
    let allowed = |name: &&str| {
        !matches!(*name, "." | "..")
            && name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-._+~".contains(c))
    };
    (names.len() >= 2 && names.iter().all(allowed))
        .then(|| names.into_iter().map(str::to_owned).collect())
}

/// Drops the user name and password from every URL in a message. People keep tokens in both.
pub fn without_credentials(message: &str) -> String {
    let bare = |word: &str| {
        let (scheme, rest) = word.split_once("://")?;
        Some(format!("{scheme}://{}", rest.rsplit_once('@')?.1))
    };
    message
        .split_inclusive(char::is_whitespace)
        .map(|word| bare(word).unwrap_or_else(|| word.to_owned()))
        .collect()
}
