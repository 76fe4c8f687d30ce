//! Where a token goes, and where it must not.

use serde_json::json;

use super::support::{Dialect, Fake, Reply, Server, TOKEN, numbers};
use crate::support::Ran;

const WITH_TOKEN: [Dialect; 2] = [Dialect::GraphQl, Dialect::GitLab];

/// Refreshes, and gives the token that the first request carried.
fn sent_with(forge: &Fake, variables: &[(&str, &str)]) -> Option<String> {
    forge.refresh_with(variables);
    let requests = forge.server.take_requests();
    Some(
        requests[0]
            .header("authorization")?
            .strip_prefix("Bearer ")
            .unwrap()
            .to_owned(),
    )
}

#[test]
fn a_redirect_to_another_origin_is_not_followed() {
    for dialect in WITH_TOKEN {
        let (forge, other) = (Fake::new(dialect, 2), Server::bystander());
        forge.always(Reply::redirect(format!(
            "{}/list?private_token={TOKEN}",
            other.url
        )));
        forge
            .refresh()
            .exits(12)
            .says("another origin")
            .says(&other.url)
            .never_says(TOKEN);
        assert!(other.take_requests().is_empty());
    }
}

#[test]
fn a_link_to_another_origin_gives_only_its_page_number() {
    let (forge, other) = (Fake::new(Dialect::GitLab, 150), Server::bystander());
    let link = format!(
        "<{}/list?state=opened&per_page=100&page=2>; rel=\"next\"",
        other.url
    );
    forge.twist(move |request, usual, _| {
        if request.is_for_a_later_page() {
            usual
        } else {
            usual.with("link", &link)
        }
    });
    forge.refresh().succeeds();
    assert_eq!(numbers(&forge.repo).len(), 150);
    assert!(other.take_requests().is_empty());
}

#[test]
fn a_proxy_sees_nothing_of_loopback() {
    let (forge, proxy) = (Fake::new(Dialect::GitLab, 2), Server::bystander());
    let variables = ["ALL_PROXY", "HTTPS_PROXY", "HTTP_PROXY", "http_proxy"]
        .map(|name| (name, proxy.url.as_str()));
    forge.refresh_with(&variables).succeeds();
    assert!(proxy.take_requests().is_empty());
}

#[test]
fn neither_the_token_nor_the_remotes_password_is_in_any_file_or_message() {
    for dialect in WITH_TOKEN {
        let forge = Fake::new(dialect, 120);
        let with_password = forge
            .server
            .url
            .replace("://", "://s3cret-name:s3cret-word@");
        forge.repo.git([
            "remote",
            "set-url",
            "origin",
            &format!("{with_password}/ann/shop.git"),
        ]);
        forge
            .repo
            .git(["config", "donedeck.apiUrl", &with_password]);
        forge.repo.run(["start", "keep secrets"]).succeeds();
        forge.refresh().succeeds().never_says("s3cret");
        let echoes = [
            Reply::error(401, &format!("{TOKEN} has expired")),
            Reply::json(json!({"errors": [{"message": format!("{TOKEN} has expired")}]})),
            Reply::json(json!(TOKEN)),
            Reply::error(429, TOKEN),
        ];
        for echo in echoes {
            forge.always(echo);
            forge.refresh().exits(12).never_says("s3cret");
        }
        for args in [
            &["--once", "--json", "--refresh"][..],
            &["doctor"],
            &["history"],
        ] {
            Ran::of(&mut forge.command(args)).never_says("s3cret");
        }
        let holders = Ran::of(forge.repo.program("grep").args(["-rl", "s3cret", ".."]));
        assert_eq!(holders.stdout, "../shop/.git/config\n");
        let bearer = format!("Bearer {TOKEN}");
        assert!(
            forge
                .server
                .take_requests()
                .iter()
                .all(|request| request.header("authorization") == Some(&bearer))
        );
    }
}

