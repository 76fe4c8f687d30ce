//! The safety copy of a checkout's questions, kept in the git directory where nothing that cleans a checkout reaches.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chrono::NaiveDate;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::Result;
use crate::model::{Answer, Author, Question, Reading, Time, Unread};
use crate::store::disk::{self, Writing};
use crate::store::{FILE_LIMIT, Locked, Store, TEXT_LIMIT, json, read_limited, shared_dir};

const COPY: &str = "questions.json";
/// The copy's next content, which counts from the moment that it is there. It takes the copy's
/// place once it is flushed, so a power failure can damage only this file.
const NEXT_COPY: &str = "questions.next.json";
/// Names the checkout while a question is open there, so that finding those that wait need not parse any copy.
const WAITING: &str = "waiting";
/// What that file is renamed to when nothing waits, so that an answer is still found once its checkout is gone.
const ANSWERED: &str = "answered";
/// An entry takes more room as JSON than as a line.
const COPY_LIMIT: u64 = 8 * FILE_LIMIT;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub id: String,
    pub task: String,
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub postscript: Option<String>,
    pub asked_on: Option<NaiveDate>,
    pub asked_at: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asked_by: Option<Author>,
    pub answer: Option<(String, NaiveDate)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answered_by: Option<Author>,
    /// The store had no line for it when the copy was written.
    pub shelved: bool,
    /// The store does not have the answer yet. One that is in a stash will come back without it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub answer_pending: bool,
}

pub type Records = Arc<[Record]>;

#[derive(Serialize, Deserialize)]
struct Copy<Entries> {
    entries: Entries,
}

impl Record {
    /// Makes the postscript a part of the text, before the question is written on one line.
    pub fn absorb_postscript(&mut self) {
        if let Some(postscript) = self.postscript.take() {
            self.text = format!("{}\n{postscript}", self.text);
        }
    }

    /// Whether `other` would add nothing. That a line has come or gone is nothing to keep.
    pub fn says_all_of(&self, other: &Self) -> bool {
        let shelved = self.shelved;
        *self
            == Self {
                shelved,
                ..other.clone()
            }
    }

