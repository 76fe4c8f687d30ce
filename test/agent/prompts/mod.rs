//! Agents' own states and prompts, on events recorded from Claude Code 2.1.358, Codex CLI 0.177.4
//! and Gemini CLI 0.72.0. `real` runs the agents themselves.

mod board;
mod claude;
mod cockpit;
mod codex;
mod faults;
mod gemini;
mod messages;
mod stand_in;

use std::fs;
use std::path::PathBuf;

pub use self::board::{Board, tell};
pub use self::stand_in::StandIn;
use crate::support::Repo;

pub const COMMAND: &str = "python3 -c 'print(6*7)'";
pub const LAST_MESSAGE: &str = "The callback is fixed. Shall I also rename the table?";

/// The person's seat on the trunk, and the worktree of an agent.
fn shop() -> (Repo, Repo, Board) {
    let repo = Repo::new();
    let billing = repo.worktree("billing");
    let board = Board::of(&repo);
    (repo, billing, board)
}

pub fn roster(repo: &Repo) -> PathBuf {
    repo.beside("home/.local/state/donedeck/agents")
}

/// All that the roster's files hold.
fn kept(repo: &Repo) -> String {
    let files = fs::read_dir(roster(repo)).unwrap().flatten();
    files
        .filter_map(|file| fs::read_to_string(file.path()).ok())
        .collect()
}
