//! The safety copy of a checkout's questions, kept in the git directory where nothing that cleans a checkout reaches.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::Result;
use crate::model::{Answer, Question, Reading, Time, Unread};
use crate::store::disk::{self, Writing};
use crate::store::{FILE_LIMIT, Store, TEXT_LIMIT, json, read_limited, shared_dir};

const COPY: &str = "questions.json";
/// Names the checkout while a question is open there, so that finding those that wait need not parse any copy.
const WAITING: &str = "waiting";
/// What that file is renamed to when nothing waits, so that an answer is still found once its checkout is gone.
const ANSWERED: &str = "answered";
/// An entry takes more room as JSON than as a line.
const COPY_LIMIT: u64 = 8 * FILE_LIMIT;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub id: String,
    pub task: String,
    pub text: String,
    pub asked_on: Option<NaiveDate>,
    pub asked_at: Option<Time>,
    pub answer: Option<(String, NaiveDate)>,
    /// The store had no line for it when the copy was written.
    pub shelved: bool,
}

#[derive(Serialize, Deserialize)]
struct Copy<Records> {
    entries: Records,
}

impl From<&Question> for Record {
    fn from(question: &Question) -> Self {
        let Question {
            id,
            task,
            text,
            asked_on,
            asked_at,
            line,
            answer,
        } = question.clone();
        let answer = answer.map(|answer| (answer.text, answer.on));
        Self {
            id,
            task,
            text,
            asked_on,
            asked_at,
            answer,
            shelved: line.is_none(),
        }
    }
}

impl From<&Record> for Question {
    fn from(record: &Record) -> Self {
        let Record {
            id,
            task,
            text,
            asked_on,
            asked_at,
            answer,
            shelved: _,
        } = record.clone();
        Self {
            id,
            task,
            text,
            asked_on,
            asked_at,
            line: None,
            answer: answer.map(|(text, on)| Answer { text, on }),
        }
    }
}

impl Store {
    /// The root of every checkout whose safety copy has an open question, whether or not it still exists.
    pub fn with_open_questions(common: &Path) -> Reading<Vec<PathBuf>> {
        Self::flagged(common, WAITING)
    }

    /// Likewise, every checkout in which all questions have at some time been answered.
    pub fn with_answers(common: &Path) -> Reading<Vec<PathBuf>> {
        Self::flagged(common, ANSWERED)
    }

    fn flagged(common: &Path, flag: &str) -> Reading<Vec<PathBuf>> {
        let mut stores = Vec::new();
        for dir in disk::list(&checkouts_dir(common))? {
            let label = read_limited(&dir.join(flag), TEXT_LIMIT)?;
            stores.extend(label.map(|label| Self::labelled(common, &label)));
        }
        if stores.iter().any(|store| !store.is_checkout()) {
            let moved = Self::moved_away(common);
            stores.retain(|store| !moved.contains(store));
        }
        let mut roots: Vec<_> = stores.into_iter().map(|store| store.root).collect();
        roots.sort();
        Ok(roots)
    }

    /// This checkout's folder in the git directory.
    pub fn safe_dir(&self) -> PathBuf {
        checkouts_dir(&self.common).join(hex(&Sha256::digest(self.label())[..8]))
    }

    /// The root, seen from beside the git directory if it is there, so that moving the repository changes nothing.
    pub(super) fn label(&self) -> &[u8] {
        self.root
            .strip_prefix(disk::parent(&self.common))
            .unwrap_or(&self.root)
            .as_os_str()
            .as_bytes()
    }

    pub(super) fn labelled(common: &Path, label: &[u8]) -> Self {
        Self::new(
            disk::parent(common)
                .join(OsStr::from_bytes(label))
                .components()
                .collect(),
            common.to_owned(),
        )
    }

    pub(super) fn read_copy(&self) -> Reading<Vec<Record>> {
        let mut records = self
            .moved_from()
            .map_or(Ok(Vec::new()), |before| before.read_own_copy())?;
        let own = self.read_own_copy()?;
        if !records.is_empty() {
            let ids: HashSet<_> = own.iter().map(|record| &record.id).collect();
            records.retain(|record| !ids.contains(&record.id));
        }
        records.extend(own);
        Ok(records)
    }

    fn read_own_copy(&self) -> Reading<Vec<Record>> {
        match json::read_within::<Copy<Vec<Record>>>(&self.safe_dir().join(COPY), COPY_LIMIT) {
            Ok(copy) => Ok(copy.map(|copy| copy.entries).unwrap_or_default()),
            Err(unread) => Err(Unread::new(format!(
                "{unread} (it is the safety copy of the questions)"
            ))),
        }
    }

    pub(super) fn write_copy(&self, entries: &[Record]) -> Result<()> {
        let dir = self.safe_dir();
        let (flag, waits) = (
            dir.join(WAITING),
            entries.iter().any(|record| record.answer.is_none()),
        );
        if waits && !flag.exists() {
            disk::make_dirs(&dir)
                .and_then(|()| disk::replace(&flag, self.label(), disk::ORDINARY))
                .writing(&flag)?;
        }
        json::write(&dir.join(COPY), &Copy { entries })?;
        if !waits && flag.exists() {
            fs::rename(&flag, dir.join(ANSWERED)).writing(&flag)?;
        }
        Ok(())
    }
}

fn checkouts_dir(common: &Path) -> PathBuf {
    shared_dir(common).join("checkouts")
}

pub fn hex(bytes: &[u8]) -> String {
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}