    pub fn into_question(mut self, line: Option<usize>) -> Question {
        self.absorb_postscript();
        Question {
            id: self.id,
            task: self.task,
            text: self.text,
            options: self.options,
            author: self.asked_by,
            asked_on: self.asked_on,
            asked_at: self.asked_at,
            line,
            answer: self.answer.map(|(text, on)| Answer {
                text,
                on,
                author: self.answered_by,
            }),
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
            stores.retain(|store| !moved.iter().any(|it| it.root == store.root));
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

    /// The safety copy, with what its stand-in adds.
    pub(super) fn read_copy(&self) -> Reading<Records> {
        self.with_other_copies(self.read_own_copy()?)
    }

    /// Adds the copy from before the checkout moved, and the stand-in.
    pub(super) fn with_other_copies(&self, own: Records) -> Reading<Records> {
        let records = self.with_copy_from_before_move(own)?;
        // The store has every question of the stand-in, so a damaged one costs only the authors.
        let stand_in = json::read::<Copy<Vec<Record>>>(&self.stand_in_path());
        let Ok(Some(stand_in)) = stand_in else {
            return Ok(records);
        };
        let mut records = records.to_vec();
        let ids = records.iter().map(|record| record.id.clone());
        let places: HashMap<_, _> = ids.zip(0..).collect();
        for record in stand_in.entries {
            match places.get(&record.id) {
                None => records.push(record),
                Some(&place) => {
                    let kept: &mut Record = &mut records[place];
                    if kept.answer.is_none() || kept.answer == record.answer {
                        *kept = record;
                    }
                }
            }
        }
        Ok(records.into())
    }

    /// What takes the copy's place in the checkout while a sandbox forbids writing the real one.
    /// It keeps what a line has no room for, such as who asked and who answered.
    fn stand_in_path(&self) -> PathBuf {
        self.own_dir().join(COPY)
    }

    fn with_copy_from_before_move(&self, own: Records) -> Reading<Records> {
        let Some(before) = self.moved_from() else {
            return Ok(own);
        };
        let earlier = before.read_own_copy()?;
        let ids: HashSet<_> = own.iter().map(|record| &record.id).collect();
        let only_earlier = earlier.iter().filter(|record| !ids.contains(&record.id));
        Ok(only_earlier.chain(&*own).cloned().collect())
    }

    pub(super) fn read_own_copy(&self) -> Reading<Records> {
        self.decode_copy(self.bytes_of_copy()?.as_deref())
    }

    pub(super) fn bytes_of_copy(&self) -> Reading<Option<Vec<u8>>> {
        let dir = self.safe_dir();
        match read_limited(&dir.join(NEXT_COPY), COPY_LIMIT) {
            Ok(Some(next)) if serde_json::from_slice::<IgnoredAny>(&next).is_ok() => Ok(Some(next)),
            _ => read_limited(&dir.join(COPY), COPY_LIMIT).map_err(about_the_copy),
        }
    }

    pub(super) fn decode_copy(&self, bytes: Option<&[u8]>) -> Reading<Records> {
        let Some(bytes) = bytes else {
            return Ok(Records::default());
        };
        self.last_copy.or_parse(bytes, || {
            let copy = json::decode::<Copy<Records>>(bytes, &self.safe_dir().join(COPY));
            Ok(copy.map_err(about_the_copy)?.entries)
        })
    }

    /// The caller holds the lock in the git directory until the copy is flushed.
    pub(super) fn write_copy(&self, entries: &[Record]) -> Result<UnflushedCopy> {
        let dir = self.safe_dir();
        let flag = dir.join(WAITING);
        let waits = entries.iter().any(|record| record.answer.is_none());
        disk::make_dirs(&dir).writing(&dir)?;
        if waits && !flag.exists() {
            disk::replace(&flag, self.label(), disk::ORDINARY).writing(&flag)?;
        }
        let write = || -> io::Result<File> {
            let bytes = json::encode(&Copy { entries })?;
            let staged = disk::stage_unflushed(&dir.join(COPY), &bytes, disk::ORDINARY)?;
            Ok(staged.persist(dir.join(NEXT_COPY))?)
        };
        Ok(UnflushedCopy {
            file: write().writing(&dir.join(COPY))?,
            store: self.clone(),
            waits,
        })
    }
}

/// A copy that outlasts `git clean` and a kill, and not yet a power failure.
#[must_use]
pub struct UnflushedCopy {
    file: File,
    store: Store,
    /// Whether a question in it is open.
    waits: bool,
}

impl UnflushedCopy {
    pub fn flush(self) -> Result<()> {
        let dir = self.store.safe_dir();
        let (copy, flag) = (dir.join(COPY), dir.join(WAITING));
        let put_in_place = || -> io::Result<()> {
            self.file.sync_all()?;
            fs::rename(dir.join(NEXT_COPY), &copy)?;
            disk::sync(&dir)
        };
        put_in_place().writing(&copy)?;
        if !self.waits && flag.exists() {
            fs::rename(&flag, dir.join(ANSWERED)).writing(&flag)?;
        }
        self.store.drop_copy_from_before_move()
    }
}

fn about_the_copy(why: Unread) -> Unread {
    Unread::new(format!("{why} (it is the safety copy of the questions)"))
}

impl Locked<'_> {
    /// Writes the copy if it is behind, or else its stand-in.
    pub(super) fn save_copy(&self, entries: &[Record]) -> Result<()> {
        let store = self.store;
        let stand_in = store.stand_in_path();
        let is_current = *store.read_own_copy()? == *entries && store.moved_from().is_none();
        let written = if is_current {
            Ok(())
        } else {
            store.write_copy(entries).and_then(UnflushedCopy::flush)
        };
        if !self.writes_in_checkout() {
            return written;
        }
        if written.is_err() {
            json::write(&self.place(&stand_in)?, &Copy { entries })?;
            return written;
        }
        if stand_in.exists() {
            fs::remove_file(self.place(&stand_in)?).writing(&stand_in)?;
        }
        self.mark_home()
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
