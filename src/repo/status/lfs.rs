//! Git LFS pointers, worked out here. Its own filter stores a copy of every file that it is shown.

use std::fs::File;
use std::io::{self, Read};

use gix::bstr::ByteSlice;
use gix::filter::plumbing::Driver;
use sha2::{Digest, Sha256};

use super::convert::for_each_chunk;

/// Every pointer is smaller than this.
pub const POINTER_LIMIT: u64 = 1024;

/// Whether a filter is plain git-lfs, under whatever name.
pub fn is_lfs(driver: &Driver) -> bool {
    let Some(command) = driver.process.as_ref().or(driver.clean.as_ref()) else {
        return false;
    };
    let command = command.to_str_lossy().replace("git lfs ", "git-lfs ");
    let words: Vec<_> = command.split_whitespace().collect();
    let [program, "clean" | "filter-process", rest @ ..] = &words[..] else {
        return false;
    };
    let is_usual = |word: &&str| ["--", "%f", "--skip"].contains(word);
    program.rsplit('/').next() == Some("git-lfs") && rest.iter().all(is_usual)
}

/// What git-lfs gives git for a file. One that is empty, or a pointer already, stays as it is.
pub fn clean(file: &mut File, size: u64) -> io::Result<Vec<u8>> {
    let mut hasher = Sha256::new();
    if size < POINTER_LIMIT {
        let mut bytes = Vec::new();
        file.take(size).read_to_end(&mut bytes)?;
        if bytes.is_empty() || size_pointed_at(&bytes).is_some() {
            return Ok(bytes);
        }
    }
    for_each_chunk(file, size, |chunk| hasher.update(chunk))?;
    let digest = hasher.finalize();
    let digest: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
    let version = "https://git-lfs.github.com/spec/v1";
    Ok(format!("version {version}\noid sha256:{digest}\nsize {size}\n").into_bytes())
}

/// The size of the file that a pointer stands for; `None` for any other text.
pub fn size_pointed_at(pointer: &[u8]) -> Option<u64> {
    let lines: Vec<_> = pointer.to_str().ok()?.trim().lines().collect();
    let [version, .., oid, size] = lines[..] else {
        return None;
    };
    let digest = oid.strip_prefix("oid sha256:")?;
    if !version.starts_with("version http") || digest.len() != 64 {
        return None;
    }
    size.strip_prefix("size ")?.parse().ok()
}
