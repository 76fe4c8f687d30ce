//! Other processes of this user: whether they live, and who started them.

use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use waitpid_any::WaitHandle;

/// The time between two looks where the system cannot report an exit, as on Linux before 5.3.
const POLL: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Process {
    pub pid: u32,
    /// Tells it from a later process with the same pid, where the system says when it began.
    birth: String,
}

impl Process {
    /// `None` if it has ended, also if its parent has not noticed yet.
    pub fn of(pid: u32) -> Option<Self> {
        Some(Self {
            pid,
            birth: system::birth(pid)?,
        })
    }

    pub fn current() -> Option<Self> {
        Self::of(std::process::id())
    }

    pub fn is_alive(&self) -> bool {
        Self::of(self.pid).as_ref() == Some(self)
    }

    pub fn parent(&self) -> Option<Self> {
        Self::of(system::parent(self.pid)?)
    }

    /// The process that wanted this one run. Shells and wrappers in between are passed over: they
    /// are known by command lines that end in this one's `arguments`.
    pub fn starter(&self, arguments: &str) -> Option<Self> {
        let mut ancestors = std::iter::successors(self.parent(), Self::parent);
        let is_wrapper = |it: &Self| it.command_line().trim_end().ends_with(arguments);
        ancestors.find(|ancestor| !is_wrapper(ancestor))
    }

    /// Its program and arguments, with spaces between them.
    pub fn command_line(&self) -> String {
        system::command_line(self.pid).unwrap_or_default()
    }

    /// A variable that it was started with. Only Linux tells.
    pub fn variable(&self, name: &str) -> Option<String> {
        let all = std::fs::read(format!("/proc/{}/environ", self.pid)).ok()?;
        let all = String::from_utf8_lossy(&all);
        let value = all
            .split('\0')
            .find_map(|it| it.strip_prefix(name)?.strip_prefix('='));
        value.map(str::to_owned)
    }

    /// Its current folder. Only Linux tells.
    pub fn folder(&self) -> Option<PathBuf> {
        std::fs::read_link(format!("/proc/{}/cwd", self.pid)).ok()
    }

    /// The processes of this name that have a terminal. Only Linux tells.
    pub fn at_terminals(name: &str) -> Vec<Self> {
        let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        entries
            .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
            .filter(|&pid| Stat::of(pid).is_some_and(|it| it.name == name && it.has_terminal))
            .filter_map(Self::of)
            .collect()
    }

    /// Calls `ended` on a thread of its own, which sleeps until the process has ended.
    pub fn on_exit(&self, ended: impl FnOnce() + Send + 'static) {
        let process = self.clone();
        let wait = move || {
            let handle = WaitHandle::open(process.pid.cast_signed());
            // The handle came first, so it is this process's and not a successor's.
            if let Ok(mut handle) = handle
                && process.is_alive()
                && handle.wait().is_ok()
            {
                return ended();
            }
            while process.is_alive() {
                thread::sleep(POLL);
            }
            ended();
        };
        if let Err(error) = thread::Builder::new().name("exit".into()).spawn(wait) {
            tracing::debug!(%error, pid = self.pid, "cannot wait for a process");
        }
    }
}

/// A line of `/proc/PID/stat`, of a process that has not ended.
struct Stat {
    name: String,
    has_terminal: bool,
    #[cfg(target_os = "linux")]
    parent: u32,
    /// In clock ticks since the boot.
    #[cfg(target_os = "linux")]
    started: u64,
}

impl Stat {
    fn of(pid: u32) -> Option<Self> {
        let line = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
        let line = String::from_utf8_lossy(&line);
        // The name stands in brackets, and may hold any character.
        let (name, rest) = line.split_once('(')?.1.rsplit_once(") ")?;
        let fields: Vec<_> = rest.split(' ').collect();
        if matches!(*fields.first()?, "Z" | "X") {
            return None;
        }
        Some(Self {
            name: name.to_owned(),
            has_terminal: *fields.get(4)? != "0",
            #[cfg(target_os = "linux")]
            parent: fields.get(1)?.parse().ok()?,
            #[cfg(target_os = "linux")]
            started: fields.get(19)?.parse().ok()?,
        })
    }
}

#[cfg(target_os = "linux")]
mod system {
    use std::fs;
    use std::sync::LazyLock;

    use super::Stat;

    static BOOT: LazyLock<String> =
        LazyLock::new(|| fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default());

    pub fn birth(pid: u32) -> Option<String> {
        Some(format!("{} {}", BOOT.trim(), Stat::of(pid)?.started))
    }

    pub fn parent(pid: u32) -> Option<u32> {
        Some(Stat::of(pid)?.parent)
    }

    pub fn command_line(pid: u32) -> Option<String> {
        let words = fs::read(format!("/proc/{pid}/cmdline")).ok()?;
        Some(String::from_utf8_lossy(&words).replace('\0', " "))
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use std::process::Command;

    /// Only a process that has not ended can be waited for.
    pub fn birth(pid: u32) -> Option<String> {
        let pid = rustix::process::Pid::from_raw(pid.cast_signed())?;
        rustix::process::test_kill_process(pid).ok()?;
        let handle = waitpid_any::WaitHandle::open(pid.as_raw_pid());
        handle.is_ok().then(String::new)
    }

    pub fn parent(pid: u32) -> Option<u32> {
        ps("ppid=", pid)?.parse().ok()
    }

    pub fn command_line(pid: u32) -> Option<String> {
        ps("args=", pid)
    }

    fn ps(column: &str, pid: u32) -> Option<String> {
        let arguments = ["-ww", "-o", column, "-p", &pid.to_string()];
        let listed = Command::new("/bin/ps").args(arguments).output().ok()?;
        Some(String::from_utf8_lossy(&listed.stdout).trim().to_owned())
    }
}
