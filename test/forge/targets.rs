//! Which forge is asked and which token it may get. These rules are pure, and no request is made.

use donedeck::forge::{Target, TokenSource};
use donedeck::model::{ForgeSettings, Remote};

fn remote(name: &str, url: &str) -> Remote {
    Remote {
        name: name.into(),
        url: Some(url.into()),
        gh_resolved: None,
    }
}

/// An empty text stands for a setting that is not there.
pub fn settings(url: &str, kind: &str, api_url: &str) -> ForgeSettings {
    let set = |value: &str| (!value.is_empty()).then(|| value.to_owned());
    ForgeSettings {
        kind: set(kind),
        api_url: set(api_url),
        remote: None,
        remotes: vec![remote("origin", url)],
    }
}

#[track_caller]
fn target(url: &str, kind: &str, api_url: &str) -> Target {
    Target::find(&settings(url, kind, api_url)).unwrap()
}

fn tokens(target: &Target, gitlab_host: Option<&str>) -> String {
    let sources = TokenSource::for_target(target, gitlab_host).unwrap_or_default();
    sources
        .iter()
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join(", ")
}

#[test]
fn the_known_hosts_need_no_setting_and_are_always_asked_over_https() {
    let github = "ann/shop on GitHub at https://api.github.com";
    for (url, expected) in [
        ("https://github.com/ann/shop", github),
        ("git@GitHub.com:ann/shop.git", github),
        ("ssh://git@ssh.github.com:443/ann/shop.git", github),
        ("http://www.github.com/ann/shop.git/", github),
        (
            "git@gitlab.com:group/sub/shop.git",
            "group/sub/shop on GitLab at https://gitlab.com/api/v4",
        ),
        (
            "http://codeberg.org/ann/shop",
            "ann/shop on Gitea or Forgejo at https://codeberg.org/api/v1",
        ),
        (
            "git://gitea.com/ann/shop",
            "ann/shop on Gitea or Forgejo at https://gitea.com/api/v1",
        ),
    ] {
        assert_eq!(target(url, "", "").to_string(), expected);
    }
}

#[test]
fn a_host_that_only_looks_known_is_not() {
    for url in [
        "https://github.com.example/ann/shop",
        "https://github.com@example.com/ann/shop",
        "https://example.com/github.com/shop",
        "git@gitlab.example:ann/shop",
        "git@notgithub.com:ann/shop",
    ] {
        assert!(
            Target::find(&settings(url, "", ""))
                .unwrap_err()
                .message
                .contains("nothing was sent"),
            "{url}"
        );
    }
}

#[test]
fn another_hosts_api_is_on_its_own_origin_unless_the_settings_say_otherwise() {
    for (url, kind, api_url, repository, api) in [
        (
            "ssh://git@git.example:2222/a/shop",
            "github",
            "",
            "a/shop",
            "https://git.example/api/v3",
        ),
        (
            "acme@acme.ghe.com:a/shop",
            "github",
            "",
            "a/shop",
            "https://api.acme.ghe.com/",
        ),
        (
            "http://git.example:3000/a/shop",
            " Forgejo ",
            "",
            "a/shop",
            "http://git.example:3000/api/v1",
        ),
        (
            "https://example.com/git/a/shop",
            "gitea",
            "",
            "a/shop",
            "https://example.com/git/api/v1",
        ),
        (
            "work:a/shop",
            "github",
            "https://api.github.com/",
            "a/shop",
            "https://api.github.com/",
        ),
        (
            "work:a/shop",
            "github",
            "https://git.example",
            "a/shop",
            "https://git.example/api/v3",
        ),
        (
            "work:a/shop",
            "gitea",
            "https://me:pw@git.example/api/v1/?x#y",
            "a/shop",
            "https://git.example/api/v1",
        ),
        (
            "https://x.example/lab/a/b/shop",
            "gitlab",
            "https://x.example/lab",
            "a/b/shop",
            "https://x.example/lab/api/v4",
        ),
    ] {
        let found = target(url, kind, api_url);
        assert_eq!(
            (found.repository.as_str(), found.api.as_str()),
            (repository, api)
        );
    }
}

