//! The facts that come from the working tree. They share one status pass, which a file event updates
//! in place.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::{CheckContext, unanswered};
use crate::engine::Query;
use crate::engine::jobs::Part;
use crate::engine::slots::Stale;
use crate::judge::{self, DebtFacts, Facts, FileFacts, Judged, MarkedFile, TouchedFile};
use crate::model::{
    Baselines, ChangeSize, CheckResult, Head, Load, NewTests, Operation, Reading, Rules, Run, Runs,
    TaskRecord, TestChanges, Time, Unread,
};
use crate::repo::{
    BaselineGlobs, Moment, Provenance, Repo, SizeCache, Status, Touched, Watch, Work,
};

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
    context: Arc<CheckContext>,
    watch: Option<Arc<dyn Watch>>,
    status: OnceCell<Reading<Status>>,
    history: OnceCell<Judged<Provenance>>,
    globs: OnceCell<Reading<BaselineGlobs>>,
    debt: OnceCell<Vec<CheckResult>>,
    marked: RefCell<HashMap<String, Arc<MarkedFile>>>,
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
            globs: OnceCell::new(),
            debt: OnceCell::new(),
            marked: RefCell::default(),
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
        let mut status = self.status.take().and_then(Result::ok);
        let is_against_head = |it: &Status| context.head_id().is_ok_and(|id| it.is_against(id));
        if stale >= Stale::Index || !status.as_ref().is_some_and(is_against_head) {
            let watch = self.watch.as_deref();
            status = status.and_then(|it| it.follow_index(&context.repo, watch).ok());
        }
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
        let is_stale = |file: &str| Path::new(file).ancestors().any(|it| paths.contains(it));
        self.marked.get_mut().retain(|file, _| !is_stale(file));

        let refreshed = match self.status.get_mut() {
            Some(Ok(status)) => status.refresh(paths, self.watch.as_deref()).ok(),
            _ => None,
        };
        match refreshed {
            Some(true) => self.edited_at = Some(chrono::Utc::now()).into(),
            Some(false) => return debt_changed,
            None => drop(self.status.take()),
        }
        true
    }

    pub fn part(&self) -> FilesPart {
        let (context, query) = (&self.context, &self.context.query);
        let checklist = context.checklist();
        let pass = Pass {
            reader: self,
            touched: OnceCell::new(),
            content: OnceCell::new(),
        };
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
            let mut status = self.context.repo.status(self.watch.as_deref())?;
            status.overlook(&self.context.query.overlook);
            Ok(status)
        };
        Ok(self.status.get_or_init(read).as_ref()?)
    }

    fn globs(&self) -> Reading<&BaselineGlobs> {
        let compile = || BaselineGlobs::new(&self.context.rules.baselines);
        Ok(self.globs.get_or_init(compile).as_ref()?)
    }

    pub(super) fn history(&self) -> Judged<&Provenance> {
        let context = &self.context;
        let read = || {
            let (start, head) = (context.start_commit()?, context.head_id()?);
            let steps_before = context.census()?.map_or(0, |census| census.steps_before);
            let moment = context
                .start_time()
                .ok()
                .map(|at| Moment { at, steps_before });
            let trunk = context.trunk().unwrap_or_default();
            Ok(context.repo.provenance(start, moment, head, trunk)?)
        };
        Ok(self.history.get_or_init(read).as_ref()?)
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

fn written_at(path: &Path) -> Option<Time> {
    Some(path.symlink_metadata().ok()?.modified().ok()?.into())
}

impl DebtFacts for FileReader {
    fn baselines(&self) -> Judged<Baselines> {
        let context = &self.context;
        let (globs, start) = (self.globs()?, context.start_commit()?);
        Ok(context.repo.baselines(globs, start, || context.head_id())?)
    }
}

/// One judging of the files, with the facts that any change makes stale.
struct Pass<'a> {
    reader: &'a FileReader,
    touched: OnceCell<Judged<Vec<Touched>>>,
    content: OnceCell<Reading<String>>,
}

impl Pass<'_> {
    fn touched_files(&self) -> Judged<&[Touched]> {
        let reader = self.reader;
        let read = || {
            let (history, status) = (reader.history()?, reader.status()?);
            Ok(status.touched(history, reader.context.census()?)?)
        };
        Ok(self.touched.get_or_init(read).as_ref()?)
    }
}

