//! What the task did to the tests, and which experiment would find out more.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use super::experiment::{Experiment, File, name_of};
use super::{CheckContext, FileReader};
use crate::judge::Judged;
use crate::model::{ChangedTest, CheckId, NewTests, OrUnread, Reading, TestChange, TestChanges};
use crate::repo::{CommitFiles, FileVersion, Id, Provenance, Repo, Touched};
use crate::suite::{Edit, OldFiles, Suite, TestPaths};

impl FileReader {
    /// For `tests-kept`: the task's code with the old tests. The trial is left for the caller to add.
    pub fn old_tests(&self) -> Judged<(TestChanges, Experiment)> {
        let context = &*self.context();
        let (base, history) = (context.origin()?.commit, self.whole_history()?);
        let (paths, commands) = (TestPaths::new(&context.rules.tests)?, commands_of(context));
        let old = Commit::new(&context.repo, base);
        let suite = Suite::new(&paths, &commands, &old);

        // What was uncommitted at the start counts too, so a new start forgives nothing.
        let mut touched = self.status()?.touched(history, None)?;
        let mut overlooked = self.overlooked_by_tests.borrow_mut();
        touched.retain(|file| !overlooked.contains(&file.path) && suite.concerns(&file.path));
        let mut files = self.versions(&touched, history)?;
        self.add_hidden_files(&mut files)?;
        let accepted = apply_acceptances(context, base, &mut files)?;
        let mut edits = edits(context, &suite, &files, &touched)?;
        let idle = edits.extract_if(.., |edit| suite.can_overlook(edit));
        overlooked.extend(idle.map(|edit| edit.path));
        let tests = suite.old_tests(&edits);

        let mut changes = TestChanges {
            lost: tests.lost,
            accepted,
            ..TestChanges::default()
        };
        for changed in tests.changed {
            let file = &files[&changed.path];
            let is_submodule = file.committed.is_some_and(FileVersion::is_submodule);
            let edit = match touched.iter().find(|it| it.path == changed.path) {
                Some(touched) => self.status()?.name_of_edit(touched, history)?,
                None => name_of(file.now).unwrap_or_default(),
            };
            changes.files.push(ChangedTest {
                path: changed.path,
                how: if is_submodule {
                    TestChange::Stranded
                } else {
                    changed.how
                },
                lost: changed.lost,
                // A file that is gone has no lines to name it by.
                edit: if file.now.is_some() {
                    edit
                } else {
                    file.old_name().unwrap_or_default()
                },
            });
        }
        let waives_coverage = changes
            .files
            .iter()
            .all(|file| file.how != TestChange::Runner);
        Ok((
            changes,
            Experiment {
                commands,
                base,
                files,
                swaps: tests.swaps,
                waives_coverage,
            },
        ))
    }

    /// For `regression-tested`: the task's tests with the code that it found.
    pub fn old_code(&self) -> Judged<(NewTests, Experiment)> {
        let context = &*self.context();
        let (base, history) = (context.start_commit()?, self.history()?);
        let (paths, commands) = (TestPaths::new(&context.rules.tests)?, commands_of(context));
        let old = Commit::new(&context.repo, base);
        let suite = Suite::new(&paths, &commands, &old);

        let touched = self.status()?.touched(history, context.census()?)?;
        let files = self.versions(&touched, history)?;
        let code = suite.old_code(&edits(context, &suite, &files, &touched)?);
        let tests = NewTests {
            files: code.tests,
            trial: None,
        };
        Ok((
            tests,
            Experiment {
                commands,
                base,
                files,
                swaps: code.swaps,
                waives_coverage: true,
            },
        ))
    }

    fn versions(
        &self,
        touched: &[Touched],
        history: &Provenance,
    ) -> Reading<BTreeMap<String, File>> {
        let repo = &self.context().repo;
        let mut files = BTreeMap::new();
        for (file, now) in touched.iter().zip(self.status()?.versions_now(touched)?) {
            if let Some(why) = &file.unread {
                return Err(why.clone());
            }
            let committed = file.version_before(repo, history)?;
            if committed != now {
                let os_path = file.os_path().to_owned();
                files.insert(
                    file.path.clone(),
                    File {
                        os_path,
                        committed,
                        accepted: None,
                        now,
                    },
                );
            }
        }
        Ok(files)
    }

