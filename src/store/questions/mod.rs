//! The questions of a checkout: `open-questions.md` together with its safety copy.

mod copy;
mod draft;
mod format;
mod merge;
mod moving;
mod replaced;
mod wording;

use std::path::PathBuf;

use chrono::{SubsecRound, Utc};
use foldhash::HashMap;
pub use wording::{AnswerText, QuestionText};

use self::copy::Record;
pub(super) use self::copy::{Records, UnflushedCopy};
use self::draft::Draft;
use self::format::Entry;
use super::{FILE_LIMIT, Locked, Store, disk, read_limited};
use crate::error::Result;
use crate::model::{Author, Malformed, OrUnread, Question, Questions, Reading};
use crate::text::one_line;

impl Store {
    pub fn questions_path(&self) -> PathBuf {
        self.root.join(super::QUESTIONS_PATH)
    }

    /// What the store holds, and then what only its safety copy still has.
    pub fn questions(&self) -> Reading<Questions> {
        // The copy is written last and read first, so a change in between cannot show a question twice.
        let known = self.read_copy()?;
        let (mut entries, malformed) = self.read_entries()?;
        let records = merge::merge(&mut entries, &known, self.label());
        Ok(assemble(records, &entries, malformed))
    }

    /// The questions that an agent has answered.
    pub fn answered_by_agents(&self) -> Reading<Vec<Question>> {
        // Only the copy names authors, and mostly it shows that there is nothing to look for.
        let is_agents = |record: &Record| record.answered_by == Some(Author::Agent);
        if !self.read_copy()?.iter().any(is_agents) {
            return Ok(Vec::new());
        }
        let mut questions = self.questions()?.entries;
        questions.retain(Question::is_answered_by_agent);
        Ok(questions)
    }

    fn read_entries(&self) -> Reading<(Vec<Entry>, Vec<Malformed>)> {
        let path = self.questions_path();
        let mut bytes = read_limited(&path, FILE_LIMIT)?.unwrap_or_default();
        self.replaced().add_late_lines(&mut bytes);
        disk::decode(&bytes)
            .and_then(format::parse)
            .reading(path.display())
    }

    /// The questions as they are now, to be copied.
    pub(super) fn sight_questions(&self) -> Reading<Sighting> {
        let copy = self.bytes_of_copy()?;
        let copied = self.decode_copy(copy.as_deref())?;
        let known = self.with_other_copies(copied.clone())?;
        let (mut entries, malformed) = self.read_entries()?;
        let records = merge::merge(&mut entries, &known, self.label());
        let by_id: HashMap<_, _> = copied.iter().map(|record| (&record.id, record)).collect();
        let is_safe = |record: &Record| {
            let copied = by_id.get(&record.id);
            copied.is_some_and(|it| it.says_all_of(record))
        };
        Ok(Sighting {
            is_safe: records.iter().all(is_safe),
            copy,
            records,
            entries,
            malformed,
        })
    }

    /// The caller holds the lock in the git directory.
    pub(super) fn copy_questions(&self, seen: &Sighting) -> Result<Option<UnflushedCopy>> {
        if seen.is_safe {
            Ok(None)
        } else if self.bytes_of_copy()? == seen.copy {
            self.write_copy(&seen.records).map(Some)
        } else {
            // Another has written the copy meanwhile, perhaps with an answer.
            self.copy_questions(&self.sight_questions()?)
        }
    }
}

/// One reading of the questions, with what it takes to bring their safety copy up to it.
pub(super) struct Sighting {
    /// Whether the copy has all of it already.
    pub is_safe: bool,
    copy: Option<Vec<u8>>,
    records: Vec<Record>,
    entries: Vec<Entry>,
    malformed: Vec<Malformed>,
}

impl Sighting {
    pub fn into_questions(self) -> Questions {
        assemble(self.records, &self.entries, self.malformed)
    }
}

/// `records` begins with one for each of `entries`.
fn assemble(records: Vec<Record>, entries: &[Entry], malformed: Vec<Malformed>) -> Questions {
    let mut lines = entries.iter().map(|entry| entry.line);
    let questions = records.into_iter().map(|it| it.into_question(lines.next()));
    Questions {
        entries: questions.collect(),
        malformed,
    }
}

impl Locked<'_> {
    /// Opens a question, unless it is open already. Gives the question, and whether it is new.
    pub fn ask(&self, task_id: &str, asked: &QuestionText) -> Result<(Question, bool)> {
        let mut draft = Draft::read(self)?;
        let words = one_line(&asked.text);
        let is_same = |record: &&Record| {
            record.answer.is_none()
                && one_line(&record.text) == words
                && (asked.options.is_empty() || record.options == asked.options)
        };
        if let Some(open) = draft.records.iter().find(is_same) {
            let id = open.id.clone();
            return Ok((draft.save()?.take(&id), false));
        }
        let used = draft.records.iter().map(|record| record.id.clone());
        let id = merge::Ids::new(self.store.label(), used).next(task_id, &asked.text);
        let now = Utc::now().trunc_subsecs(0);
        draft.records.push(Record {
            id: id.clone(),
            task: task_id.to_owned(),
            text: asked.text.clone(),
            options: asked.options.clone(),
            asked_on: Some(now.date_naive()),
            asked_at: Some(now),
            asked_by: Some(self.store.author.clone()),
            shelved: true,
            ..Record::default()
        });
        Ok((draft.save()?.take(&id), true))
    }

    /// Answers the open question that `pick` chooses from the questions as they are now.
    pub fn resolve(
        &self,
        pick: impl FnOnce(&Questions) -> Result<&Question>,
        answer: &AnswerText,
    ) -> Result<Question> {
        let mut draft = Draft::read(self)?;
        let id = pick(&draft.questions())?.id.clone();
        draft.answer(&id, answer.as_str());
        Ok(draft.save()?.take(&id))
    }

    /// Puts erased questions back and copies new ones. A store that cannot be read holds up no other record.
    pub(super) fn mend_questions(&self) {
        let has_any = || {
            self.store.questions_path().exists() || self.store.read_copy() != Ok(Records::default())
        };
        if self.mended.replace(true) || !self.writes_in_checkout() {
            return;
        }
        let mended = if has_any() {
            Draft::read(self).and_then(Draft::save).map(drop)
        } else {
            self.mark_home()
        };
        if let Err(error) = mended {
            self.warn(error.message);
        }
    }
}
