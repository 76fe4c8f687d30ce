//! The system calls of a sweep. Each works from an open folder, which spares the kernel the walk down to it.

use std::os::fd::{BorrowedFd, OwnedFd};

use gix::index::entry::stat::Time;
use rustix::fs::{AtFlags, FileType, Mode, OFlags, Stat};
use rustix::io::{Errno, Result};

/// `None` where there is no such thing, or a file or a symbolic link stands in its way.
fn present<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Errno::NOENT | Errno::NOTDIR | Errno::LOOP) => Ok(None),
        result => result.map(Some),
    }
}

pub fn open_folder(parent: BorrowedFd, name: &[u8]) -> Result<Option<OwnedFd>> {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    present(rustix::fs::openat(parent, name, flags, Mode::empty()))
}

pub fn stat(parent: BorrowedFd, name: &[u8]) -> Result<Option<Stat>> {
    present(rustix::fs::statat(parent, name, AtFlags::SYMLINK_NOFOLLOW))
}

pub fn kind(stat: &Stat) -> FileType {
    FileType::from_raw_mode(stat.st_mode)
}

/// A file's state as the index records it, cut to 32 bits as there.
pub fn as_indexed(stat: &Stat) -> gix::index::entry::Stat {
    gix::index::entry::Stat {
        mtime: Time {
            secs: stat.st_mtime as u32,
            nsecs: stat.st_mtime_nsec as u32,
        },
        ctime: Time {
            secs: stat.st_ctime as u32,
            nsecs: stat.st_ctime_nsec as u32,
        },
        dev: stat.st_dev as u32,
        ino: stat.st_ino as u32,
        uid: stat.st_uid,
        gid: stat.st_gid,
        size: stat.st_size as u32,
    }
}

/// Gives the name and kind of everything in a folder, apart from `.git`.
pub fn list(folder: BorrowedFd, mut each: impl FnMut(&[u8], FileType)) -> Result<()> {
    #[cfg(target_os = "linux")]
    let mut buffer = [std::mem::MaybeUninit::uninit(); 8192];
    #[cfg(target_os = "linux")]
    let mut entries = rustix::fs::RawDir::new(folder, &mut buffer);
    #[cfg(not(target_os = "linux"))]
    let entries = &mut rustix::fs::Dir::read_from(folder)?;

    #[cfg_attr(
        not(target_os = "linux"),
        expect(clippy::while_let_on_iterator, reason = "Linux's is no iterator")
    )]
    while let Some(entry) = entries.next() {
        let Some(entry) = present(entry)? else { break };
        match (entry.file_name().to_bytes(), entry.file_type()) {
            (b"." | b".." | b".git", _) => {}
            (name, FileType::Unknown) => stat(folder, name)?
                .iter()
                .for_each(|stat| each(name, kind(stat))),
            (name, kind) => each(name, kind),
        }
    }
    Ok(())
}
