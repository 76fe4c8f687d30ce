//! Remotes whose host is an alias of ssh. `doctor` shows the outcome, and sends nothing.

use donedeck::forge::may_exist;

use super::support::{Dialect, Fake};
use super::targets::settings;
use crate::support::Ran;

/// A clone with this remote, and an ssh that resolves every name to `real_host`.
fn clone_of(url: &str, real_host: &str) -> Fake {
    let forge = Fake::new(Dialect::GitHubRest, 0);
    forge.repo.git(["remote", "set-url", "origin", url]);
    let asked = forge.repo.beside("asked");
    let script = format!(
        "echo \"$@\" >>'{}'; echo user git; echo hostname {real_host}",
        asked.display()
    );
    forge.install("ssh", &script);
    forge
}

fn doctor(forge: &Fake) -> Ran {
    Ran::of(&mut forge.command(&["doctor"]))
}

#[test]
fn the_alias_of_a_known_forge_needs_no_setting() {
    for (url, alias, real_host) in [
        (
            "git@github.com-work:ann/shop",
            "github.com-work",
            "github.com",
        ),
        ("ssh://git@Work:443/ann/shop", "Work", "ssh.github.com"),
        ("gh.example:ann/shop", "gh.example", "github.com"),
    ] {
        let forge = clone_of(url, real_host);
        forge.repo.git(["config", "--unset", "donedeck.forge"]);
        doctor(&forge).says("ann/shop on GitHub at https://api.github.com");
        assert_eq!(forge.repo.read("../asked"), format!("-G -- {alias}\n"));
    }
}

#[test]
fn another_servers_alias_is_resolved_and_its_proper_name_is_kept() {
    for (url, real_host) in [
        ("work:ann/shop", "git.example"),
        ("git@git.example:ann/shop", "inner.example"),
    ] {
        doctor(&clone_of(url, real_host)).says("at https://git.example/api/v3");
    }
}

#[test]
fn a_reading_does_not_start_ssh() {
    let forge = clone_of("git@github.com-work:ann/shop", "github.com");
    Ran::of(&mut forge.command(&["--once", "--json"])).json();
    assert!(!forge.repo.beside("asked").exists());
}

#[test]
fn a_forge_may_exist_where_the_settings_or_the_hosts_name_say_so() {
    for (url, kind, expected) in [
        ("git@github.com:ann/shop", "", true),
        ("git@github.com-work:ann/shop", "", true),
        ("git@git.example:ann/shop", "gitlab", true),
        ("git@git.example:ann/shop", "gitlub", true),
        ("git@github.com-work:ann/shop", "none", false),
        ("nas:repos/shop", "", false),
        ("/srv/shop", "github", false),
    ] {
        assert_eq!(
            may_exist(&settings(url, kind, "")),
            expected,
            "{url} {kind}"
        );
    }
}
