//! What `git add` does to a file's bytes: its filter, then its encoding, line ends and `$Id$`.
//!
//! gix does the last three, in memory. So a large file, which seldom needs more than its line ends
//! changed, is streamed here, and gix is only shown a sample to learn whether they would be.

use std::fs::File;
use std::io::{self, Read, Seek};

use gix::bstr::{BString, ByteSlice};
use gix::filter::plumbing::eol::Stats;
use gix::filter::plumbing::{Driver, Pipeline};
use gix::index::State;
use gix::index::entry::Mode;
use gix::objs::{Find, FindExt, FindHeader, Kind};
use gix::worktree::Stack;
use gix::worktree::stack::state::attributes::Source;

use super::filter::Filters;
use super::{LARGE, lfs, os_path};
use crate::repo::open::chain;
use crate::repo::{Id, Repo};

const CHUNK: u64 = 64 << 10;

pub struct Converter {
    repo: Repo,
    gix: gix::Repository,
    attributes: Stack,
    /// It has no drivers: gix would run them on the terminal and on the real git folder.
    pipeline: Pipeline,
    drivers: Vec<Driver>,
    filters: Option<Filters>,
}

/// Which file is converted.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub path: &'a [u8],
    /// Its blob in the index. `text=auto` leaves a file alone that has CRLF there.
    pub indexed: Option<Id>,
}

enum Filter {
    None,
    Lfs,
    Program(Driver),
}

/// What a file's filter made of it.
enum Filtered {
    Bytes(Vec<u8>),
    LargeFile(File, u64),
}

impl Converter {
    pub fn new(repo: &Repo, index: &State) -> io::Result<Self> {
        let gix = repo.local();
        let attributes = gix.attributes_only(index, Source::WorktreeThenIdMapping);
        let attributes = attributes.map_err(failed)?.detach();
        let pipeline = gix::filter::Pipeline::new(&gix, attributes).map_err(failed)?;
        let (mut pipeline, attributes) = pipeline.into_parts();
        Ok(Self {
            repo: repo.clone(),
            gix,
            attributes,
            drivers: std::mem::take(&mut pipeline.options_mut().drivers),
            pipeline,
            filters: None,
        })
    }

    /// The state of each named attribute, in order.
    pub fn attributes<const N: usize>(
        &mut self,
        path: &[u8],
        names: [&str; N],
    ) -> io::Result<Vec<gix::attrs::State>> {
        let (stack, objects) = (&mut self.attributes, &self.gix.objects);
        // Entering the folder reads its attribute files, which may define more names.
        _ = stack.at_entry(path, Some(Mode::FILE), objects)?;
        let mut found = stack.selected_attribute_matches(names);
        let entry = stack.at_entry(path, Some(Mode::FILE), objects)?;
        entry.matching_attributes(&mut found);
        let states = found.iter_selected();
        Ok(states.map(|it| it.assignment.state.to_owned()).collect())
    }

    /// The bytes that git would store.
    pub fn read(&mut self, subject: Subject, file: File, size: u64) -> io::Result<Vec<u8>> {
        let bytes = match self.apply_filter(subject.path, file, size)? {
            Filtered::Bytes(bytes) => bytes,
            Filtered::LargeFile(mut file, size) => read_start(&mut file, size)?,
        };
        self.convert(subject, &bytes)
    }

    /// The id that git would store it under.
    pub fn hash(&mut self, subject: Subject, file: File, size: u64) -> io::Result<Id> {
        let bytes = match self.apply_filter(subject.path, file, size)? {
            Filtered::Bytes(bytes) => bytes,
            Filtered::LargeFile(mut file, size) => {
                let whole_file_steps =
                    self.attributes(subject.path, ["ident", "working-tree-encoding"])?;
                if !whole_file_steps.iter().any(|it| it.as_ref().is_set()) {
                    return self.hash_as_stream(subject, &mut file, size);
                }
                read_start(&mut file, size)?
            }
        };
        let converted = self.convert(subject, &bytes)?;
        gix::objs::compute_hash(self.gix.object_hash(), Kind::Blob, &converted).map_err(failed)
    }

    /// Whether its size alone shows that a large file is not the one that git stored as `blob`.
    pub fn differs_in_size(
        &mut self,
        subject: Subject,
        mut file: File,
        size: u64,
        blob: Id,
    ) -> io::Result<bool> {
        let Some(stored) = self.gix.objects.try_header(&blob).map_err(failed)? else {
            return Ok(false);
        };
        match self.filter_of(subject.path)? {
            Filter::None => {
                let sample = read_start(&mut file, CHUNK)?;
                Ok(size != stored.size && self.convert(subject, &sample)? == sample)
            }
            Filter::Lfs if stored.size < lfs::POINTER_LIMIT => {
                let mut buffer = Vec::new();
                let pointer = self.gix.objects.find_blob(&blob, &mut buffer);
                Ok(lfs::size_pointed_at(pointer.map_err(failed)?.data) != Some(size))
            }
            Filter::Lfs | Filter::Program(_) => Ok(false),
        }
    }

