//! The bytes of one side of a change, as git would store them.

use std::fs;
use std::path::Path;

use gix::objs::tree::EntryKind;
use gix::objs::{FindExt, Kind};

use super::files::{Pair, Side, Source};
use crate::model::{OrUnread, Reading, Unread};
use crate::repo::objects::Objects;
use crate::repo::open::chain;
use crate::repo::status::Toolbox;
use crate::repo::{Id, Repo};

/// A larger file is not compared line by line.
pub(super) const LINES_LIMIT: u64 = 16 << 20;

/// One thread's access to both the objects and the working tree.
pub(super) struct Reader<'a> {
    pub objects: Objects,
    pub tools: &'a Toolbox<'a>,
    copies: &'a Path,
}

#[derive(Default)]
pub(super) struct Blob {
    pub bytes: Vec<u8>,
    /// The id of these bytes, if the file was written again since it was listed.
    pub rewritten: Option<Id>,
}

impl<'a> Reader<'a> {
    pub fn new(repo: &Repo, tools: &'a Toolbox<'a>) -> Self {
        // Each blob is read once, so it would only be copied into a cache for nothing.
        let objects = repo.objects();
        let copies = Path::new("");
        Self {
            objects,
            tools,
            copies,
        }
    }

    pub fn with_copies(self, copies: &'a Path) -> Self {
        Self { copies, ..self }
    }

    /// The old bytes and the new; `None` if either is larger than `limit`.
    pub fn read_both(&self, pair: &Pair, limit: u64) -> Reading<Option<[Blob; 2]>> {
        let Some(new) = self.read(pair.new.as_ref(), limit)? else {
            return Ok(None);
        };
        Ok(self.read(pair.old.as_ref(), limit)?.map(|old| [old, new]))
    }

    /// `None` if it is larger than `limit`. A side that is absent is empty.
    pub fn read(&self, side: Option<&Side>, limit: u64) -> Reading<Option<Blob>> {
        let Some(side) = side else {
            return Ok(Some(Blob::default()));
        };
        let id = side.version.id;
        let (bytes, rewritten) = match (side.version.kind, side.source) {
            (EntryKind::Commit, Source::Objects) => {
                (format!("Subproject commit {id}\n").into(), None)
            }
            (EntryKind::Commit, _) => (format!("Subproject commit {id}-dirty\n").into(), None),
            _ if id.is_empty_blob() => (Vec::new(), None),
            (_, Source::Objects) => {
                if self.stored_size(side)? > limit {
                    return Ok(None);
                }
                let mut bytes = Vec::new();
                let found = self.objects.gix.objects.find_blob(&id, &mut bytes);
                found.map_err(chain).reading(&side.path)?;
                (bytes, None)
            }
            (_, Source::Unreadable) => {
                let cause = self.tools.read(&side.path, limit).err();
                let vague = || Unread::new(format!("cannot read {}", side.path));
                return Err(cause.unwrap_or_else(vague));
            }
            (_, Source::Copy) => {
                let copy = fs::read(self.copies.join(id.to_string()));
                (
                    copy.reading(format_args!("{} as it was seen", side.path))?,
                    None,
                )
            }
            (_, Source::WorkingTree) => {
                let Some(bytes) = self.tools.read(&side.path, limit)? else {
                    return Ok(None);
                };
                let now = gix::objs::compute_hash(id.kind(), Kind::Blob, &bytes);
                let now = now.reading(&side.path)?;
                (bytes, Some(now).filter(|now| *now != id))
            }
        };
        Ok(Some(Blob { bytes, rewritten }))
    }

    pub fn stored_size(&self, side: &Side) -> Reading<u64> {
        self.objects.size(side.version.id).reading(&side.path)
    }
}
