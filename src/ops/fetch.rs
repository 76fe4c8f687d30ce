//! `git fetch`, where nobody can type a password.

use std::time::Duration;

use super::Checkout;
use crate::error::{Error, Result};
use crate::{forge, text};

const FETCH_TIMEOUT: Duration = Duration::from_secs(120);

/// Fetches every remote, with no prompt and no use of the terminal.
pub fn fetch(checkout: &Checkout) -> Result<()> {
    if checkout.repo.forge_settings().remotes.is_empty() {
        return Ok(());
    }
    let mut git = checkout.repo.git();
    git.args(["fetch", "--all", "--quiet", "--no-auto-gc"]);
    // These helpers would open a window, which needs no terminal.
    git.env("GIT_ASKPASS", "")
        .env("SSH_ASKPASS_REQUIRE", "never")
        .env("GCM_INTERACTIVE", "never");
    git.env("GIT_TERMINAL_PROMPT", "0");
    let cause = match forge::run_unattended(git, FETCH_TIMEOUT) {
        Ok(output) if output.status.success() => return Ok(()),
        Ok(output) => {
            let said = forge::without_credentials(&String::from_utf8_lossy(&output.stderr));
            let line = said
                .lines()
                .map(str::trim)
                .find(|line| !line.is_empty() && !line.starts_with("Warning: "));
            line.map_or_else(
                || output.status.to_string(),
                |line| line.trim_start_matches("fatal: ").to_owned(),
            )
        }
        Err(error) => error.to_string(),
    };
    Err(
        Error::missing(format!("git fetch failed: {}", text::harmless(&cause)))
            .hint("run git fetch in a terminal, where it can ask for a password"),
    )
}