    fn filter_of(&mut self, path: &[u8]) -> io::Result<Filter> {
        if self.drivers.is_empty() {
            return Ok(Filter::None);
        }
        let name = self.attributes(path, ["filter"])?.remove(0);
        let name = name.as_ref().as_bstr().map(BString::from);
        let mut drivers = self.drivers.iter();
        let driver = drivers.find(|driver| Some(&driver.name) == name.as_ref());
        Ok(match driver {
            None => Filter::None,
            Some(driver) if lfs::is_lfs(driver) && !self.lfs_has_extensions() => Filter::Lfs,
            Some(driver) => Filter::Program(driver.clone()),
        })
    }

    /// They are programs that change a file before git-lfs takes its hash.
    fn lfs_has_extensions(&self) -> bool {
        let config = self.gix.config_snapshot();
        let sections = config.plumbing().sections_by_name("lfs");
        let mut names =
            (sections.into_iter().flatten()).flat_map(|it| it.header().subsection_name());
        names.any(|name| name.starts_with(b"extension."))
    }

    fn apply_filter(&mut self, path: &[u8], mut file: File, mut size: u64) -> io::Result<Filtered> {
        match self.filter_of(path)? {
            Filter::None => {}
            Filter::Lfs => return lfs::clean(&mut file, size).map(Filtered::Bytes),
            Filter::Program(driver) => {
                let filters = match &mut self.filters {
                    Some(filters) => filters,
                    unset => unset.insert(Filters::new(&self.repo)?),
                };
                if let Some(output) = filters.clean(&driver, path.as_bstr(), &file)? {
                    size = output.metadata()?.len();
                    file = output;
                }
            }
        }
        if size > LARGE {
            return Ok(Filtered::LargeFile(file, size));
        }
        read_start(&mut file, size).map(Filtered::Bytes)
    }

    /// Every step after the filter.
    fn convert(&mut self, subject: Subject, bytes: &[u8]) -> io::Result<Vec<u8>> {
        let Subject { path, indexed } = subject;
        let objects = &self.gix.objects;
        let attributes = self.attributes.at_entry(path, Some(Mode::FILE), objects)?;
        let mut find_attributes = |_: &_, found: &mut _| _ = attributes.matching_attributes(found);
        let mut read_indexed = |buffer: &mut Vec<u8>| match indexed {
            Some(blob) => Ok(objects.try_find(&blob, buffer)?.map(drop)),
            None => Ok(None),
        };
        let mut converted = Vec::with_capacity(bytes.len());
        self.pipeline
            .convert_to_git(
                bytes,
                os_path(path),
                &mut find_attributes,
                &mut read_indexed,
            )
            .map_err(failed)?
            .read_to_end(&mut converted)?;
        Ok(converted)
    }

    fn hash_as_stream(&mut self, subject: Subject, file: &mut File, size: u64) -> io::Result<Id> {
        let dropped = self.carriage_returns_to_drop(subject, file, size)?;
        let mut hasher = gix::hash::hasher(self.gix.object_hash());
        hasher.update(&gix::objs::encode::loose_header(Kind::Blob, size - dropped));
        for_each_chunk(file, size, |chunk| match dropped {
            0 => hasher.update(chunk),
            _ => hasher.update(&chunk.replace("\r\n", "\n")),
        })?;
        hasher.try_finalize().map_err(failed)
    }

    fn carriage_returns_to_drop(
        &mut self,
        subject: Subject,
        file: &mut File,
        size: u64,
    ) -> io::Result<u64> {
        let (text_sample, binary_sample) = (b"text\r\n", b"\0\r\n");
        let converts_binary = self.convert(subject, binary_sample)? != binary_sample;
        // The start of most binary files shows what they are, and spares two passes over the rest.
        if !converts_binary && read_start(file, CHUNK)?.contains(&0) {
            return Ok(0);
        }
        let mut line_ends = 0;
        for_each_chunk(file, size, |chunk| {
            line_ends += chunk.find_iter("\r\n").count() as u64;
        })?;
        let converts = line_ends > 0
            && self.convert(subject, text_sample)? != text_sample
            && (converts_binary || !is_binary(file, size)?);
        Ok(if converts { line_ends } else { 0 })
    }
}

/// As `text=auto` decides it, from the whole file.
fn is_binary(file: &mut File, size: u64) -> io::Result<bool> {
    let mut total = Stats::default();
    for_each_chunk(file, size, |chunk| {
        let part = Stats::from_bytes(chunk);
        total.null += part.null;
        total.lone_cr += part.lone_cr;
        total.printable += part.printable;
        total.non_printable += part.non_printable;
    })?;
    Ok(total.is_binary())
}

fn read_start(file: &mut File, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length as usize + 1);
    file.rewind()?;
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Passes on the first `size` bytes of a file, in pieces that never split a CRLF.
pub fn for_each_chunk(file: &mut File, size: u64, mut each: impl FnMut(&[u8])) -> io::Result<()> {
    file.rewind()?;
    let (mut chunk, mut left) = (Vec::new(), size);
    while left > 0 {
        let (held_back, length) = (chunk.len(), left.min(CHUNK));
        chunk.resize(held_back + length as usize, 0);
        file.read_exact(&mut chunk[held_back..])?;
        left -= length;
        let whole = chunk.len() - usize::from(left > 0 && chunk.ends_with(b"\r"));
        each(&chunk[..whole]);
        chunk.drain(..whole);
    }
    Ok(())
}

pub fn failed(error: gix::Error) -> io::Error {
    io::Error::other(chain(error))
}
