//! What the lanes share: their mailboxes, and the parts that they have read.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::Options;
use super::mailbox::Mailbox;
use crate::error::Result;
use crate::model::{Reading, Snapshot, Unread};
use crate::ops::read::TrunkRelations;
use crate::ops::read::{CheckContext, Parts, Shared, inbox};
use crate::ops::{Checkout, Query};
use crate::repo::{Repo, Worktree};
use crate::sync::locked;

/// Past this many changed paths, one whole pass is cheaper, and memory stays flat.
const MOST_PATHS: usize = 2048;

#[derive(Default)]
pub struct FilesJob {
    /// From the root.
    pub paths: BTreeSet<PathBuf>,
    /// The task, the rules or the refs changed.
    pub rebase: bool,
    /// So did the index.
    pub reindex: bool,
    /// The settings changed, or events were lost.
    pub rescan: bool,
}

pub struct Engine {
    pub root: PathBuf,
    pub git_dir: PathBuf,
    pub common: PathBuf,
    pub options: Options,
    pub relations: TrunkRelations,
    /// The working trees that are being watched.
    pub trees: Mutex<Vec<Worktree>>,
    /// The person's git config and ignore files that are being watched.
    pub settings: Mutex<BTreeSet<PathBuf>>,
    pub surveying: AtomicBool,
    pub polling: AtomicBool,

    /// True to look for folders that need a watch; an empty job is the clock's.
    pub layout: Mailbox<bool>,
    pub inbox: Mailbox<()>,
    pub files: Mailbox<FilesJob>,
    pub refs: Mailbox<()>,
    pub backlog: Mailbox<()>,
    pub visits: Mailbox<VecDeque<PathBuf>>,
    pub survey: Mailbox<()>,

    shared: Mutex<Arc<Shared>>,
    parts: Mutex<Parts>,
    publish: Box<dyn Fn(Snapshot) + Send + Sync>,
    closed: AtomicBool,
}

impl Engine {
    pub fn new(
        checkout: &Checkout,
        options: Options,
        publish: Box<dyn Fn(Snapshot) + Send + Sync>,
    ) -> Result<Self> {
        if options.since.is_some() {
            CheckContext::of(checkout, &query(&options)).check_since()?;
        }
        let parts = Parts::new(inbox::here(checkout));
        publish(parts.snapshot());
        let (layout, inbox, files, refs, backlog, visits, survey) = Default::default();
        let (relations, trees, settings, surveying, polling, shared, closed) = Default::default();
        Ok(Self {
            root: checkout.root().to_owned(),
            git_dir: checkout.repo.git_dir().to_owned(),
            common: checkout.common().to_owned(),
            parts: Mutex::new(parts),
            options,
            relations,
            trees,
            settings,
            surveying,
            polling,
            layout,
            inbox,
            files,
            refs,
            backlog,
            visits,
            survey,
            shared,
            publish,
            closed,
        })
    }

    pub fn is_gone(&self) -> bool {
        !self.root.join(".git").exists()
    }

    /// Opens the checkout anew, since a handle keeps the config that it was opened with.
    pub fn checkout(&self) -> Reading<Repo> {
        if self.is_gone() {
            Err(Unread::new("this checkout was removed"))
        } else {
            Repo::at(&self.root)
        }
    }

    pub fn context(&self) -> Reading<Arc<CheckContext>> {
        Ok(Arc::new(CheckContext::new(
            self.checkout()?.into(),
            query(&self.options),
            self.shared(),
        )))
    }

    /// What is left of the repository even when this checkout is gone.
    pub fn repo(&self) -> Reading<Repo> {
        self.checkout()
            .or_else(|_| Repo::shared(&self.common, &self.root))
    }

    pub fn shared(&self) -> Arc<Shared> {
        Arc::clone(&locked(&self.shared))
    }

    /// Changes the parts, and publishes them if that made a difference.
    pub fn update(&self, change: impl FnOnce(&mut Parts)) {
        let mut parts = locked(&self.parts);
        let before = parts.clone();
        change(&mut parts);
        if *parts != before && !self.closed.load(Ordering::Relaxed) {
            (self.publish)(parts.snapshot());
        }
    }

    pub fn file_changed(&self, path: &Path) {
        self.files.post(|job| {
            job.rescan |= job.paths.len() >= MOST_PATHS;
            if !job.rescan {
                job.paths.insert(path.to_owned());
            }
        });
    }

    /// The task, the rules or HEAD changed: all that the other readings start from.
    pub fn basis_changed(&self) {
        self.refs.poke();
        self.inbox.poke();
        self.backlog.poke();
        self.files.post(|job| job.rebase = true);
    }

    pub fn refs_changed(&self) {
        *locked(&self.shared) = Arc::default();
        self.relations.retry();
        self.basis_changed();
    }

    pub fn index_changed(&self) {
        self.files
            .post(|job| (job.rebase, job.reindex) = (true, true));
    }

    pub fn rescan(&self) {
        self.files.post(|job| job.rescan = true);
    }

    pub fn read_everything(&self) {
        self.layout.post(|look| *look = true);
        self.rescan();
        self.refs_changed();
    }

    pub fn visit_later(&self, checkouts: impl IntoIterator<Item = PathBuf>) {
        self.visits.post(|queue| {
            for path in checkouts {
                if !queue.contains(&path) {
                    queue.push_back(path);
                }
            }
        });
    }

    pub fn visit_all(&self) {
        let all: Vec<_> = locked(&self.trees)
            .iter()
            .map(|tree| tree.path.clone())
            .collect();
        self.visit_later(all);
    }

    pub fn close(&self) {
        // Under the lock, so that nothing is published once this returns.
        let _parts = locked(&self.parts);
        self.closed.store(true, Ordering::Relaxed);
        [&self.inbox, &self.refs, &self.backlog, &self.survey]
            .into_iter()
            .for_each(Mailbox::close);
        self.layout.close();
        self.files.close();
        self.visits.close();
    }
}

fn query(options: &Options) -> Query {
    Query {
        since: options.since.clone(),
        panes: true,
        ..Query::default()
    }
}
