//! The other processes whose current folder lies in a worktree, as far as this user may see them.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use crate::model::{OrUnread, Reading};

/// Each as `name (pid)`.
pub fn of(folder: &Path) -> Reading<Vec<String>> {
    // The variable lets the tests try on Linux what macOS does.
    let has_proc = cfg!(target_os = "linux") && env::var_os("DONEDECK_TEST_LSOF").is_none();
    let all = if has_proc { from_proc() } else { from_lsof() };
    let inside = all
        .reading("the list of processes")?
        .into_iter()
        .filter(|process| process.folder.starts_with(folder) && process.pid != std::process::id());
    Ok(inside
        .map(|process| format!("{} ({})", process.name, process.pid))
        .collect())
}

struct Process {
    pid: u32,
    name: String,
    folder: PathBuf,
}

fn from_proc() -> io::Result<Vec<Process>> {
    let process = |entry: fs::DirEntry| {
        let pid = entry.file_name().to_str()?.parse().ok()?;
        let folder = fs::read_link(entry.path().join("cwd")).ok()?;
        let name = fs::read_to_string(entry.path().join("comm")).unwrap_or_default();
        let name = name.trim().to_owned();
        Some(Process { pid, name, folder })
    };
    let entries = fs::read_dir("/proc")?.flatten();
    Ok(entries.filter_map(process).collect())
}

fn from_lsof() -> io::Result<Vec<Process>> {
    // One field a line, each behind its letter: the pid, the command, and last the folder.
    let listed = Command::new("lsof")
        .args(["-w", "-d", "cwd", "-Fpcn"])
        .env("LC_ALL", "C")
        .current_dir("/")
        .output()?;
    let (mut processes, mut pid, mut name) = (Vec::new(), 0, String::new());
    for line in String::from_utf8_lossy(&listed.stdout).lines() {
        match line.split_at_checked(1) {
            Some(("p", value)) => pid = value.parse().map_err(io::Error::other)?,
            Some(("c", value)) => name = unescape(value).to_string_lossy().into_owned(),
            Some(("n", value)) => processes.push(Process {
                pid,
                name: name.clone(),
                folder: unescape(value).into(),
            }),
            _ => {}
        }
    }
    if processes.is_empty() {
        return Err(io::Error::other("lsof listed none"));
    }
    Ok(processes)
}

/// In the C locale, lsof writes `café` as `caf\xc3\xa9`.
fn unescape(printed: &str) -> OsString {
    OsString::from_vec(<Vec<u8> as bstr::ByteVec>::unescape_bytes(printed))
}
