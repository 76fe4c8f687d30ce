//! The questions of a checkout: `open-questions.md` together with its safety copy.

mod copy;
mod draft;
mod format;
mod merge;
mod moving;
mod wording;

use std::path::PathBuf;

use chrono::{SubsecRound, Utc};
pub use wording::{AnswerText, QuestionText};

use self::draft::Draft;
use super::{FILE_LIMIT, Locked, Store, disk, read_limited};
use crate::error::Result;
use crate::model::{Answer, OrUnread, Question, Questions, Reading};

impl Store {
    pub fn questions_path(&self) -> PathBuf {
        self.root.join(super::QUESTIONS_PATH)
    }

    /// What the store holds, and then what only its safety copy still has.
    pub fn questions(&self) -> Reading<Questions> {
        // The copy is written last and read first, so a change in between cannot show a question twice.
        let records = self.read_copy()?;
        let path = self.questions_path();
        let bytes = read_limited(&path, FILE_LIMIT)?.unwrap_or_default();
        let (mut entries, malformed) = disk::decode(&bytes)
            .and_then(format::parse)
            .reading(path.display())?;
        Ok(Questions {
            entries: merge::merge(&mut entries, &records, self.label()),
            malformed,
        })
    }
}

impl Locked<'_> {
    /// Opens a question, unless that text is open already. Gives the question, and whether it is new.
    pub fn ask(
        &self,
        task_id: &str,
        QuestionText(text): &QuestionText,
    ) -> Result<(Question, bool)> {
        let mut draft = Draft::read(self)?;
        let open = draft
            .questions
            .open()
            .find(|question| question.text == *text)
            .map(|question| question.id.clone());
        let is_new = open.is_none();
        let id = open.unwrap_or_else(|| {
            let used = draft
                .questions
                .entries
                .iter()
                .map(|question| question.id.clone());
            let id = merge::Ids::new(self.store.label(), used).next(task_id, text);
            let now = Utc::now().trunc_subsecs(0);
            draft.questions.entries.push(Question {
                id: id.clone(),
                task: task_id.to_owned(),
                text: text.clone(),
                asked_on: Some(now.date_naive()),
                asked_at: Some(now),
                line: None,
                answer: None,
            });
            id
        });
        Ok((take(draft.save()?, &id), is_new))
    }

    /// Answers the open question that `pick` chooses from the questions as they are now.
    pub fn resolve(
        &self,
        pick: impl FnOnce(&Questions) -> Result<&Question>,
        AnswerText(answer): &AnswerText,
    ) -> Result<Question> {
        let mut draft = Draft::read(self)?;
        let id = pick(&draft.questions)?.id.clone();
        draft.answer(
            &id,
            Answer {
                text: answer.clone(),
                on: Utc::now().date_naive(),
            },
        );
        Ok(take(draft.save()?, &id))
    }

    /// Puts erased questions back and copies new ones. A store that cannot be read holds up no other record.
    pub(super) fn mend_questions(&self) {
        let has_any =
            || self.store.questions_path().exists() || self.store.read_copy() != Ok(Vec::new());
        if !self.mended.replace(true)
            && has_any()
            && let Err(error) = Draft::read(self).and_then(Draft::save)
        {
            self.warn(error.message);
        }
    }
}

fn take(questions: Questions, id: &str) -> Question {
    questions
        .entries
        .into_iter()
        .find(|question| question.id == id)
        .expect("saving drops no question")
}
