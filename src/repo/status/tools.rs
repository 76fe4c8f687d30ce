//! Ignore rules and clean filters. Both are costly to set up and most folders need neither, so threads borrow them.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use gix::bstr::ByteSlice;
use gix::filter::plumbing::pipeline::convert::ToGitOutcome;
use gix::index::State;
use gix::index::entry::Mode;
use gix::objs::Kind;
use gix::objs::tree::EntryKind;
use gix::worktree::Stack;
use gix::worktree::stack::state::{attributes, ignore};

use super::os_path;
use crate::model::{OrUnread, Reading};
use crate::repo::objects::Version;
use crate::repo::open::chain;
use crate::repo::{Id, Repo};
use crate::sync::locked;

/// A file above this size is hashed as a stream.
const STREAM_FROM: u64 = 1 << 20;

/// It remembers the rules that it has read and keeps filter programs running, so it lives for one reading.
pub struct Toolbox<'a> {
    repo: &'a Repo,
    index: &'a State,
    idle: Mutex<Vec<Tools>>,
}

struct Tools {
    gix: gix::Repository,
    ignores: Option<Stack>,
    filters: Option<(gix::filter::plumbing::Pipeline, Stack)>,
}

impl<'a> Toolbox<'a> {
    pub fn new(repo: &'a Repo, index: &'a State) -> Self {
        Self {
            repo,
            index,
            idle: Mutex::default(),
        }
    }

    fn with<T>(&self, work: impl FnOnce(&mut Tools) -> T) -> T {
        let idle = locked(&self.idle).pop();
        let mut tools = idle.unwrap_or_else(|| Tools {
            gix: self.repo.local(),
            ignores: None,
            filters: None,
        });
        let result = work(&mut tools);
        locked(&self.idle).push(tools);
        result
    }

    pub fn is_ignored(&self, path: &[u8], is_folder: bool) -> Reading<bool> {
        let what = format_args!("the ignore rules for {}", path.as_bstr());
        self.with(|Tools { gix, ignores, .. }| {
            let source = ignore::Source::WorktreeThenIdMappingIfNotSkipped;
            let stack = match ignores {
                Some(stack) => stack,
                None => ignores.insert(
                    gix.excludes(self.index, None, source)
                        .map_err(chain)
                        .reading(what)?
                        .detach(),
                ),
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
        let abilities = tools.gix.filesystem_options().map_err(failed)?;
        let (kind, id) = if metadata.is_symlink() {
            (
                EntryKind::Link,
                hash_bytes(&tools.gix, fs::read_link(file)?.as_os_str().as_bytes())?,
            )
        } else if !metadata.is_file() {
            return Ok(None);
        } else if indexed == Some(Mode::SYMLINK) && !abilities.symlink {
            (EntryKind::Link, hash_bytes(&tools.gix, &fs::read(file)?)?)
        } else {
            let executable = match abilities.executable_bit {
                true => metadata.permissions().mode() & 0o100 != 0,
                false => indexed == Some(Mode::FILE_EXECUTABLE),
            };
            let kind = if executable {
                EntryKind::BlobExecutable
            } else {
                EntryKind::Blob
            };
            (
                kind,
                self.hash_filtered(tools, path, File::open(file)?, metadata.len())?,
            )
        };
        Ok(Some(Version { kind, id }))
    }

    fn hash_filtered(
        &self,
        Tools { gix, filters, .. }: &mut Tools,
        path: &[u8],
        file: File,
        size: u64,
    ) -> io::Result<Id> {
        let (pipeline, stack) = match filters {
            Some(filters) => filters,
            None => {
                let stack = gix
                    .attributes_only(self.index, attributes::Source::WorktreeThenIdMapping)
                    .map_err(failed)?;
                filters.insert(
                    gix::filter::Pipeline::new(gix, stack.detach())
                        .map_err(failed)?
                        .into_parts(),
                )
            }
        };
        let attributes = stack.at_entry(path, Some(Mode::FILE), &gix.objects)?;
        let mut indexed_blob = |buffer: &mut Vec<u8>| match self.index.entry_by_path(path.as_bstr())
        {
            Some(entry) => {
                Ok(gix::objs::Find::try_find(&gix.objects, &entry.id, buffer)?.map(drop))
            }
            None => Ok(None),
        };
        let mut matching = |_: &_, outcome: &mut _| _ = attributes.matching_attributes(outcome);
        match pipeline
            .convert_to_git(file, os_path(path), &mut matching, &mut indexed_blob)
            .map_err(failed)?
        {
            ToGitOutcome::Unchanged(mut file) if size > STREAM_FROM => {
                let (mut progress, never) = (gix::utils::progress::Discard, AtomicBool::new(false));
                gix::objs::compute_stream_hash(
                    gix.object_hash(),
                    Kind::Blob,
                    &mut file,
                    size,
                    &mut progress,
                    &never,
                )
                .map_err(failed)
            }
            mut filtered => {
                let mut bytes = Vec::with_capacity(size.min(STREAM_FROM) as usize + 1);
                filtered.read_to_end(&mut bytes)?;
                hash_bytes(gix, &bytes)
            }
        }
    }
}

fn hash_bytes(gix: &gix::Repository, bytes: &[u8]) -> io::Result<Id> {
    gix::objs::compute_hash(gix.object_hash(), Kind::Blob, bytes).map_err(failed)
}

fn failed(error: gix::Error) -> io::Error {
    io::Error::other(chain(error))
}
