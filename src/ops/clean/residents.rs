//! The other processes whose current folder lies in a worktree, as far as this user may see them.

use std::path::{Path, PathBuf};

use crate::model::{OrUnread, Reading};

/// Each as `name (pid)`.
pub fn of(folder: &Path) -> Reading<Vec<String>> {
    let all = processes().reading("the list of processes")?.into_iter();
    let inside = all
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

#[cfg(target_os = "linux")]
fn processes() -> std::io::Result<Vec<Process>> {
    use std::fs;

    let process = |entry: fs::DirEntry| {
        let pid = entry.file_name().to_str()?.parse().ok()?;
        let folder = fs::read_link(entry.path().join("cwd")).ok()?;
        let name = fs::read_to_string(entry.path().join("comm"))
            .unwrap_or_default()
            .trim()
            .to_owned();
        Some(Process { pid, name, folder })
    };
    Ok(fs::read_dir("/proc")?
        .flatten()
        .filter_map(process)
        .collect())
}

#[cfg(not(target_os = "linux"))]
fn processes() -> std::io::Result<Vec<Process>> {
    // One field a line, each behind its letter: the pid, the command, and last the folder.
    let listed = std::process::Command::new("lsof")
        .args(["-w", "-d", "cwd", "-Fpcn"])
        .current_dir("/")
        .output()?;
    let (mut processes, mut pid, mut name) = (Vec::new(), 0, String::new());
    for line in String::from_utf8_lossy(&listed.stdout).lines() {
        match line.split_at_checked(1) {
            Some(("p", value)) => pid = value.parse().map_err(std::io::Error::other)?,
            Some(("c", value)) => value.clone_into(&mut name),
            Some(("n", value)) => processes.push(Process {
                pid,
                name: name.clone(),
                folder: value.into(),
            }),
            _ => {}
        }
    }
    if processes.is_empty() {
        Err(std::io::Error::other("lsof listed none"))
    } else {
        Ok(processes)
    }
}
