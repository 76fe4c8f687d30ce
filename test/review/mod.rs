//! The diff, the size of a change and the review screen.

mod deciding;
mod histories;
mod patch;
mod screen;
mod size;

use crate::support::{Pty, Repo};

/// The cockpit on the trunk, with the review of a branch open.
#[track_caller]
pub fn reviewing(repo: &Repo, branch: &str) -> Pty {
    let mut pty = repo.cockpit();
    open(&mut pty, branch);
    pty
}

#[track_caller]
fn open<'a>(pty: &'a mut Pty, branch: &str) -> &'a mut Pty {
    select(pty, branch)
        .press("\r")
        .sees("against main")
        .stops_seeing("… reading")
}

/// Moves to a branch's row on the board.
#[track_caller]
fn select<'a>(pty: &'a mut Pty, branch: &str) -> &'a mut Pty {
    pty.is_ready().press(&format!("3/{branch}\r"))
}

/// What the diff shows on the cursor's line, at 120 columns.
fn cursor_line(pty: &Pty) -> String {
    let text = pty.text();
    let mut diff = text
        .lines()
        .map(|line| String::from_iter(line.chars().skip(36)));
    diff.find(|line| line.contains('▌')).unwrap_or_default()
}

/// `word 1` to `word count`, a line each.
fn numbered(word: &str, count: usize) -> String {
    (1..=count).map(|n| format!("{word} {n}\n")).collect()
}
