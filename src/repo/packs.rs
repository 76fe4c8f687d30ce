//! The object database, as all checkouts of a repository share it.
//!
//! Each pack is mapped once, and what one reader has unpacked is there for the next. Both take
//! memory, so a process that stays open can [`close`](Packs::close) them between its readings.

use std::fs;
use std::ops::Deref;
use std::sync::{Arc, Mutex};

use gix::odb::Store;
use gix::odb::store::init::Options;

use super::Repo;
use crate::sync::locked;

/// How many bytes of unpacked objects each reader keeps.
const OBJECT_CACHE: usize = 1 << 20;
/// Packs of fewer bytes stay open. Opening them again would slow the next change by a fifth.
const WORTH_CLOSING: u64 = 2 << 20;

#[derive(Clone, Default)]
pub struct Packs(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    /// The store that gix made from the newest config. It is copied and never read, as a store
    /// keeps its files mapped for as long as it lives.
    model: Option<Arc<Store>>,
    open: Option<Arc<Store>>,
    idle: Vec<gix::Repository>,
}

/// One thread's turn at reading objects.
pub(super) struct Reader {
    /// `None` only while it is dropped.
    gix: Option<gix::Repository>,
    /// Where it goes back to.
    lender: Option<Packs>,
}

impl Packs {
    /// Those who are reading go on with what they have, and the next reader opens the packs again.
    pub fn close(&self) {
        let mut state = locked(&self.0);
        let is_small = |store: &Store| {
            let has_others = store.path().join("info/alternates").exists();
            !has_others && size_of_packs(store) < WORTH_CLOSING
        };
        state.open.take_if(|store| !is_small(store));
        state.idle.clear();
    }

    fn store(&self, repo: &Repo) -> Arc<Store> {
        let State { model, open, .. } = &mut *locked(&self.0);
        let model = model.get_or_insert_with(|| Arc::clone(&repo.gix.objects));
        let copy = || {
            let options = Options {
                use_multi_pack_index: model.use_multi_pack_index(),
                ..Options::default()
            };
            let (folder, hash) = (model.path().to_owned(), model.object_hash());
            Store::at_opts(folder, hash, &mut model.replacements(), options)
        };
        if open.is_none() {
            *open = copy().ok().map(Arc::new);
        }
        // If the folder cannot be listed, reading an object will say so.
        Arc::clone(open.as_ref().unwrap_or(model))
    }
}

fn size_of_packs(store: &Store) -> u64 {
    let files = fs::read_dir(store.path().join("pack"))
        .into_iter()
        .flatten();
    files
        .filter_map(|file| Some(file.ok()?.metadata().ok()?.len()))
        .sum()
}

impl Repo {
    /// Reads objects through what another checkout has open.
    #[must_use]
    pub fn sharing_packs_with(mut self, other: &Self) -> Self {
        if self.common == other.common {
            self.packs = other.packs.clone();
        }
        self
    }

    /// Takes over the packs of an earlier opening, which from now on follow this one's config.
    #[must_use]
    pub fn renewing(mut self, packs: &Packs) -> Self {
        *locked(&packs.0) = State {
            model: Some(Arc::clone(&self.gix.objects)),
            ..State::default()
        };
        self.packs = packs.clone();
        self
    }

    pub fn packs(&self) -> &Packs {
        &self.packs
    }

    /// This checkout as one thread sees it.
    pub(super) fn local(&self) -> gix::Repository {
        let mut gix = (*self.gix).clone();
        gix.objects = self.packs.store(self);
        gix.into()
    }

    pub(super) fn local_with_cache(&self) -> gix::Repository {
        let mut gix = self.local();
        gix.object_cache_size(OBJECT_CACHE);
        gix
    }

    /// It is good only for objects, since it may have been made for another checkout.
    pub(super) fn borrow_reader(&self) -> Reader {
        let idle = locked(&self.packs.0).idle.pop();
        Reader {
            gix: Some(idle.unwrap_or_else(|| self.local_with_cache())),
            lender: Some(self.packs.clone()),
        }
    }
}

impl From<gix::Repository> for Reader {
    fn from(gix: gix::Repository) -> Self {
        let (gix, lender) = (Some(gix), None);
        Self { gix, lender }
    }
}

impl Deref for Reader {
    type Target = gix::Repository;

    fn deref(&self) -> &gix::Repository {
        self.gix.as_ref().expect("it is not being dropped")
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        let (Some(gix), Some(lender)) = (self.gix.take(), &self.lender) else {
            return;
        };
        let mut state = locked(&lender.0);
        let is_its_store = |open: &Arc<Store>| std::ptr::eq(&**open, gix.objects.store_ref());
        if state.open.as_ref().is_some_and(is_its_store) {
            state.idle.push(gix);
        }
    }
}