impl FileFacts for Pass<'_> {
    fn rules(&self) -> &Rules {
        &self.reader.context.rules
    }

    fn task(&self) -> Reading<&TaskRecord> {
        Ok(self.reader.context.task.as_ref()?)
    }

    fn uncommitted(&self) -> Reading<Vec<String>> {
        Ok(self.reader.status()?.changed())
    }

    fn unread(&self) -> Reading<BTreeMap<String, Unread>> {
        Ok(self.reader.status()?.unread())
    }

    fn conflicts(&self) -> Reading<Vec<String>> {
        Ok(self.reader.status()?.conflicts())
    }

    fn operation(&self) -> Reading<Option<Operation>> {
        self.reader.context.repo.operation()
    }

    fn touched(&self) -> Judged<Vec<TouchedFile<'_>>> {
        let files = self.touched_files()?.iter().map(|file| TouchedFile {
            path: &file.path,
            existed: file.existed,
            deleted: file.deleted,
            unread: file.unread.as_ref(),
        });
        Ok(files.collect())
    }

    fn edit_of(&self, path: &str) -> Judged<String> {
        let (reader, files) = (self.reader, self.touched_files()?);
        let Ok(place) = files.binary_search_by(|file| file.path.as_str().cmp(path)) else {
            return Ok(String::new());
        };
        Ok(reader
            .status()?
            .name_of_edit(&files[place], reader.history()?)?)
    }

    fn marked(&self) -> Judged<Vec<Arc<MarkedFile>>> {
        let (repo, history) = (&self.reader.context.repo, self.reader.history()?);
        let mut code: Vec<_> = self.touched_files()?.iter().collect();
        code.retain(|file| file.unread.is_none() && judge::may_have_markers(&file.path));

        let mut known = self.reader.marked.borrow_mut();
        let mut unread = code.clone();
        unread.retain(|file| !known.contains_key(&file.path));
        let read = unread
            .par_iter()
            .with_min_len(32)
            .map(|file| markers_of(file, repo, history));
        for marked in read.collect::<Reading<Vec<_>>>()? {
            known.insert(marked.path.clone(), Arc::new(marked));
        }
        Ok(code
            .iter()
            .map(|file| Arc::clone(&known[&file.path]))
            .collect())
    }

    fn runs(&self) -> Reading<&Runs> {
        self.reader.context.runs()
    }

    fn content(&self) -> Reading<&str> {
        let read = || Ok(self.reader.status()?.content()?.fingerprint());
        Ok(self.content.get_or_init(read).as_ref()?)
    }

    fn has_content_of(&self, run: &Run) -> Reading<bool> {
        if let Some(outline) = &run.outline
            && self.reader.status()?.has_outgrown(outline)
        {
            return Ok(false);
        }
        Ok(self.content()? == run.content)
    }

    fn test_changes(&self) -> Judged<TestChanges> {
        let (mut changes, experiment) = self.reader.old_tests()?;
        if !changes.files.is_empty() {
            changes.trial = self
                .reader
                .context
                .store
                .trial(&experiment.key(self.content()?));
        }
        Ok(changes)
    }

    fn new_tests(&self) -> Judged<NewTests> {
        let (mut tests, experiment) = self.reader.old_code()?;
        if !tests.files.is_empty() {
            tests.trial = self
                .reader
                .context
                .store
                .trial(&experiment.key(self.content()?));
        }
        Ok(tests)
    }

    fn handover(&self) -> Reading<Option<PathBuf>> {
        let Some(task) = self.task()?.latest() else {
            return Ok(None);
        };
        let store = &self.reader.context.store;
        let notes = store.handovers()?;
        let note = notes
            .iter()
            .rfind(|it| it.task_id.as_ref() == Some(&task.id));
        Ok(note.map(|it| {
            it.path
                .strip_prefix(store.root())
                .unwrap_or(&it.path)
                .to_owned()
        }))
    }
}

fn markers_of(file: &Touched, repo: &Repo, history: &Provenance) -> Reading<MarkedFile> {
    let find = |text: &Vec<u8>| judge::find_markers(&file.path, text);
    let mut marked = MarkedFile {
        path: file.path.clone(),
        before: Vec::new(),
        after: None,
    };
    if !file.deleted {
        marked.after = Some(file.text(repo)?.iter().flat_map(find).collect());
    }
    // Most files have none, and then what they had does not matter.
    if marked.after.as_ref().is_none_or(|after| !after.is_empty()) {
        marked.before = file.texts_before(repo, history)?.iter().map(find).collect();
    }
    Ok(marked)
}
