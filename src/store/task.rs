//! `current.yaml`, with the census and the note that belong to a task.

use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};
use serde::Deserialize;

use super::shield::YAML_OPENING;
use super::yaml::{self, quoted, scalar};
use super::{
    Locked, NOTE_LIMIT, Staged, Store, disk, is_name_char, majordomus, name_part, name_stamp,
    read_limited,
};
use crate::error::{Doing, Error, Result};
use crate::model::{
    Author, Census, Head, Outcome, Reading, Task, TaskRecord, TaskState, Time, Unread,
};
use crate::text;
use crate::text::random_hex;

pub(super) const DETACHED: &str = "DETACHED";
pub(super) const NO_COMMIT: &str = "NONE";
/// Opens the line that says who started the task. It is a comment, as the keys are a fixed set.
const AUTHOR: &str = "# author: ";

pub fn new_task_id(now: Time) -> String {
    format!(
        "t-{}-{}",
        name_stamp(now).replace(['T', 'Z'], ""),
        random_hex(4)
    )
}

#[derive(Clone, Deserialize)]
pub(super) struct Fields {
    id: String,
    task: Option<String>,
    profile: Option<String>,
    owner: Option<String>,
    // Passed over as an unknown key, it would lift the gate.
    #[serde(alias = "Scope", alias = "SCOPE")]
    scope: Option<Vec<String>>,
    started_at: Option<String>,
    outcome: String,
    worktree: Option<String>,
    branch: Option<String>,
    head: Option<String>,
    working_tree: Option<String>,
}

impl Fields {
    fn read(record: &str) -> Result<Self, String> {
        // What majordomus writes may be no YAML, or mean something else as YAML.
        let as_theirs = || serde_json::from_value(majordomus::read_task(record)?).ok();
        if majordomus::wrote_task(record)
            && let Some(fields) = as_theirs()
        {
            return Ok(fields);
        }
        serde_saphyr::from_str(record).or_else(|error| {
            as_theirs().ok_or_else(|| text::one_line(&error.without_snippet().to_string()))
        })
    }
}

impl Store {
    pub fn task_path(&self) -> PathBuf {
        self.state_dir().join("current.yaml")
    }

    pub fn task(&self) -> Reading<TaskRecord> {
        let Some(bytes) = self.read_record(&self.task_path(), NOTE_LIMIT)? else {
            return Ok(TaskRecord::Absent);
        };
        Ok(match self.parse_task(&bytes) {
            Ok(task) => TaskRecord::Present(Box::new(task)),
            Err(why) => TaskRecord::Unusable(format!(
                "{} counts as no task: {why}",
                self.task_path().display()
            )),
        })
    }

    /// `None` when another tool started the task.
    pub fn census(&self, task_id: &str) -> Reading<Option<Census>> {
        self.read_json(&self.census_path(task_id))
    }

    /// A task that a later one has replaced, if its record can still be read.
    pub fn archived_task(&self, id: &str) -> Option<Task> {
        self.task_at(&self.locate(&self.archive_path(&name_part(id))))
    }

    pub(super) fn task_at(&self, path: &Path) -> Option<Task> {
        self.parse_task(&read_limited(path, NOTE_LIMIT).ok()??).ok()
    }

    pub(super) fn archive_path(&self, name: &str) -> PathBuf {
        self.state_dir().join(format!("archive/{name}.yaml"))
    }

    fn census_path(&self, task_id: &str) -> PathBuf {
        self.own_dir()
            .join(format!("census/{}.json", name_part(task_id)))
    }

