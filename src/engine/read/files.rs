//! The facts that come from the working tree. They share one status pass, which a file event updates
//! in place.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;

use super::file_facts::Pass;
use super::origin::Origin;
use super::touches::MarkerCache;
use super::{CheckContext, conduct, unanswered};
use crate::engine::Query;
use crate::engine::jobs::Part;
use crate::engine::slots::Stale;
use crate::judge::{Facts, Judged};
use crate::model::{ChangeSize, CheckResult, Conduct, Head, Load, Reading, Time, Unread};
use crate::repo::{BaselineGlobs, Provenance, SizeCache, Status, Watch, Work};
use crate::suite::Suite;

/// How many changed files are asked for their time at first. After that, events tell.
const MOST_FILES_DATED: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub struct FilesPart {
    /// What it was read at.
    pub head: Option<Head>,
    pub checks: Vec<CheckResult>,
    pub dirty: Load<bool>,
    pub size: Load<ChangeSize>,
    pub active_at: Option<Time>,
}

impl FilesPart {
    pub fn unanswered(why: &Unread, query: &Query) -> Self {
        Self {
            head: None,
            checks: unanswered(Part::Files, why, query),
            dirty: Load::Failed(why.clone()),
            size: Load::Failed(why.clone()),
            active_at: None,
        }
    }
}

/// Each fact is read when a check first needs it, and kept until a change makes it stale.
pub struct FileReader {
    pub(super) context: Arc<CheckContext>,
    watch: Option<Arc<dyn Watch>>,
    status: OnceCell<Reading<Status>>,
    history: OnceCell<Judged<Provenance>>,
    /// Since the origin of the work, where that is not the start.
    whole_history: OnceCell<Judged<Option<Provenance>>>,
    globs: OnceCell<Reading<BaselineGlobs>>,
    debt: OnceCell<Vec<CheckResult>>,
    pub(super) marked: MarkerCache,
    /// The touched files that were found to have no bearing on the old tests, until they change.
    pub(super) overlooked_by_tests: RefCell<HashSet<String>>,
    new_excludes: OnceCell<BTreeSet<usize>>,
    own_answers: OnceCell<Vec<Conduct>>,
    sizes: RefCell<SizeCache>,
    /// When a changed file was last written.
    edited_at: OnceCell<Option<Time>>,
}

impl FileReader {
    pub fn new(context: Arc<CheckContext>, watch: Option<Arc<dyn Watch>>) -> Self {
        Self {
            context,
            watch,
            status: OnceCell::new(),
            history: OnceCell::new(),
            whole_history: OnceCell::new(),
            new_excludes: OnceCell::new(),
            own_answers: OnceCell::new(),
            globs: OnceCell::new(),
            debt: OnceCell::new(),
            marked: RefCell::default(),
            overlooked_by_tests: RefCell::default(),
            sizes: RefCell::default(),
            edited_at: OnceCell::new(),
        }
    }

    pub fn context(&self) -> Arc<CheckContext> {
        Arc::clone(&self.context)
    }

    /// Takes up other records, other refs or another index. What is known of the working files stays.
    pub fn in_context(mut self, context: Arc<CheckContext>, stale: Stale) -> Self {
        if Arc::ptr_eq(&self.context, &context) {
            return self;
        }
        let is_against_head = |it: &Status| context.head_id().is_ok_and(|id| it.is_against(id));
        let status = match self.status.take().and_then(Result::ok) {
            Some(old) if stale >= Stale::Index => {
                old.follow_index(&context.repo, self.watch.as_deref()).ok()
            }
            Some(old) if !is_against_head(&old) => old.follow_head(&context.repo).ok(),
            current => current,
        };
        Self {
            status: status.map_or_else(OnceCell::new, |status| Ok(status).into()),
            sizes: self.sizes,
            edited_at: self.edited_at,
            ..Self::new(context, self.watch)
        }
    }

    /// Reads these paths again. Says whether an answer can have changed.
    pub fn read_again(&mut self, paths: &BTreeSet<PathBuf>) -> bool {
        if paths.is_empty() {
            return false;
        }
        let concerns_debt = |globs: &BaselineGlobs| paths.iter().any(|path| globs.concern(path));
        let debt_changed = self.globs().is_ok_and(concerns_debt);
        if debt_changed {
            self.debt.take();
        }

        let refreshed = match self.status.get_mut() {
            Some(Ok(status)) => status.refresh(paths, self.watch.as_deref()).ok(),
            _ => None,
        };
        let is_unchanged = |file: &str| refreshed.as_ref().is_some_and(|it| !it.takes_in(file));
        self.marked
            .get_mut()
            .retain(|(_, file), _| is_unchanged(file));
        self.overlooked_by_tests
            .get_mut()
            .retain(|file| is_unchanged(file));
        match refreshed {
            Some(it) if it.has_content => self.edited_at = Some(chrono::Utc::now()).into(),
            // A file that git ignores matters if a runner loads it, or it was hidden or uncommitted work.
            Some(it) => {
                let steers_tests = it.ignored.iter().any(|it| Suite::is_loaded_unasked(it));
                return debt_changed || steers_tests || self.looks_past_status();
            }
            None => drop(self.status.take()),
        }
        true
    }

