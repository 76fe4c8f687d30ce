//! What the checks of files and of debt can ask a [`FileReader`].

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::touches::Touches;
use super::{Experiment, FileReader};
use crate::judge::{DebtFacts, FileFacts, Judged, MarkedFile, Span, TouchedFile, WorkflowEdit};
use crate::model::{
    Baselines, Conduct, Finding, NewTests, Operation, Reading, Rules, Run, Runs, TaskRecord,
    TestChanges, Texts, Trial, Unread,
};

impl DebtFacts for FileReader {
    fn baselines(&self) -> Judged<Baselines> {
        let context = &self.context;
        let (globs, start) = (self.globs()?, context.start_commit()?);
        let mut baselines = context.repo.baselines(globs, start, || context.head_id())?;
        // Without a history nothing is put down to the trunk, and all growth counts.
        if !baselines.now.is_empty()
            && let Ok(history) = self.history()
        {
            context
                .repo
                .follow_trunk(&mut baselines.then, globs, history)?;
        }
        Ok(baselines)
    }

    fn at_origin(&self) -> Judged<Option<Texts>> {
        let (repo, globs) = (&self.context.repo, self.globs()?);
        let Some(history) = self.earlier_history()? else {
            return Ok(None);
        };
        let mut then = repo.committed_baselines(globs, self.context.origin()?.commit)?;
        repo.follow_trunk(&mut then, globs, history)?;
        Ok(Some(then))
    }

    fn on_trunk(&self) -> Reading<Vec<Texts>> {
        let (repo, globs) = (&self.context.repo, self.globs()?);
        let tips = self.context.merged_into()?.into_iter();
        tips.map(|tip| repo.committed_baselines(globs, Some(tip)))
            .collect()
    }

    fn uncommitted_at_start(&self, path: &str) -> &[String] {
        let entries = self.context.outset().and_then(|it| it.debt.get(path));
        entries.map_or(&[], Vec::as_slice)
    }
}

/// One judging of the files, with the facts that any change makes stale.
pub(super) struct Pass<'a> {
    reader: &'a FileReader,
    touches: Touches<'a>,
    content: OnceCell<Reading<String>>,
}

impl<'a> Pass<'a> {
    pub fn new(reader: &'a FileReader) -> Self {
        Self {
            reader,
            touches: Touches::new(reader),
            content: OnceCell::new(),
        }
    }

    /// The result of running an experiment on this content, if that has been done.
    fn trial_of(&self, experiment: &Experiment) -> Reading<Option<Trial>> {
        let store = &self.reader.context.store;
        Ok(store.trial(&experiment.key(self.content()?)))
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

    fn may_carry(&self) -> Judged<bool> {
        self.reader.may_carry()
    }

    fn touched(&self, span: Span) -> Judged<Vec<TouchedFile<'_>>> {
        let files = self.touches.touched(span)?.iter().map(|file| TouchedFile {
            path: &file.path,
            existed: file.existed,
            deleted: file.deleted,
            unread: file.unread.as_ref(),
        });
        Ok(files.collect())
    }

    fn edit_of(&self, path: &str) -> Judged<String> {
        self.touches.edit_of(path)
    }

    fn marked(&self, span: Span) -> Judged<Vec<Arc<MarkedFile>>> {
        self.touches.marked(span, &self.reader.marked)
    }

    fn workflows(&self, span: Span) -> Judged<Vec<WorkflowEdit>> {
        self.touches.workflows(span)
    }

    fn texts_on_trunk(&self, path: &str) -> Reading<Vec<Vec<u8>>> {
        let context = &self.reader.context;
        let text = |tip| Ok(context.repo.file_at(tip, path)?.unwrap_or_default());
        context.merged_into()?.into_iter().map(text).collect()
    }

    fn earlier_strays(&self) -> Judged<Vec<String>> {
        self.touches.earlier_strays()
    }

    fn conduct(&self) -> Judged<Vec<Finding>> {
        self.reader.conduct()
    }

    fn destroyed(&self) -> Judged<Vec<Conduct>> {
        self.reader.destroyed()
    }

    fn hidden(&self) -> Reading<Vec<String>> {
        self.reader.hidden()
    }

    fn are_rules_loosened(&self) -> bool {
        !self.reader.context.ruling.loosened.is_empty()
    }

    fn rules_change(&self) -> Finding {
        self.reader.context.rules_change()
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
            changes.trial = self.trial_of(&experiment)?;
        }
        Ok(changes)
    }

    fn new_tests(&self) -> Judged<NewTests> {
        let (mut tests, experiment) = self.reader.old_code()?;
        if !tests.files.is_empty() {
            tests.trial = self.trial_of(&experiment)?;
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
