//! The questions that read the working tree. They share one status pass, which a file event updates in place.

use std::cell::{LazyCell, OnceCell};
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::context::{CheckContext, Judged};
use crate::judge::{self, MarkedFile, find_markers};
use crate::model::{Done, RULES_PATH, Reading, id};
use crate::repo::{BaselineGlobs, Moment, Provenance, Status, Touched, Watch};

#[derive(Clone, Debug, PartialEq)]
pub struct FilesPart {
    pub done: Vec<Done>,
    pub dirty: Option<Reading<bool>>,
}

/// Each reading is taken when a question first needs it, and kept until a change makes it stale.
pub struct Files {
    context: Arc<CheckContext>,
    watch: Option<Arc<dyn Watch>>,
    globs: OnceCell<Reading<BaselineGlobs>>,
    status: OnceCell<Reading<Status>>,
    history: OnceCell<Judged<Provenance>>,
    debt: OnceCell<Option<Done>>,
    marked: HashMap<String, MarkedFile>,
}

impl Files {
    /// The questions that are always asked here.
    pub const IDS: [&str; 4] = [
        id::TESTED,
        id::COMMITTED,
        id::NO_NEW_DEBT,
        id::NO_NEW_MARKERS,
    ];

    pub fn new(context: Arc<CheckContext>, watch: Option<Arc<dyn Watch>>) -> Self {
        let (globs, status, history, debt, marked) = Default::default();
        Self {
            context,
            watch,
            globs,
            status,
            history,
            debt,
            marked,
        }
    }

    /// Takes up other records, refs or, with `reindex`, another index. What is known of the working files stays.
    pub fn rebased(mut self, context: Arc<CheckContext>, reindex: bool) -> Self {
        let status = self.status.take().and_then(Result::ok).and_then(|status| {
            let holds = !reindex && context.head_id().is_ok_and(|head| status.is_against(head));
            if holds {
                Some(status)
            } else {
                status
                    .follow_index(context.repo(), self.watch.as_deref())
                    .ok()
            }
        });
        Self {
            status: status.map_or_else(OnceCell::new, |status| Ok(status).into()),
            ..Self::new(context, self.watch)
        }
    }

    /// Reads these paths again. Says whether an answer can have changed.
    pub fn refresh(&mut self, paths: &BTreeSet<PathBuf>) -> bool {
        let is_debt = |globs: &BaselineGlobs| paths.iter().any(|path| globs.concern(path));
        let debt = self.globs().is_ok_and(is_debt) && self.debt.take().is_some();
        self.marked.retain(|marked, _| {
            !Path::new(marked)
                .ancestors()
                .any(|path| paths.contains(path))
        });
        let watch = self.watch.as_deref();
        match self
            .status
            .get_mut()
            .and_then(|status| status.as_mut().ok()?.refresh(paths, watch).ok())
        {
            Some(matters) => matters || debt,
            None => {
                self.status.take();
                true
            }
        }
    }

    /// Judges as if these untracked files were not there.
    pub fn overlook(&mut self, paths: &[String]) {
        if !paths.is_empty()
            && self.status().is_ok()
            && let Some(Ok(status)) = self.status.get_mut()
        {
            status.overlook(paths);
        }
    }

    pub fn part(&mut self) -> FilesPart {
        let mut marked = std::mem::take(&mut self.marked);
        let (context, start) = (&*self.context, self.context.start_name());
        let touched = LazyCell::new(|| self.touched());
        let paths = |wanted: fn(&&Touched) -> bool| -> Judged<Vec<&str>> {
            Ok(touched
                .as_ref()
                .map_err(Clone::clone)?
                .iter()
                .filter(wanted)
                .map(|file| file.path.as_str())
                .collect())
        };
        let compared = || format!("the working tree against {start}");

        let scope = context.task.as_ref().map(|task| {
            task.active()
                .map(|task| &task.scope)
                .filter(|scope| !scope.is_empty())
        });
        let done = [
            scope.transpose().and_then(|scope| {
                context.answer(id::SCOPE, compared(), || {
                    Ok(judge::scope(scope?, &paths(|_| true)?))
                })
            }),
            context.answer(
                id::COMMITTED,
                "the working tree and the index against HEAD".into(),
                || Ok(judge::committed(self.status()?.changed())),
            ),
            self.debt.get_or_init(|| self.debt()).clone(),
            context.answer(id::NO_NEW_MARKERS, compared(), || {
                self.markers(touched.as_ref().map_err(Clone::clone)?, &mut marked)
            }),
            context.answer(id::REGRESSION_TESTED, compared(), || {
                Ok(judge::regression_tested(&paths(|file| !file.deleted)?))
            }),
            self.handover(),
        ];
        let done = done.into_iter().flatten().chain(self.runs()).collect();
        let dirty = (context.query.panes || self.status.get().is_some())
            .then(|| Ok(self.status()?.is_dirty()));
        self.marked = marked;
        FilesPart { done, dirty }
    }

