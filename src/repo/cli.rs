//! The git program: for what gix cannot read, and for every write.

use std::ffi::OsStr;
use std::io::{Seek, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, Output, Stdio};

use gix::bstr::ByteSlice;

use super::Repo;
use crate::model::{Reading, Unread};

/// Keeps a child from inheriting the variables by which a git hook points at one particular checkout.
pub fn without_git_location(command: &mut Command) -> &mut Command {
    const LOCATION: [&str; 7] = [
        "GIT_DIR",
        "GIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_COMMON_DIR",
        "GIT_OBJECT_DIRECTORY",
        "GIT_PREFIX",
        "GIT_NAMESPACE",
    ];
    LOCATION.into_iter().fold(command, Command::env_remove)
}

/// Starts a child in a session of its own, and so in a process group with its own id. It has no
/// `/dev/tty` there, so it can neither prompt nor draw over the cockpit.
pub fn without_terminal(command: &mut Command) -> &mut Command {
    #[expect(unsafe_code, reason = "setsid is safe to call between fork and exec")]
    unsafe {
        command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?))
    }
}

impl Repo {
    /// A git command for this checkout that takes no optional lock, fetches no missing object and reads no input.
    pub fn git(&self) -> Command {
        let mut git = Command::new("git");
        without_git_location(&mut git)
            .current_dir(if self.root.join(".git").exists() {
                &self.root
            } else {
                &self.common
            })
            .envs([
                ("GIT_OPTIONAL_LOCKS", "0"),
                ("GIT_NO_LAZY_FETCH", "1"),
                ("LC_ALL", "C"),
            ])
            .stdin(Stdio::null());
        git
    }

    /// Runs git and gives what it printed. It is out of the reach of Ctrl-c, which could leave a write half done.
    pub fn run<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Reading<Vec<u8>> {
        printed(output(self.git().args(args).process_group(0))?)
    }

    /// Like [`run`](Self::run), for a query that answers "no such thing" with exit code 1 and silence.
    pub(super) fn query(&self, args: &[&str]) -> Reading<Option<String>> {
        match output(self.git().args(args))? {
            output if output.status.code() == Some(1) && output.stderr.is_empty() => Ok(None),
            output => Ok(Some(
                printed(output)?.trim_end().to_str_lossy().into_owned(),
            )),
        }
    }

    pub(super) fn run_with_input(&self, args: &[&str], input: &str) -> Reading<Vec<u8>> {
        let spool = || {
            let mut file = tempfile::tempfile()?;
            file.write_all(input.as_bytes())?;
            file.rewind().map(|()| file)
        };
        let input =
            spool().map_err(|cause| Unread::new(format!("cannot write to git: {cause}")))?;
        printed(output(self.git().args(args).stdin(input))?)
    }
}

fn output(git: &mut Command) -> Reading<Output> {
    git.output()
        .map_err(|cause| Unread::new(format!("cannot run git: {cause}")))
}

fn printed(output: Output) -> Reading<Vec<u8>> {
    if output.status.success() {
        return Ok(output.stdout);
    }
    let said = output
        .stderr
        .lines()
        .next()
        .unwrap_or_default()
        .to_str_lossy();
    Err(Unread::new(format!(
        "git failed ({}): {said}",
        output.status
    )))
}