    fn parse_task(&self, bytes: &[u8]) -> Result<Task, String> {
        let record = disk::decode(bytes)?;
        let fields = self.last_task.or_parse(bytes, || Fields::read(record))?;
        if fields.id.is_empty() || !fields.id.chars().all(is_name_char) {
            return Err(format!(
                "its id {:?} is not made of letters, digits and dashes",
                fields.id
            ));
        }
        if let Some(Ok(other)) = fields
            .worktree
            .map(|folder| Path::new(&folder).canonicalize())
            && other != self.root
            && Self::new(other.clone(), self.common.clone()).knows_task(&fields.id)
        {
            return Err(format!(
                "it was copied from the checkout {}",
                other.display()
            ));
        }
        let states = [TaskState::Active, TaskState::HandedOver]
            .into_iter()
            .chain(Outcome::ALL.map(TaskState::Finished));
        let state =
            { states }.find(|state| state.name().eq_ignore_ascii_case(fields.outcome.trim()));
        Ok(Task {
            state: state
                .ok_or_else(|| format!("its outcome {:?} is not a known one", fields.outcome))?,
            id: fields.id,
            title: fields.task.unwrap_or_default(),
            profile: fields.profile.unwrap_or_default(),
            owner: fields.owner.unwrap_or_default(),
            scope: scope(&fields.scope.unwrap_or_default()),
            started_at: started_at(&fields.started_at.unwrap_or_default()),
            branch: fields.branch.filter(|branch| branch != DETACHED),
            head: start_commit(&fields.head.unwrap_or_default()),
            dirty: fields
                .working_tree
                .is_some_and(|tree| tree.eq_ignore_ascii_case("dirty")),
            author: author(record),
        })
    }

    /// Tells the checkout that a record was copied from, which knows its task, from a new one at
    /// the path that the record's own worktree has moved away from.
    fn knows_task(&self, id: &str) -> bool {
        let latest = self
            .read_record(&self.task_path(), NOTE_LIMIT)
            .ok()
            .flatten();
        latest.is_some_and(|record| String::from_utf8_lossy(&record).contains(id))
            || self.locate(&self.archive_path(id)).exists()
    }

    /// The lines that say where a record was written. The task and its handovers share them.
    pub(super) fn whereabouts(&self, head: &Head, dirty: bool) -> String {
        format!(
            "repository_id: {}\nworktree: {}\nbranch: {}\nhead: {}\nworking_tree: {}",
            scalar(&self.common.to_string_lossy()),
            scalar(&self.root.to_string_lossy()),
            scalar(head.branch.as_deref().unwrap_or(DETACHED)),
            head.commit.as_deref().unwrap_or(NO_COMMIT),
            if dirty { "dirty" } else { "clean" },
        )
    }
}

/// The paths as the model has them, also where a person edited the record.
fn scope(written: &[String]) -> Vec<String> {
    let paths: Vec<_> = written
        .iter()
        .map(|path| path.trim_start_matches("./").trim_end_matches('/'))
        .collect();
    let whole = paths.iter().any(|path| matches!(*path, "" | "."));
    if whole {
        Vec::new()
    } else {
        paths.into_iter().map(String::from).collect()
    }
}

fn author(record: &str) -> Option<Author> {
    let written = record.lines().find_map(|line| line.strip_prefix(AUTHOR))?;
    serde_json::from_str(written).ok()
}

fn started_at(written: &str) -> Reading<Time> {
    let unread = |_| Unread::new(format!("the task's started_at, {written:?}, is not a time"));
    written.parse::<DateTime<Utc>>().map_err(unread)
}

fn start_commit(written: &str) -> Reading<Option<String>> {
    if written.eq_ignore_ascii_case(NO_COMMIT) {
        Ok(None)
    } else if matches!(written.len(), 40 | 64)
        && written.bytes().all(|digit| digit.is_ascii_hexdigit())
    {
        Ok(Some(written.to_ascii_lowercase()))
    } else {
        Err(Unread::new(format!(
            "the task's head, {written:?}, is not a full commit hash"
        )))
    }
}

