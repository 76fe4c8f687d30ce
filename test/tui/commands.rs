//! The person's shell and their own commands.

use donedeck::model::Pull;

use super::script;
use super::stage::{observe, pull};
use crate::support::{Pty, Repo};

/// Git allows it, and a shell would run part of it.
const BRANCH: &str = "fix$(id>ran);'a'";
const PRINT_TARGET: &str =
    r#"printf "%s\n" "$PWD" "$DONEDECK_CHECKOUT" "$DONEDECK_BRANCH" "$DONEDECK_REQUEST" >../got"#;

/// A trunk, and a worktree with request 41.
fn with_a_request() -> (Repo, Repo) {
    let repo = Repo::new();
    let work = repo.worktree("work");
    work.git(["branch", "--move", BRANCH]);
    let request = Pull {
        branch: Some(BRANCH.into()),
        ..pull(41, "Fix it", 5)
    };
    observe(&repo, vec![request, pull(7, "From a colleague", 90)]);
    (repo, work)
}

fn configure(repo: &Repo, config: &str) {
    repo.write(repo.beside("home/.config/donedeck/config.toml"), config);
}

#[track_caller]
fn got(cockpit: &mut Pty, checkout: &Repo, branch: &str, request: &str) {
    let root = checkout.root().display();
    let expected = format!("{root}\n{root}\n{branch}\n{request}\n");
    let file = checkout.beside("got");
    cockpit.until(&format!("the command got {expected:?}"), |_| {
        std::fs::read_to_string(&file).is_ok_and(|got| got == expected)
    });
    assert!(!checkout.has("ran"));
}

#[test]
fn the_shell_opens_in_the_current_checkout_and_the_cockpit_comes_back() {
    let (repo, work) = with_a_request();
    let mut command = repo.command([""; 0]);
    let mut cockpit = Pty::spawn(command.env("SHELL", "sh"), (120, 36));
    cockpit.is_ready().press("3j!").sees("exit returns");
    cockpit.press(&format!("{PRINT_TARGET}\r"));
    got(&mut cockpit, &work, BRANCH, "41");
    cockpit.press("exit 3\r").sees("3 Branches");
    assert!(!cockpit.text().contains("✗ cannot"));
    cockpit.press("q").exits(0).is_restored();
}

#[test]
fn what_is_typed_for_the_shell_never_runs_as_keys() {
    let repo = Repo::new();
    let shell = script(
        &repo,
        "shell",
        "echo PROMPT; while read -r l && [ \"$l\" != exit ]; do :; done",
    );
    let mut command = repo.command([""; 0]);
    let mut cockpit = Pty::spawn(command.env("SHELL", shell), (120, 36));
    cockpit.is_ready().press("!git status\r").sees("PROMPT");
    cockpit
        .press("\rexit\r")
        .sees("3 Branches")
        .press("q")
        .exits(0);
    assert!(repo.json()["task"].is_null());
}

#[test]
fn a_command_gets_the_checkout_the_branch_and_the_request_as_data() {
    let (repo, work) = with_a_request();
    let command = format!("{PRINT_TARGET}; echo WAITING; read -r _");
    configure(
        &repo,
        &format!("[[command]]\nkey = 'L'\nname = 'look'\ncommand = '{command}'\n"),
    );
    let mut cockpit = repo.cockpit();
    cockpit.sees("L look");
    for (keys, checkout, branch, request) in [
        ("L", &repo, "main", ""),
        ("3jL", &work, BRANCH, "41"),
        ("4jL", &repo, "topic-7", "7"),
    ] {
        cockpit.press(keys).sees("WAITING");
        got(&mut cockpit, checkout, branch, request);
        cockpit.press("\r").sees("3 Branches");
    }
    cockpit.press("?").sees("Your commands");
}

#[test]
fn what_a_failing_command_printed_stays_until_enter_and_ctrl_c_ends_only_the_command() {
    let repo = Repo::new();
    configure(
        &repo,
        "[[command]]\nkey = 'z'\ncommand = 'echo BROKEN; exit 7'\n\
         [[command]]\nkey = 'alt-w'\ncommand = 'echo SLOW; exec sleep 600'\n",
    );
    let mut cockpit = repo.cockpit();
    cockpit
        .press("z")
        .sees("BROKEN")
        .sees("echo ended with exit status: 7");
    cockpit.press("\r").sees("3 Branches");
    cockpit
        .press("\x1bw")
        .sees("SLOW")
        .press("\x03")
        .sees("SIGINT");
    cockpit.press("\r").sees("3 Branches").press("q").exits(0);
}
