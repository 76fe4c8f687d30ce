//! Reading within a limit, and writing so that a kill or a full disk leaves the old content whole.

use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, BufRead, ErrorKind, Read, Write};
use std::os::unix::fs::{FileExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::OFlags;
use tempfile::NamedTempFile;

use crate::error::{Error, Result};
use crate::model::{NOTE_LIMIT, OrUnread, Reading};
use crate::text;

/// The mode of a new file, before the umask.
pub const ORDINARY: u32 = 0o666;
pub const PRIVATE: u32 = 0o600;

/// The bytes of a regular file of at most `limit` bytes, or `None` if there is no such file.
pub fn read_limited(path: &Path, limit: u64) -> Reading<Option<Vec<u8>>> {
    open_existing(path)?
        .map(|file| read_all(&file, limit).reading(path.display()))
        .transpose()
}

pub fn open_existing(path: &Path) -> Reading<Option<File>> {
    match open(path, File::options().read(true)) {
        Err(error) if is_absence(&error) && path.is_symlink() => {
            Err("it links to nothing").reading(path.display())
        }
        Err(error) if is_absence(&error) => Ok(None),
        opened => opened.map(Some).reading(path.display()),
    }
}

/// Opens a regular file. Without `O_NONBLOCK`, a FIFO in its place would block the call itself.
pub fn open(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    let file = options
        .custom_flags(OFlags::NONBLOCK.bits().cast_signed())
        .open(path)?;
    if file.metadata()?.is_file() {
        Ok(file)
    } else {
        Err(io::Error::other("it is not a regular file"))
    }
}

/// Opens a file to read it and to add to its end, creating it if need be.
pub fn open_to_append(path: &Path) -> io::Result<File> {
    open(path, File::options().read(true).append(true).create(true))
}

pub fn read_all(file: &File, limit: u64) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(text::too_large(limit));
    let length = file.metadata()?.len();
    if length > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        Err(too_large())
    } else {
        Ok(bytes)
    }
}

/// A line, cut short if it is longer than any event, and its whole length.
pub fn read_line(reader: &mut impl BufRead) -> io::Result<(Vec<u8>, usize)> {
    let mut bytes = Vec::new();
    let mut length = reader
        .by_ref()
        .take(2 * NOTE_LIMIT)
        .read_until(b'\n', &mut bytes)?;
    if length as u64 == 2 * NOTE_LIMIT && !bytes.ends_with(b"\n") {
        length += reader.skip_until(b'\n')?;
    }
    Ok((bytes, length))
}

/// Appends with one write, on a new line even if the last one is torn.
pub fn append_lines(path: &Path, lines: &[u8]) -> io::Result<()> {
    let mut file = open_to_append(path)?;
    let mut last = *b"\n";
    if let Some(end) = file.metadata()?.len().checked_sub(1) {
        file.read_exact_at(&mut last, end)?;
    }
    let opening: &[u8] = if last == *b"\n" { b"" } else { b"\n" };
    file.write_all(&[opening, lines].concat())?;
    file.sync_data()
}

/// False only if there is certainly nothing at `path`.
pub fn is_present(path: &Path) -> bool {
    !path
        .symlink_metadata()
        .is_err_and(|error| is_absence(&error))
}

/// The paths in a folder; none if there is no such folder.
pub fn list(dir: &Path) -> Reading<Vec<PathBuf>> {
    match fs::read_dir(dir) {
        Err(error) if is_absence(&error) => Ok(Vec::new()),
        listed => listed
            .and_then(|all| all.map(|entry| Ok(entry?.path())).collect())
            .reading(dir.display()),
    }
}

pub fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// A file's text, or which line keeps it from being text.
pub fn decode(bytes: &[u8]) -> Result<&str, String> {
    let line = |offset| line_at(bytes, offset);
    let text = str::from_utf8(bytes)
        .map_err(|error| format!("line {} is not UTF-8", line(error.valid_up_to())))?;
    match text.find('\0') {
        Some(offset) => Err(format!(
            "line {} holds a NUL byte, so it is not UTF-8 text",
            line(offset)
        )),
        None => Ok(text),
    }
}

/// The number of the line that holds the byte at `offset`.
pub fn line_at(bytes: &[u8], offset: usize) -> usize {
    1 + bytes
        .iter()
        .take(offset)
        .filter(|&&byte| byte == b'\n')
        .count()
}

/// Replaces a file atomically and durably. It keeps its mode; a new one gets `mode`.
pub fn replace(path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    commit(stage(path, bytes, mode)?, path)
}

/// Puts the next content of `path` on disk beside it.
pub fn stage(path: &Path, bytes: &[u8], mode: u32) -> io::Result<NamedTempFile> {
    let staged = stage_unflushed(path, bytes, mode)?;
    staged.as_file().sync_all()?;
    Ok(staged)
}

pub fn stage_unflushed(path: &Path, bytes: &[u8], mode: u32) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    let staged = builder
        .permissions(Permissions::from_mode(mode))
        .tempfile_in(parent(path))?;
    let mut file = staged.as_file();
    if let Ok(old) = path.metadata() {
        file.set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    Ok(staged)
}

pub fn commit(staged: NamedTempFile, path: &Path) -> io::Result<()> {
    staged.persist(path)?;
    sync(parent(path))
}

/// Creates a folder and those above it, durably.
pub fn make_dirs(dir: &Path) -> io::Result<()> {
    if dir.is_dir() {
        return Ok(());
    }
    make_dirs(parent(dir))?;
    match fs::create_dir(dir) {
        Err(_) if dir.is_dir() => Ok(()),
        made => made.and_then(|()| sync(parent(dir))),
    }
}

pub fn sync(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

pub fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// Turns a failed write into an error that names the file and the way out.
pub trait Writing<T> {
    fn writing(self, path: &Path) -> Result<T>;
}

impl<T> Writing<T> for io::Result<T> {
    fn writing(self, path: &Path) -> Result<T> {
        self.map_err(|cause| {
            let hint = match cause.kind() {
                ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
                    "make room and try again"
                }
                _ => "check that it is a regular file in a folder that you may write to",
            };
            Error::internal(format!("cannot write {}: {cause}", path.display())).hint(hint)
        })
    }
}
