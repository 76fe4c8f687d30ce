//! How the cockpit treats the terminal, and the programs that it starts.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::{env, fs, thread};

use donedeck::model::Pull;
use donedeck::tui;

use super::stage::{observe, pull};
use super::{ESC, STORE, ask, script};
use crate::support::{Pty, Repo, eventually};

#[test]
fn escape_sequences_in_questions_titles_and_output_are_only_shown() {
    let repo = Repo::new();
    observe(&repo, vec![pull(1, "Title \x1b[31m1", 5)]);
    let mut cockpit = repo.cockpit();
    repo.write(
        STORE,
        "- [unresolved] none — Evil \x1b]0;owned\x07 \u{202e}text? (2027-01-01)\n",
    );
    cockpit
        .sees("Evil")
        .sees("Title")
        .press("vprintf 'a\\033]0;own''ed\\007b\\n'; false\r")
        .sees("exit code 1");
    for sequence in ["\x1b]0;owned", "\x1b[31m1", "\u{202e}"] {
        assert!(
            !cockpit.written().contains(sequence),
            "{sequence:?} reached the terminal"
        );
    }
}

#[test]
fn wide_characters_and_a_name_that_is_not_utf8_leave_the_frame_in_line() {
    let repo = Repo::with_task("旧的回调 🚀 cafe\u{301}");
    ask(&repo, &"要保留旧的网址吗 🎉 cafe\u{301} ".repeat(9));
    if cfg!(target_os = "linux") {
        repo.write(OsStr::from_bytes(b"caf\xe9.txt"), "x");
    }
    let mut cockpit = repo.cockpit();
    let screen = cockpit.sees("要保留").screen();
    for row in 2..4 {
        assert_eq!(
            [0, 119].map(|column| screen.cell(row, column).unwrap().contents()),
            ["│"; 2],
            "row {row}"
        );
    }
    cockpit
        .resize(41, 15)
        .sees("━ 1 Questions")
        .press("a日本語")
        .sees("› 日本語");
}

#[test]
fn keys_are_read_although_stdin_is_no_terminal() {
    let repo = Repo::new();
    let job = format!("'{}' </dev/null", env!("CARGO_BIN_EXE_donedeck"));
    let mut shell = Pty::spawn(repo.program("sh").args(["-c", &job]), (120, 36));
    shell.is_ready().press("?").sees("Suspend to the shell");
    shell.press("qq").exits(0).is_restored();
}

#[test]
fn a_screen_that_is_too_small_says_so_until_it_grows() {
    let repo = Repo::new();
    repo.cockpit()
        .resize(39, 15)
        .sees("Too small: needs 40x15")
        .resize(40, 15)
        .sees("Backlog");
}

#[test]
fn suspending_gives_the_terminal_back_and_fg_takes_it_again() {
    let repo = Repo::new();
    let job = format!(
        "set -m; '{}'; echo SUSPENDED; read -r _; fg",
        env!("CARGO_BIN_EXE_donedeck")
    );
    let mut shell = Pty::spawn(repo.program("bash").args(["-c", &job]), (120, 36));
    shell
        .is_ready()
        .press("\x1a")
        .sees("SUSPENDED")
        .is_restored();
    shell
        .press("\r")
        .is_ready()
        .press("?")
        .sees("Suspend to the shell")
        .press("qq")
        .exits(0)
        .is_restored();
}

#[test]
fn the_cockpit_ends_with_its_terminal_even_if_no_sighup_reaches_it() {
    let repo = Repo::new();
    let job = format!(
        "trap '' HUP; '{}'; echo $? >../ended",
        env!("CARGO_BIN_EXE_donedeck")
    );
    let mut shell = Pty::spawn(repo.program("sh").args(["-c", &job]), (120, 36));
    shell.is_ready().hang_up().exits(0);
    assert_eq!(repo.read(repo.beside("ended")), "0\n");
}

/// No input makes the product panic, so this test runs itself in a terminal, as a cockpit with a faulty thread.
#[test]
fn a_panic_restores_the_terminal_is_reported_and_keeps_the_draft() {
    if let Some(fuse) = env::var_os("PANIC_ONCE_THIS_EXISTS") {
        thread::spawn(move || {
            eventually("the fuse is lit", || fs::metadata(&fuse).ok());
            panic!("a planted fault");
        });
        let ended = tui::run(&[env::current_dir().unwrap()], tui::Options::default());
        return assert!(ended.unwrap_err().message.contains("internal error"));
    }
    let repo = Repo::new();
    let mut itself = repo.program(env::current_exe().unwrap().to_str().unwrap());
    itself
        .args(["a_panic_restores_the_terminal", "--nocapture"])
        .env("PANIC_ONCE_THIS_EXISTS", repo.beside("fuse"));
    let mut cockpit = Pty::spawn(&itself, (120, 36));
    cockpit
        .is_ready()
        .press("nHalf a thought")
        .sees("› Half a thought");
    repo.write(repo.beside("fuse"), "");
    cockpit.exits(0).is_restored().sees("a planted fault");
    repo.cockpit().sees("[draft question] Half a thought");
}