#[test]
fn a_host_of_no_named_kind_gets_no_request() {
    let forge = Fake::new(Dialect::GitLab, 2);
    forge.repo.git(["config", "--unset", "donedeck.forge"]);
    forge
        .refresh()
        .exits(12)
        .says("nothing was sent")
        .says("git config donedeck.forge");
    forge
        .repo
        .git(["config", "donedeck.apiUrl", &forge.server.url]);
    Ran::of(&mut forge.command(&["--once", "--refresh"])).says("nothing was sent");
    assert!(forge.server.take_requests().is_empty());
}

#[test]
fn a_forge_that_is_switched_off_is_not_asked_and_drops_the_question() {
    let forge = Fake::new(Dialect::GitLab, 2);
    forge.repo.git(["config", "donedeck.forge", "none"]);
    forge.refresh().exits(12).says("switched off");
    assert_eq!(forge.repo.status("backlog-not-grown"), "not asked");
    assert!(forge.server.take_requests().is_empty());
}

#[test]
fn only_a_refresh_uses_the_network() {
    let forge = Fake::new(Dialect::GitLab, 2);
    for args in [
        &["start", "stay home"][..],
        &["--once", "--all"],
        &["check"],
    ] {
        Ran::of(&mut forge.command(args));
    }
    Ran::of(&mut forge.command(&["doctor"]))
        .says("ann/shop on GitLab")
        .says("GITLAB_TOKEN");
    assert!(forge.server.take_requests().is_empty());
}

#[test]
fn an_enterprise_host_gets_its_own_token_and_never_that_of_github_com() {
    let forge = Fake::new(Dialect::GitHubRest, 0);
    let mut variables = vec![
        ("GH_TOKEN", "public"),
        ("GITHUB_TOKEN", "public"),
        ("GITLAB_TOKEN", "lab"),
    ];
    assert_eq!(sent_with(&forge, &variables), None);
    let host = forge.server.url.trim_start_matches("http://");
    forge.install_gh(&format!(
        "test \"$*\" = 'auth token --hostname {host}' && echo \"${{GH_TOKEN:-from-gh}}\""
    ));
    assert_eq!(sent_with(&forge, &variables).unwrap(), "from-gh");
    variables.push(("GITHUB_ENTERPRISE_TOKEN", "second"));
    assert_eq!(sent_with(&forge, &variables).unwrap(), "second");
    variables.push(("GH_ENTERPRISE_TOKEN", " first\r\n"));
    assert_eq!(sent_with(&forge, &variables).unwrap(), "first");
}

#[test]
fn gitlab_host_keeps_the_token_for_that_host() {
    let forge = Fake::new(Dialect::GitLab, 0);
    assert_eq!(
        sent_with(&forge, &[("GITLAB_HOST", "gitlab.example")]),
        None
    );
    assert_eq!(
        sent_with(&forge, &[("GITLAB_HOST", &forge.server.url)]).unwrap(),
        TOKEN
    );
}

#[test]
fn a_token_that_would_break_the_header_is_refused_without_being_shown() {
    let forge = Fake::new(Dialect::GitLab, 0);
    forge
        .refresh_with(&[("GITLAB_TOKEN", "s3cret\nX-More: 1")])
        .exits(12)
        .says("GITLAB_TOKEN")
        .never_says("s3cret");
    assert!(forge.server.take_requests().is_empty());
}

#[test]
fn each_of_glabs_variables_keeps_each_of_its_tokens_for_one_host() {
    let forge = Fake::new(Dialect::GitLab, 1);
    let sent_token = |variables: &[(&str, &str)]| {
        forge.refresh_with(variables).succeeds();
        forge.server.take_requests()[0]
            .header("authorization")
            .is_some()
    };
    for token in ["GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN"] {
        for host in ["GITLAB_HOST", "GITLAB_URI", "GL_HOST"] {
            let with_host = |value| [("GITLAB_TOKEN", ""), (token, TOKEN), (host, value)];
            assert!(sent_token(&with_host(&forge.server.url)), "{token} {host}");
            assert!(!sent_token(&with_host("lab.example")), "{token} {host}");
        }
    }
}