    fn status(&self) -> Reading<&Status> {
        Ok(self
            .status
            .get_or_init(|| self.context.repo().status(self.watch.as_deref()))
            .as_ref()?)
    }

    fn globs(&self) -> Reading<&BaselineGlobs> {
        Ok(self
            .globs
            .get_or_init(|| BaselineGlobs::new(&self.context.rules.baselines))
            .as_ref()?)
    }

    fn history(&self) -> Judged<&Provenance> {
        let context = &self.context;
        let read = || {
            let trunk = context.trunk.as_ref().ok().and_then(Option::as_ref);
            let steps_before = context.census()?.map_or(0, |census| census.steps_before);
            let moment = context
                .start_time()
                .ok()
                .map(|at| Moment { at, steps_before });
            Ok(context.repo().provenance(
                context.start_commit()?,
                moment,
                context.head_id()?,
                trunk,
            )?)
        };
        self.history
            .get_or_init(read)
            .as_ref()
            .map_err(Clone::clone)
    }

    fn touched(&self) -> Judged<Vec<Touched>> {
        let (history, status) = (self.history()?, self.status()?);
        Ok(status.touched(history, self.context.census()?.map(|census| &census.dirty))?)
    }

    /// `tested` and the added checks.
    fn runs(&self) -> Vec<Done> {
        let context = &self.context;
        let runs = LazyCell::new(|| context.checkout.store.runs());
        let content = LazyCell::new(|| Ok(self.status()?.content()?.fingerprint()));
        let answer = |id: &str, ruled: Option<&str>| {
            context.answer(id, "the recorded run and the content now".into(), || {
                context.start()?;
                Ok(judge::tested(
                    runs.as_ref().map(|runs| runs.get(id)).map_err(Clone::clone),
                    ruled,
                    || content.clone(),
                ))
            })
        };
        let checks = context
            .rules
            .checks
            .iter()
            .filter_map(|check| answer(&check.id, Some(&check.run)));
        answer(id::TESTED, context.rules.verify.as_deref())
            .into_iter()
            .chain(checks)
            .collect()
    }

    fn debt(&self) -> Option<Done> {
        let context = &self.context;
        context.answer(
            id::NO_NEW_DEBT,
            format!("the baselines at {} and now", context.start_name()),
            || {
                Ok(judge::no_new_debt(&context.repo().baselines(
                    self.globs()?,
                    context.start_commit()?,
                    || context.head_id(),
                )?))
            },
        )
    }

    fn markers(&self, touched: &[Touched], known: &mut HashMap<String, MarkedFile>) -> Judged {
        let (repo, history) = (self.context.repo(), self.history()?);
        let read = |file: &Touched| {
            let find = |text: &Vec<u8>| find_markers(&file.path, text);
            let after = if file.deleted {
                None
            } else {
                Some(file.text(repo)?.iter().flat_map(find).collect::<Vec<_>>())
            };
            // Most files have none, and then what they had does not matter.
            let texts = if after.as_ref().is_some_and(Vec::is_empty) {
                Vec::new()
            } else {
                file.texts_before(repo, history)?
            };
            Ok((
                file.path.clone(),
                MarkedFile {
                    path: file.path.clone(),
                    before: texts.iter().map(find).collect(),
                    after,
                },
            ))
        };
        let code: Vec<_> = touched
            .iter()
            .filter(|file| judge::may_have_markers(&file.path))
            .collect();
        let unread = code
            .par_iter()
            .with_min_len(32)
            .filter(|file| !known.contains_key(&file.path));
        known.extend(unread.map(|file| read(file)).collect::<Reading<Vec<_>>>()?);
        let files: Vec<_> = code.iter().map(|file| &known[&file.path]).collect();
        Ok(judge::no_new_markers(
            &files,
            touched
                .iter()
                .any(|file| file.existed && file.path == RULES_PATH),
        ))
    }

    fn handover(&self) -> Option<Done> {
        let context = &self.context;
        context.answer(
            id::HANDOVER,
            "the handovers of this checkout".into(),
            || {
                let (task, notes) = (
                    context.task.as_ref()?.latest(),
                    context.checkout.store.handovers()?,
                );
                let note = notes
                    .iter()
                    .rfind(|note| task.is_some_and(|task| note.task_id.as_ref() == Some(&task.id)));
                Ok(judge::handover(note.map(|note| {
                    note.path
                        .strip_prefix(context.checkout.root())
                        .unwrap_or(&note.path)
                })))
            },
        )
    }
}