impl Locked<'_> {
    /// Makes `task` the latest. The record before it is copied to the archive, not moved, so one is always in place.
    pub fn begin(&self, task: &Task, census: &Census) -> Result<()> {
        let store = self.store;
        let started_at = text::stamp(task.started_at.clone()?);
        let head = Head {
            branch: task.branch.clone(),
            commit: task.head.clone()?,
        };
        let author = serde_json::to_string(&store.author).doing("write the author")?;
        let record = format!(
            "{YAML_OPENING}id: {}\ntask: {}\nprofile: {}\nowner: {}\n{}\nstarted_at: {started_at}\ncheckpoint_at: {started_at}\n\
             outcome: {}\n{}\n{AUTHOR}{author}\n",
            task.id,
            quoted(&task.title),
            scalar(&task.profile),
            quoted(&task.owner),
            yaml::list("scope", &task.scope),
            task.state.name(),
            store.whereabouts(&head, task.dirty),
        );
        self.check_task(&record, |_| true)?;
        self.put_json(&store.census_path(&task.id), census)?;
        if let Some(previous) = store.read_record(&store.task_path(), NOTE_LIMIT)? {
            let unusable = |_| format!("unusable-{}-{}", name_stamp(Utc::now()), random_hex(4));
            let name = store
                .parse_task(&previous)
                .map_or_else(unusable, |task| task.id);
            self.put(&store.archive_path(&name), &previous, disk::ORDINARY)?;
        }
        self.put(&store.task_path(), record.as_bytes(), disk::ORDINARY)
    }

    /// Changes the `outcome` and `checkpoint_at` lines and nothing else.
    pub fn end(&self, state: TaskState) -> Result<Staged> {
        let changes = [
            ("checkpoint_at", text::stamp(Utc::now())),
            ("outcome", state.name().to_owned()),
        ];
        let set = |record: String, (key, value): &(&str, String)| {
            yaml::set(&record, key, &format!("{key}: {value}"))
        };
        self.stage_task(&changes.iter().fold(self.task_text()?, set), |task| {
            task.state == state
        })
    }

    pub fn set_scope(&self, scope: &[String]) -> Result<Staged> {
        self.stage_task(
            &yaml::set(&self.task_text()?, "scope", &yaml::list("scope", scope)),
            |task| task.scope == scope,
        )
    }

    /// Keeps the note of a finish, and says where.
    pub fn write_note(&self, task_id: &str, note: &str) -> Result<PathBuf> {
        let path = self
            .store
            .state_dir()
            .join(format!("completed/{}.md", name_part(task_id)));
        self.put(&path, note.as_bytes(), disk::ORDINARY)?;
        Ok(self.store.locate(&path))
    }

    fn task_text(&self) -> Result<String> {
        let bytes = self
            .store
            .read_record(&self.store.task_path(), NOTE_LIMIT)?;
        let text = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
        text.ok_or_else(|| {
            Error::missing("there is no task").hint("donedeck start \"what you are about to do\"")
        })
    }

    fn stage_task(&self, record: &str, as_meant: impl FnOnce(&Task) -> bool) -> Result<Staged> {
        self.check_task(record, as_meant)?;
        self.stage(&self.store.task_path(), record.as_bytes(), disk::ORDINARY)
    }

    /// No record is written that would not read back as it was meant.
    fn check_task(&self, record: &str, as_meant: impl FnOnce(&Task) -> bool) -> Result<()> {
        if record.len() as u64 > NOTE_LIMIT {
            let message = format!(
                "the task record would pass its limit of {}",
                text::size(NOTE_LIMIT)
            );
            return Err(Error::usage(message)
                .hint("use a shorter title, and folders in place of files for the scope"));
        }
        if self
            .store
            .parse_task(record.as_bytes())
            .is_ok_and(|task| as_meant(&task))
        {
            return Ok(());
        }
        Err(Error::internal(format!(
            "cannot change {} without breaking it",
            self.store.task_path().display()
        ))
        .hint("write it in block style, one `key: value` a line"))
    }
}
