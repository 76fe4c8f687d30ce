//! Names that a disk takes for the same, though they differ in case or in Unicode composition.
//!
//! `core.ignoreCase` and `core.precomposeUnicode` only say that it may. They outlive the move of a
//! repository to another disk, so the disk has the last word.

use std::borrow::Cow;
use std::os::fd::BorrowedFd;

use foldhash::{HashMap, HashSet};
use gix::bstr::ByteSlice;
use rustix::fs::FileType;
use rustix::io::Result;

use super::index::Child;
use super::listing;
use crate::model::Reading;
use crate::repo::Repo;

#[derive(Clone, Copy)]
pub struct Folding {
    case: bool,
    composition: bool,
}

/// Something in a folder that the index does not have.
pub struct Stranger {
    /// As git would spell it.
    pub name: Vec<u8>,
    pub kind: FileType,
}

impl Folding {
    pub fn of(repo: &Repo) -> Reading<Self> {
        let disk = repo.layout.disk.as_ref()?;
        Ok(Self {
            case: disk.may_ignore_case,
            composition: disk.may_decompose_unicode,
        })
    }

    pub fn is_on(self) -> bool {
        self.case || self.composition
    }

    /// Names that may be the same have the same key. Like git, it folds the case of ASCII alone.
    pub fn key(self, name: &[u8]) -> Vec<u8> {
        let mut key = self.composed(name).into_owned();
        if self.case {
            key.make_ascii_lowercase();
        }
        key
    }

    fn composed(self, name: &[u8]) -> Cow<'_, [u8]> {
        if !self.composition || name.is_ascii() {
            return name.into();
        }
        let composed = gix::utils::str::precompose_bstr(name.as_bstr().into());
        composed.to_vec().into()
    }

    /// Lists a folder, and gives what is not among its `tracked` children.
    pub fn strangers(self, folder: BorrowedFd, tracked: &[Child]) -> Result<Vec<Stranger>> {
        let places: HashMap<_, usize> = tracked.iter().map(Child::on_disk).zip(0..).collect();
        let (mut is_listed, mut strangers) = (vec![false; tracked.len()], Vec::new());
        listing::list(folder, |name, kind| {
            match places.get(&(name, kind.is_dir())) {
                Some(&place) => is_listed[place] = true,
                None => strangers.push(Stranger {
                    name: name.to_owned(),
                    kind,
                }),
            }
        })?;
        if !self.is_on() || strangers.is_empty() {
            return Ok(strangers);
        }

        // A name that the disk finds, and did not list, is another spelling of one that it listed.
        let is_found = |name: &[u8]| matches!(listing::stat(folder, name), Ok(Some(_)));
        let mut respelled = HashSet::default();
        let mut listed: HashSet<_> = strangers.iter().map(|it| it.name.clone()).collect();
        for (child, is_listed) in tracked.iter().zip(is_listed) {
            let (name, is_folder) = child.on_disk();
            if is_listed && !name.is_ascii() {
                listed.insert(name.to_owned());
            } else if !is_listed && !listed.contains(name) && is_found(name) {
                respelled.insert((self.key(name), is_folder));
            }
        }
        strangers.retain(|it| !respelled.contains(&(self.key(&it.name), it.kind.is_dir())));
        for stranger in &mut strangers {
            let composed = self.composed(&stranger.name);
            if !listed.contains(&*composed) && is_found(&composed) {
                stranger.name = composed.into_owned();
            }
        }
        Ok(strangers)
    }
}
