//! The records, through the library.

mod erasing;
mod formats;
mod majordomus;
mod properties;
mod records;
mod rules;
mod safety;
mod shield;
mod text;
pub mod upgrade;

use donedeck::error::Error;
use donedeck::model::{Question, Questions};
use donedeck::store::{AnswerText, QuestionText, Store};

pub const STORE: &str = ".ai/local/state/open-questions.md";
pub const TASK: &str = ".ai/local/state/current.yaml";
pub const LEDGER: &str = ".ai/local/state/ledger.jsonl";

fn ask(store: &Store, text: &str) -> Question {
    store
        .lock()
        .unwrap()
        .ask("t-1", &QuestionText::new(text).unwrap())
        .unwrap()
        .0
}

fn resolve(store: &Store, id: &str, answer: &str) -> Question {
    let locked = store.lock().unwrap();
    locked
        .resolve(
            |questions| by_id(questions, id),
            &AnswerText::new(answer).unwrap(),
        )
        .unwrap()
}

fn by_id<'a>(questions: &'a Questions, id: &str) -> Result<&'a Question, Error> {
    questions
        .entries
        .iter()
        .find(|question| question.id == id)
        .ok_or_else(|| Error::missing(id))
}

fn open_texts(store: &Store) -> Vec<String> {
    store
        .questions()
        .unwrap()
        .open()
        .map(|question| question.text.clone())
        .collect()
}

fn answer_to(store: &Store, id: &str) -> Option<String> {
    by_id(&store.questions().unwrap(), id)
        .unwrap()
        .answer
        .clone()
        .map(|answer| answer.text)
}