    pub fn part(&self) -> FilesPart {
        let (context, query) = (&self.context, &self.context.query);
        let checklist = context.checklist();
        let pass = Pass::new(self);
        let mut checks = checklist.judge(Facts::Files(&pass));
        checks.extend_from_slice(self.debt.get_or_init(|| checklist.judge(Facts::Debt(self))));
        FilesPart {
            head: context.head.clone().ok(),
            checks,
            dirty: Load::when(query.panes, || Ok(self.status()?.is_dirty())),
            size: Load::when(query.sizes(), || self.size()),
            active_at: query.sizes().then(|| self.active_at()).flatten(),
        }
    }

    pub fn work(&self) -> Reading<Option<Work>> {
        Ok(self.status()?.work())
    }

    pub fn status(&self) -> Reading<&Status> {
        let read = || {
            let mut status = match &self.context.known_status {
                Some(known) => known.clone(),
                None => self.context.repo.status(self.watch.as_deref())?,
            };
            status.overlook(&self.context.query.overlook);
            Ok(status)
        };
        Ok(self.status.get_or_init(read).as_ref()?)
    }

    pub(super) fn globs(&self) -> Reading<&BaselineGlobs> {
        let compile = || BaselineGlobs::new(&self.context.rules.baselines);
        Ok(self.globs.get_or_init(compile).as_ref()?)
    }

    pub(super) fn history(&self) -> Judged<&Provenance> {
        let read = || self.history_since(self.context.start_point()?);
        Ok(self.history.get_or_init(read).as_ref()?)
    }

    /// The history since the origin of the work.
    pub(super) fn whole_history(&self) -> Judged<&Provenance> {
        self.earlier_history()?.map_or_else(|| self.history(), Ok)
    }

    /// `None` if the work began with the task.
    pub(super) fn earlier_history(&self) -> Judged<Option<&Provenance>> {
        let read = || match self.context.origin()? {
            origin if origin.commit == self.context.start_commit()? => Ok(None),
            origin => self.history_since(origin).map(Some),
        };
        Ok(self.whole_history.get_or_init(read).as_ref()?.as_ref())
    }

    fn history_since(&self, Origin { commit, moment }: Origin) -> Judged<Provenance> {
        let (context, trunk) = (&self.context, self.context.trunk().unwrap_or_default());
        Ok(context
            .repo
            .provenance(commit, moment, context.head_id()?, trunk)?)
    }

    pub(super) fn may_carry(&self) -> Judged<bool> {
        Ok(self.context.was_dirty_at_start() || self.earlier_history()?.is_some())
    }

    pub(super) fn new_excludes(&self) -> &BTreeSet<usize> {
        self.new_excludes
            .get_or_init(|| conduct::new_excludes(&self.context))
    }

    pub(super) fn own_answers(&self) -> &[Conduct] {
        self.own_answers
            .get_or_init(|| conduct::own_answers(&self.context))
    }

    fn looks_past_status(&self) -> bool {
        let carries_conduct = self
            .context
            .outset()
            .is_some_and(|it| !it.conduct.is_empty());
        carries_conduct || self.context.was_dirty_at_start() || !self.new_excludes().is_empty()
    }

    fn size(&self) -> Reading<ChangeSize> {
        let base = self.context.merge_base()?;
        self.status()?.size(base, &mut self.sizes.borrow_mut())
    }

    fn active_at(&self) -> Option<Time> {
        let (repo, store) = (&self.context.repo, &self.context.store);
        let edited_at = self.edited_at.get_or_init(|| {
            let changed = self.status().ok()?.changed();
            let dated = changed.iter().take(MOST_FILES_DATED);
            dated
                .filter_map(|file| written_at(&repo.root().join(file)))
                .max()
        });
        let recorded_at = written_at(&store.ledger_path());
        last_git_activity(repo.git_dir())
            .max(recorded_at)
            .max(*edited_at)
    }
}

/// When a checkout's HEAD last moved, or its index was last written.
pub fn last_git_activity(git_dir: &Path) -> Option<Time> {
    written_at(&git_dir.join("logs/HEAD")).max(written_at(&git_dir.join("index")))
}

pub(super) fn written_at(path: &Path) -> Option<Time> {
    Some(path.symlink_metadata().ok()?.modified().ok()?.into())
}