#[test]
fn the_editor_gets_the_file_and_the_line_as_arguments() {
    let repo = Repo::with_task("mark");
    repo.write("a $(b).py", "x = 1\ny = 2  # noqa\n");
    let editor = script(
        &repo,
        "editor",
        "echo NOISE; printf '%s\\n' \"$@\" >../arguments.new; mv ../arguments.new ../arguments",
    );
    let mut cockpit = Pty::spawn(repo.command([""; 0]).env("VISUAL", editor), (120, 36));
    cockpit.is_ready().press("2/markers\re");
    let arguments = eventually("the editor has run", || {
        fs::read_to_string(repo.beside("arguments")).ok()
    });
    assert_eq!(
        arguments,
        format!("+2\n{}\n", repo.path("a $(b).py").display())
    );
    assert!(!cockpit.sees("Backlog").text().contains("NOISE"));
}

#[test]
fn only_web_addresses_are_opened_and_an_opener_cannot_spoil_the_screen() {
    let repo = Repo::new();
    let at = |number, url: &str| Pull {
        url: Some(url.into()),
        ..pull(number, "A change", 5)
    };
    observe(
        &repo,
        vec![
            at(1, "https://forge.invalid/pull/1?a=$(b)"),
            at(2, "file:///nowhere"),
        ],
    );
    let browser = script(
        &repo,
        "browser",
        "echo NOISE; printf '\\033[9;9HNOISE' >/dev/tty; echo \"$@\" >>../opened",
    );
    let mut cockpit = Pty::spawn(repo.command([""; 0]).env("BROWSER", browser), (120, 36));
    cockpit
        .is_ready()
        .press("4o")
        .sees("is not a web address")
        .press("jo");
    cockpit.until("the noise has come and gone", |pty| {
        pty.written().contains("NOISE") && !pty.text().contains("NOISE")
    });
    assert_eq!(
        repo.read(repo.beside("opened")),
        "https://forge.invalid/pull/1?a=$(b)\n"
    );

    cockpit
        .press("y")
        .sees("Copied https://forge.invalid/pull/1");
    assert!(
        cockpit
            .written()
            .contains("\x1b]52;c;aHR0cHM6Ly9mb3JnZS5pbnZhbGlk")
    );
}

#[test]
fn a_click_selects_a_row_and_zoom_gives_its_pane_the_screen() {
    let repo = Repo::with_task("click");
    let mut cockpit = repo.cockpit();
    cockpit
        .click("no-new-debt")
        .sees("Is recorded debt no larger")
        .press("z")
        .stops_seeing("Backlog");
    cockpit.press(ESC).sees("Backlog");
}

#[test]
fn fetch_shows_what_the_remote_has_now() {
    let repo = Repo::new();
    repo.git(["clone", "--quiet", ".", "../clone"]);
    let clone = repo.at(repo.beside("clone"));
    let tip = repo.commit("Move on");
    clone
        .cockpit()
        .press("R")
        .sees("Refreshed, but the remote origin is not");
    assert_eq!(clone.git(["rev-parse", "origin/main"]), tip);

    clone.git(["config", "donedeck.forge", "none"]);
    clone
        .cockpit()
        .sees("Backlog · off")
        .press("R")
        .sees("Refreshed");
}

#[test]
fn ascii_and_no_color_hold_for_everything_that_is_written() {
    let repo = Repo::new();
    let mut demo = Pty::spawn(
        repo.command(["demo", "--ascii"]).env("NO_COLOR", "1"),
        (120, 36),
    );
    demo.sees("Speed up search")
        .press("f")
        .sees("every gate must pass")
        .press("q?")
        .sees("Suspend")
        .press("qq")
        .exits(0);
    let written = demo.written();
    assert_eq!(
        written.chars().find(|character| !character.is_ascii()),
        None
    );
    assert!(!written.contains("[38;") && !written.contains("[48;"));
}

#[test]
fn the_config_rebinds_keys_and_turns_the_mouse_and_the_notices_off() {
    let repo = Repo::new();
    let config = repo.beside("home/.config/donedeck/config.toml");
    repo.write(
        &config,
        "mouse = false\nnotices = false\n[keys]\nanswer = \"x\"\n",
    );
    let mut cockpit = repo.cockpit();
    ask(&repo, "Rebound?");
    cockpit
        .sees("x answer")
        .press("xyes\r")
        .sees("Nobody is waiting");
    assert!(!cockpit.written().contains("[?1000h") && !cockpit.written().contains("]9;"));

    repo.write(&config, "\nmouse = maybe\n");
    Pty::spawn(&repo.command([""; 0]), (200, 20))
        .exits(2)
        .sees("config.toml, line 2")
        .is_restored();
}
