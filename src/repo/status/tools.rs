//! Ignore rules and clean filters. Both are costly to set up and most folders need neither, so threads borrow them.

use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::sync::{LazyLock, Mutex};

use gix::bstr::ByteSlice;
use gix::index::State;
use gix::index::entry::Mode;
use gix::objs::Kind;
use gix::objs::tree::EntryKind;
use gix::worktree::Stack;
use gix::worktree::stack::state::ignore;

use super::convert::{Converter, Subject, failed};
use super::{Index, LARGE, os_path};
use crate::model::{OrUnread, Reading};
use crate::repo::objects::Version;
use crate::repo::open::chain;
use crate::repo::{Id, Repo};
use crate::sync::locked;

/// It remembers the rules that it has read and keeps filter programs running, so it lives for one reading.
pub struct Toolbox<'a> {
    repo: &'a Repo,
    index: &'a Index,
    idle: Mutex<Vec<Tools>>,
}

#[derive(Default)]
struct Tools {
    ignores: Option<(Stack, gix::Repository)>,
    converter: Option<Converter>,
}

pub struct DiffAttributes {
    /// `-diff` or `binary`: git shows no lines for it.
    pub no_diff: bool,
    /// `linguist-generated`, for which forges fold a file.
    pub generated: bool,
}

impl<'a> Toolbox<'a> {
    pub fn new(repo: &'a Repo, index: &'a Index) -> Self {
        Self {
            repo,
            index,
            idle: Mutex::default(),
        }
    }

    /// For files that are read as if git did not track them.
    pub fn without_index(repo: &'a Repo) -> Self {
        static EMPTY: LazyLock<Index> = LazyLock::new(|| State::new(gix::hash::Kind::Sha1).into());
        Self::new(repo, &EMPTY)
    }

    fn with<T>(&self, work: impl FnOnce(&mut Tools) -> T) -> T {
        let idle = locked(&self.idle).pop();
        let mut tools = idle.unwrap_or_default();
        let result = work(&mut tools);
        locked(&self.idle).push(tools);
        result
    }

