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
    filters: Option<Filters>,
}

type Filters = (gix::filter::plumbing::Pipeline, Stack);

pub struct DiffAttributes {
    /// `-diff` or `binary`: git shows no lines for it.
    pub no_diff: bool,
    /// `linguist-generated`, for which forges fold a file.
    pub generated: bool,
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
        tools: &mut Tools,
        path: &[u8],
        file: File,
        size: u64,
    ) -> io::Result<Id> {
        let hash = tools.gix.object_hash();
        match self.filtered(tools, path, file)? {
            ToGitOutcome::Unchanged(mut file) if size > STREAM_FROM => {
                let (mut progress, never) = (gix::utils::progress::Discard, AtomicBool::new(false));
                gix::objs::compute_stream_hash(
                    hash,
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
                gix::objs::compute_hash(hash, Kind::Blob, &bytes).map_err(failed)
            }
        }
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
        let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
        let mut filtered = self.filtered(tools, path, File::open(file)?)?;
        filtered.read_to_end(&mut bytes)?;
        Ok(Some(bytes))
    }

    /// What `.gitattributes` says about showing a file's changes.
    pub fn attributes(&self, path: &[u8]) -> Reading<DiffAttributes> {
        let read = |Tools { gix, filters, .. }: &mut Tools| {
            let (_, stack) = self.filters(gix, filters)?;
            // Entering the folder reads its attribute files, which may define more names.
            let _ = stack.at_entry(path, Some(Mode::FILE), &gix.objects)?;
            let mut found = stack.selected_attribute_matches(["diff", "linguist-generated"]);
            let entry = stack.at_entry(path, Some(Mode::FILE), &gix.objects)?;
            entry.matching_attributes(&mut found);
            let states: Vec<_> = found
                .iter_selected()
                .map(|it| it.assignment.state)
                .collect();
            io::Result::Ok(DiffAttributes {
                no_diff: states[0].is_unset(),
                generated: states[1].is_set() && states[1].as_bstr().is_none_or(|it| it == "true"),
            })
        };
        let what = format_args!("the attributes of {}", path.as_bstr());
        self.with(read).reading(what)
    }

    fn filters<'t>(
        &self,
        gix: &gix::Repository,
        filters: &'t mut Option<Filters>,
    ) -> io::Result<&'t mut Filters> {
        if let Some(filters) = filters {
            return Ok(filters);
        }
        let source = attributes::Source::WorktreeThenIdMapping;
        let stack = gix.attributes_only(self.index, source).map_err(failed)?;
        let pipeline = gix::filter::Pipeline::new(gix, stack.detach()).map_err(failed)?;
        Ok(filters.insert(pipeline.into_parts()))
    }

    fn filtered<'t>(
        &self,
        Tools { gix, filters, .. }: &'t mut Tools,
        path: &[u8],
        file: File,
    ) -> io::Result<ToGitOutcome<'t, File>> {
        let (pipeline, stack) = self.filters(gix, filters)?;
        let attributes = stack.at_entry(path, Some(Mode::FILE), &gix.objects)?;
        let mut indexed_blob = |buffer: &mut Vec<u8>| match self.index.entry_by_path(path.as_bstr())
        {
            Some(entry) => {
                Ok(gix::objs::Find::try_find(&gix.objects, &entry.id, buffer)?.map(drop))
            }
            None => Ok(None),
        };
        let mut matching = |_: &_, outcome: &mut _| _ = attributes.matching_attributes(outcome);
        pipeline
            .convert_to_git(file, os_path(path), &mut matching, &mut indexed_blob)
            .map_err(failed)
    }
}

fn hash_bytes(gix: &gix::Repository, bytes: &[u8]) -> io::Result<Id> {
    gix::objs::compute_hash(gix.object_hash(), Kind::Blob, bytes).map_err(failed)
}

fn failed(error: gix::Error) -> io::Error {
    io::Error::other(chain(error))
}
