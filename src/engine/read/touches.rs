//! The touched files, measured from the task's start and from the origin of the work.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::FileReader;
use crate::judge::{self, Judged, MarkedFile, Span, WorkflowEdit};
use crate::model::Reading;
use crate::repo::{Provenance, Repo, Touched};

/// The markers of each file that was read, until it changes.
pub type MarkerCache = RefCell<HashMap<(Span, String), Arc<MarkedFile>>>;

/// It lasts for one judging, since any change of a file makes it stale.
pub struct Touches<'a> {
    reader: &'a FileReader,
    of_task: OnceCell<Judged<Vec<Touched>>>,
    whole: OnceCell<Judged<Vec<Touched>>>,
}

impl<'a> Touches<'a> {
    pub fn new(reader: &'a FileReader) -> Self {
        Self {
            reader,
            of_task: OnceCell::new(),
            whole: OnceCell::new(),
        }
    }

    /// Sorted by path.
    pub fn touched(&self, span: Span) -> Judged<&[Touched]> {
        let (reader, context) = (self.reader, self.reader.context());
        let touched = |history, census| Ok(reader.status()?.touched(history, census)?);
        let files = if span == Span::Whole && reader.may_carry()? {
            self.whole
                .get_or_init(|| touched(reader.whole_history()?, None))
        } else {
            self.of_task
                .get_or_init(|| touched(reader.history()?, context.census()?))
        };
        Ok(files.as_ref()?)
    }

    fn history(&self, span: Span) -> Judged<&Provenance> {
        match span {
            Span::Task => self.reader.history(),
            Span::Whole => self.reader.whole_history(),
        }
    }

    /// Against the origin if it can be, so that the next task gives it the same name.
    pub fn edit_of(&self, path: &str) -> Judged<String> {
        let status = self.reader.status()?;
        for span in [Span::Whole, Span::Task] {
            let files = self.touched(span).unwrap_or_default();
            if let Ok(place) = files.binary_search_by(|file| file.path.as_str().cmp(path)) {
                return Ok(status.name_of_edit(&files[place], self.history(span)?)?);
            }
        }
        Ok(self
            .reader
            .context()
            .repo
            .version_on_disk(path)?
            .unwrap_or_default())
    }

    pub fn marked(&self, span: Span, cache: &MarkerCache) -> Judged<Vec<Arc<MarkedFile>>> {
        let (context, history) = (self.reader.context(), self.history(span)?);
        let mut known = cache.borrow_mut();
        let mut code: Vec<_> = self.touched(span)?.iter().collect();
        code.retain(|file| file.unread.is_none() && judge::may_have_markers(&file.path));
        if span == Span::Whole {
            let has_none = |file: &Arc<MarkedFile>| file.after.as_ref().is_some_and(Vec::is_empty);
            code.retain(|file| {
                !known
                    .get(&(Span::Task, file.path.clone()))
                    .is_some_and(has_none)
            });
        }

        let key = |file: &Touched| (span, file.path.clone());
        let mut unread = code.clone();
        unread.retain(|file| !known.contains_key(&key(file)));
        let read = unread.par_iter().with_min_len(32);
        let read = read.map(|file| markers_of(file, &context.repo, history));
        for marked in read.collect::<Reading<Vec<_>>>()? {
            known.insert((span, marked.path.clone()), Arc::new(marked));
        }
        Ok(code
            .iter()
            .map(|file| Arc::clone(&known[&key(file)]))
            .collect())
    }

    pub fn workflows(&self, span: Span) -> Judged<Vec<WorkflowEdit>> {
        let (context, mut edits) = (self.reader.context(), Vec::new());
        let files = self.touched(span)?.iter();
        for file in files.filter(|it| it.unread.is_none() && judge::is_workflow(&it.path)) {
            let before = file.texts_before(&context.repo, self.history(span)?)?.pop();
            edits.push(WorkflowEdit {
                path: file.path.clone(),
                before: before.unwrap_or_default(),
                after: file.text(&context.repo)?.unwrap_or_default(),
            });
        }
        Ok(edits)
    }

    /// What earlier tasks left outside their scope, as far as it is neither undone nor merged.
    pub fn earlier_strays(&self) -> Judged<Vec<String>> {
        let context = self.reader.context();
        if context.measured_task().is_none() {
            return Ok(Vec::new());
        }
        let (repo, mut left) = (&context.repo, Vec::new());
        for stray in context.strays()? {
            let mut touched = self.touched(Span::Whole)?.iter();
            if !touched.any(|file| judge::holds(&stray.path, &file.path)) {
                continue;
            }
            if !stray.path.ends_with('/') {
                let now = repo.version_on_disk(&stray.path)?;
                let is_this_one =
                    stray.branch == context.head.as_ref()?.branch || now == stray.left;
                let has_it = |tip| repo.version_at(Some(tip), &stray.path).as_ref() == Ok(&now);
                if !is_this_one
                    || now == stray.found
                    || context.merged_into()?.into_iter().any(has_it)
                {
                    continue;
                }
            }
            if !left.contains(&stray.path) {
                left.push(stray.path.clone());
            }
        }
        Ok(left)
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
