//! Putting the copy's path in place of the checkout's. An editable install, a script's first line
//! and `PATH` all name the checkout, and would have the copy use its files.

use std::borrow::Cow;
use std::env;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use memchr::memmem;

use super::bytes_of;

#[derive(Clone, Debug)]
pub struct Relocation {
    /// Each real path, with its place in the copy.
    moves: Vec<(PathBuf, PathBuf)>,
}

impl Relocation {
    pub fn new(checkout: &Path, copy: &Path) -> Self {
        let mut relocation = Self { moves: Vec::new() };
        relocation.add(checkout, copy);
        // The shell may know the checkout by a path that leads through a link.
        let shells_folder = PathBuf::from(env::var_os("PWD").unwrap_or_default());
        let is_checkout = |path: &&Path| path.canonicalize().is_ok_and(|real| real == checkout);
        if let Some(alias) = shells_folder
            .ancestors()
            .filter(|it| it.is_absolute())
            .find(is_checkout)
        {
            relocation.add(alias, copy);
        }
        relocation
    }

    pub fn add(&mut self, real: &Path, copy: &Path) {
        if self.moves.iter().all(|(known, _)| known != real) {
            self.moves.push((real.to_owned(), copy.to_owned()));
        }
    }

    pub fn apply<'a>(&self, text: &'a [u8]) -> Cow<'a, [u8]> {
        let mut text = Cow::Borrowed(text);
        for (real, copy) in &self.moves {
            if let Some(moved) = replace_path(&text, bytes_of(real), bytes_of(copy)) {
                text = Cow::Owned(moved);
            }
        }
        text
    }

    pub fn path(&self, path: &Path) -> PathBuf {
        OsStr::from_bytes(&self.apply(bytes_of(path))).into()
    }
}

/// Replaces `/work/shop`, but not in `/work/shop-2` or `/old/work/shop`. `None` if it is not there.
fn replace_path(text: &[u8], real: &[u8], copy: &[u8]) -> Option<Vec<u8>> {
    let is_in_name =
        |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"._-~".contains(byte);
    let (mut moved, mut copied) = (Vec::new(), 0);
    for start in memmem::find_iter(text, real) {
        let (before, end) = (&text[..start], start + real.len());
        let follows_option = [b"-I", b"-L", b"-C"]
            .iter()
            .any(|option| before.ends_with(*option));
        let starts_path = follows_option || !before.last().is_some_and(is_in_name);
        if starts_path && !text.get(end).is_some_and(is_in_name) {
            moved.extend_from_slice(&text[copied..start]);
            moved.extend_from_slice(copy);
            copied = end;
        }
    }
    (copied > 0).then(|| [&moved, &text[copied..]].concat())
}
