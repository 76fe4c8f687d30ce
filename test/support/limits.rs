//! Running the binary with less than it wants: memory, room on the disk, the right to write.

use std::os::unix::process::CommandExt;
use std::process::Command;

use super::{Ran, Repo};

pub const BINARY: &str = env!("CARGO_BIN_EXE_donedeck");
const NOBODY: u32 = 65_534;

impl Repo {
    /// donedeck with 512 MB of address space, where the system lets a shell cap it.
    pub fn with_little_memory(&self, args: &[&str]) -> Command {
        self.after_shell("ulimit -v 500000 2>/dev/null", args)
    }

    /// donedeck on a disk where no file can grow past 4 KiB. A real full disk would take a mount.
    pub fn on_a_full_disk(&self, args: &[&str]) -> Command {
        self.after_shell("trap '' XFSZ; ulimit -f 4", args)
    }

    /// donedeck as a user whom permissions bind. Under root, the whole fixture is given to `nobody` for that.
    pub fn unprivileged(&self, args: &[&str]) -> Command {
        if !rustix::process::geteuid().is_root() {
            return self.command(args);
        }
        let within_reach = self.beside("donedeck");
        Ran::of(self.program("cp").arg(BINARY).arg(&within_reach)).succeeds();
        Ran::of(
            self.program("chown")
                .args(["-R", &NOBODY.to_string()])
                .arg(self.beside(".")),
        )
        .succeeds();
        let mut command = self.program(within_reach);
        command.args(args).uid(NOBODY).gid(NOBODY);
        command
    }

    pub fn after_shell(&self, setup: &str, args: &[&str]) -> Command {
        let mut command = self.program("bash");
        command
            .args(["-c", &format!("{setup}; exec \"$@\""), "bash", BINARY])
            .args(args);
        command
    }
}