    fn converter<'t>(&self, tools: &'t mut Tools) -> io::Result<&'t mut Converter> {
        Ok(match &mut tools.converter {
            Some(converter) => converter,
            unset => unset.insert(Converter::new(self.repo, &self.index.rule_files)?),
        })
    }

    fn subject<'p>(&self, path: &'p [u8]) -> Subject<'p> {
        let entry = self.index.entry_by_path(path.as_bstr());
        let indexed = entry.map(|entry| entry.id);
        Subject { path, indexed }
    }

    pub fn is_ignored(&self, path: &[u8], is_folder: bool) -> Reading<bool> {
        let what = format_args!("the ignore rules for {}", path.as_bstr());
        self.with(|Tools { ignores, .. }| {
            let (stack, gix) = match ignores {
                Some(ignores) => ignores,
                None => {
                    let source = ignore::Source::WorktreeThenIdMappingIfNotSkipped;
                    let gix = self.repo.local();
                    let stack = gix.excludes(&self.index.rule_files, None, source);
                    let stack = stack.map_err(chain).reading(what)?.detach();
                    ignores.insert((stack, gix))
                }
            };
            let mode = if is_folder { Mode::DIR } else { Mode::FILE };
            Ok(stack
                .at_entry(path, Some(mode), &gix.objects)
                .reading(what)?
                .is_excluded())
        })
    }

    /// What `git add` would make of a working file; `None` if it is gone, or nothing that git can hold.
    pub(in crate::repo) fn hash(
        &self,
        path: &[u8],
        indexed: Option<Mode>,
    ) -> Reading<Option<Version>> {
        match self.with(|tools| self.hash_with(tools, path, indexed)) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
            hashed => hashed.reading(path.as_bstr()),
        }
    }

    fn hash_with(
        &self,
        tools: &mut Tools,
        path: &[u8],
        indexed: Option<Mode>,
    ) -> io::Result<Option<Version>> {
        let file = self.repo.root.join(os_path(path));
        let metadata = file.symlink_metadata()?;
        let disk = self
            .repo
            .layout
            .disk
            .as_ref()
            .map_err(|why| io::Error::other(why.to_string()))?;
        let (kind, id) = if metadata.is_symlink() {
            (
                EntryKind::Link,
                hash_bytes(self.repo, fs::read_link(file)?.as_os_str().as_bytes())?,
            )
        } else if !metadata.is_file() {
            return Ok(None);
        } else if indexed == Some(Mode::SYMLINK) && !disk.symlinks {
            (EntryKind::Link, hash_bytes(self.repo, &fs::read(file)?)?)
        } else {
            let executable = match disk.executable_bit {
                true => metadata.permissions().mode() & 0o100 != 0,
                false => indexed == Some(Mode::FILE_EXECUTABLE),
            };
            let kind = if executable {
                EntryKind::BlobExecutable
            } else {
                EntryKind::Blob
            };
            let converter = self.converter(tools)?;
            (
                kind,
                converter.hash(self.subject(path), File::open(file)?, metadata.len())?,
            )
        };
        Ok(Some(Version { kind, id }))
    }

    /// Whether a working file is large, and its size alone shows that it is not `version`. This
    /// spares hashing a log or a database each time that it grows.
    pub(in crate::repo) fn differs_in_size(&self, path: &[u8], version: Option<Version>) -> bool {
        let Some(size) = self.large_size(path) else {
            return false;
        };
        let Some(version) = version.filter(|version| version.is_file()) else {
            return true;
        };
        let compare = |tools: &mut Tools| {
            let file = File::open(self.repo.root.join(os_path(path)))?;
            (self.converter(tools)?).differs_in_size(self.subject(path), file, size, version.id)
        };
        self.with(compare).unwrap_or(false)
    }

    /// The size of a working file, if it is an ordinary file and a large one.
    pub fn large_size(&self, path: &[u8]) -> Option<u64> {
        let file = self.repo.root.join(os_path(path)).symlink_metadata().ok()?;
        (file.is_file() && file.len() > LARGE).then_some(file.len())
    }

    /// The bytes that `git add` would store for a working file; `None` if the file is larger than
    /// `limit`. One that is gone has none.
    pub fn read(&self, path: &[u8], limit: u64) -> Reading<Option<Vec<u8>>> {
        match self.with(|tools| self.read_with(tools, path, limit)) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Some(Vec::new())),
            read => read.reading(path.as_bstr()),
        }
    }

    fn read_with(&self, tools: &mut Tools, path: &[u8], limit: u64) -> io::Result<Option<Vec<u8>>> {
        let file = self.repo.root.join(os_path(path));
        let metadata = file.symlink_metadata()?;
        if metadata.is_symlink() {
            return Ok(Some(fs::read_link(file)?.as_os_str().as_bytes().to_vec()));
        } else if !metadata.is_file() {
            return Err(io::ErrorKind::NotFound.into());
        } else if metadata.len() > limit {
            return Ok(None);
        }
        let converter = self.converter(tools)?;
        converter
            .read(self.subject(path), File::open(file)?, metadata.len())
            .map(Some)
    }

    /// What `.gitattributes` says about showing a file's changes.
    pub fn attributes(&self, path: &[u8]) -> Reading<DiffAttributes> {
        let names = ["diff", "linguist-generated"];
        let states = self.with(|tools| self.converter(tools)?.attributes(path, names));
        let states = states.reading(format_args!("the attributes of {}", path.as_bstr()))?;
        let (diff, generated) = (states[0].as_ref(), states[1].as_ref());
        Ok(DiffAttributes {
            no_diff: diff.is_unset(),
            generated: generated.is_set() && generated.as_bstr().is_none_or(|it| it == "true"),
        })
    }
}

fn hash_bytes(repo: &Repo, bytes: &[u8]) -> io::Result<Id> {
    gix::objs::compute_hash(repo.gix.objects.object_hash(), Kind::Blob, bytes).map_err(failed)
}