    /// A runner loads a `conftest.py` whether git ignores it or not. One that has not changed since
    /// the start is the person's own.
    fn add_hidden_files(&self, files: &mut BTreeMap<String, File>) -> Reading<()> {
        let (context, status) = (self.context(), self.status()?);
        let Ok(start) = context.start_time() else {
            return Ok(());
        };
        let ignored = status
            .ignored()
            .into_iter()
            .map(|path| path.to_string_lossy().into_owned());
        for path in ignored.filter(|path| Suite::is_loaded_unasked(path)) {
            let metadata = context.repo.root().join(&path).symlink_metadata();
            if metadata.is_ok_and(|it| !it.is_dir() && it.ctime() >= start.timestamp()) {
                let now = status.version_of_ignored(&path)?;
                let file = File {
                    os_path: PathBuf::from(&path),
                    committed: None,
                    accepted: None,
                    now,
                };
                files.entry(path).or_insert(file);
            }
        }
        Ok(())
    }
}

/// The repository's command alone, or else those that ran last.
fn commands_of(context: &CheckContext) -> Vec<String> {
    if let Some(command) = &context.rules.verify {
        return vec![command.clone()];
    }
    let last_run = context
        .runs()
        .ok()
        .and_then(|runs| runs.get(CheckId::TESTED.as_str()));
    last_run.map(|run| run.commands.clone()).unwrap_or_default()
}

/// Makes accepted versions the old ones, and takes out the files that hold theirs now. Gives the
/// listed ones among those, each with who accepted it.
fn apply_acceptances(
    context: &CheckContext,
    base: Option<Id>,
    files: &mut BTreeMap<String, File>,
) -> Reading<Vec<(String, String)>> {
    let all = context.store.accepted_tests()?;
    let (branch, base) = (
        &context.head.as_ref()?.branch,
        base.map(|base| base.to_string()),
    );
    // A file that came with an acceptance and went again differs from no commit.
    for test in all
        .iter()
        .filter(|it| it.from.is_none() && it.branch == *branch && it.base == base)
    {
        if context
            .repo
            .root()
            .join(&test.path)
            .symlink_metadata()
            .is_err()
        {
            let gone = File {
                os_path: test.path.clone().into(),
                committed: None,
                accepted: None,
                now: None,
            };
            files.entry(test.path.clone()).or_insert(gone);
        }
    }

    let mut accepted = Vec::new();
    files.retain(|path, file| {
        let (from, now) = (name_of(file.committed), name_of(file.now));
        let mut of_file = all
            .iter()
            .rev()
            .filter(|test| test.path == *path && test.from == from);
        // Another branch's version counts only if this is the same: its code is not here.
        file.accepted = of_file.clone().find(|test| test.branch == *branch).cloned();
        let Some(same) = of_file.find(|test| test.to == now) else {
            return true;
        };
        if same.was_listed {
            accepted.push((path.clone(), same.by.clone()));
        }
        false
    });
    Ok(accepted)
}

/// Both texts of each file, with Unix line endings.
fn edits(
    context: &CheckContext,
    suite: &Suite,
    files: &BTreeMap<String, File>,
    touched: &[Touched],
) -> Reading<Vec<Edit>> {
    let repo = &context.repo;
    let touched: BTreeMap<_, _> = touched.iter().map(|file| (&file.path, file)).collect();
    let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
    let mut edits = Vec::new();
    for (path, file) in files {
        let mut edit = Edit {
            path: path.clone(),
            old: file.old_name().map(|_| String::new()),
            new: file.now.map(|_| String::new()),
        };
        if suite.needs_text(path) {
            edit.old = match (&file.accepted, file.committed) {
                (Some(test), _) => test
                    .to
                    .as_deref()
                    .map(|to| context.store.accepted_bytes(to)),
                (None, version) => version.map(|version| repo.text_of(path, version)),
            }
            .transpose()?
            .map(text);
            if let Some(new) = &mut edit.new {
                *new = text(match touched.get(path) {
                    Some(touched) => touched.text(repo)?.unwrap_or_default(),
                    None => fs::read(repo.root().join(path)).reading(path)?,
                });
            }
        }
        edits.push(edit);
    }
    Ok(edits)
}

/// The files of the old commit. What cannot be read there only goes unnoticed as a script.
struct Commit<'a> {
    repo: &'a Repo,
    id: Option<Id>,
    files: OnceCell<Option<CommitFiles>>,
    paths: OnceCell<Option<Vec<String>>>,
}

impl<'a> Commit<'a> {
    fn new(repo: &'a Repo, id: Option<Id>) -> Self {
        Self {
            repo,
            id,
            files: OnceCell::new(),
            paths: OnceCell::new(),
        }
    }

    fn files(&self) -> Option<&CommitFiles> {
        let open = || self.repo.files_at(self.id).ok();
        self.files.get_or_init(open).as_ref()
    }
}

impl OldFiles for Commit<'_> {
    fn text(&self, path: &str) -> Option<String> {
        Some(String::from_utf8_lossy(&self.files()?.text(path)?).into_owned())
    }

    fn paths(&self) -> Option<&[String]> {
        let list = || self.files()?.paths().ok();
        self.paths.get_or_init(list).as_deref()
    }
}