#[test]
fn a_password_that_cuts_the_api_url_short_is_not_taken_for_a_host() {
    let error = Target::find(&settings(
        "work:a/shop",
        "github",
        "https://token:?x@git.example",
    ))
    .unwrap_err();
    assert_eq!(error.message, "donedeck.apiUrl is not an http or https URL");
}

#[test]
fn graphql_is_below_github_coms_api_and_beside_an_enterprise_servers() {
    assert_eq!(
        target("git@github.com:a/shop", "", "").graphql().as_str(),
        "https://api.github.com/graphql"
    );
    assert_eq!(
        target("git@git.example:a/shop", "github", "")
            .graphql()
            .as_str(),
        "https://git.example/api/graphql"
    );
}

#[test]
fn each_token_goes_only_to_the_api_that_it_is_for() {
    let public = "GH_TOKEN, GITHUB_TOKEN, gh auth token --hostname github.com";
    let enterprise =
        "GH_ENTERPRISE_TOKEN, GITHUB_ENTERPRISE_TOKEN, gh auth token --hostname git.example";
    for (url, kind, api_url, expected) in [
        ("git@github.com:a/shop", "", "", public),
        ("git@github.com:a/shop", "gitea", "", public),
        ("work:a/shop", "github", "https://api.github.com", public),
        (
            "git@github.com:a/shop",
            "",
            "https://git.example",
            enterprise,
        ),
        ("git@git.example:a/shop", "github", "", enterprise),
        (
            "git@gitlab.com:a/shop",
            "",
            "",
            "GITLAB_TOKEN, GITLAB_ACCESS_TOKEN",
        ),
        (
            "acme@acme.ghe.com:a/shop",
            "github",
            "",
            "GH_TOKEN, GITHUB_TOKEN, gh auth token --hostname acme.ghe.com",
        ),
        ("git@codeberg.org:a/shop", "", "", ""),
        ("git@codeberg.org:a/shop", "gitlab", "", ""),
        ("git@codeberg.org:a/shop", "gitea", "", "GITEA_TOKEN"),
    ] {
        assert_eq!(
            tokens(&target(url, kind, api_url), None),
            expected,
            "{url} {kind} {api_url}"
        );
    }
}

#[test]
fn plain_http_carries_a_token_only_on_loopback() {
    let gets_token =
        |host| !tokens(&target(&format!("http://{host}/a/shop"), "gitea", ""), None).is_empty();
    assert!(
        ["localhost:3000", "127.0.0.1", "[::1]:3000"]
            .into_iter()
            .all(gets_token)
    );
    assert!(
        ![
            "git.example",
            "192.0.2.7",
            "localhost.example",
            "127.0.0.1.example"
        ]
        .into_iter()
        .any(gets_token)
    );
}

#[test]
fn gitlab_host_may_be_written_in_several_ways() {
    let gitlab = target("git@lab.example:a/shop", "gitlab", "");
    let gets_token = |host| !tokens(&gitlab, Some(host)).is_empty();
    assert!(
        ["lab.example", "LAB.example:443", "https://lab.example/"]
            .into_iter()
            .all(gets_token)
    );
    assert!(
        ![
            "gitlab.com",
            "lab.example:8443",
            "https://lab.example.org",
            "://"
        ]
        .into_iter()
        .any(gets_token)
    );
}

#[test]
fn the_remote_is_the_named_one_then_ghs_then_upstream_then_origin() {
    let mut settings = settings("git@github.com:me/shop", "", "");
    let asked = |settings: &ForgeSettings| Target::find(settings).unwrap().repository;
    settings
        .remotes
        .push(remote("mirror", "git@gitlab.com:mirror/shop"));
    settings
        .remotes
        .push(remote("work", "git@github.com-work:Work/shop"));
    assert_eq!(asked(&settings), "me/shop");
    settings
        .remotes
        .push(remote("upstream", "https://github.com/ann/shop"));
    assert_eq!(asked(&settings), "ann/shop");
    assert_eq!(
        Target::find(&settings).unwrap().remotes,
        ["me/shop", "work/shop", "ann/shop"]
    );
    settings.remotes[0].gh_resolved = Some("base".into());
    assert_eq!(asked(&settings), "me/shop");
    settings.remotes[0].gh_resolved = Some("parent/shop".into());
    assert_eq!(asked(&settings), "parent/shop");
    settings.remote = Some("mirror".into());
    assert_eq!(asked(&settings), "mirror/shop");
}
