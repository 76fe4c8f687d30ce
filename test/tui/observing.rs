//! The cockpit and a forge on loopback.

use super::ask;
use crate::forge::support::{Dialect, Fake, Reply};
use crate::support::{Pty, eventually};

/// The stand-in does not speak git, so `git fetch` is left with nothing to ask it.
fn forge(open: u64) -> Fake {
    let fake = Fake::new(Dialect::GraphQl, open);
    fake.repo
        .git(["config", "remote.origin.skipFetchAll", "true"]);
    fake.repo.git(["remote", "add", "mirror", "."]);
    fake
}

fn cockpit(fake: &Fake) -> Pty {
    Pty::spawn(&fake.command(&[]), (120, 36))
}

#[test]
fn the_forge_is_observed_at_launch_and_on_request_and_a_failure_keeps_the_list() {
    let fake = forge(3);
    let mut cockpit = cockpit(&fake);
    cockpit.sees("3 open").sees("Change 2");

    fake.pulls().remove(&2);
    cockpit
        .press("R")
        .sees("Refreshed")
        .sees("2 open")
        .stops_seeing("Change 2");

    fake.always(Reply::error(401, "Bad credentials"));
    cockpit
        .press("R")
        .sees("✗ seen")
        .sees("2 open")
        .sees("Change 3");
    fake.behave();
    cockpit.press("R").sees("Refreshed").stops_seeing("✗ seen");
}

#[test]
fn keys_and_local_changes_go_on_while_the_forge_never_answers() {
    let fake = forge(3);
    fake.always(Reply::silence());
    let mut cockpit = cockpit(&fake);
    eventually("the forge is asked", || fake.server.take_requests().pop());
    cockpit.sees("● asking the forge");

    ask(&fake.repo, "Still there?");
    cockpit
        .sees("Still there?")
        .press("RaYes\r")
        .sees("Nobody is waiting")
        .sees("Backlog · not observed");
    cockpit.press("q").exits(0).is_restored();
}

#[test]
fn of_several_repositories_each_has_its_own_forge_or_none() {
    let fake = forge(3);
    fake.repo
        .sh("git init -q ../blog; git -C ../blog commit -q --allow-empty -m Begin");
    let mut cockpit = Pty::spawn(&fake.command(&["-C", "../blog", "-C", "."]), (120, 36));
    cockpit.sees("blog · main").sees("3 open").sees("Change 2");

    fake.always(Reply::error(401, "Bad credentials"));
    cockpit.press("R").sees("✗ shop: ").sees("3 open");
    assert!(!cockpit.text().contains("✗ blog"));
}
